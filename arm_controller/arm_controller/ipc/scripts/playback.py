"""The script that plans moves and plays them, and the parts that a program's run shares."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.ipc.faults import shown
from arm_controller.ipc.workcell import Workcell
from arm_controller.job import Outcome
from arm_controller.link.codes import Command, Level
from arm_description.model import Array
from arm_motion import Move, Plan
from arm_motion.plan import Trajectory
from arm_motion.programs import Program, parse_program
from arm_motion.switches import Trigger, place_switches

_IN_POSITION = 5e-5  # rad or m, or two encoder counts if that is more
_SETTLING_TIME = 0.3  # s after which a motion is done though it is not yet in position
_ARRIVAL_TIME = 1.0  # s after which it has failed, if it is still far off
_SWITCH_NOTICE = 0.5  # s by which the DSP hears of an output before it is due


def play_moves(executive: Executive, workcell: Workcell, moves: Sequence[Move]) -> Script:
    start = yield from at_rest(executive)
    planner = workcell.planner

    def prepare() -> tuple[Plan, Sequence[Trigger]]:
        plan = planner.plan(start, moves)
        return plan, place_switches(plan, plan.starts, moves, planner)

    plan, triggers = yield from executive.compute(prepare)
    notes, began = announce(executive, plan.notes), executive.card.time
    for number, move in enumerate(moves, 1):
        executive.monitor.note("step_name", f"{number} {move.kind.capitalize()} move")

    def report(time: float) -> None:
        executive.report(step=str(plan.move_at(time) + 1), progress=time / (plan.duration or 1.0))

    yield from follow(executive, plan, report, triggers)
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
    path: str | None = None

    @cached_property
    def program(self) -> Program:
        return parse_program(self.text, self.name, self.path)


def at_rest(executive: Executive) -> Waiting[Array]:
    """The command, once any stop that is under way is complete."""
    yield from executive.until(lambda: executive.feeder.finished)
    return executive.card.joints["command"].copy()


def announce(executive: Executive, notes: Sequence[object]) -> tuple[str, ...]:
    texts = tuple(map(str, notes))
    for text in texts:
        executive.monitor.note("note", text)
    return texts


def elapsed(executive: Executive, trajectory: Trajectory) -> float:
    """How far the command is along the trajectory that was last given to `follow`."""
    feeder = executive.feeder
    return 0.0 if feeder.splicing else min(max(feeder.time, 0.0), trajectory.duration)


def follow(
    executive: Executive,
    trajectory: Trajectory,
    report: Callable[[float], None],
    triggers: Sequence[Trigger] = (),
) -> Waiting[None]:
    feeder, unsent, ticket = executive.feeder, deque(triggers), None
    feeder.follow(lambda _: trajectory)
    while True:
        time, accepted = elapsed(executive, trajectory), feeder.trajectory is trajectory
        horizon = math.inf if feeder.finished else time + _SWITCH_NOTICE
        while accepted and unsent and unsent[0].time - max(unsent[0].lead, 0.0) <= horizon:
            due = unsent.popleft()
            level = Level.IN_MOTION if due.value and due.in_motion else Level(due.value)
            place = {"epoch": executive.card.epoch, "value": feeder.clock_at(due.time)}
            what = {"second_value": due.lead, "index": due.line, "count": level}
            ticket = executive.card.send(Command.SWITCH_ON_PATH, **place, **what)
        if feeder.finished:
            break
        report(time)
        yield
    report(trajectory.duration)
    yield from executive.until(lambda: feeder.finished)  # the last report may have stopped it
    if ticket:
        yield from executive.answer(ticket)
    yield from arrive(executive)
