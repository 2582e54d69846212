"""The dry run of a program, which tells whether it is possible and how long it takes."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

from numpy.typing import ArrayLike

from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_kinematics.inputs import as_joints
from arm_motion.cell import CellSimulation
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Item, Motion, SetPayload
from arm_motion.programs.planning.failure import failure
from arm_motion.programs.planning.lookahead import Lookahead, is_within
from arm_motion.programs.planning.motions import StepNote
from arm_motion.programs.planning.rehearsal import Rehearsal
from arm_motion.programs.planning.stretch import Cue, Stretch
from arm_motion.programs.program import MAX_STEPS, Program
from arm_motion.programs.step import Step
from arm_motion.programs.verdict import Overload, find_overloads, not_checked

LONGEST = 600.0  # s of a program that may never end


@dataclass(frozen=True, eq=False)
class Playback:
    """A program that is ready to run.

    Attributes:
        items: To be played in turn.
        start: The joints that it was planned from.
        end: The joints at the end.
        notes: Each once, however often its step is repeated.
        overloads: The joints whose motors are not rated for it. Each has a note too.
        not_checked: In words, what the checks had to estimate or leave out; or nothing.
        cycle_time: In seconds, with the waits for the cell's inputs and the controller's delays.
        shares: The seconds of that which each step took, over all its passes.
        never_entered: The first step of each branch, loop and routine that did not run.
        ended: False if it was left in a `while`.
        cell: As it is at the end.
    """

    items: tuple[Item, ...]
    start: Array
    end: Array
    notes: tuple[StepNote, ...]
    overloads: tuple[Overload, ...] = ()
    not_checked: str = ""
    cycle_time: float = 0.0
    shares: Mapping[Step, float] = field(default_factory=dict)
    never_entered: tuple[Step, ...] = ()
    ended: bool = True
    cell: CellState | None = None

    @property
    def duration(self) -> float:
        """The seconds of its motions, grips and timed waits alone."""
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
    longest: float = LONGEST,
) -> Playback:
    """A dry run: check and plan every step that comes up, in the planner's cell.

    Args:
        start: The arm's joints; its home if None.
        first_step: The number of the step to begin with. The arm first goes slowly to where the
            steps before would have left it, had they run from home. Their payload and variables
            hold, but the gripper, the outputs and the parts stay as they are.
        approach: Make the first move slowly, as it starts from a place that nobody chose.
        single_step: Drop the blends, and give each step an item of its own.
        longest: The seconds after which a program that is still in a `while` is left there.

    Raises:
        ProgramError: The program does not fit the arm, a move cannot be made, or it would fail.
    """
    model = planner.model
    joints = as_joints(model.home if start is None else start, model.joint_names, "start").copy()
    cell = CellSimulation.resuming(planner.state, planner.kinematics)
    lookahead, rehearsal = Lookahead(program, planner), Rehearsal(cell, joints)
    cues = lead_in(program, lookahead, rehearsal, first_step, approach)
    stretches = list(_dry_run(program, lookahead, rehearsal, longest, single_step))
    items = tuple(cue.item for cue in chain(cues, *(each.cues for each in stretches)))
    overloads = tuple(find_overloads(model, rehearsal.loads))
    notes = [
        *lookahead.motions.notes.values(),
        *(StepNote(o.step, "overload", str(o)) for o in overloads),
    ]
    ended = stretches[-1].last
    undriven = [
        s.name
        for s in cell.cell.signals.values()
        if s.direction == "input" and s.line in rehearsal.assumed
    ]
    return Playback(
        items,
        joints,
        rehearsal.joints,
        tuple(notes),
        overloads,
        not_checked(model, program, undriven, None if ended else rehearsal.time),
        cycle_time=rehearsal.time,
        shares=dict(rehearsal.shares),
        never_entered=tuple(_never_entered(program, lookahead.entered)),
        ended=ended,
        cell=cell.state(),
    )


def lead_in(
    program: Program,
    lookahead: Lookahead,
    rehearsal: Rehearsal,
    first_step: str | int | None,
    approach: bool,
) -> list[Cue]:
    """Bring `lookahead` to the step to begin with, and give what takes the arm there."""
    if first_step is None:
        lookahead.slow = approach
        return []
    wanted, cell = program.step(first_step), rehearsal.cell
    apart = Rehearsal(cell.afresh(), cell.cell.arm.home)
    skipped = [
        cue
        for each in _dry_run(program, lookahead, apart, LONGEST, until=wanted)
        for cue in each.cues
    ]
    if not (step := lookahead.upcoming) or not is_within(step, wanted):
        why = "a dry run never comes to it: it is repeated 0 times, is empty, or is passed by"
        raise ProgramError(program.name, wanted.line, why, wanted)
    lookahead.motions.notes.clear()
    cues = [cue for cue in skipped if isinstance(cue.item, SetPayload)][-1:]
    for cue in cues:
        rehearsal.play(cue.item)
    if any(isinstance(cue.item, Motion) for cue in skipped):
        return [*cues, lookahead.approach(step, apart.joints, rehearsal)]
    lookahead.slow = True
    return cues


def _dry_run(
    program: Program,
    lookahead: Lookahead,
    rehearsal: Rehearsal,
    longest: float,
    single_step: bool = False,
    until: Step | None = None,
) -> Iterator[Stretch]:
    count = 0
    while True:
        stretch = lookahead.plan(rehearsal, single_step, until)
        item = stretch.cues[-1].item if stretch.cues else None
        if item and (reason := failure(item, stretch.outcome)) is not None:
            raise ProgramError(program.name, item.step.line, reason, item.step)
        yield stretch
        lookahead.tell(stretch.outcome)
        step, count = lookahead.upcoming, count + len(stretch.cues)
        enough = count > MAX_STEPS or (program.may_not_end and rehearsal.time >= longest)
        if stretch.last or enough or (until and step and is_within(step, until)):
            return


def _never_entered(program: Program, entered: Collection[Step]) -> Iterator[Step]:
    """The first step of each block that was passed by, short of those inside such a block."""
    blocks = [block for step in program.steps if step in entered for block in step.blocks.values()]
    firsts = (block[0] for block in (*blocks, *program.routines.values()) if block)
    return (step for step in firsts if not any(is_within(each, step) for each in entered))
