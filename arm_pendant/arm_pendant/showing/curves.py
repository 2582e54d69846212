"""The servo's recent signals."""

import math
from collections import deque

import numpy as np

from arm_controller import Telemetry
from arm_controller.checks import joint_index
from arm_description.model import Array
from arm_pendant.showing.display import Display
from arm_pendant.showing.readings import JITTER

_KEPT = 60.0  # s
_AFTERMATH = 1.0  # s that are kept after the arm last stirred
_SIGNALS = ("position", "command", "velocity", "command_velocity", "error")


class Curves:
    """As on a triggered scope, an arm at rest adds nothing, so the last motion stays in view."""

    def __init__(self, display: Display) -> None:
        self._display = display
        self._batches: deque[Telemetry] = deque()
        self._rest: Array | float = math.inf
        self._until = 0.0

    def keep(self, ticks: Telemetry) -> None:
        if not len(ticks):
            return
        if self._batches and ticks.time[0] < self._batches[-1].time[-1]:
            self._batches.clear()  # the controller has started anew
            self._rest = math.inf
        if ticks.command_velocity.any() or abs(ticks.position - self._rest).max() > JITTER:
            self._rest, self._until = ticks.position[-1], ticks.time[-1] + _AFTERMATH
        if ticks.time[0] <= self._until:
            self._batches.append(ticks)
            while self._batches[0].time[-1] < ticks.time[-1] - _KEPT:
                self._batches.popleft()
            self._display.post("newest_tick", float(ticks.time[-1]))

    def since(self, joint: str, time: float) -> bytes:
        """Rows of little-endian float64: the time, each of `_SIGNALS`, and the torque."""
        index = joint_index(self._display.model, joint)
        if not (batches := [each for each in tuple(self._batches) if each.time[-1] > time]):
            return b""
        ticks, unit = Telemetry.join(batches), self._display.units[index]
        rows = [getattr(ticks, name)[:, index] / unit for name in _SIGNALS]
        table = np.array([ticks.time, *rows, ticks.torque[:, index]], "<f8")
        return table[:, ticks.time > time].tobytes()
