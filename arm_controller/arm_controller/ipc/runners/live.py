"""The DSP in a process of its own, and the host's cycle on a thread, both by the clock."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from arm_controller.collector import defer_collections
from arm_controller.dsp.settings import Firmware
from arm_controller.errors import RefusedError
from arm_controller.ipc.runners import Runner, Value
from arm_controller.ipc.runners.dsp_process import DspProcess
from arm_controller.job import wait_in_real_time
from arm_description.periods import HOST_CYCLE


class Live(Runner):
    realtime = True
    wait = staticmethod(wait_in_real_time)

    def __init__(self, firmware: Firmware, process: DspProcess) -> None:
        self.firmware, self.process, self.ram = firmware, process, process.ram
        process.load(firmware)
        self._planner = ThreadPoolExecutor(1, "arm-planner")
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, cycle: Callable[[], None]) -> None:
        self._thread = threading.Thread(None, self._repeat, "arm-host", [cycle], daemon=True)
        self._thread.start()

    def await_dsp(self) -> None:
        while not self.ram.telemetry.unread:
            if self.dsp_has_ended():
                pieces = self.ram.replies.take()[0]["text"]  # one reply holds only so much
                reason = b"".join(pieces).decode(errors="ignore") or "it ended at once"
                raise RefusedError(f"the DSP did not start: {reason}")
            time.sleep(HOST_CYCLE)

    def dsp_has_ended(self) -> bool:
        return self.process.ended

    def compute(self, work: Callable[[], Value]) -> "Future[Value]":
        return self._planner.submit(work)

    def note_motion(self, moving: bool) -> None:
        defer_collections(self, moving)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        self.process.close()
        self._closing.set()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()
        self._planner.shutdown(wait=False, cancel_futures=True)
        self.note_motion(False)

    def _repeat(self, cycle: Callable[[], None]) -> None:
        deadline = time.monotonic()
        while not self._closing.is_set():
            try:
                cycle()
            except Exception:
                logging.getLogger(__name__).exception("a cycle of the host failed")
            now = time.monotonic()
            deadline = max(deadline + HOST_CYCLE, now + HOST_CYCLE / 10)
            time.sleep(deadline - now)
