"""The DSP's process as the host sees it."""

import mmap
import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing.context import ForkProcess
from pathlib import Path

from threadpoolctl import threadpool_limits

from arm_controller.dsp.boot import boot
from arm_controller.dsp.settings import Firmware
from arm_controller.link.ram import SIZE, DualPortRam

_SHUTDOWN_TIME = 10.0  # s for the DSP to stop the arm and close the brakes, before it is killed
_SHARED_MEMORY = Path("/dev/shm")


class DspProcess:
    """It has a session of its own, so that a terminal's Ctrl-C or Ctrl-Z leaves it to stop the arm.

    The dual-port RAM has no name, so it goes with the last process that holds it.

    Args:
        forked: Start it as a copy of this process, which saves seconds of loading libraries. That
            is safe only before DDS or any thread of ours has started.
    """

    def __init__(self, *, forked: bool = False) -> None:
        folder = _SHARED_MEMORY if _SHARED_MEMORY.is_dir() else None
        reading, self._firmware = os.pipe()
        with tempfile.TemporaryFile(dir=folder) as file:
            file.truncate(SIZE)
            self.ram = DualPortRam.create(mmap.mmap(file.fileno(), SIZE))
            arguments = file.fileno(), reading, os.getpid()
            self._child = _Fork(self._firmware, arguments) if forked else _spawn(arguments)
        os.close(reading)
        self.pid = self._child.pid

    def load(self, firmware: Firmware) -> None:
        """Until this, it only waits."""
        with suppress(BrokenPipeError), os.fdopen(self._firmware, "wb") as pipe:
            pickle.dump(firmware, pipe)

    def let_go(self) -> None:
        """In a later fork of the host, or the DSP would wait for more of its firmware."""
        os.close(self._firmware)

    @property
    def ended(self) -> bool:
        return self._child.poll() is not None

    def close(self) -> None:
        self._child.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SHUTDOWN_TIME)
        self._child.kill()
        self._child.wait()


def _spawn(arguments: tuple[int, int, int]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-m", "arm_controller.dsp.boot", *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        pass_fds=arguments[:2],
        start_new_session=True,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"},
    )


class _Fork(ForkProcess):
    """With the methods of a `Popen`."""

    def __init__(self, hosts_end: int, arguments: tuple[int, int, int]) -> None:
        super().__init__()  # no daemon, or a driver could start no process of its own
        self._hosts_end, self._arguments = hosts_end, arguments
        self.start()

    def run(self) -> None:
        os.setsid()
        os.close(self._hosts_end)
        Path("/proc/self/comm").write_text("arm_dsp")  # so that `killall` of the host spares it
        threadpool_limits(1)
        boot(*self._arguments)

    def poll(self) -> int | None:
        return self.exitcode

    def wait(self, timeout: float | None = None) -> None:
        self.join(timeout)
