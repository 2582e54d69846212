"""The scripts that plan moves and programs, and play them."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from arm_controller.backend import RunOptions
from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.ipc.faults import shown
from arm_controller.ipc.scripts.tool import Tool
from arm_controller.job import Outcome
from arm_description.model import Array
from arm_motion import Move, Planner
from arm_motion.plan import Trajectory
from arm_motion.programs import (
    Grip,
    Item,
    Motion,
    Playback,
    Program,
    SetOutput,
    SetPayload,
    Wait,
    WaitInput,
    parse_program,
    plan_program,
)

_IN_POSITION = 5e-5  # rad or m, or two encoder counts if that is more
_SETTLING_TIME = 0.3  # s after which a motion is done though it is not yet in position
_ARRIVAL_TIME = 1.0  # s after which it has failed, if it is still far off
_AT_HOME = 1e-3  # rad or m


def play_moves(executive: Executive, planner: Planner, moves: Sequence[Move]) -> Script:
    start = yield from _at_rest(executive)
    plan = yield from executive.compute(partial(planner.plan, start, moves))
    notes, began = _announce(executive, plan.notes), executive.card.time

    def report(time: float) -> None:
        executive.report(step=str(plan.move_at(time) + 1), progress=time / (plan.duration or 1.0))

    yield from _follow(executive, plan, report)
    duration = executive.card.time - began
    yield from settle(executive)
    return Outcome(duration, notes)


def arrive(executive: Executive) -> Waiting[None]:
    """The command is at rest. A motion counts only if the joints get there too."""
    card, model = executive.card, executive.model
    deadline = card.time + _ARRIVAL_TIME + card.delay
    while True:
        errors = np.abs(card.joints["command"] - card.joints["position"])
        j = int((errors / card.arrival).argmax())
        if errors[j] <= card.arrival[j]:
            return
        if card.time >= deadline:
            error, limit = (shown(model, j, value) for value in (errors[j], card.arrival[j]))
            raise StoppedError(
                f"{model.joint_names[j]} did not arrive: it is {error} from its command, and the "
                f"limit is {limit}. Something holds it, or its drive is not obeying"
            )
        yield


def settle(executive: Executive) -> Waiting[None]:
    """Wait, for a short time at most, until the joints have caught up with the command."""
    card = executive.card
    executive.monitor.note("arrived", "")
    tolerance, deadline = np.maximum(_IN_POSITION, 2 * card.resolution), card.time + _SETTLING_TIME
    while card.time < deadline:
        if (np.abs(card.joints["command"] - card.joints["position"]) <= tolerance).all():
            return
        yield


@dataclass
class Unparsed:
    """A program as text. Whoever first asks for `program` parses it."""

    text: str
    name: str

    @cached_property
    def program(self) -> Program:
        return parse_program(self.text, self.name)


@dataclass
class ProgramRun:
    executive: Executive
    tool: Tool
    planner: Planner
    program: Program | Unparsed
    options: RunOptions

    def script(self) -> Script:
        executive, cycles = self.executive, self.options.cycles
        start = yield from _at_rest(executive)
        approach = self.options.approach and np.abs(start - executive.model.home).max() > _AT_HOME
        playback = yield from self._plan(start, self.options.first_step, approach)
        # The second cycle starts elsewhere, and is also checked before anything moves.
        again = (yield from self._plan(playback.end)) if cycles != 1 else playback
        notes, began = _announce(executive, playback.notes), executive.card.time
        for cycle in itertools.count(1):
            executive.report(cycle=cycle)
            yield from self._play(playback, last=cycle == cycles)
            if cycle == cycles or not playback.items:
                break
            if np.abs(again.start - playback.end).max() > 1e-12:
                again = yield from self._plan(playback.end)
            playback = again
            yield
        duration = executive.card.time - began
        yield from settle(executive)
        return Outcome(duration, notes)

    def _plan(
        self, start: Array, first_step: str | None = None, approach: bool = False
    ) -> Waiting[Playback]:
        given = self.program
        return self.executive.compute(
            lambda: plan_program(
                given.program if isinstance(given, Unparsed) else given,
                self.planner,
                start,
                first_step=first_step,
                approach=approach,
                single_step=self.options.single_step,
            )
        )

    def _play(self, playback: Playback, last: bool) -> Waiting[None]:
        executive, total, done = self.executive, playback.duration or 1.0, 0.0
        for item in playback.items:
            executive.report(step=item.step.number, progress=done / total)
            while not executive.running:
                yield
            yield from self._perform(item, partial(self._report, item, done, total))
            done += getattr(item, "duration", 0.0)
            if self.options.single_step and not (last and item is playback.items[-1]):
                executive.paused = True

    def _report(self, item: Item, done: float, total: float, time: float) -> None:
        step = item.step_at(time) if isinstance(item, Motion) else item.step
        self.executive.report(step=step.number, progress=(done + time) / total)

    def _perform(self, item: Item, report: Callable[[float], None]) -> Waiting[object]:
        match item:
            case Motion():
                return _follow(self.executive, item.trajectory, report)
            case Grip():
                return self.tool.grip(item.position, None)
            case Wait():
                return _wait(self.executive, item.duration, lambda: False, report)
            case WaitInput():
                return self._wait_for_input(item)
            case SetOutput():
                return self.tool.set_output(item.number, item.value)
            case SetPayload():
                return self.tool.set_payload(item.mass)

    def _wait_for_input(self, item: WaitInput) -> Waiting[None]:
        def ready() -> bool:
            return self.tool.inputs[item.number] == item.value

        yield from _wait(self.executive, math.inf if item.timeout is None else item.timeout, ready)
        if not ready():
            raise StoppedError(
                f"{self.program.name}:{item.step.line}: {item.step}: input {item.number} "
                f"did not turn {'on' if item.value else 'off'} within {item.timeout:g} s"
            )


def _at_rest(executive: Executive) -> Waiting[Array]:
    """The command, once any stop that is under way is complete."""
    yield from executive.until(lambda: executive.feeder.finished)
    return executive.card.joints["command"].copy()


def _announce(executive: Executive, notes: Sequence[object]) -> tuple[str, ...]:
    texts = tuple(map(str, notes))
    for text in texts:
        executive.monitor.note("note", text)
    return texts


def _follow(
    executive: Executive, trajectory: Trajectory, report: Callable[[float], None]
) -> Waiting[None]:
    feeder = executive.feeder
    feeder.follow(lambda _: trajectory)
    while not feeder.finished:
        report(0.0 if feeder.splicing else min(max(feeder.time, 0.0), trajectory.duration))
        yield
    report(trajectory.duration)
    yield from arrive(executive)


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
