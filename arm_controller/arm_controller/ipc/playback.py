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
from arm_controller.ipc.tool import Tool
from arm_controller.job import Outcome
from arm_description.model import Array
from arm_motion import Move, Planner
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
from arm_motion.trajectory import Trajectory

_IN_POSITION = 5e-5  # rad or m, or two encoder counts if that is more
_SETTLING_TIME = 0.3  # s after which a motion is done though it is not yet in position
_ARRIVAL_TIME = 1.0  # s after which it has failed, if it is still far off
_AT_HOME = 1e-3  # rad or m


def play_moves(host: Executive, planner: Planner, moves: Sequence[Move]) -> Script:
    start = yield from _at_rest(host)
    plan = yield from host.compute(partial(planner.plan, start, moves))
    notes, began = _announce(host, plan.notes), host.card.time

    def report(time: float) -> None:
        host.report(step=str(plan.move_at(time) + 1), progress=time / (plan.duration or 1.0))

    yield from _follow(host, plan, report)
    duration = host.card.time - began
    yield from settle(host)
    return Outcome(duration, notes)


def arrive(host: Executive) -> Waiting[None]:
    """The command is at rest. A motion counts only if the joints get there too."""
    card, model = host.card, host.model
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


def settle(host: Executive) -> Waiting[None]:
    """Wait, for a short time at most, until the joints have caught up with the command."""
    card = host.card
    host.monitor.note("arrived", "")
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
    host: Executive
    tool: Tool
    planner: Planner
    program: Program | Unparsed
    options: RunOptions

    def script(self) -> Script:
        host, cycles = self.host, self.options.cycles
        start = yield from _at_rest(host)
        approach = self.options.approach and np.abs(start - host.model.home).max() > _AT_HOME
        playback = yield from self._plan(start, self.options.first_step, approach)
        # The second cycle starts elsewhere, and is also checked before anything moves.
        again = (yield from self._plan(playback.end)) if cycles != 1 else playback
        notes, began = _announce(host, playback.notes), host.card.time
        for cycle in itertools.count(1):
            host.report(cycle=cycle)
            yield from self._play(playback, last=cycle == cycles)
            if cycle == cycles:
                break
            if np.abs(again.start - playback.end).max() > 1e-12:
                again = yield from self._plan(playback.end)
            playback = again
            yield
        duration = host.card.time - began
        yield from settle(host)
        return Outcome(duration, notes)

    def _plan(
        self, start: Array, first_step: str | None = None, approach: bool = False
    ) -> Waiting[Playback]:
        given = self.program
        return self.host.compute(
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
        host, total, done = self.host, playback.duration or 1.0, 0.0
        for item in playback.items:
            host.report(step=item.step.number, progress=done / total)
            while not host.running:
                yield
            yield from self._perform(item, partial(self._report, item, done, total))
            done += getattr(item, "duration", 0.0)
            if self.options.single_step and not (last and item is playback.items[-1]):
                host.paused = True

    def _report(self, item: Item, done: float, total: float, time: float) -> None:
        step = item.step_at(time) if isinstance(item, Motion) else item.step
        self.host.report(step=step.number, progress=(done + time) / total)

    def _perform(self, item: Item, report: Callable[[float], None]) -> Waiting[object]:
        match item:
            case Motion():
                return _follow(self.host, item.trajectory, report)
            case Grip():
                return self.tool.grip(item.position, None)
            case Wait():
                return _wait(self.host, item.duration, lambda: False, report)
            case WaitInput():
                return self._wait_for_input(item)
            case SetOutput():
                return self.tool.set_output(item.number, item.value)
            case SetPayload():
                return self.tool.set_payload(item.mass)

    def _wait_for_input(self, item: WaitInput) -> Waiting[None]:
        def ready() -> bool:
            return self.tool.inputs[item.number] == item.value

        yield from _wait(self.host, math.inf if item.timeout is None else item.timeout, ready)
        if not ready():
            raise StoppedError(
                f"{self.program.name}:{item.step.line}: {item.step}: input {item.number} "
                f"did not turn {'on' if item.value else 'off'} within {item.timeout:g} s"
            )


def _at_rest(host: Executive) -> Waiting[Array]:
    """The command, once any stop that is under way is complete."""
    yield from host.until(lambda: host.feeder.finished)
    return host.card.joints["command"].copy()


def _announce(host: Executive, notes: Sequence[object]) -> tuple[str, ...]:
    texts = tuple(map(str, notes))
    for text in texts:
        host.monitor.note("note", text)
    return texts


def _follow(
    host: Executive, trajectory: Trajectory, report: Callable[[float], None]
) -> Waiting[None]:
    feeder = host.feeder
    feeder.follow(lambda _: trajectory)
    while not feeder.finished:
        report(0.0 if feeder.splicing else min(max(feeder.time, 0.0), trajectory.duration))
        yield
    report(trajectory.duration)
    yield from arrive(host)


def _wait(
    host: Executive,
    seconds: float,
    ready: Callable[[], bool],
    report: Callable[[float], None] = lambda _: None,
) -> Waiting[None]:
    """The time does not count while the program is paused."""
    waited = 0.0
    while waited < seconds - 1e-9 and not ready():
        report(waited)
        before, running = host.card.time, host.running
        yield
        waited += (host.card.time - before) * running
