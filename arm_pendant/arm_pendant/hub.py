"""Joins the pages to the arm: one has control, all see the same, and any can stop it."""

import asyncio
import json
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from aiohttp import WSMsgType, web

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_pendant.page import Page
from arm_pendant.requests import Asked, Lane
from arm_pendant.station import Station
from arm_pendant.stops import Stops

_PERIOD = 0.04  # s between two views of the arm
_SLOW = 1.0  # s without a new one, after which the pages are told
_CHORES = 1.0  # s between looks at what others may change: the program's file, the obstacles
_MAX_WAITING = 200  # requests
_LANES = dict.fromkeys([*get_args(Lane), "view"], 1) | {"urgent": 8}  # and their threads

log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self, arm: Arm, stops: Stops, programs: Path, database: str | PathLike[str] | None
    ) -> None:
        self.station = station = Station(arm, stops, programs, database)
        self._display, self._motions, self._stops = station.display, station.motions, stops
        self._lanes = {
            lane: ThreadPoolExecutor(threads, f"pendant-{lane}") for lane, threads in _LANES.items()
        }
        self._simulated = arm.status.hardware == "fake"
        self._pages: list[Page] = []  # the first has control
        self._shown: dict[str, Any] = {}
        self._newest: dict[str, Asked] = {}  # of each name, the last request to join its lane
        self._tasks: set[asyncio.Task[Any]] = set()
        self._showing: asyncio.Task[None] | None = None

    async def attend(self, connection: web.WebSocketResponse) -> None:
        """Serve one page until it leaves."""
        await self._in_lane("view", self.station.look)
        self._publish()
        page = Page(connection, self._simulated, lambda: self._fell_silent(page))
        self._pages.append(page)
        for topic, value in self._shown.items():
            if topic != "notice":
                page.show(topic, value)
        self._tell_of_control()
        if len(self._pages) == 1:
            self._spawn(self._in_lane("work", self.station.attend))
        if not self._showing or self._showing.done():
            self._showing = self._spawn(self._show())
        try:
            async for message in connection:
                page.unanswered = 0
                if message.type is WSMsgType.PING:
                    await connection.pong(message.data)
                elif message.type is WSMsgType.TEXT and not self._take(page, message.data):
                    await connection.close()
                if self._in_control(page) and not page.frozen:
                    self._motions.heard()
        finally:
            self._spawn(page.close())
            if self._in_control(page):
                self._stops.void()
                self._spawn(self._in_lane("urgent", self._motions.cancel))
            self._pages.remove(page)
            self._tell_of_control()
            if not self._pages:
                self._spawn(self._in_lane("work", self.station.stand_down))

    async def close(self) -> None:
        self.station.laboratory.close()  # so that no trial is waited for
        await asyncio.gather(*(page.connection.close() for page in self._pages))
        while self._pages or self._tasks:
            await asyncio.sleep(0.01)
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
        self.station.close()

    def _take(self, page: Page, text: str) -> bool:
        """A request, or a bare time that the page has read up to. False for anything else."""
        now = time.monotonic()
        try:
            if isinstance(message := json.loads(text), float):
                page.has_read(min(message, now))
                return True
            number, name, arguments, *seen = message
            when = Asked(min(float(seen[0] or now), now) if seen else now, now)
        except (ValueError, TypeError, OverflowError, RecursionError):
            return False
        if not (type(number) is int and isinstance(name, str) and isinstance(arguments, dict)):
            return False
        if name in self._stops:
            work: Awaitable[Any] = self._stops.press(name)
        elif len(self._tasks) < _MAX_WAITING:
            work = self._carry_out(page, name, arguments, when)
        else:
            return False
        self._spawn(self._answer(page, number, name, work))
        return True

    async def _answer(self, page: Page, number: int, name: str, work: Awaitable[Any]) -> None:
        """What a request has changed reaches its page no later than the answer."""
        try:
            answer = {"result": await work}
        except ArmError as error:
            answer = {"error": str(error)}
        except Exception as error:
            log.exception("the pendant's %s failed", name)
            answer = {"error": f"the pendant failed: {error!r}"}
        self._publish()
        await page.send({"number": number, **answer})

    async def _carry_out(
        self, page: Page, name: str, arguments: dict[str, Any], when: Asked
    ) -> Any:
        if name == "take_control":
            return self._give_control(page)
        if name not in self.station.requests:
            raise ArmError(f"there is no request {name!r:.60}")
        request = self.station.requests[name]
        if not (request.anyone or self._in_control(page)):
            raise ArmError("another browser has control")
        self._newest[name] = when

        def in_its_turn() -> Any:
            return request(arguments, when._replace(superseded=self._newest[name] is not when))

        try:
            return await self._in_lane(request.lane, in_its_turn)
        finally:
            if not request.anyone and name != "jog":  # which comes 20 times a second
                await self._look()

    def _give_control(self, page: Page) -> None:
        if self._in_control(page):
            return
        if self._motions.busy:
            raise ArmError("the other browser is moving the arm; stop it first")
        self._stops.void()
        self._pages.sort(key=lambda other: other is not page)
        self._tell_of_control()

    def _tell_of_control(self) -> None:
        for page in self._pages:
            page.show("control", self._in_control(page))

    async def _in_lane(self, lane: str, work: Callable[[], Any]) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], work)

    def _in_control(self, page: Page) -> bool:
        return self._pages[:1] == [page]

    def _fell_silent(self, page: Page) -> None:
        if self._in_control(page):
            self._stops.void()
            if self._motions.busy:
                self._display.say("The connection was lost, so the arm was paused.", "bad")

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[None]":
        async def quietly() -> None:
            with suppress(ArmError):  # the controller is gone, which the pages are being shown
                await work

        task = asyncio.create_task(quietly())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _show(self) -> None:
        due, chores = 0.0, None
        while self._pages:
            if time.monotonic() >= due and (chores is None or chores.done()):
                due = time.monotonic() + _CHORES
                chores = self._spawn(self._in_lane("work", self.station.look_around))
            await self._look()
            self._publish()
            await asyncio.sleep(_PERIOD - time.monotonic() % _PERIOD)

    async def _look(self) -> None:
        looking = asyncio.ensure_future(self._in_lane("view", self.station.look))
        if not (await asyncio.wait([looking], timeout=_SLOW))[0]:
            self._display.post("trouble", "the controller is slow to send its readings")
            self._publish()
        await looking

    def _publish(self) -> None:
        shown, self._shown = self._shown, self._display.boards.copy()
        for topic, value in self._shown.items():
            if topic not in shown or value is not shown[topic]:
                for page in self._pages:
                    page.show(topic, value)
