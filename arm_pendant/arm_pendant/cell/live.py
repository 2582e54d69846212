"""What moves and switches in the cell. Its geometry is in the world."""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np

from arm_controller import Arm
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_pendant.driving.motions import Motions
from arm_pendant.requests import request
from arm_pendant.showing.display import Display, matrix, rounded
from arm_pendant.showing.scene import Scene

_PER_PART = 2e-4  # s between two views, for each part: a crowd of them must not fill the socket
_UP = np.array([0.0, 0.0, 1.0])


class LiveCell:
    def __init__(self, arm: Arm, display: Display, scene: Scene, motions: Motions) -> None:
        self._arm, self._display, self._scene, self._motions = arm, display, scene, motions
        self._fixed: tuple[object, ...] = ()
        self._due = 0.0

    def hurry(self) -> None:
        """Have the next look show it, however many parts there are."""
        self._due = 0.0

    def show(self) -> None:
        if time.monotonic() < self._due:
            return
        state, display = self._arm.cell.state, self._display
        cell = state.cell
        self._due = time.monotonic() + _PER_PART * max(len(state.parts) - 100, 0)
        doors = [state.signals.get(door.when) for door in cell.doors.values()]
        if self._fixed != (fixed := (cell, doors, state.added)):
            self._fixed = fixed
            tall = display.planner.kinematics.reach / 3
            display.post("fixtures", self._batches(_fixtures(state, tall)))
        parts = (
            ("held" if part.held_by else "part", part.kind, part.shape, part.in_tip, part.pose)
            for part in state.parts.values()
        )
        display.post(
            "parts",
            self._batches((*head, pose if tip is None else tip) for *head, tip, pose in parts),
        )
        display.post(
            "signals",
            [
                {
                    "name": name,
                    "direction": signal.direction,
                    "line": signal.line,
                    "on": bool(state.signals.get(name)),
                    "forced": name in state.forced,
                }
                for name, signal in cell.signals.items()
            ],
        )

    @request()
    def set_signal(self, name: str, on: bool) -> None:
        """An output may start a belt or open a door, so a late press is refused as a move's is."""
        self._motions.require_current()
        self._arm.cell.set(name, on)

    @request()
    def force_signal(self, name: str, on: bool | None) -> None:
        """None gives the input back to what drives it."""
        self._motions.require_current()
        self._arm.cell.force(name, on)

    @request()
    def reset_cell(self) -> None:
        self._arm.cell.reset()
        self._display.say("The cell is as it was at the start.")

    def _batches(self, bodies: Iterable[Any]) -> list[dict[str, Any]]:
        """Those of one role and one shape together, as the page draws them in one go."""
        batches: dict[tuple[str, Shape], dict[str, Any]] = {}
        for role, name, shape, pose in bodies:
            if (role, shape) not in batches:
                form = {"kind": shape.kind, "size": rounded(shape.size, 5)}
                if shape.kind == "mesh":
                    form["number"] = self._scene.number_of(shape)
                batches[role, shape] = {"role": role, "form": form, "names": [], "poses": []}
            batches[role, shape]["names"].append(name)
            batches[role, shape]["poses"].append(matrix(pose))
        return list(batches.values())


def _fixtures(state: CellState, tall: float) -> Iterable[tuple[str, str, Shape, Array]]:
    """What is `tall` would hide the arm at work, so the page draws it as glass."""

    def role(body: Body) -> str:
        if body.name in state.cell.conveyors:
            return "belt"
        if body.name in state.cell.doors:
            return "door"
        return "wall" if 2 * body.shape.extent(body.pose, _UP) > tall else "obstacle"

    for body in state.obstacles.values():
        yield role(body), body.name, body.shape, body.pose
    for body in state.added:
        yield "added held" if body.held else "added", body.name, body.shape, body.pose
