"""The DSP in a process of its own, and the host's cycle on a thread, both by the clock."""

import logging
import mmap
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from arm_controller.dsp.settings import Firmware
from arm_controller.errors import RefusedError
from arm_controller.ipc.runner import CYCLE, Value
from arm_controller.job import wait_in_real_time
from arm_controller.link.ram import SIZE, DualPortRam

_SHUTDOWN_TIME = 10.0  # s for the DSP to stop the arm and close the brakes, before it is killed
_SHARED_MEMORY = Path("/dev/shm")


class Live:
    """A `Runner`. The dual-port RAM has no name, so it goes with the last process that holds it."""

    realtime = True

    def __init__(self, firmware: Firmware) -> None:
        self.firmware = firmware
        with tempfile.TemporaryFile(
            dir=_SHARED_MEMORY if _SHARED_MEMORY.is_dir() else None
        ) as file:
            file.truncate(SIZE)
            self.ram = DualPortRam.create(mmap.mmap(file.fileno(), SIZE))
            self.process = _boot(firmware, file.fileno())
        self._planner = ThreadPoolExecutor(1, "arm-planner")
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self, cycle: Callable[[], None]) -> None:
        self._thread = threading.Thread(None, self._repeat, "arm-host", [cycle], daemon=True)
        self._thread.start()

    def await_dsp(self) -> None:
        while not self.ram.telemetry.unread:
            if self.dsp_has_ended():
                texts = self.ram.replies.take()[0]["text"]
                reason = texts[-1].decode(errors="ignore") if len(texts) else "it ended at once"
                raise RefusedError(f"the DSP did not start: {reason}")
            time.sleep(CYCLE)

    def dsp_has_ended(self) -> bool:
        return self.process.poll() is not None

    def compute(self, work: Callable[[], Value]) -> "Future[Value]":
        return self._planner.submit(work)

    def wait(self, future: "Future[Any]", timeout: float | None) -> None:
        wait_in_real_time(future, timeout)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_SHUTDOWN_TIME)
        self.process.kill()
        self.process.wait()
        self._closing.set()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()
        self._planner.shutdown(wait=False, cancel_futures=True)

    def _repeat(self, cycle: Callable[[], None]) -> None:
        deadline = time.monotonic()
        while not self._closing.is_set():
            try:
                cycle()
            except Exception:
                logging.getLogger(__name__).exception("a cycle of the host failed")
            now = time.monotonic()
            deadline = max(deadline + CYCLE, now + CYCLE / 10)
            time.sleep(deadline - now)


def _boot(firmware: Firmware, ram: int) -> "subprocess.Popen[bytes]":
    """In a session of its own, so that a terminal's Ctrl-C or Ctrl-Z leaves it to stop the arm."""
    with tempfile.TemporaryFile() as image:
        pickle.dump(firmware, image)
        image.seek(0)
        return subprocess.Popen(
            [sys.executable, "-m", "arm_controller.dsp", str(ram), str(os.getpid())],
            stdin=image,
            pass_fds=[ram],
            start_new_session=True,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
        )
