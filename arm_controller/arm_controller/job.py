"""A request that takes time, and how it ended."""

from collections.abc import Callable
from concurrent.futures import Future, wait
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
        self._cancel, self._waiter = cancel, waiter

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
        try:
            self._waiter(self.future, timeout)
        except KeyboardInterrupt:
            self.cancel()
            raise
        if not self.done:
            raise TimeoutError(f"the job is still under way after {timeout} s")
        return self.future.result()

    def cancel(self) -> None:
        """Stop it, on its path. It ends with a `StoppedError` once the arm is at rest."""
        if not self.done:
            self._cancel()
