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
from typing import Any

from aiohttp import WSMsgType, web

from arm_controller import Arm
from arm_controller.collector import defer_collections
from arm_controller.ipc.scripts.leases import SIMULATED_PATIENCE
from arm_description.errors import ArmError
from arm_motion import Planner
from arm_pendant.curves import Curves
from arm_pendant.display import Display
from arm_pendant.driving import Driving
from arm_pendant.editor import Editor
from arm_pendant.history import History
from arm_pendant.motions import SILENCE
from arm_pendant.obstacles import Obstacles
from arm_pendant.page import Page
from arm_pendant.posing import Posing
from arm_pendant.program_store import ProgramStore
from arm_pendant.requests import Asked, requests_of
from arm_pendant.scene import describe_scene
from arm_pendant.stops import Stops

_PERIOD = 0.04  # s between two views of the arm
_SLOW = 1.0  # s without a new one, after which the pages are told
_MAX_WAITING = 200  # requests
_LANES = {"urgent": 8, "jog": 1, "work": 1, "view": 1}  # and their threads

log = logging.getLogger(__name__)


class Hub:
    def __init__(
        self, arm: Arm, stops: Stops, programs: Path, database: str | PathLike[str] | None
    ) -> None:
        planner = Planner(arm.model)
        planner.warm_up()
        self._display = display = Display(planner)
        self.scene = json.dumps(describe_scene(display))
        self._obstacles = Obstacles(arm, display)
        self._editor = Editor(arm, display, ProgramStore(programs), self._obstacles)
        self._driving = Driving(arm, display, self._editor, stops)
        self._motions, self._stops = self._driving.motions, stops
        self._curves = Curves(arm, display)
        self.history = History(database)
        parts = self._editor, self._driving, self._curves, self.history, Posing(arm, display)
        self._requests = requests_of(*parts)
        self._lanes = {
            lane: ThreadPoolExecutor(threads, f"pendant-{lane}") for lane, threads in _LANES.items()
        }
        self._silence = SILENCE + SIMULATED_PATIENCE * (arm.status.hardware == "fake")
        self._arm = arm
        self._pages: list[Page] = []  # the first has control
        self._tasks: set[asyncio.Task[Any]] = set()
        self._showing: asyncio.Task[None] | None = None

    async def attend(self, connection: web.WebSocketResponse) -> None:
        """Serve one page until it leaves."""
        page = Page(connection, self._silence, lambda: self._fell_silent(page))
        self._pages.append(page)
        for topic, value in self._display.boards.copy().items():
            if topic != "notice":
                page.show(topic, value)
        if len(self._pages) == 1:
            self._spawn(self._in_lane("work", self._editor.send_obstacles))
        if not self._showing or self._showing.done():
            self._showing = self._spawn(self._show())
        try:
            async for message in connection:
                page.unanswered = 0
                if self._in_control(page):
                    self._motions.heard()
                if message.type is WSMsgType.PING:
                    await connection.pong(message.data)
                elif message.type is WSMsgType.TEXT and not self._take(page, message.data):
                    await connection.close()
        finally:
            self._spawn(page.close())
            if self._in_control(page):
                self._stops.void()
                self._spawn(self._in_lane("urgent", self._motions.cancel))
            self._pages.remove(page)
            if not self._pages:
                self._spawn(self._in_lane("work", self._stand_down))

    async def close(self) -> None:
        await asyncio.gather(*(page.connection.close() for page in self._pages))
        while self._pages or self._tasks:
            await asyncio.sleep(0.01)
        for lane in self._lanes.values():
            lane.shutdown(wait=False, cancel_futures=True)
        defer_collections(self, False)

    def _take(self, page: Page, text: str) -> bool:
        """False for what our page would never send."""
        now = time.monotonic()
        try:
            number, name, arguments, *seen = json.loads(text)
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
        try:
            answer = {"result": await work}
        except ArmError as error:
            answer = {"error": str(error)}
        except Exception as error:
            log.exception("the pendant's %s failed", name)
            answer = {"error": f"the pendant failed: {error!r}"}
        await page.send({"number": number, **answer})

    async def _carry_out(
        self, page: Page, name: str, arguments: dict[str, Any], when: Asked
    ) -> Any:
        if name == "take_control":
            if self._motions.busy:
                raise ArmError("the other browser is moving the arm; stop it first")
            self._stops.void()
            return self._pages.sort(key=lambda other: other is not page)
        if name not in self._requests:
            raise ArmError(f"there is no request {name!r:.60}")
        request = self._requests[name]
        if not (request.anyone or self._in_control(page)):
            raise ArmError("another browser has control")
        return await self._in_lane(request.lane, lambda: request(arguments, when))

    async def _in_lane(self, lane: str, work: Callable[[], Any]) -> Any:
        return await asyncio.get_running_loop().run_in_executor(self._lanes[lane], work)

    def _in_control(self, page: Page) -> bool:
        return self._pages[:1] == [page]

    def _fell_silent(self, page: Page) -> None:
        if self._in_control(page):
            self._stops.void()
            if self._motions.busy:
                self._display.say("The connection was lost, so the arm was paused.", bad=True)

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
            view = await self._view()
            boards = self._display.boards.copy()
            news = {topic: each for topic, each in boards.items() if each is not shown.get(topic)}
            shown = boards
            for page in self._pages:
                for topic, value in news.items():
                    page.show(topic, value)
                page.show("control", page is self._pages[0])
                page.show(*view)
            await asyncio.sleep(_PERIOD - time.monotonic() % _PERIOD)

    async def _view(self) -> tuple[str, Any]:
        looking = asyncio.ensure_future(self._in_lane("view", self._look))
        if not (await asyncio.wait([looking], timeout=_SLOW))[0]:
            for page in self._pages:
                page.show("trouble", "the controller is slow to send its readings")
        return await looking

    def _look(self) -> tuple[str, Any]:
        try:
            self._obstacles.show()
            status = self._arm.status
            defer_collections(self, status.activity is not None)  # one would hold up the stops
            return "arm", self._display.status(status) | {"ticks": self._curves.take()}
        except ArmError as error:
            return "trouble", str(error)
