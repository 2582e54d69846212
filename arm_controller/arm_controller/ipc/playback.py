"""The scripts that plan moves and programs, and play them."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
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
    plan_program,
)
from arm_motion.trajectory import Trajectory

_IN_POSITION = 5e-5  # rad or m, or two encoder counts if that is more
_SETTLING_TIME = 0.3  # s after which a motion is done though it is not yet in position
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
class ProgramRun:
    """`Arm.run` documents the options."""

    host: Executive
    tool: Tool
    planner: Planner
    program: Program
    first_step: str | None
    cycles: int
    single_step: bool
    approach: bool

    def script(self) -> Script:
        host = self.host
        start = yield from _at_rest(host)
        approach = self.approach and np.abs(start - host.model.home).max() > _AT_HOME
        playback = yield from self._plan(start, first_step=self.first_step, approach=approach)
        # The second cycle starts elsewhere, and is also checked before anything moves.
        again = (yield from self._plan(playback.end)) if self.cycles != 1 else playback
        notes, began = _announce(host, playback.notes), host.card.time
        for cycle in itertools.count(1):
            host.report(cycle=cycle)
            yield from self._play(playback, last=cycle == self.cycles)
            if cycle == self.cycles:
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
        return self.host.compute(
            lambda: plan_program(
                self.program,
                self.planner,
                start,
                first_step=first_step,
                approach=approach,
                single_step=self.single_step,
            )
        )

    def _play(self, playback: Playback, last: bool) -> Waiting[None]:
        host, total, done = self.host, playback.duration or 1.0, 0.0
        for item in playback.items:
            host.report(step=item.step.number, progress=done / total)
            while host.paused or not host.override:
                yield
            yield from self._perform(item, partial(self._report, item, done, total))
            done += getattr(item, "duration", 0.0)
            if self.single_step and not (last and item is playback.items[-1]):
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
        before, running = host.card.time, not host.paused and host.override > 0
        yield
        waited += (host.card.time - before) * running
