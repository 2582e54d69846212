"""Sends the menu's moves and stops on threads of their own, as each waits for the controller."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from arm_controller import Arm
from arm_controller.errors import StoppedError
from arm_controller.job import Job, Outcome
from arm_description.errors import ArmError


class Sender:
    """No call waits, and a stop ends every move that was asked for before it."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._stops = arm, 0
        # The second worker is there to be refused, while the first waits for its move.
        self._movers = ThreadPoolExecutor(2, "marker-move")
        self._stopper = ThreadPoolExecutor(1, "marker-stop")

    def move(self, start: Callable[[], Job]) -> Future[Outcome]:
        """How the job that `start` begins will end."""
        return self._movers.submit(self._move, start, self._stops)

    def stop(self) -> None:
        self._stops += 1
        self._stopper.submit(self._stop)

    def _move(self, start: Callable[[], Job], stops: int) -> Outcome:
        if stops != self._stops:
            raise StoppedError("stopped before it began")
        job = start()
        if stops != self._stops:  # the stop may have reached the controller first
            job.cancel()
        return job.wait()

    def _stop(self) -> None:
        try:
            self._arm.stop()
        except ArmError as error:
            logging.getLogger(__name__).warning("Stop failed: %s", error)
