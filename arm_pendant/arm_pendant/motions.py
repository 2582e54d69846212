"""The motions that the page in control has begun, and their tie to that page."""

import threading
from collections.abc import Callable
from contextlib import suppress

from arm_controller import Arm, Job, Outcome, RefusedError

SILENCE = 0.2  # s without a sign of life, after which the controller holds the arm


class Motions:
    """Each sign of life from the page is passed on to the controller.

    So the arm stands still whichever falls silent: the page, the network or this process.
    """

    def __init__(self, arm: Arm) -> None:
        self._arm = arm
        self._jobs: set[Job] = set()
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def begin(self, start: Callable[[], Job | None]) -> Job | None:
        """They count from before `start`, which only a stop can end if it takes long."""
        starting = Job(self._arm.stop)
        self._add(starting)
        try:
            if job := start():
                self._add(job)
            return job
        finally:
            starting.end(Outcome())

    def heard(self) -> None:
        with self._lock:
            if self._jobs:
                self._renew()

    def cancel(self) -> None:
        """Others' motions go on."""
        for job in tuple(self._jobs):
            job.cancel()

    def _add(self, job: Job) -> None:
        with self._lock:
            if job in self._jobs:
                return
            self._jobs.add(job)
            self._renew()
        job.future.add_done_callback(lambda _: self._remove(job))

    def _remove(self, job: Job) -> None:
        with self._lock:
            self._jobs.remove(job)
            if not self._jobs:
                self._renew()

    def _renew(self) -> None:
        with suppress(RefusedError):  # the connection is closed
            self._arm.keep_alive(SILENCE if self._jobs else None)
