"""Stop and Emergency stop. They share no thread with other work, and need no page to be loaded."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arm_controller import Arm

_AT_ONCE = 32  # presses of one button that wait for the arm to come to rest


class Stops:
    """A motion never starts if its page had not heard of a time after `last`."""

    def __init__(self, arm: "Arm") -> None:
        self.last = self.last_press = 0.0
        self._buttons = {
            name: (ThreadPoolExecutor(_AT_ONCE, f"pendant-{name}"), getattr(arm, name))
            for name in ("stop", "estop")
        }

    def __contains__(self, name: str) -> bool:
        return name in self._buttons

    def void(self) -> None:
        self.last = time.monotonic()

    def press(self, name: str) -> "asyncio.Future[None]":
        """It acts now. The future is done once the arm is at rest."""
        self.void()
        self.last_press = self.last
        return asyncio.get_running_loop().run_in_executor(*self._buttons[name])

    def close(self) -> None:
        for threads, _ in self._buttons.values():
            threads.shutdown()
