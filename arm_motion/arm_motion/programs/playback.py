"""Plan a whole program, so that it is known to be possible before anything moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import Array
from arm_kinematics.inputs import as_joints
from arm_motion.errors import MoveError
from arm_motion.moves import CartesianMove, JointMove, Move
from arm_motion.plan import Plan
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Grip, Item, Motion, SetPayload, Succession
from arm_motion.programs.program import Program
from arm_motion.programs.schema import MoveSection
from arm_motion.programs.step import Step
from arm_motion.programs.translation import APPROACH_SHARE, Translator
from arm_motion.programs.verdict import Overload, find_overloads, not_checked

APPROACH_SPEED = 0.1  # m/s of the tool
APPROACH_TURNING = 0.5  # rad/s of the tool


@dataclass(frozen=True)
class StepNote:
    """What a user should know of a step. `kind` is a planner's `Note`'s, or "overload"."""

    step: Step
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.step}, line {self.step.line}: {self.text}"


@dataclass(frozen=True, eq=False)
class Playback:
    """A program that is ready to run.

    Attributes:
        items: To be played in turn.
        start: The joints that it was planned from.
        end: The joints at the end.
        notes: Each once, however often its step is repeated.
        overloads: The joints whose motors are not rated for it. Each has a note too.
        not_checked: A sentence on what the checks had to leave out, or nothing.
    """

    items: tuple[Item, ...]
    start: Array
    end: Array
    notes: tuple[StepNote, ...]
    overloads: tuple[Overload, ...] = ()
    not_checked: str = ""

    @property
    def duration(self) -> float:
        """The expected cycle time in seconds, if every input is ready when it is waited for."""
        return sum((getattr(item, "duration", 0.0) for item in self.items), 0.0)

    def verdict(self, name: str) -> str:
        """What a check says of the program of that name, short of its time and its notes.

        Raises:
            ProgramError: It needs more than the peak torque of a motor that the arm file states.
        """
        for each in self.overloads:
            if each.needs >= each.peak:
                raise ProgramError(name, each.step.line, str(each), each.step)
        doubtful = any(note.kind in ("unchecked", "overload") for note in self.notes)
        return f"{name} {'may not be safe to run' if doubtful else 'can run'}"


def plan_program(
    program: Program,
    planner: Planner,
    start: ArrayLike | None = None,
    *,
    first_step: str | int | None = None,
    approach: bool = False,
    single_step: bool = False,
) -> Playback:
    """Check and plan every step, among the planner's obstacles and the program's own.

    Args:
        start: The arm's joints; its home if None.
        first_step: The number of the step to begin with. The arm first goes slowly to where the
            steps before would have left it, had they run from home. Their payload holds, but
            the gripper and the outputs stay as they are.
        approach: Make the first move slowly, as it starts from a place that nobody chose.
        single_step: Drop the blends, and give each step an item of its own.

    Raises:
        ProgramError: The program does not fit the arm, or one of its moves cannot be made.
    """
    model = planner.model
    joints = as_joints(model.home if start is None else start, model.joint_names, "start").copy()
    steps = program.unrolled()
    first = 0 if first_step is None else _position(program, steps, first_step)
    builder = _Builder(program, planner, single_step)

    items: list[Item] = []
    builder.joints = model.home
    skipped = builder.build(steps[:first])
    builder.notes.clear()
    items += [item for item in skipped if isinstance(item, SetPayload)][-1:]
    goal, builder.joints = builder.joints, joints
    if any(isinstance(item, Motion) for item in skipped):
        items.append(builder.approach(steps[first], goal))
    else:
        builder.slow = approach or first_step is not None
    items += builder.build(steps[first:])
    overloads = tuple(find_overloads(model, items))
    notes = *builder.notes, *(StepNote(each.step, "overload", str(each)) for each in overloads)
    skipped_checks = not_checked(model, program)
    return Playback(tuple(items), joints, builder.joints, notes, overloads, skipped_checks)


def _position(program: Program, steps: Sequence[Step], number: str | int) -> int:
    """Where a step, or the body of a repeat, first comes in the unrolled steps."""
    wanted = program.step(number)
    for position, step in enumerate(steps):
        if f"{step.number}.".startswith(f"{wanted.number}."):
            return position
    raise ProgramError(program.name, wanted.line, "it is repeated 0 times or is empty", wanted)


class _StepMove(NamedTuple):
    step: Step
    move: Move


class _Builder:
    """Turns steps into items, and follows where they leave the arm and the gripper."""

    def __init__(self, program: Program, planner: Planner, single_step: bool) -> None:
        translator = Translator(program.document, planner)
        self._name = program.name
        self._single_step = single_step
        self._planner = planner.with_obstacles([*planner.collisions.boxes, *translator.obstacles()])
        if tolerance := (file := program.document.value).tolerance:
            self._planner.tolerance = tolerance.in_place_of(planner.tolerance, file.units)
        # Every step is translated before any is planned, so that the quick errors come first.
        steps = [step for step in program.steps if step.kind != "repeat"]
        self._moves = {step: translator.moves(step) for step in steps if _is_move(step)}
        self._actions = {step: translator.action(step) for step in steps if not _is_move(step)}
        self._plans: dict[tuple[tuple[_StepMove, ...], bytes], Plan] = {}
        self._opening = None if planner.model.gripper is None else planner.model.gripper.open
        self.joints = planner.model.home
        self.slow = False  # is the next move an approach?
        self.notes: dict[StepNote, None] = {}

    def build(self, steps: Sequence[Step]) -> list[Item]:
        """The items of steps that run in turn."""
        items: list[Item] = []
        for moving, group in groupby(steps, _is_move):
            if not moving:
                items += map(self._action, group)
            elif self._single_step:
                items += [self._motion(self._entries([step])) for step in group]
            else:
                items.append(self._motion(self._entries(list(group))))
        return items

    def approach(self, step: Step, goal: Array) -> Motion:
        """A slow joint move to where a step starts."""
        try:
            return self._motion([_StepMove(step, JointMove(goal, APPROACH_SHARE))])
        except ProgramError as error:
            reason = f"on the way to where this step starts, {error.reason}"
            raise ProgramError(self._name, step.line, reason, step, error.cause) from None

    def _action(self, step: Step) -> Item:
        action, gripper = self._actions[step], self._planner.model.gripper
        if isinstance(action, Grip) and gripper is not None and self._opening is not None:
            travel, self._opening = abs(action.position - self._opening), action.position
            return replace(action, duration=travel / gripper.max_velocity)
        return action

    def _entries(self, steps: Sequence[Step]) -> list[_StepMove]:
        entries = [_StepMove(step, move) for step in steps for move in self._moves[step]]
        if entries[-1].move.blend and not self._single_step:
            text = "no move follows, so the arm stops here and the blend is not used"
            self.notes[StepNote(entries[-1].step, "blend", text)] = None
        if self.slow:
            entries[0], self.slow = self._slowed(entries[0]), False
        return entries

    def _slowed(self, entry: _StepMove) -> _StepMove:
        """The same path at no more than the approach speed, with a stop at its end."""
        asked = entry.move
        limits = {"speed": APPROACH_SHARE}
        if isinstance(asked, CartesianMove):
            limits = {"speed": APPROACH_SPEED, "angular_speed": APPROACH_TURNING}
        paces = {key: min(getattr(asked, key) or most, most) for key, most in limits.items()}
        slow = _StepMove(entry.step, replace(asked, duration=None, blend=0.0, **paces))  # type: ignore[arg-type]
        if asked.duration and asked.duration > self._plan((slow,)).duration:
            return _StepMove(entry.step, replace(asked, blend=0.0))
        return slow

    def _motion(self, entries: Sequence[_StepMove]) -> Motion:
        plans, begin = [], 0
        for end, entry in enumerate(entries, start=1):
            if not entry.move.blend or end == len(entries):
                run, begin = tuple(entries[begin:end]), end
                plans.append(plan := self._plan(run))
                self.joints = plan.end
                for note in plan.notes:
                    self.notes[StepNote(run[note.index].step, note.kind, note.text)] = None
        whole = Succession(plans)
        starts = [plan.starts + time for plan, time in zip(plans, whole.departures, strict=True)]
        return Motion(whole, tuple(entry.step for entry in entries), np.concatenate(starts))

    def _plan(self, run: tuple[_StepMove, ...]) -> Plan:
        """Moves from one stop to the next. Every later pass of a repeat shares the plan."""
        key = run, (self.joints.round(10) + 0.0).tobytes()  # adding zero makes -0.0 into 0.0
        if key not in self._plans:
            try:
                self._plans[key] = self._planner.plan(self.joints, [entry.move for entry in run])
            except MoveError as error:
                step = run[error.index].step
                raise ProgramError(
                    self._name, step.line, error.reason, step, error.cause, error.fraction
                ) from None
        return self._plans[key]


def _is_move(step: Step) -> bool:
    return isinstance(step.value, MoveSection)
