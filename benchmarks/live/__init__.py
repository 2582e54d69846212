"""What the benchmarks of a running `arm up` share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import psutil

from arm_bringup.supervisor import end_with_parent

ARM = [sys.executable, "-m", "arm_bringup"]
NAMESPACE = os.environ.setdefault("BENCHMARK_NAMESPACE", f"/benchmark_{os.getpid()}")


class Stack(NamedTuple):
    processes: list[psutil.Process]  # `arm up` first
    start_time: float
    data: str  # its own data folder, so that the user's runs are left alone

    @property
    def megabytes(self) -> float:
        """Shared pages count once."""
        return sum(process.memory_full_info().pss for process in self.processes) / 1e6


@contextmanager
def unwaiting_hardware() -> Iterator[list[str]]:
    """The options for a fake plant that is held to a driver's limits, and runs on as one does."""
    with tempfile.TemporaryDirectory() as site:
        info = Path(site, "unwaiting-1.dist-info")
        info.mkdir()
        (info / "METADATA").write_text("Name: unwaiting\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[arm_stack.hardware]\nunwaiting = unwaiting:Plant")
        Path(site, "unwaiting.py").write_text(
            "from arm_controller.hardware.fake import FakeHardware\n"
            "class Plant(FakeHardware): simulated = False"
        )
        os.environ["PYTHONPATH"] = os.pathsep.join([site, os.environ.get("PYTHONPATH", site)])
        yield ["--hardware", "unwaiting"]


@contextmanager
def arm_up(*options: str) -> Iterator[Stack]:
    command = [*ARM, "up", "--namespace", NAMESPACE, "--no-browser", "--port", "0", *options]
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile("w+") as log:
        began, env = time.monotonic(), {**os.environ, "XDG_DATA_HOME": data}
        streams = {"stdout": subprocess.PIPE, "stderr": log, "preexec_fn": end_with_parent}
        with subprocess.Popen(command, env=env, text=True, **streams) as process:
            try:
                if not any("Ctrl-C" in line for line in process.stdout):
                    sys.exit("arm up did not start")
                took, top = time.monotonic() - began, psutil.Process(process.pid)
                yield Stack([top, *top.children(recursive=True)], took, data)
            finally:
                process.terminate()
        log.seek(0)
        if "Traceback" in (text := log.read()):
            sys.exit(text[text.index("Traceback") :][:4000])
