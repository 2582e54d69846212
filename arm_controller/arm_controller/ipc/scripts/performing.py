"""Carries out a program's items, one at a time."""

import math
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Waiting
from arm_controller.ipc.scripts.playback import elapsed, follow
from arm_controller.ipc.scripts.tool import Tool
from arm_controller.ipc.workcell import Workcell
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_motion.plan import Trajectory
from arm_motion.programs import (
    Grip,
    Item,
    Message,
    Motion,
    SetOutput,
    SetPayload,
    Step,
    Wait,
    WaitInput,
)
from arm_motion.programs.logic.values import Variables
from arm_motion.timing.excerpt import Excerpt

#: Is told the step that is under way, the time within its item, and any new variables.
Report = Callable[[Step, float, Variables | None], None]


class Performer:
    """While it is stepping, it pauses as each new step comes up, before that step does anything."""

    def __init__(
        self, executive: Executive, tool: Tool, workcell: Workcell, each_step: bool, report: Report
    ) -> None:
        self._executive, self._tool, self._workcell = executive, tool, workcell
        self._report = report
        self.each_step, self._one_step = each_step, False
        self._now: Callable[[], float] | None = None  # the time in a motion of several steps
        self._cut: float | None = None  # the time at which `step` ended that motion
        self._told = 0  # how many moves of the motion have given their messages
        self._checked: CellState | None = None  # that in which the motion was last checked
        self._boxes = workcell.boxes  # and among which
        self._halted = False  # in this motion, since it was

    # Orders, for a run that is paused

    def resume(self) -> None:
        self._one_step = False

    def run_on(self) -> None:
        self.each_step = self._one_step = False

    def step(self) -> None:
        """The arm is at rest on its path, and the DSP may hold setpoints of later steps."""
        self._one_step = True
        if self._now and not self._executive.feeder.finished:
            self._cut, self._now = self._now(), None
            self._executive.feeder.stop()

    @property
    def stepping(self) -> bool:
        return self.each_step or self._one_step

    def await_turn(self, step: Step, first: bool = False, time: float = 0.0) -> Waiting[None]:
        if self.stepping and not first:
            self._executive.paused = True
        self._report(step, time, None)
        while not self._executive.running:
            yield

    def perform(self, item: Item, unblended: bool) -> Waiting[Any]:
        """It returns what `Rehearsal.play` does."""
        match item:
            case Motion() if item.request and item.request.until:
                return (yield from self._search(item, *item.request.until))
            case Motion():
                yield from self._move(item, unblended)
            case Grip():
                yield from self._tool.grip(item.position, None)
            case Wait():
                yield from self._wait(
                    item.duration, lambda: False, partial(self._report, item.step)
                )
            case WaitInput():
                ready = partial(self._has, item.number, item.value)
                yield from self._wait(item.timeout or math.inf, ready)
                return ready()
            case SetOutput():
                yield from self._tool.set_output(item.number, item.value)
            case SetPayload():
                yield from self._tool.set_payload(item.mass)
            case Message():
                self._executive.monitor.note("message", item.text)
        return None

    def _begin(self, motion: Motion) -> None:
        self._told, self._halted, self._boxes = 0, False, self._workcell.boxes
        self._checked = motion.request.cell if motion.request else None

    def _move(self, motion: Motion, unblended: bool) -> Waiting[None]:
        """A step ends on the path that was checked, so a blended one half-way round its corner."""
        self._begin(motion)
        first, at, count = 0, 0.0, len(motion.steps)
        while True:
            last = (
                _last_move_of_step(motion, first) if self.stepping and not unblended else count - 1
            )
            end = float(motion.starts[last + 1]) if last + 1 < count else motion.duration
            yield from self._follow(motion, range(first, last + 1), at, end, unblended)
            if self._cut is not None:
                at, self._cut = self._cut, None
                first = _move_at(motion, at, range(first, last + 1))
            elif last + 1 < count:
                first, at, self._halted = last + 1, end, True
                yield from self.await_turn(motion.steps[first], time=at)
            else:
                return

    def _follow(
        self, motion: Motion, moves: range, begin: float, end: float, whole: bool
    ) -> Waiting[None]:
        executive, triggers = self._executive, motion.triggers
        part: Trajectory = motion.trajectory
        in_motion: Callable[[float], float] = float
        if (begin, end) != (0.0, motion.duration):
            part = excerpt = Excerpt(motion.trajectory, begin, end, executive.model)
            in_motion = excerpt.time_in_whole
            due = (
                each for each in triggers if (begin < each.time or not begin) and each.time <= end
            )
            pens = {each.line: each for each in triggers if each.in_motion and each.time <= begin}
            again = (each for each in pens.values() if each.value)  # as the stop has lifted them
            triggers = tuple(
                each._replace(time=excerpt.time_at(each.time)) for each in (*again, *due)
            )

        def tell(time: float) -> None:
            if self._cut is None:
                time = in_motion(time)
                self._tell(motion, _move_at(motion, time, moves), time)

        self._now = (
            (lambda: in_motion(elapsed(executive, part))) if len(moves) > 1 and not whole else None
        )
        yield from follow(executive, part, tell, triggers)
        self._now = None

    def _tell(self, motion: Motion, index: int, time: float) -> None:
        """Once in each cycle of a motion, whose move number `index` is under way."""
        entries = motion.request.entries if motion.request else ()
        for entry in entries[self._told : index + 1]:
            for text in entry.messages:
                self._executive.monitor.note("message", text)
        self._told = max(self._told, index + 1)
        self._report(motion.steps[index], time, entries[index].variables if entries else None)
        if self._halted and self._executive.running:
            self._look_again(motion, time)
        self._halted = not self._executive.running

    def _look_again(self, motion: Motion, time: float) -> None:
        """After a pause, in which a door may have shut or something may have been added."""
        then, now, boxes = self._checked, self._workcell.now.state(), self._workcell.boxes
        if boxes != self._boxes or (then and not _fixtures(then).is_like(_fixtures(now))):
            self._checked, self._boxes, step = now, boxes, motion.step_at(time)
            if hit := self._workcell.first_contact(motion.trajectory, time):
                raise StoppedError(
                    f"{step}: the cell has changed, and {hit.first} would hit {hit.second}"
                )

    def _search(self, motion: Motion, line: int, value: bool) -> Waiting[Array | None]:
        """A guarded move. It returns the joints at which its input came."""
        found = self._workcell.now.now.joints if self._has(line, value) else None

        def tell(time: float) -> None:
            nonlocal found
            self._tell(motion, 0, time)
            if found is None and (found := self._workcell.arrival(line, value)) is not None:
                self._executive.feeder.stop()

        self._begin(motion)
        if found is None:
            yield from follow(self._executive, motion.trajectory, tell, motion.triggers)
            yield  # for the DSP's clock to regain its rate, or the next move would start slowly
        return found

    def _has(self, line: int, value: bool) -> bool:
        return self._workcell.now.input(line) == value

    def _wait(
        self,
        seconds: float,
        ready: Callable[[], bool],
        report: Callable[[float, None], None] | None = None,
    ) -> Waiting[None]:
        """The time does not count while the program is paused."""
        executive, waited = self._executive, 0.0
        while waited < seconds - 1e-9 and not ready():
            if report:
                report(waited, None)
            before, running = executive.card.time, executive.running
            yield
            waited += (executive.card.time - before) * running


def _fixtures(state: CellState) -> CellState:
    return CellState(state.cell, {}, state.signals, added=state.added)


def _move_at(motion: Motion, time: float, among: range) -> int:
    index = int(motion.starts.searchsorted(time, "right")) - 1
    return min(max(index, among[0]), among[-1])


def _last_move_of_step(motion: Motion, index: int) -> int:
    """A drawing is many moves. A replay is two, of which the first leads to where it began."""
    step = motion.steps[index]
    if step.kind == "follow":
        return index + sum(1 for _ in takewhile(step.__eq__, motion.steps[index + 1 :]))
    if step.kind != "replay" or step.value.relative:
        return index
    return index + 1 - motion.steps[:index].count(step) % 2
