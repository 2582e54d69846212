"""The script that plays a program: whole or a step at a time, once or in cycles."""

import itertools
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from arm_controller.backend import RunOptions, Variable
from arm_controller.errors import StoppedError
from arm_controller.ipc.executive import Executive, Script, Waiting
from arm_controller.ipc.scripts.performing import Performer
from arm_controller.ipc.scripts.playback import Unparsed, announce, at_rest, settle
from arm_controller.ipc.scripts.tool import Tool
from arm_controller.ipc.workcell import Workcell
from arm_controller.job import Outcome
from arm_description.model import ArmModel, Array
from arm_motion import Planner
from arm_motion.programs import Motion, Program, Step
from arm_motion.programs.logic.values import Variables
from arm_motion.programs.planning.dry_run import lead_in
from arm_motion.programs.planning.failure import failure
from arm_motion.programs.planning.lookahead import Lookahead
from arm_motion.programs.planning.motions import Motions, still_holds
from arm_motion.programs.planning.rehearsal import Rehearsal
from arm_motion.programs.planning.stretch import Cue, Stretch
from arm_motion.programs.schema import Point
from arm_motion.programs.verdict import find_overloads
from arm_motion.programs.wording import title_of

_AT_HOME = 1e-3  # rad or m


def needs_approach(model: ArmModel, start: Array) -> bool:
    """Whether a run from these joints makes its first move slowly."""
    return bool(np.abs(start - model.home).max() > _AT_HOME)


