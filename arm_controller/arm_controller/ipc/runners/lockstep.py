"""The host and the DSP in one thread, taking turns. Time passes only while a call waits."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from threading import RLock
from typing import TYPE_CHECKING, Any

from arm_controller.dsp.servo import Dsp
from arm_controller.dsp.settings import Firmware
from arm_controller.errors import RefusedError
from arm_controller.hardware import Hardware
from arm_controller.ipc.runners import Runner, Value
from arm_controller.link.ram import SIZE, DualPortRam
from arm_description.periods import HOST_CYCLE

if TYPE_CHECKING:
    from arm_controller.arm import Arm


class Lockstep(Runner):
    realtime = False

    def __init__(self, firmware: Firmware) -> None:
        self.firmware = firmware
        hardware = firmware.open_hardware()
        if not hardware.simulated:
            hardware.close()
            raise RefusedError(f"the hardware {firmware.hardware!r} runs only in real time")
        self.ram = DualPortRam.create(bytearray(SIZE))
        self.dsp = Dsp(self.ram, hardware, firmware.limits)
        self._ticks_per_cycle = max(round(HOST_CYCLE / hardware.period), 1)
        self._cycle: Callable[[], None] = lambda: None
        self._turn = RLock()

    def start(self, cycle: Callable[[], None]) -> None:
        self._cycle = cycle

    def await_dsp(self) -> None:
        self.dsp.tick()

    def dsp_has_ended(self) -> bool:
        return False

    def compute(self, work: Callable[[], Value]) -> "Future[Value]":
        future: Future[Value] = Future()
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)
        return future

    def wait(self, future: "Future[Any]", timeout: float | None) -> None:
        left = math.inf if timeout is None else timeout
        while not future.done() and left > 0:
            self._advance(self._ticks_per_cycle)
            left -= HOST_CYCLE

    def sleep(self, seconds: float) -> None:
        ticks = round(seconds / self.dsp.hardware.period)
        for done in range(0, ticks, self._ticks_per_cycle):
            self._advance(min(self._ticks_per_cycle, ticks - done))

    def close(self) -> None:
        self.dsp.hardware.close()

    def _advance(self, ticks: int) -> None:
        with self._turn:
            tick = self.dsp.tick
            for _ in range(ticks):
                tick()
            self._cycle()


def lockstep_hardware(arm: "Arm") -> Hardware | None:
    """For looking at a simulation from outside. In real time, it is in another process."""
    runner = getattr(arm._backend, "runner", None)
    return runner.dsp.hardware if isinstance(runner, Lockstep) else None
