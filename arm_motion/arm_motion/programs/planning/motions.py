"""Turns the moves between two rests into a `Motion`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_motion.errors import MoveError
from arm_motion.moves import CartesianMove, LineMove, Target
from arm_motion.plan import Plan
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Entry, Motion, Request, Succession
from arm_motion.programs.step import Step
from arm_motion.programs.translation import APPROACH_SHARE
from arm_motion.switches import line_of, place_switches

APPROACH_SPEED = 0.1  # m/s of the tool
APPROACH_TURNING = 0.5  # rad/s of the tool
_AS_FORESEEN = 2e-4  # m by which a part may lie off, as the servo put it down; within its skin
_BACK_OFF = 5e-4  # m by which a guarded move is shortened, each time that it still hits
_MOST_NOTES = 1000


@dataclass(frozen=True)
class StepNote:
    """What a user should know of a step. `kind` is a planner's `Note`'s, or "overload"."""

    step: Step
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.step}, line {self.step.line}: {self.text}"


class Motions:
    """Moves that come again, from the same joints and in the same cell, share their plan."""

    def __init__(self, name: str, planner: Planner) -> None:
        self.name, self._planner = name, planner
        self._plans: dict[object, tuple[Plan, CellState]] = {}
        self._older = dict(self._plans)
        self.notes: dict[object, StepNote] = {}

    def planner(self, cell: CellState) -> Planner:
        if not cell.is_like(self._planner.state):
            self._planner = self._planner.in_cell(cell)
        return self._planner

    def note(self, step: Step, kind: str, text: str) -> None:
        """A step may be slowed in each pass, or at each corner of a drawing. It says so once."""
        key = step, kind, "" if kind == "slowed" else text
        self.notes.setdefault(
            key if len(self.notes) < _MOST_NOTES else kind, StepNote(step, kind, text)
        )

    def age(self) -> None:
        """Forget the plans that have not been used since the last call."""
        self._older, self._plans = self._plans, {}

    def make(self, request: Request) -> Motion:
        entries, plans, joints, begin = request.entries, [], request.start, 0
        for end, entry in enumerate(entries, start=1):
            if not entry.move.blend or end == len(entries):
                run, begin = entries[begin:end], end
                plan = (self._search if request.until else self._plan)(run, joints, request.cell)
                plans.append(plan)
                joints = plan.end
                for note in plan.notes:
                    self.note(run[note.index].step, note.kind, note.text)
        whole = Succession(plans)
        starts = np.concatenate(
            [p.starts + t for p, t in zip(plans, whole.departures, strict=True)]
        )
        moves, more = [each.move for each in entries], [each.switches for each in entries]
        try:
            triggers = place_switches(whole, starts, moves, self._planner, more)
        except MoveError as error:
            raise self._refusal(entries[error.index].step, error) from None
        switching = [entry for entry in entries for _ in (*entry.move.switches, *entry.switches)]
        if len(triggers) < len(switching):
            text = "two switches of one output cross, so only the later is made"
            self.note(switching[-1].step, "switch", text)
        drawn = (s for entry in entries if entry.step.kind == "follow" for s in entry.move.switches)
        pens = {line_of(switch.signal, "output", request.cell.cell) for switch in drawn}
        triggers = tuple(each._replace(in_motion=each.line in pens) for each in triggers)
        return Motion(whole, tuple(entry.step for entry in entries), starts, triggers, request)

    def slowed(self, entry: Entry, start: Array, cell: CellState) -> Entry:
        """The same path at no more than the approach speed, with a stop at its end."""
        asked = entry.move
        limits = {"speed": APPROACH_SHARE}
        if isinstance(asked, CartesianMove):
            limits = {"speed": APPROACH_SPEED, "angular_speed": APPROACH_TURNING}
        paces = {key: min(getattr(asked, key) or most, most) for key, most in limits.items()}
        slow = entry._replace(move=replace(asked, duration=None, blend=0.0, **paces))  # type: ignore[arg-type]
        if asked.duration and asked.duration > self._plan([slow], start, cell).duration:
            return entry._replace(move=replace(asked, blend=0.0))
        return slow

    def _plan(self, run: Sequence[Entry], start: Array, cell: CellState) -> Plan:
        """Moves from one stop to the next."""
        moves = tuple(entry.move for entry in run)
        key = moves, (start.round(10) + 0.0).tobytes()  # adding zero makes -0.0 into 0.0
        known = self._plans.get(key) or self._older.get(key)
        if not (known and cell.is_like(known[1])):
            try:
                known = self.planner(cell).plan(start, moves), cell
            except MoveError as error:
                raise self._refusal(run[error.index].step, error) from None
        self._plans[key] = known
        return known[0]

    def _search(self, run: Sequence[Entry], start: Array, cell: CellState) -> Plan:
        """A guarded line aims into what it looks for. It is planned up to where it would hit."""
        try:
            return self._plan(run, start, cell)
        except ProgramError as error:
            if error.cause != "collision" or not error.fraction:
                raise
            refusal, share = error, error.fraction
        ((step, move, *_),), planner = run, self.planner(cell)
        assert isinstance(move, LineMove)
        here = planner.tool_pose(start, move.tool, move.frame)
        way = _end_of(move, here, planner) - here[:3, 3]
        length = float(np.linalg.norm(way))
        for attempt in range(6):
            if (reach := share * length - _BACK_OFF * 2**attempt) <= 0:
                break
            to = Target(position=here[:3, 3] + way * reach / length)
            try:
                return planner.plan(start, [replace(move, to=to, relative=None)])
            except MoveError as error:
                refusal = self._refusal(step, error)
        raise refusal

    def _refusal(self, step: Step, error: MoveError) -> ProgramError:
        fraction = None if step.kind == "follow" else error.fraction
        return ProgramError(self.name, step.line, error.reason, step, error.cause, fraction)


def still_holds(request: Request, joints: Array, cell: CellState) -> bool:
    """Whether the arm and the cell are as a motion was planned for."""
    return np.abs(joints - request.start).max() < 1e-9 and cell.is_like(request.cell, _AS_FORESEEN)


def _end_of(line: LineMove, here: Array, planner: Planner) -> Array:
    """The position of a line's target, in its frame."""
    to = line.to
    assert isinstance(to, Target)
    if to.pose is None and to.position is None:
        return planner.tool_pose(np.asarray(to.joints), line.tool, line.frame)[:3, 3]
    position = np.asarray(to.position) if to.pose is None else np.asarray(to.pose)[:3, 3]
    if line.relative:
        return here[:3, 3] + (here[:3, :3] @ position if line.relative == "tool" else position)
    return position