class ProgramRun:
    """It plans a stretch on a copy of the live cell, plays it, and so on to the end."""

    def __init__(
        self,
        executive: Executive,
        tool: Tool,
        workcell: Workcell,
        program: Program | Unparsed,
        options: RunOptions,
    ) -> None:
        self._executive, self._workcell = executive, workcell
        self._given, self._options = program, options
        self.cycles = options.cycles
        self.performer = Performer(executive, tool, workcell, options.single_step, self._report)
        self._named: set[Step] = set()
        self._variables: Variables = {}
        self._notes: dict[str, None] = {}
        self._done = self._total = 0.0  # seconds of this cycle: played, and planned
        self._unblended = options.single_step  # as the last stretch was planned
        self._boxes_changed = False  # since the last stretch was planned

    @property
    def variables(self) -> dict[str, Variable]:
        return {
            name: self._lookahead.translator.pose(value) if isinstance(value, Point) else value
            for name, value in self._variables.items()
        }

    def script(self) -> Script:
        executive = self._executive
        yield from at_rest(executive)
        self._boxes = self._workcell.boxes
        this, again = yield from executive.compute(
            partial(self._prepare, self._workcell.planner, self._rehearsal())
        )
        self._announce()
        began = executive.card.time
        for cycle in itertools.count(1):
            executive.report(cycle=cycle)
            played = yield from self._play_cycle(this)
            if 0 < self.cycles <= cycle or not played:
                break
            if not (again and self._starts_here(again)):
                self._lookahead.rewind()
                again = yield from self._plan()
            this, again = again, again if _can_recur(again) else None
            yield
            if 0 < self.cycles <= cycle:  # since the next was planned
                break
        duration = executive.card.time - began
        yield from settle(executive)
        return Outcome(duration, tuple(self._notes))

    def _prepare(self, planner: Planner, rehearsal: Rehearsal) -> tuple[Stretch, Stretch | None]:
        """The first stretch; and the second cycle, which starts elsewhere, if no signal decides."""
        given, options, unblended = self._given, self._options, self.performer.each_step
        program = given.program if isinstance(given, Unparsed) else given
        self._lookahead = lookahead = Lookahead(program, planner)
        slow = options.approach and needs_approach(planner.model, rehearsal.joints)
        cues = lead_in(program, lookahead, rehearsal, options.first_step, slow)
        first = self._stretch(rehearsal, unblended, cues)
        if self.cycles == 1 or not _can_recur(first):
            return first, None
        lookahead.rewind()
        second = self._stretch(rehearsal, unblended)
        return first, second if _can_recur(second) else None

    def _stretch(self, rehearsal: Rehearsal, unblended: bool, first: Sequence[Cue] = ()) -> Stretch:
        lookahead, self._unblended = self._lookahead, unblended
        stretch = lookahead.plan(rehearsal, unblended, first=first)
        for each in find_overloads(self._executive.model, rehearsal.loads):
            lookahead.motions.note(each.step, "overload", str(each))
        return stretch

    def _plan(self) -> Waiting[Stretch]:
        yield from self._executive.until(lambda: self._executive.running)  # to read signals then
        self._take_boxes()
        self._boxes_changed = False
        work = partial(self._stretch, self._rehearsal(), self.performer.each_step)
        stretch = yield from self._executive.compute(work)
        self._announce()
        return stretch

    def _rehearsal(self) -> Rehearsal:
        return Rehearsal(self._workcell.now.copy(), self._command, self._executive.monitor.payload)

    @property
    def _command(self) -> Array:
        return self._executive.card.joints["command"].copy()

    def _starts_here(self, stretch: Stretch) -> bool:
        """Whether a whole cycle that was planned before can be played once more."""
        first = next(
            (cue.item.request for cue in stretch.cues if isinstance(cue.item, Motion)), None
        )
        here = first is None or still_holds(first, self._command, first.cell)
        return here and not self._boxes_changed and self._unblended == self.performer.each_step

    def _announce(self) -> None:
        notes = map(str, self._lookahead.motions.notes.values())
        self._notes |= dict.fromkeys(
            announce(self._executive, [n for n in notes if n not in self._notes])
        )

    def _play_cycle(self, stretch: Stretch) -> Waiting[bool]:
        """It returns whether there was anything to do."""
        self._done = self._total = 0.0
        played = False
        while True:
            began, self._total = self._executive.card.tick, self._done + stretch.duration
            outcome = yield from self._play(stretch)
            self._variables, played = stretch.variables, played or bool(stretch.cues)
            if stretch.last:
                return played
            if self._executive.card.tick == began:
                yield
            self._lookahead.tell(outcome)
            stretch = yield from self._plan()

    def _play(self, stretch: Stretch) -> Waiting[Any]:
        """It returns how the last item went."""
        cues, outcome = deque(stretch.cues), None
        performer, unblended = self.performer, self._unblended
        while cues:
            item, self._variables = cues[0]
            yield from performer.await_turn(item.step, first=not self._named)
            if unblended and not performer.stepping:
                joining = partial(self._lookahead.blended, tuple(cues))
                cues, unblended = deque((yield from self._executive.compute(joining))), False
                continue
            cues.popleft()
            if isinstance(item, Motion):
                item = yield from self._confirmed(item)
            outcome = yield from performer.perform(item, unblended)
            if (reason := failure(item, outcome)) is not None:
                raise StoppedError(f"{self._given.name}:{item.step.line}: {item.step}: {reason}")
            self._done += getattr(item, "duration", 0.0)
        return outcome

    def _confirmed(self, motion: Motion) -> Waiting[Motion]:
        """No move starts unchecked: if the cell is not as foreseen, it is planned anew."""
        request, state = motion.request, self._workcell.now.state()
        assert request
        self._take_boxes()
        if still_holds(request, self._command, state) and not self._boxes_changed:
            return motion
        anew = request._replace(start=self._command, cell=state)
        while True:
            motion = yield from self._executive.compute(partial(self._lookahead.motions.make, anew))
            self._announce()
            # Boxes may come faster than plans, so newer ones count only if they are in the way.
            if not (self._take_boxes() and self._workcell.first_contact(motion.trajectory)):
                return motion

    def _take_boxes(self) -> bool:
        """After `set_obstacles`, plan among the new boxes, and forget the plans that were kept."""
        if (boxes := self._workcell.boxes) == self._boxes:
            return False
        self._boxes, self._boxes_changed, lookahead = boxes, True, self._lookahead
        planner = lookahead.motions.planner(self._workcell.now.state())
        planner = planner.with_obstacles([*boxes, *lookahead.translator.obstacles()])
        lookahead.motions = Motions(self._given.name, planner)
        return True

    def _report(self, step: Step, time: float, variables: Variables | None) -> None:
        if step not in self._named:
            self._named.add(step)
            self._executive.monitor.note("step_name", f"{step.number} {title_of(step)}")
        self._variables = self._variables if variables is None else variables
        progress = min((self._done + time) / (self._total or 1.0), 1.0)
        self._executive.report(step=step.number, progress=progress)


def _can_recur(stretch: Stretch) -> bool:
    """Whether it is a whole cycle, which no signal has decided."""
    return stretch.last and not stretch.asked
