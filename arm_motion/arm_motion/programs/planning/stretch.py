"""A stretch of a program, and how its steps are gathered into items and rehearsed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from arm_description.estimation.estimates import payload_remedy
from arm_motion.moves import Switch
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Entry, Grip, Item, Message, Motion, Request, Wait, WaitInput
from arm_motion.programs.logic.values import Variables
from arm_motion.programs.planning.motions import Motions
from arm_motion.programs.planning.rehearsal import Rehearsal
from arm_motion.programs.step import Step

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


class StretchBuilder:
    """Moves are held back until the arm has to come to rest, and then become one `Motion`.

    Attributes:
        cues: Those so far, which have all been rehearsed.
        outcome: Of the last one.
        taken: How many steps it has had, short of logic.
        busy: Whether any of them took time.
        idle: Passes of loops and calls since the last that did, in any stretch.
    """

    def __init__(
        self,
        motions: Motions,
        rehearsal: Rehearsal,
        single_step: bool,
        first: Sequence[Cue],
        idle: int,
    ) -> None:
        self._motions, self.rehearsal, self.single_step = motions, rehearsal, single_step
        self.cues = list(first)
        self.outcome: Any = None
        self.taken, self.busy, self.idle = 0, False, idle
        self._entries: list[Entry] = []
        self._messages: list[tuple[Message, Variables]] = []  # for the next entry to give
        self._stirred = False  # the entries switch a cup, a door or a belt

    @property
    def moving(self) -> bool:
        """Whether any moves are held back."""
        return bool(self._entries)

    @property
    def blending(self) -> bool:
        """Whether the last of them blends into what follows."""
        return self.moving and self._entries[-1].move.blend > 0

    @property
    def acts(self) -> bool:
        """Whether it has more than messages."""
        return self.moving or any(not isinstance(cue.item, Message) for cue in self.cues)

    @property
    def stop_matters(self) -> bool:
        """Whether the arm stops here in a cell that may have changed since it last did."""
        if not self.moving or self.blending:
            return False
        return self._stirred or self.rehearsal.cell.seeking  # an empty cup takes what it touches

    def add_move(self, entry: Entry) -> None:
        texts = tuple(message.text for message, _ in self._messages)
        self._entries.append(entry._replace(messages=texts))
        self._messages = []

    def add_switches(self, switches: Sequence[Switch]) -> None:
        """At the end of the last move."""
        last = self._entries[-1]
        self._entries[-1] = last._replace(switches=(*last.switches, *switches))

    def note_output(self, line: int) -> None:
        """The moves switch this one."""
        self._stirred |= self.rehearsal.cell.answers(line)

    def add_action(self, item: Item, variables: Variables) -> None:
        if isinstance(item, Message) and self.moving and not self.single_step:
            self._messages.append((item, variables))  # the arm need not stop
            return
        self.come_to_rest(f"{item.step} comes next")
        cell = self.rehearsal.cell
        if isinstance(item, Grip) and (gripper := cell.cell.arm.gripper):
            travel = abs(item.position - cell.now.fingers)
            item = replace(item, duration=travel / gripper.max_velocity)
        self._play(Cue(item, variables))

    def come_to_rest(
        self, why: str = "no move follows", until: tuple[int, bool] | None = None
    ) -> None:
        """`until` is a `Request`'s."""
        if self.blending and not self.single_step:
            text = f"{why}, so the arm stops here and the blend is not used"
            self._motions.note(self._entries[-1].step, "blend", text)
        entries, self._entries, self._stirred = tuple(self._entries), [], False
        if entries:
            request = Request(entries, self.rehearsal.joints, self.rehearsal.cell.state(), until)
            self._play(Cue(self._motions.make(request), entries[0].variables))
        self.cues += map(Cue._make, self._messages)
        self._messages = []

    def _play(self, cue: Cue) -> None:
        item, rehearsal, began = cue.item, self.rehearsal, self.rehearsal.time
        self.cues.append(cue)
        self.outcome = rehearsal.play(item)
        waited = isinstance(item, WaitInput) and (
            rehearsal.time > began or item.number in rehearsal.assumed
        )
        if waited or (isinstance(item, Motion | Wait | Grip) and item.duration > 0):
            self.idle, self.busy = 0, True
        elif isinstance(item, Motion):
            self.idle += _IDLE_MOTION
        self._refuse_too_heavy(item.step)

    def _refuse_too_heavy(self, step: Step) -> None:
        held, arm = self.rehearsal.cell.held, self.rehearsal.cell.cell.arm
        if (mass := sum(part.mass for part in held)) > arm.max_payload + 1e-9:
            names = " and ".join(part.name for part in held)
            reason = f"{names} weighs {mass:g} kg, and {arm.name} can carry {arm.max_payload:g}"
            reason += payload_remedy(arm)
            raise ProgramError(self._motions.name, step.line, reason, step, "range")
