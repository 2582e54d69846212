"""Keeps what is on the screen and what the controller avoids the same."""

from collections.abc import Sequence

import numpy as np

from arm_controller import Arm
from arm_kinematics import Box
from arm_motion import Planner
from arm_pendant.showing.display import Display, matrix, rounded


class Obstacles:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display
        self._own: list[object] = []
        #: Among the boxes, and in the cell, as they were at the last `refresh`.
        self.planner = display.planner

    def replace_own(self, boxes: Sequence[Box]) -> None:
        """Give the controller these in place of our earlier ones, so that jogs avoid them too."""
        if (marks := list(map(_mark, boxes))) != self._own:
            self._arm.set_obstacles([*self.of_others(), *boxes])
            self._own = marks
            self.refresh()

    def of_others(self) -> list[Box]:
        return [box for box in self._arm.obstacles if _mark(box) not in self._own]

    def live(self) -> Planner:
        """With the parts and the doors where they are now."""
        planner, state = self.planner, self._arm.cell.state
        return planner if state.is_like(planner.state) else planner.in_cell(state)

    def refresh(self) -> Planner:
        """Look at what the controller has now, which other clients may have changed."""
        boxes, planner = self._arm.obstacles, self.live()
        listed = [
            {"name": box.name, "size": rounded(box.size, 5), "pose": matrix(box.pose)}
            for box in boxes
        ]
        if listed != self._display.boards.get("obstacles"):
            planner = planner.with_obstacles(boxes)
            self._display.post("obstacles", listed)
        self.planner = planner
        return planner


def _mark(box: Box) -> object:
    """What is the same of a box after it has been to the controller and back."""
    return box.name, np.round([*box.size, *box.pose.ravel()], 8).tolist()
