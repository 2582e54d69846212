"""Joins the pages to the arm: one has control, all see the same, and any can stop it."""

import asyncio
import json
import logging
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from aiohttp import WSMsgType, web

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_motion import Planner
from arm_pendant.curves import Curves
from arm_pendant.display import Display
from arm_pendant.driving import Driving
from arm_pendant.editor import Editor
from arm_pendant.history import History
from arm_pendant.obstacles import Obstacles
from arm_pendant.page import Page
from arm_pendant.posing import Posing
from arm_pendant.requests import Request, requests_of
from arm_pendant.scene import describe_scene
from arm_pendant.shelf import Shelf

_PERIOD = 0.04  # s between two views of the arm
_MAX_WAITING = 200  # requests

log = logging.getLogger(__name__)


class Hub:
    def __init__(self, arm: Arm, programs: Path, database: str | PathLike[str] | None) -> None:
        planner = Planner(arm.model)
        self._display = display = Display(planner)
        self.scene = json.dumps(describe_scene(display))
        self._obstacles = Obstacles(arm, display)
        self._editor = Editor(arm, display, Shelf(programs), self._obstacles)
        self._driving = Driving(arm, display, self._editor)
        self._curves = Curves(arm, display)
        self.history = History(database)
        parts = self._editor, self._driving, self._curves, self.history, Posing(arm, display)
        self._requests = requests_of(*parts)
        self._lanes = {lane: ThreadPoolExecutor(1, f"pendant-{lane}") for lane in ("jog", "work")}
        self._lanes["work"].submit(planner.warm_up)
        self._arm = arm
        self._pages: list[Page] = []  # the first has control
        self._tasks: set[asyncio.Task[Any]] = set()
        self._showing: asyncio.Task[None] | None = None

    async def attend(self, connection: web.WebSocketResponse) -> None:
        """Serve one page until it leaves."""
        page = Page(connection, lambda: self._if_in_control(page, self._driving.hold_on))
        self._pages.append(page)
        for topic, value in self._display.boards.copy().items():
            if topic != "notice":
                page.show(topic, value)
        if len(self._pages) == 1:
            self._spawn(self._in_lane("work", self._editor.lend_obstacles))
        if not self._showing or self._showing.done():
            self._showing = self._spawn(self._show())
        try:
            async for message in connection:
                page.unanswered = 0
                if message.type is WSMsgType.PING:
                    await connection.pong(message.data)
                elif message.type is WSMsgType.TEXT and not self._take(page, message.data):
                    await connection.close()
        finally:
            self._spawn(page.close())
            self._if_in_control(page, self._driving.abandon)
            self._pages.remove(page)
            if not self._pages:
                self._spawn(self._in_lane("work", self._stand_down))

    async def close(self) -> None:
        await asyncio.gather(*(page.connection.close() for page in self._pages))
        while self._pages or self._tasks:
            await asyncio.sleep(0.01)
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)

    def _take(self, page: Page, text: str) -> bool:
        """False for what our page would never send."""
        try:
            number, name, arguments = json.loads(text)
        except (ValueError, TypeError, RecursionError):
            return False
        if not (type(number) is int and isinstance(name, str) and isinstance(arguments, dict)):
            return False
        if name == "stop" or len(self._tasks) < _MAX_WAITING:
            self._spawn(self._answer(page, number, name, arguments))
            return True
        return False

    async def _answer(self, page: Page, number: int, name: str, arguments: dict[str, Any]) -> None:
        try:
            answer = {"result": await self._carry_out(page, name, arguments)}
        except ArmError as error:
            answer = {"error": str(error)}
        except Exception as error:
            log.exception("the pendant's %s failed", name)
            answer = {"error": f"the pendant failed: {error!r}"}
        await page.send({"number": number, **answer})

    async def _carry_out(self, page: Page, name: str, arguments: dict[str, Any]) -> Any:
        if name == "take_control":
            if self._driving.busy:
                raise ArmError("the other browser is moving the arm; stop it first")
            self._driving.void()
            return self._pages.sort(key=lambda other: other is not page)
        if name not in self._requests:
            raise ArmError(f"there is no request {name!r:.60}")
        request = self._requests[name]
        if not (request.anyone or self._pages[:1] == [page]):
            raise ArmError("another browser has control")
        work = partial(self._perform, request, arguments, self._driving.era)
        return await self._in_lane(request.lane, work)

    def _perform(self, request: Request, arguments: dict[str, Any], era: int) -> Any:
        if not request.moves:
            return request(arguments)
        with self._driving.unless_stopped_since(era):
            return request(arguments)

    async def _in_lane(self, lane: str, work: Callable[[], Any]) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._lanes.get(lane), work)

    def _if_in_control(self, page: Page, action: Callable[[], None]) -> None:
        if self._pages[:1] == [page]:
            self._driving.void()
            self._spawn(self._in_lane("urgent", action))

    def _stand_down(self) -> None:
        self._curves.plot(None)
        self._editor.withdraw()

    def _spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[None]":
        async def quietly() -> None:
            with suppress(ArmError):  # the controller is gone, which the pages are being shown
                await work

        task = asyncio.create_task(quietly())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _show(self) -> None:
        shown = self._display.boards.copy()
        while self._pages:
            view = await asyncio.to_thread(self._look)
            boards = self._display.boards.copy()
            news = {topic: each for topic, each in boards.items() if each is not shown.get(topic)}
            shown = boards
            for page in self._pages:
                for topic, value in news.items():
                    page.show(topic, value)
                page.show("control", page is self._pages[0])
                page.show(*view)
            await asyncio.sleep(_PERIOD - time.monotonic() % _PERIOD)

    def _look(self) -> tuple[str, Any]:
        try:
            self._obstacles.show()
            return "arm", self._display.status(self._arm.status) | {"ticks": self._curves.take()}
        except ArmError as error:
            return "trouble", str(error)
