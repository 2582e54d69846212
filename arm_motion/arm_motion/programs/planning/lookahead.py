"""Runs the interpreter ahead of the arm, for as far as no signal decides what comes next."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from arm_description.model import Array
from arm_motion.cancellation import checkpoint
from arm_motion.moves import JointMove, Move
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import (
    Entry,
    Grip,
    Item,
    Logic,
    Message,
    Motion,
    Request,
    Wait,
    WaitInput,
)
from arm_motion.programs.logic.interpreter import LOGIC, Interpreter, Question, Turn
from arm_motion.programs.logic.names import HOLDING
from arm_motion.programs.logic.values import Variables
from arm_motion.programs.planning.motions import Motions
from arm_motion.programs.planning.rehearsal import Rehearsal
from arm_motion.programs.program import MAX_STEPS, Program
from arm_motion.programs.schema import MoveSection, Until
from arm_motion.programs.step import Step
from arm_motion.programs.translation import APPROACH_SHARE, Translator

HORIZON = 200  # steps, after which a `while` is planned no further for now
MAX_BLENDED = 2000  # moves of a `while` with no stop among them
MAX_IDLE = 20_000  # passes of loops and calls, with no wait or motion among them
_IDLE_MOTION = 20  # passes that a motion to where the arm is counts as, since it is slow to plan


class Cue(NamedTuple):
    """An item, and the variables as they are when it begins."""

    item: Item
    variables: Variables


class Stretch(NamedTuple):
    """What can be played with no further thought.

    Attributes:
        outcome: Of the last item in the rehearsal. `Lookahead.tell` takes the real one.
        variables: As they are after it.
        asked: Whether a signal decided any of it, so that it holds only for now.
    """

    cues: tuple[Cue, ...]
    outcome: Any
    variables: Variables
    last: bool
    asked: bool

    @property
    def duration(self) -> float:
        return sum((getattr(cue.item, "duration", 0.0) for cue in self.cues), 0.0)


class Lookahead:
    """One pass through a program. Set `slow` for the next move to be an approach."""

    def __init__(self, program: Program, planner: Planner) -> None:
        self._program, self.translator = program, Translator(program.document, planner)
        file = program.document.value
        planner = planner.with_obstacles([*planner.collisions.boxes, *self.translator.obstacles()])
        if file.tolerance:
            planner.tolerance = file.tolerance.in_place_of(planner.tolerance, file.units)
        self.motions, self.slow = Motions(program.name, planner), False
        self.entered: set[Step] = set()
        self._varying = lru_cache(1024)(self._translate_text)
        # Steps are translated before any is planned, so that the quick errors come first.
        program.names.check_signals(planner.state.cell.signals)
        steps = [
            step for step in program.steps if step.kind not in (*LOGIC, "message", "fail", "follow")
        ]
        self._fixed = {
            s: self._translate(s, s.value) for s in steps if s not in program.names.varying
        }
        self.rewind()

    def rewind(self) -> None:
        """Go back to the first step, and to the variables' first values."""
        self._interpreter = Interpreter(self._program, self.translator.home)
        self._walk, self._idle = self._interpreter.run(), 0
        self._answer: Any = None
        self._next: Turn | Question | None = None
        self._decisive: Turn | None = None

    def tell(self, outcome: Any) -> None:
        """How the last item of the last stretch went, as `Rehearsal.play` says it."""
        turn, self._decisive, self._answer = self._decisive, None, outcome
        if turn and turn.step.kind == "move_line" and outcome is not None:
            self._answer = self.translator.place_of(outcome, turn.value)

    def approach(self, step: Step, goal: Array, rehearsal: Rehearsal) -> Cue:
        """A slow joint move to where a step starts."""
        entry = Entry(step, JointMove(goal, APPROACH_SHARE), self._interpreter.variables)
        try:
            motion = self.motions.make(Request((entry,), rehearsal.joints, rehearsal.cell.state()))
        except ProgramError as error:
            reason = f"on the way to where this step starts, {error.reason}"
            raise ProgramError(self._program.name, step.line, reason, step, error.cause) from None
        rehearsal.play(motion)
        return Cue(motion, entry.variables)

    @property
    def upcoming(self) -> Step | None:
        return self._next.step if self._next else None

    def plan(
        self,
        rehearsal: Rehearsal,
        single_step: bool = False,
        until: Step | None = None,
        first: Sequence[Cue] = (),
    ) -> Stretch:
        """The next stretch, which is played on `rehearsal`. It ends before `until` or its body.

        It begins with the cues `first`, which have been rehearsed.
        """
        self.motions.age()
        self._rehearsal, self._single_step = rehearsal, single_step
        self._cues = list(first)
        self._entries: list[Entry] = []
        self._messages: list[Cue] = []
        self._stirred = False  # the entries switch a cup, a door or a belt
        self._outcome, self._busy, self._taken, asked = None, False, 0, False
        while not self._decisive and (event := self._peek()):
            checkpoint()
            if isinstance(event, Question):
                if self._entries or any(not isinstance(c.item, Message) for c in self._cues):
                    self._flush("a signal decides what follows")
                    break
                self._answer = {HOLDING: bool(rehearsal.cell.held)} | rehearsal.cell.signals
                asked = True
            elif (until and is_within(event.step, until)) or self._is_far_enough(event.step):
                break
            else:
                self._take(event)
            self._next = None
        self._flush()
        last = not (self._decisive or self._next)
        return Stretch(tuple(self._cues), self._outcome, self._interpreter.variables, last, asked)

    def blended(self, cues: Sequence[Cue]) -> list[Cue]:
        """Cues that were planned for stepping, with the moves that follow each other joined."""
        joined: list[Cue] = []
        for load, group in groupby((c for c in cues if not isinstance(c.item, Logic)), _load_of):
            run = list(group)
            requests = [
                cue.item.request for cue in run if isinstance(cue.item, Motion) and cue.item.request
            ]
            if load is not None and len(run) > 1:
                entries = tuple(entry for each in requests for entry in each.entries)
                run = [
                    run[0]._replace(item=self.motions.make(requests[0]._replace(entries=entries)))
                ]
            joined += run
        return joined

    def _peek(self) -> Turn | Question | None:
        if self._next is None:
            answer, self._answer = self._answer, None
            try:
                self._next = self._walk.send(answer)
            except StopIteration:
                return None
        return self._next

    def _is_far_enough(self, step: Step) -> bool:
        """A loop may never end. A plain repeat does, within the limit on a program's size."""
        if step.kind not in ("while", "for_each", "call") and not (
            step.kind == "repeat" and step in self._program.names.varying
        ):
            return False
        self._idle += 1
        blending = self._entries and self._entries[-1].move.blend
        full = self._taken > (
            MAX_STEPS if step.kind != "while" else MAX_BLENDED if blending else HORIZON
        )
        if full or self._idle > MAX_IDLE:
            self._flush("the loop is planned no further ahead")
        if self._idle > MAX_IDLE:
            reason = "this goes round and round, and has never waited or moved; put a `wait` in it"
            raise ProgramError(self._program.name, step.line, reason, step)
        return full and self._busy

    def _take(self, turn: Turn) -> None:
        step, value = turn
        self.entered.add(step)
        self._taken += step.kind not in LOGIC
        if step.kind in LOGIC:
            if self._single_step and step.kind != "repeat":
                self._act(Logic(step))
        elif step.kind == "follow":
            self._flush()
            self._follow(step, value)
        elif not isinstance(done := self._translated(step, value), tuple):
            self._act(done)
        elif step.kind == "set_output" and self._entries:  # so it is on the path
            last = self._entries[-1]
            self._entries[-1] = last._replace(switches=(*last.switches, *done[0].switches))
        elif until := getattr(value, "until", None):
            self._flush("a guarded move follows")
            self._add(step, done)
            guard = until if isinstance(until, Until) else Until(signal=until)
            self._flush(
                "a signal decides what follows",
                (self.translator.line(step, guard.line, "input"), guard.value),
            )
        else:
            if self._single_step or self._stop_matters():
                self._flush()
            self._add(step, done)
        if step.kind == "set_output" and self._entries:
            line = self.translator.line(step, value.line, "output")
            self._stirred |= self._rehearsal.cell.answers(line)
        waited = step.kind == "wait_input" and (value.on_timeout is not None or not self._outcome)
        if waited or getattr(value, "until", None):
            self._decisive = turn

    def _stop_matters(self) -> bool:
        """Whether the arm stops here in a cell that may have changed since it last did."""
        if not self._entries or self._entries[-1].move.blend:
            return False
        return self._stirred or self._rehearsal.cell.seeking  # an empty cup takes what it touches

    def _follow(self, step: Step, value: Any) -> None:
        planner, start = self.motions.planner(self._rehearsal.cell.state()), self._rehearsal.joints
        moves, notes = self.translator.tracing(step, value, self._program.folder, planner, start)
        for text in notes:
            self.motions.note(step, "drawing", text)
        self._add(step, tuple(moves))

    def _add(self, step: Step, moves: tuple[Move, ...]) -> None:
        for move in moves:
            texts = tuple(cue.item.text for cue in self._messages if isinstance(cue.item, Message))
            entry, self._messages = Entry(step, move, self._interpreter.variables, (), texts), []
            if self.slow and step.kind != "set_output":
                cell = self._rehearsal.cell.state()
                entry, self.slow = self.motions.slowed(entry, self._rehearsal.joints, cell), False
            self._entries.append(entry)

    def _act(self, item: Item) -> None:
        if isinstance(item, Message) and self._entries and not self._single_step:
            self._messages.append(Cue(item, self._interpreter.variables))  # the arm need not stop
            return
        self._flush()
        if isinstance(item, Grip) and (gripper := self._rehearsal.cell.cell.arm.gripper):
            travel = abs(item.position - self._rehearsal.cell.now.fingers)
            item = replace(item, duration=travel / gripper.max_velocity)
        self._play(Cue(item, self._interpreter.variables))

    def _flush(self, why: str = "no move follows", until: tuple[int, bool] | None = None) -> None:
        """The arm comes to rest."""
        entries, self._entries, rehearsal = tuple(self._entries), [], self._rehearsal
        self._stirred = False
        if entries:
            if entries[-1].move.blend and not self._single_step:
                text = f"{why}, so the arm stops here and the blend is not used"
                self.motions.note(entries[-1].step, "blend", text)
            motion = self.motions.make(
                Request(entries, rehearsal.joints, rehearsal.cell.state(), until)
            )
            self._play(Cue(motion, entries[0].variables))
        self._cues += self._messages
        self._messages = []

    def _play(self, cue: Cue) -> None:
        item, rehearsal, began = cue.item, self._rehearsal, self._rehearsal.time
        self._cues.append(cue)
        self._outcome = rehearsal.play(item)
        waited = isinstance(item, WaitInput) and (
            rehearsal.time > began or item.number in rehearsal.assumed
        )
        if waited or (isinstance(item, Motion | Wait | Grip) and item.duration > 0):
            self._idle, self._busy = 0, True
        elif isinstance(item, Motion):
            self._idle += _IDLE_MOTION
        self._refuse_too_heavy(item.step)

    def _refuse_too_heavy(self, step: Step) -> None:
        held, arm = self._rehearsal.cell.held, self._rehearsal.cell.cell.arm
        if (mass := sum(part.mass for part in held)) > arm.max_payload + 1e-9:
            names = " and ".join(part.name for part in held)
            reason = f"{names} weighs {mass:g} kg, and {arm.name} can carry {arm.max_payload:g}"
            raise ProgramError(self._program.name, step.line, reason, step, "range")

    def _translated(self, step: Step, value: Any) -> tuple[Move, ...] | Item:
        """The same values give the same moves, so that those can share their plan."""
        if step in self._fixed:
            return self._fixed[step]
        self._value = value
        return self._varying(step, repr(value))

    def _translate_text(self, step: Step, _text: str) -> tuple[Move, ...] | Item:
        return self._translate(step, self._value)

    def _translate(self, step: Step, value: Any) -> tuple[Move, ...] | Item:
        if isinstance(value, MoveSection):
            return self.translator.moves(step, value)
        if step.kind == "set_output" and (value.distance, value.time) != (None, None):
            return (self.translator.switch(step, value),)
        return self.translator.action(step, value)


def _load_of(cue: Cue) -> list[str] | None:
    """The parts that a plain motion carries. None for any other item."""
    request = cue.item.request if isinstance(cue.item, Motion) else None
    if request is None or request.until:
        return None
    return [name for name, part in request.cell.parts.items() if part.held_by]


def is_within(step: Step, other: Step) -> bool:
    return f"{step.number}.".startswith(f"{other.number}.")
