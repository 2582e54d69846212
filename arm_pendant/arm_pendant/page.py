"""One open browser tab."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

from arm_controller.ipc.scripts.leases import SIMULATED_PATIENCE
from arm_pendant.driving.motions import SILENCE

_PING_PERIOD = 0.04  # s
_GONE = 250  # pings in a row with no answer
_PINGS_PER_TIME = 3  # its script cannot see the pings, and is told the time in their place
_BEHIND = 1.0  # s of news that its script has not read, after which it is sent no more
_FROZEN = 5.0  # s after which such a page counts as silent, as it cannot stop a real arm


class Page:
    """What is shown replaces what is still unsent, so a slow page falls no further behind.

    Nor does unread news fill its socket, which would keep the browser from answering pings.
    """

    def __init__(
        self, connection: web.WebSocketResponse, simulated: bool, on_silence: Callable[[], object]
    ) -> None:
        self.connection = connection
        self.unanswered = 0
        self._simulated, self._on_silence = simulated, on_silence
        self._silent = round((SILENCE + SIMULATED_PATIENCE * simulated) / _PING_PERIOD)
        self._unsent: dict[str, Any] = {}
        self._news = asyncio.Event()
        self._sent = self._read = time.monotonic()  # the last time that it was sent, and has read
        self._tasks = [
            asyncio.create_task(each) for each in (self._send_news(), self._listen_out())
        ]

    @property
    def frozen(self) -> bool:
        return not self._simulated and self._behind and time.monotonic() - self._read > _FROZEN

    @property
    def _behind(self) -> bool:
        return self._sent - self._read > _BEHIND

    def has_read(self, seen: float) -> None:
        self._read = max(self._read, seen)

    def show(self, topic: str, value: Any) -> None:
        self._unsent[topic] = value
        self._news.set()

    async def send(self, message: dict[str, Any]) -> None:
        """With all that is unsent. The page quotes the last time it has heard with each request."""
        self._sent, news, self._unsent = time.monotonic(), self._unsent, {}
        message = {"time": self._sent, "news": news, **message}
        with suppress(ConnectionError):
            await self.connection.send_str(json.dumps(message, separators=(",", ":")))

    async def close(self) -> None:
        self.unanswered = _GONE  # before Python 3.12, `wait_for` can swallow a cancellation
        for task in self._tasks:
            task.cancel()
        await asyncio.wait(self._tasks)

    async def _send_news(self) -> None:
        while await self._news.wait():
            self._news.clear()
            if not self._behind:
                await self.send({})

    async def _listen_out(self) -> None:
        """A cut cable closes no socket. Browsers answer pings even while their page is busy."""
        pings, silent = 0, False
        while self.unanswered < _GONE:
            await asyncio.sleep(_PING_PERIOD)
            self.unanswered += 1
            was_silent, silent = silent, self.unanswered >= self._silent or self.frozen
            if silent and not was_silent:
                self._on_silence()
            if (pings := pings + 1) % _PINGS_PER_TIME == 0:
                self._news.set()
            with suppress(ConnectionError, asyncio.TimeoutError):
                await asyncio.wait_for(self.connection.ping(), _PING_PERIOD)
        await self.connection.close()
