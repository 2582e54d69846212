"""A request that takes time, and how it ended."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Outcome:
    """A job that reached its end."""

    duration: float = 0.0  # seconds on the DSP's clock, without the planning
    notes: tuple[str, ...] = ()  # ways in which it differed from what was asked
    stalled: bool = False  # the gripper met something before its target


#: Lets time pass until a future is done, or for at most so many seconds.
Waiter = Callable[["Future[Any]", float | None], object]


def wait_in_real_time(future: "Future[Any]", timeout: float | None) -> None:
    wait([future], timeout)


class Job:
    """A move, a program or another request that is under way, or has ended."""

    def __init__(self, cancel: Callable[[], object], waiter: Waiter = wait_in_real_time) -> None:
        self.future: Future[Outcome] = Future()
        self.client = ""  # whose signs of life it needs, if they promised any
        self._cancel, self._waiter = cancel, waiter
        self.accepted: Future[None] = Future()  # done once it has passed its checks, or has ended
        self.future.add_done_callback(lambda _: self.accept())

    def accept(self) -> None:
        """For the controller: no refusal can come any more."""
        with suppress(InvalidStateError):
            self.accepted.set_result(None)

    def end(self, end: Outcome | BaseException) -> "Job":
        """For the controller: it is over."""
        if isinstance(end, Outcome):
            self.future.set_result(end)
        else:
            self.future.set_exception(end)
        return self

    @property
    def done(self) -> bool:
        """Whether it has ended, well or not."""
        return self.future.done()

    def wait(self, timeout: float | None = None) -> Outcome:
        """Wait for the end. Ctrl-C meanwhile cancels the job.

        Raises:
            ArmError: It was refused, stopped or ended by a fault.
            TimeoutError: It is still under way.
        """
        self._await(self.future, timeout)
        if not self.done:
            raise TimeoutError(f"the job is still under way after {timeout} s")
        return self.future.result()

    def wait_until_accepted(self) -> None:
        """Wait until it is checked and under way. It raises as `wait` does."""
        self._await(self.accepted, None)
        if self.done:
            self.future.result()

    def cancel(self) -> None:
        """Stop it, on its path. It ends with a `StoppedError` once the arm is at rest."""
        if not self.done:
            self._cancel()

    def _await(self, future: "Future[Any]", timeout: float | None) -> None:
        try:
            self._waiter(future, timeout)
        except KeyboardInterrupt:
            self.cancel()
            raise


def ended(end: Outcome | BaseException | None = None) -> Job:
    """The job of a request that is over as soon as it is made."""
    return Job(lambda: None).end(Outcome() if end is None else end)
