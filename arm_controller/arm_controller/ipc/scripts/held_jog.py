"""A jog that is held through a stop must be let go, or a stuck gamepad would defeat the stop."""

import math

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive
from arm_motion.jog.request import HOLD_TIME


class HeldJog:
    def __init__(self, executive: Executive) -> None:
        self._executive = executive
        self._last, self._stops = -math.inf, executive.stops

    def admit(self, held: bool) -> None:
        """To let go is to send anything but a `held` command, or to fall silent for a while."""
        now, before = self._executive.card.time, self._last
        self._last = now if held else -math.inf
        if not held or now - before > HOLD_TIME:
            self._stops = self._executive.stops
        elif self._stops != self._executive.stops:
            raise StoppedError("the arm was stopped; let go of the jog first")
