"""One open browser tab."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import web

_PING_PERIOD = 0.04  # s
_GONE = 250  # pings in a row with no answer


class Page:
    """What is shown replaces what is still unsent, so a slow page falls no further behind."""

    def __init__(
        self, connection: web.WebSocketResponse, silence: float, on_silence: Callable[[], object]
    ) -> None:
        self.connection = connection
        self.unanswered = 0
        self._silent, self._on_silence = round(silence / _PING_PERIOD), on_silence
        self._unsent: dict[str, Any] = {}
        self._news = asyncio.Event()
        self._tasks = [
            asyncio.create_task(each) for each in (self._send_news(), self._listen_out())
        ]

    def show(self, topic: str, value: Any) -> None:
        self._unsent[topic] = value
        self._news.set()

    async def send(self, message: dict[str, Any]) -> None:
        """The page quotes the last time that it has heard with each request."""
        message = {"time": time.monotonic(), **message}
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
            news, self._unsent = self._unsent, {}
            await self.send({"news": news})

    async def _listen_out(self) -> None:
        """A cut cable closes no socket. Browsers answer pings even while their page is busy."""
        while self.unanswered < _GONE:
            await asyncio.sleep(_PING_PERIOD)
            self.unanswered += 1
            if self.unanswered == self._silent:
                self._on_silence()
            self._news.set()  # for the time, as its script cannot see the pings
            with suppress(ConnectionError, asyncio.TimeoutError):
                await asyncio.wait_for(self.connection.ping(), _PING_PERIOD)
        await self.connection.close()
