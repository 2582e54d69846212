"""Keeps the boxes on the screen and those that the controller avoids the same."""

import time
from collections.abc import Sequence

import numpy as np

from arm_controller import Arm
from arm_kinematics import Box
from arm_pendant.display import Display

_PERIOD = 1.0  # s between looks at what other clients have set


class Obstacles:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display
        self._own: list[object] = []
        self._due = 0.0

    def replace_own(self, boxes: Sequence[Box]) -> None:
        """Give the controller these in place of our earlier ones, so that jogs avoid them too."""
        if (marks := list(map(_mark, boxes))) != self._own:
            others = [box for box in self._arm.obstacles if _mark(box) not in self._own]
            self._arm.set_obstacles([*others, *boxes])
            self._own, self._due = marks, 0.0

    def show(self) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PERIOD
            self._display.show_obstacles(self._arm.obstacles)


def _mark(box: Box) -> object:
    """What is the same of a box after it has been to the controller and back."""
    return box.name, np.round([*box.size, *box.pose.ravel()], 8).tolist()
