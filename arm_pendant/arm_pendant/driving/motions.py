"""The motions that the page in control has begun, and their tie to that page."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress

from arm_controller import Arm, FaultError, Job, Outcome, RefusedError, StoppedError
from arm_description.errors import ArmError
from arm_pendant.requests import asked
from arm_pendant.showing.display import Display
from arm_pendant.stops import Stops

SILENCE = 0.2  # s without a sign of life, after which the controller holds the arm
_STALE = 3.0  # s from a press until its turn, after which it is not obeyed


class Motions:
    """Each sign of life from the page is passed on to the controller.

    So the arm stands still whichever falls silent: the page, the network or this process.
    """

    def __init__(self, arm: Arm, display: Display, stops: Stops) -> None:
        self._arm, self._display, self._stops = arm, display, stops
        self._jobs: set[Job] = set()
        self._ended_here = 0.0  # when this pendant last ended a motion, other than by a stop
        self._lock = threading.Lock()

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def require_current(self) -> None:
        """Of the request that this thread is carrying out."""
        if asked.get().seen < self._stops.last:
            raise StoppedError("it was stopped before it began")
        if asked.get().delay > _STALE:
            raise StoppedError(
                "that was held up, by the connection or by other work; press it again"
            )

    def begin(self, start: Callable[[], Job | None]) -> Job | None:
        """They count from before `start`, which only a stop can end if it takes long."""
        self.require_current()
        starting = Job(self._arm.stop)
        self._add(starting)
        try:
            if job := start():
                self._add(job)
                if asked.get().seen < self._stops.last:  # while it was being planned
                    job.cancel()
            return job
        finally:
            starting.end(Outcome())

    def follow(self, job: Job, name: str = "") -> None:
        """Take its path away when it ends, and say how it did. Only a `name` is praised."""
        display, path, began = self._display, self._display.boards.get("path"), time.monotonic()

        def report(future: "Future[Outcome]") -> None:
            if display.boards.get("path") is path:
                display.show_path([])
            try:
                duration = future.result().duration
            except FaultError:
                pass  # which has a banner of its own
            except ArmError as error:
                if isinstance(error, StoppedError) and self._stops.last_press > began:
                    display.say("The arm was stopped.", "plain")
                elif self._ended_here < began:
                    display.say(str(error), "bad")
            else:
                if name:
                    display.say(f"{name} is done, in {duration:.2f} s.")

        job.future.add_done_callback(report)

    def end(self, action: Callable[[], object]) -> None:
        """Do what ends a motion on purpose, so that its end is no news."""
        self._ended_here = time.monotonic()
        action()

    def heard(self) -> None:
        with self._lock:
            if self._jobs:
                self._renew()

    def cancel(self) -> None:
        """Others' motions go on."""
        self._ended_here = time.monotonic()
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
