"""The digital outputs. Only the DSP can switch one at a place on the path, to the tick."""

from typing import NamedTuple

from arm_controller.dsp.path import Path
from arm_controller.hardware.interface import Hardware
from arm_controller.link.layout import Records
from arm_description.model import SETPOINT_PERIOD

MAX_WAITING = 1024


class PathSwitch(NamedTuple):
    """It acts `lead` seconds before the path clock comes to `clock`, at the rate that it has."""

    epoch: int
    clock: float
    lead: float
    line: int
    value: bool


class Outputs:
    def __init__(self, hardware: Hardware, path: Path, sample: Records) -> None:
        self._word, self._path, self._sample = hardware.tool["outputs"], path, sample[0]
        self._half_tick = hardware.period / 2
        self.waiting: list[PathSwitch] = []

    def set(self, line: int, value: bool) -> None:
        self._word[0] = self._word.item() & ~(1 << line) | value << line

    def watch(self, running: bool) -> None:
        """Once in each tick while any are `waiting`. A stop forgets them."""
        now, waiting, self.waiting = self._sample, self.waiting, []
        epoch, clock, pace = now["epoch"], float(now["clock"]), float(now["rate"]) / SETPOINT_PERIOD
        for switch in waiting:
            if running and switch.epoch == epoch:
                ahead = clock + (switch.lead + self._half_tick) * pace
                if ahead >= switch.clock or not self._path.pending:
                    self.set(switch.line, switch.value)
                else:
                    self.waiting.append(switch)
