"""What makes time pass for a host and its DSP."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Protocol, TypeVar

from arm_controller.dsp.settings import Firmware
from arm_controller.link.ram import DualPortRam

Value = TypeVar("Value")


class Runner(Protocol):
    """`Lockstep` or `Live`."""

    realtime: bool
    firmware: Firmware
    ram: DualPortRam

    def start(self, cycle: Callable[[], None]) -> None:
        """Call `cycle` every `HOST_CYCLE` seconds from now on."""

    def await_dsp(self) -> None:
        """Return once the DSP has ticked, or raise why it will not."""

    def dsp_has_ended(self) -> bool: ...

    def compute(self, work: Callable[[], Value]) -> "Future[Value]":
        """Do long work, such as planning, where it cannot hold up the cycle."""

    def note_motion(self, moving: bool) -> None:
        """While the arm is moving, nothing may hold the cycle up for long."""
        return

    def wait(self, future: "Future[Any]", timeout: float | None) -> None: ...

    def sleep(self, seconds: float) -> None: ...

    def close(self) -> None:
        """Have the DSP stop the arm and switch off, then end it."""
