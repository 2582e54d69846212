"""Make a mistake with memory show: glibc's heap checks, and a thread that reuses what is freed.

As a plugin, `pytest -p support.heap`, it runs that thread beside every test.
"""

import ctypes.util
import os
import threading
from contextlib import contextmanager

import numpy as np
import pytest

# How often each race is run, and how many reports are opened. The long run has 1000.
RUNS = int(os.environ.get("MEMORY_RUNS", "20"))

# One arena hands what a thread frees to every other, and freed memory is overwritten at once.
# glibc reads these when a process starts.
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
        sizes = np.geomspace(16, 16_000, 30).astype(int).tolist()
        while not done.wait(0.002):
            _ = [np.full(size, np.nan) for size in sizes]

    thread = threading.Thread(target=churn, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


@pytest.fixture(scope="session", autouse=True)
def _beside_an_allocating_thread():
    with allocating():
        yield
