"""Runs the interpreter ahead of the arm, for as far as no signal decides what comes next."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from arm_description.model import Array
from arm_motion.cancellation import checkpoint
from arm_motion.moves import JointMove, Move
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Entry, Item, Logic, Motion, Request
from arm_motion.programs.logic.interpreter import LOGIC, Interpreter, Question, Turn
from arm_motion.programs.logic.names import HOLDING
from arm_motion.programs.planning.motions import Motions
from arm_motion.programs.planning.rehearsal import Rehearsal
from arm_motion.programs.planning.stretch import Cue, Stretch, StretchBuilder
from arm_motion.programs.program import MAX_STEPS, Program
from arm_motion.programs.schema import MoveSection, Until
from arm_motion.programs.step import Step
from arm_motion.programs.translation import APPROACH_SHARE, Translator

HORIZON = 200  # steps, after which a `while` is planned no further for now
MAX_BLENDED = 2000  # moves of a `while` with no stop among them
MAX_IDLE = 20_000  # passes of loops and calls, with no wait or motion among them
_REMEMBERED = 1024  # translations of steps whose values vary

Translated = tuple[Move, ...] | Item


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
        self._varying: dict[tuple[Step, str], Translated] = {}  # by the text of their values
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
        builder = StretchBuilder(self.motions, rehearsal, single_step, first, self._idle)
        asked = False
        while not self._decisive and (event := self._peek()):
            checkpoint()
            if isinstance(event, Question):
                if builder.acts:
                    builder.come_to_rest("a signal decides what follows")
                    break
                self._answer = {HOLDING: bool(rehearsal.cell.held)} | rehearsal.cell.signals
                asked = True
            elif (until and is_within(event.step, until)) or self._ends_at(event.step, builder):
                break
            else:
                self._take(event, builder)
            self._next = None
        builder.come_to_rest()
        self._idle, last = builder.idle, not (self._decisive or self._next)
        variables = self._interpreter.variables
        return Stretch(tuple(builder.cues), builder.outcome, variables, last, asked)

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
                motion = self.motions.make(requests[0]._replace(entries=entries))
                run = [Cue(motion, run[0].variables)]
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

    def _ends_at(self, step: Step, builder: StretchBuilder) -> bool:
        """A loop may never end. A plain repeat does, within the limit on a program's size."""
        calculated = step.kind == "repeat" and step in self._program.names.varying
        if not (calculated or step.kind in ("while", "for_each", "call")):
            return False
        builder.idle += 1
        horizon = MAX_BLENDED if builder.blending else HORIZON
        full = builder.taken > (horizon if step.kind == "while" else MAX_STEPS)
        if full or builder.idle > MAX_IDLE:
            builder.come_to_rest("the loop is planned no further ahead")
        if builder.idle > MAX_IDLE:  # and its moves went nowhere
            reason = "this goes round and round, and has never waited or moved; put a `wait` in it"
            raise ProgramError(self._program.name, step.line, reason, step)
        return full and builder.busy

    def _take(self, turn: Turn, builder: StretchBuilder) -> None:
        (step, value), variables = turn, self._interpreter.variables
        self.entered.add(step)
        if step.kind in LOGIC:
            if builder.single_step and step.kind != "repeat":
                builder.add_action(Logic(step), variables)
            return
        builder.taken += 1
        if step.kind == "follow":
            builder.come_to_rest(f"{step} comes next")
            self._add(step, self._traced(step, value, builder.rehearsal), builder)
        elif not isinstance(translated := self._translated(step, value), tuple):
            builder.add_action(translated, variables)
            if step.kind == "wait_input" and (value.on_timeout is not None or not builder.outcome):
                self._decisive = turn
        elif step.kind == "set_output":  # on the path
            if builder.moving:
                builder.add_switches(translated[0].switches)
            else:
                builder.add_move(Entry(step, translated[0], variables))
            builder.note_output(self.translator.line(step, value.line, "output"))
        elif until := getattr(value, "until", None):
            guard = until if isinstance(until, Until) else Until(signal=until)
            builder.come_to_rest("a guarded move follows")
            self._add(step, translated, builder)
            line = self.translator.line(step, guard.line, "input")
            builder.come_to_rest("a signal decides what follows", (line, guard.value))
            self._decisive = turn
        else:
            if builder.single_step or builder.stop_matters:
                builder.come_to_rest()
            self._add(step, translated, builder)

    def _add(self, step: Step, moves: Sequence[Move], builder: StretchBuilder) -> None:
        for move in moves:
            entry = Entry(step, move, self._interpreter.variables)
            if self.slow:
                start, cell = builder.rehearsal.joints, builder.rehearsal.cell.state()
                entry, self.slow = self.motions.slowed(entry, start, cell), False
            builder.add_move(entry)

    def _traced(self, step: Step, value: Any, rehearsal: Rehearsal) -> list[Move]:
        planner, start = self.motions.planner(rehearsal.cell.state()), rehearsal.joints
        moves, notes = self.translator.tracing(step, value, self._program.folder, planner, start)
        for text in notes:
            self.motions.note(step, "drawing", text)
        return moves

    def _translated(self, step: Step, value: Any) -> Translated:
        """The same values give the same moves, so that those can share their plan."""
        if step in self._fixed:
            return self._fixed[step]
        if (key := (step, repr(value))) not in self._varying:
            if len(self._varying) == _REMEMBERED:
                self._varying.clear()
            self._varying[key] = self._translate(step, value)
        return self._varying[key]

    def _translate(self, step: Step, value: Any) -> Translated:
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
