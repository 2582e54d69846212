"""The pendant's parts, wired to one arm. It knows nothing of pages or sockets."""

from collections import deque
from collections.abc import Callable
from os import PathLike
from pathlib import Path

from arm_controller import Arm, Status, Telemetry
from arm_controller.collector import defer_collections
from arm_description.errors import ArmError
from arm_motion import Planner
from arm_pendant.cell.editor import CellEditor
from arm_pendant.cell.files import CellFiles
from arm_pendant.cell.live import LiveCell
from arm_pendant.cell.open_cell import OpenCell
from arm_pendant.driving.demo import Demo
from arm_pendant.driving.manual import Manual
from arm_pendant.driving.motions import Motions
from arm_pendant.driving.orders import Orders
from arm_pendant.driving.playback import Playback
from arm_pendant.programs.checking import Checking
from arm_pendant.programs.definitions import Definitions
from arm_pendant.programs.editor import Editor
from arm_pendant.programs.files import Files
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.programs.recording import Recording
from arm_pendant.programs.recovery import Recovery
from arm_pendant.requests import requests_of
from arm_pendant.servo.laboratory import Laboratory
from arm_pendant.showing.curves import Curves
from arm_pendant.showing.display import Display
from arm_pendant.showing.framing import Framing
from arm_pendant.showing.history import History
from arm_pendant.showing.obstacles import Obstacles
from arm_pendant.showing.posing import Posing
from arm_pendant.showing.readings import Readings
from arm_pendant.showing.scene import Scene
from arm_pendant.showing.watch import Watch
from arm_pendant.stops import Stops
from arm_pendant.store import Store

_BACKLOG = 1000  # batches of telemetry


class Station:
    def __init__(
        self, arm: Arm, stops: Stops, programs: Path, database: str | PathLike[str] | None
    ) -> None:
        planner = Planner(arm.cell.state.cell)
        planner.warm_up()
        self._arm = arm
        self.display = display = Display(planner)
        self.scene, self.curves = Scene(display), Curves(display)
        self.history = History(arm, database)
        self.laboratory = Laboratory(arm, display)
        self.motions = motions = Motions(arm, display, stops)
        self._obstacles = obstacles = Obstacles(arm, display)
        self._watch = Watch(arm, display)
        self._readings = Readings(display, obstacles)

        self._live = live = LiveCell(arm, display, self.scene, motions)
        self._cell = cell = OpenCell(arm, display)
        self._framing = framing = Framing(display)
        cell_files = CellFiles(display, cell, programs / "cells")

        store = Store(programs)
        self._recovery = Recovery(store, arm.model.name)
        self._program = program = OpenProgram(display, obstacles, framing, self._recovery)
        self._checking = checking = Checking(arm, display, program, obstacles)
        self._recording = Recording(arm, display, program)
        self._playback = Playback(arm, display, motions, program, checking)
        self._orders = Orders(arm, display, motions)
        self.requests = requests_of(
            *(self.history, self.laboratory, Posing(arm, display, obstacles)),
            *(Editor(arm, display, program), Files(display, program, store), checking),
            *(self._recording, self._playback, self._orders),
            *(live, framing, cell_files, CellEditor(arm, display, cell, cell_files)),
            Definitions(arm, display, program),
            Demo(arm, display, program, cell, obstacles, self._playback),
            Manual(arm, display, motions, stops, program, obstacles),
        )
        cell.on_change = self._follow_cell
        self._batches: deque[Telemetry] = deque(maxlen=_BACKLOG)
        self._unwatch: Callable[[], None] | None = None

    def look(self) -> None:
        """Bring the boards up to date with the arm, in the lane "view"."""
        try:
            self._show(self._arm.status)
        except ArmError as error:
            self.display.post("trouble", str(error))
        else:
            self.display.post("trouble", None)

    def _show(self, status: Status) -> None:
        defer_collections(self, status.activity is not None)  # one would hold up the stops
        if batches := [self._batches.popleft() for _ in range(len(self._batches))]:
            ticks = Telemetry.join(batches)
            self.curves.keep(ticks)
            self._orders.notice_resets(ticks)
            self._watch.hear(ticks)
        self._readings.show(status)
        self._live.show()
        self._watch.show(status)
        self._playback.show(status)
        self._checking.expire(status)

    # In the lane "work": as the first page comes, now and then, and as the last page goes

    def attend(self) -> None:
        self._unwatch = self._unwatch or self._arm.watch(self._batches.append)
        self._program.send_obstacles()

    def look_around(self) -> None:
        self._program.look_at_the_file()
        self._cell.look()
        self._obstacles.refresh()
        self._recording.end_if_full()

    def stand_down(self) -> None:
        unwatch, self._unwatch = self._unwatch, None
        if unwatch:
            unwatch()
        try:
            self._recording.end_recording()
        finally:
            self._obstacles.replace_own(())

    def _follow_cell(self) -> None:
        self._program.show()
        self._framing.post()
        self._checking.forget()
        self._live.hurry()
        self._obstacles.refresh()

    def close(self) -> None:
        self._recovery.close()
        defer_collections(self, False)
