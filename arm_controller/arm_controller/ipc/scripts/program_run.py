"""The script that plays a program: whole or a step at a time, once or in cycles."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from arm_controller.backend import RunOptions
from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.ipc.scripts.playback import Unparsed, announce, at_rest, elapsed, follow, settle
from arm_controller.ipc.scripts.tool import Tool
from arm_controller.job import Outcome
from arm_description.model import ArmModel, Array
from arm_motion import Planner
from arm_motion.plan import Trajectory
from arm_motion.programs import (
    Grip,
    Item,
    Motion,
    Playback,
    Program,
    SetOutput,
    SetPayload,
    Step,
    Wait,
    WaitInput,
    plan_program,
)
from arm_motion.programs.wording import title_of
from arm_motion.timing.excerpt import Excerpt

_AT_HOME = 1e-3  # rad or m

#: Is told the step that is under way, and the time within its item.
Report = Callable[[Step, float], None]


def needs_approach(model: ArmModel, start: Array) -> bool:
    """Whether a run from these joints makes its first move slowly."""
    return bool(np.abs(start - model.home).max() > _AT_HOME)


class _Pass(NamedTuple):
    playback: Playback
    unblended: bool  # each step is an item of its own
    slow: bool  # its first move is an approach


class ProgramRun:
    """While it is stepping, it pauses as each new step comes up, before that step does anything."""

    def __init__(
        self,
        executive: Executive,
        tool: Tool,
        planner: Planner,
        program: Program | Unparsed,
        options: RunOptions,
    ) -> None:
        self._executive, self._tool, self._planner = executive, tool, planner
        self._given, self._options = program, options
        self.cycles = options.cycles
        self.variables: dict = {}
        self._each_step, self._one_step = options.single_step, False
        self._named: set[Step] = set()
        self._now: Callable[[], float] | None = None  # the time in a motion of several steps
        self._cut: float | None = None  # the time at which `step` ended that motion

    # Orders, for a run that is paused

    def resume(self) -> None:
        self._one_step = False

    def run_on(self) -> None:
        self._each_step = self._one_step = False

    def step(self) -> None:
        """The arm is at rest on its path, and the DSP may hold setpoints of later steps."""
        self._one_step = True
        if self._now and not self._executive.feeder.finished:
            self._cut, self._now = self._now(), None
            self._executive.feeder.stop()

    def script(self) -> Script:
        executive, options = self._executive, self._options
        start = yield from at_rest(executive)
        slow = options.approach and needs_approach(executive.model, start)
        this = yield from self._plan(start, options.first_step, slow)
        # The second cycle starts elsewhere, and is also checked before anything moves.
        again = (yield from self._plan(this.playback.end)) if self.cycles != 1 else None
        notes, began = announce(executive, this.playback.notes), executive.card.time
        for cycle in itertools.count(1):
            executive.report(cycle=cycle)
            end = yield from self._play(this)
            if 0 < self.cycles <= cycle or not this.playback.items:
                break
            moved = again is None or np.abs(again.playback.start - end).max() > 1e-12
            if again is None or moved or again.unblended != self._each_step:
                again = yield from self._plan(end)
            this = again
            yield
            if 0 < self.cycles <= cycle:  # since the next was planned
                break
        duration = executive.card.time - began
        yield from settle(executive)
        return Outcome(duration, notes)

    @property
    def _stepping(self) -> bool:
        return self._each_step or self._one_step

    @property
    def _program(self) -> Program:
        return self._given.program if isinstance(self._given, Unparsed) else self._given

    def _plan(
        self,
        start: Array,
        first_step: str | None = None,
        slow: bool = False,
        program: Program | None = None,
    ) -> Waiting[_Pass]:
        unblended = self._each_step
        playback = yield from self._executive.compute(
            lambda: plan_program(
                program or self._program,
                self._planner,
                start,
                first_step=first_step,
                approach=slow,
                single_step=unblended,
            )
        )
        return _Pass(playback, unblended, slow or first_step is not None)

    def _play(self, this: _Pass) -> Waiting[Array]:
        """One cycle. It returns the joints at its end."""
        items, slow = deque(this.playback.items), this.slow
        done, total = 0.0, this.playback.duration

        def report(step: Step, time: float) -> None:
            if step not in self._named:
                self._named.add(step)
                self._executive.monitor.note("step_name", f"{step.number} {title_of(step)}")
            self._executive.report(step=step.number, progress=(done + time) / (total or 1.0))

        while items:
            yield from self._await_turn(partial(report, items[0].step, 0.0))
            if this.unblended and not self._stepping and (rest := self._rest(items)):
                start = self._executive.card.joints["command"].copy()
                this = yield from self._plan(start, slow=slow, program=rest)
                items, total = deque(this.playback.items), done + this.playback.duration
                continue
            item = items.popleft()
            yield from self._perform(item, report, this.unblended)
            done += getattr(item, "duration", 0.0)
            slow = slow and not isinstance(item, Motion)
        return this.playback.end

    def _await_turn(self, come_up: Callable[[], None]) -> Waiting[None]:
        if self._stepping and self._named:
            self._executive.paused = True
        come_up()
        while not self._executive.running:
            yield

    def _rest(self, items: Sequence[Item]) -> Program | None:
        """What is left of a cycle that was planned for stepping, to be planned with its blends."""
        rest = self._program.ending(len(items))
        # Those that lead up to a first step are not the program's own.
        return rest if rest.unrolled() == [item.step for item in items] else None

    def _perform(self, item: Item, report: Report, unblended: bool) -> Waiting[object]:
        executive, timed = self._executive, partial(report, item.step)
        match item:
            case Motion():
                if unblended:
                    return follow(executive, item.trajectory, timed)
                return self._move(item, report)
            case Grip():
                return self._tool.grip(item.position, None)
            case Wait():
                return _wait(executive, item.duration, lambda: False, timed)
            case WaitInput():
                return self._wait_for_input(item)
            case SetOutput():
                return self._tool.set_output(item.number, item.value)
            case SetPayload():
                return self._tool.set_payload(item.mass)

    def _move(self, motion: Motion, report: Report) -> Waiting[None]:
        """A step ends on the path that was checked, so a blended one half-way round its corner."""
        first, at, count = 0, 0.0, len(motion.steps)
        while True:
            last = _last_move_of_step(motion, first) if self._stepping else count - 1
            end = float(motion.starts[last + 1]) if last + 1 < count else motion.duration
            yield from self._follow(motion, range(first, last + 1), at, end, report)
            if self._cut is not None:
                at, self._cut = self._cut, None
                first = _move_at(motion, at, range(first, last + 1))
            elif last + 1 < count:
                first, at = last + 1, end
                yield from self._await_turn(partial(report, motion.steps[first], at))
            else:
                return

    def _follow(
        self, motion: Motion, moves: range, begin: float, end: float, report: Report
    ) -> Waiting[None]:
        executive = self._executive
        part: Trajectory = motion.trajectory
        in_motion: Callable[[float], float] = float
        if (begin, end) != (0.0, motion.duration):
            part = excerpt = Excerpt(motion.trajectory, begin, end, executive.model)
            in_motion = excerpt.time_in_whole

        def tell(time: float) -> None:
            if self._cut is None:
                time = in_motion(time)
                report(motion.steps[_move_at(motion, time, moves)], time)

        self._now = (lambda: in_motion(elapsed(executive, part))) if len(moves) > 1 else None
        yield from follow(executive, part, tell)
        self._now = None

    def _wait_for_input(self, item: WaitInput) -> Waiting[None]:
        def ready() -> bool:
            return self._tool.inputs[item.number] == item.value

        yield from _wait(self._executive, math.inf if item.timeout is None else item.timeout, ready)
        if not ready():
            raise StoppedError(
                f"{self._given.name}:{item.step.line}: {item.step}: input {item.number} "
                f"did not turn {'on' if item.value else 'off'} within {item.timeout:g} s"
            )


def _move_at(motion: Motion, time: float, among: range) -> int:
    index = int(motion.starts.searchsorted(time, "right")) - 1
    return min(max(index, among[0]), among[-1])


def _last_move_of_step(motion: Motion, index: int) -> int:
    """A replay is two moves, of which the first leads to where the recording began."""
    step = motion.steps[index]
    if step.kind != "replay" or step.value.relative:
        return index
    return index + 1 - motion.steps[:index].count(step) % 2


def _wait(
    executive: Executive,
    seconds: float,
    ready: Callable[[], bool],
    report: Callable[[float], None] = lambda _: None,
) -> Waiting[None]:
    """The time does not count while the program is paused."""
    waited = 0.0
    while waited < seconds - 1e-9 and not ready():
        report(waited)
        before, running = executive.card.time, executive.running
        yield
        waited += (executive.card.time - before) * running
