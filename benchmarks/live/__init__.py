"""What the benchmarks of a running `arm up` share."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import psutil

from arm_bringup.supervisor import end_with_parent

ARM = [sys.executable, "-m", "arm_bringup"]
NAMESPACE = f"/benchmark_{os.getpid()}"


class Stack(NamedTuple):
    processes: list[psutil.Process]  # `arm up` first
    start_time: float
    data: str  # its own data folder, so that the user's runs are left alone

    @property
    def megabytes(self) -> float:
        """Shared pages count once."""
        return sum(process.memory_full_info().pss for process in self.processes) / 1e6


@contextmanager
def arm_up() -> Iterator[Stack]:
    command = [*ARM, "up", "--namespace", NAMESPACE, "--no-browser", "--port", "0"]
    with tempfile.TemporaryDirectory() as data, tempfile.TemporaryFile("w+") as log:
        began, env = time.monotonic(), {**os.environ, "XDG_DATA_HOME": data}
        options = {"stdout": subprocess.PIPE, "stderr": log, "preexec_fn": end_with_parent}
        with subprocess.Popen(command, env=env, text=True, **options) as process:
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
