"""Run demo: a bundled cell's own job where that may be had, and otherwise a sweep."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from arm_controller import Arm
from arm_controller.dsp.settings import radian_of
from arm_description import BUNDLED_CELLS
from arm_description.cell.file import open_cell
from arm_description.cell.reading import revise_cell
from arm_description.cell.state import CellState
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_motion import Planner
from arm_motion.programs import Draft, plan_program
from arm_motion.programs.program import cell_programs
from arm_pendant.cell.open_cell import OpenCell
from arm_pendant.driving.playback import Playback
from arm_pendant.programs.document import Document
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.showing.obstacles import Obstacles

_DEMO = "demo"


class Demo:
    def __init__(
        self,
        arm: Arm,
        display: Display,
        program: OpenProgram,
        cell: OpenCell,
        obstacles: Obstacles,
        playback: Playback,
    ) -> None:
        self._arm, self._display, self._program = arm, display, program
        self._cell, self._obstacles, self._playback = cell, obstacles, playback

    @request()
    def demo(self, revision: str, discard: bool = False) -> None:
        status = self._arm.status
        if status.hardware != "fake":
            raise ArmError("the demo is not for a real arm, whose surroundings it does not know")
        self._playback.require("run", status)
        self._program.require_room(revision, discard)
        planner = self._obstacles.live().with_obstacles(self._obstacles.of_others())
        draft = self._job_in_a_cell(planner, status.command) or _sweep(planner, status.command)
        folder = draft.program.folder if draft.program.path else self._program.folder
        document = Document(draft.program.name, draft.text, None, draft.text, folder)
        self._program.replace(document, revision, discard)
        self._playback.run(document.revision, loop=False)

    def _job_in_a_cell(self, planner: Planner, start: Array) -> Draft | None:
        """Its cell is then loaded afresh. One that a user has made or changed is left alone."""
        self._cell.look()
        running = self._cell.cell
        name = running.file if running.file in BUNDLED_CELLS else _DEMO
        if self._cell.condition != "untouched":
            return None
        with suppress(ArmError):  # it is for another arm, or cannot be run from here
            source = open_cell(name)
            assert source
            state = CellState.at_start(revise_cell(running, source.text, name))
            path = cell_programs()[name]
            draft = Draft(path.read_bytes(), name, path)
            if not (there := planner.in_cell(state)).collisions.contact(start):
                if name != running.file:  # no cell is brought in for a job that cannot run
                    plan_program(draft.program, there, start)
                self._cell.load(name)
                return draft
        return None


def _sweep(planner: Planner, start: Array) -> Draft:
    """As wide a one as is free."""
    for draft in _sweeps(planner):
        with suppress(ArmError):
            plan_program(draft.program, planner, start)
            return draft
    raise ArmError("there is no room for a demonstration from here; take the arm home first")


def _sweeps(planner: Planner) -> Iterator[Draft]:
    model = planner.model
    for size in (0.6, 0.3, 0.1):
        swing = size * radian_of(model)
        first = np.arange(len(swing)) == 0
        draft = Draft.new(model, "sweep")
        for name, turn, bend in (("left", 1, 0.4), ("middle", 0, -0.4), ("right", -1, 0.4)):
            joints = model.home + swing * np.where(first, turn, bend)
            inside = np.clip(joints, model.lower + swing / 10, model.upper - swing / 10)
            draft = draft.teach(name, inside, planner)
            draft = draft.add_step({"move_joint": {"to": name, "speed": 30}})
            if model.gripper and turn:
                draft = draft.add_step({"gripper": "close" if turn > 0 else "open"})
        yield draft.add_step({"move_joint": {"to": "home", "speed": 30}})
