"""Work on all cores."""

import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from multiprocessing import get_context
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")
#: Is told how many parts are done, and of how many.
Progress = Callable[[int, int], object]


def on_all_cores(
    function: Callable[..., Result], cases: Sequence[Sequence[Any]], progress: Progress | None
) -> list[Result]:
    """`function(*case)` for each case, in order."""
    workers = min(len(cases), os.cpu_count() or 1)
    if workers == 1:  # a worker takes seconds to start, and would gain nothing
        return _in_turn(function, cases, progress)
    # A fork would copy locks that another thread holds.
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker)
    try:
        futures = [pool.submit(function, *case) for case in cases]
        for done, future in enumerate(as_completed(futures), 1):
            future.result()
            if progress:
                progress(done, len(cases))
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def _in_turn(
    function: Callable[..., Result], cases: Sequence[Sequence[Any]], progress: Progress | None
) -> list[Result]:
    results = []
    for case in cases:
        results.append(function(*case))
        if progress:
            progress(len(results), len(cases))
    return results


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it at once, and silently
    threadpool_limits(1)
