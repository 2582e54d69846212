"""Make a mistake with memory show: glibc's heap checks, and a thread that reuses what is freed."""

import ctypes.util
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np

from support.processes import ROOT

# One arena hands what a thread frees to every other, and freed memory is overwritten at once.
HEAP_CHECKS = {
    "MALLOC_CHECK_": "3",
    "MALLOC_PERTURB_": "165",
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0",
}
if library := ctypes.util.find_library("c_malloc_debug"):  # since glibc 2.34 the checks are here
    HEAP_CHECKS["LD_PRELOAD"] = library


@contextmanager
def allocating():
    """Another thread fills blocks of every size with NaN, and frees them."""
    done = threading.Event()

    def churn():
        sizes = np.geomspace(16, 16_000, 60).astype(int).tolist()
        while not done.wait(1e-4):
            _ = [np.full(size, np.nan) for size in sizes]

    thread = threading.Thread(target=churn, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def on_a_checked_heap(function, *arguments):
    """Call a function of `support` in a new process, as glibc reads its settings at the start."""
    call = f"from {function.__module__} import *; {function.__name__}(*{arguments!r})"
    environment = {**os.environ, **HEAP_CHECKS}
    result = subprocess.run(
        [sys.executable, "-X", "faulthandler", "-c", call],
        cwd=ROOT / "test",
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr[-4000:]
