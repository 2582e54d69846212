"""The scripts for what is at the end of the arm: the gripper, digital I/O and the payload."""

from arm_controller.checks import checked_grip, digital_line, gripper_of, require_between
from arm_controller.errors import RefusedError, StoppedError
from arm_controller.ipc.executive import Executive, Script
from arm_controller.ipc.workcell import Workcell
from arm_controller.job import Outcome
from arm_controller.link.codes import Command
from arm_description.model import DIGITAL_LINES
from arm_description.periods import STALL_TIME

_REPLACED = "replaced by a new gripper command"


class Tool:
    def __init__(self, executive: Executive, workcell: Workcell) -> None:
        self._executive, self._workcell = executive, workcell
        self._grips = 0

    @property
    def inputs(self) -> tuple[bool, ...]:
        return _bits(self._workcell.inputs)

    @property
    def outputs(self) -> tuple[bool, ...]:
        return _bits(int(self._executive.card.sample["outputs"]))

    @property
    def gripper_position(self) -> float:
        return float(self._executive.card.sample["gripper_position"])

    def grip(self, position: float, effort: float | None) -> Script:
        """With no `effort`, or more than it has, the gripper uses all that it has."""
        grip = checked_grip(self._executive.model, position, effort)
        self._executive.require_ready()
        if not self._executive.card.has_gripper:
            raise RefusedError("the hardware driver has no gripper set up")
        return self._grip(*grip)

    def set_output(self, line: int, value: bool) -> Script:
        return self._executive.ask(Command.SET_OUTPUT, index=digital_line(line), value=bool(value))

    def set_payload(self, mass: float) -> Script:
        require_between("the payload in kg", mass, 0.0, self._executive.model.max_payload)
        yield from self._workcell.state_payload(float(mass))
        return None

    def _grip(self, target: float, effort: float, tolerance: float) -> Script:
        executive, card = self._executive, self._executive.card
        mine = self._grips = self._grips + 1
        began = card.time
        mark = self.gripper_position
        try:
            stops = executive.stops
            yield from self._workcell.foresee_grip(target)
            if mine != self._grips:
                raise StoppedError(_REPLACED)
            moved = card.time
            yield from executive.ask(Command.GRIP, value=target, second_value=effort, count=stops)
            gripper = gripper_of(executive.model)
            ends = {gripper.open: "open", gripper.closed: "close"}
            executive.monitor.note("grip", ends.get(target, f"{target:.9g}"))
            while abs(self.gripper_position - target) > tolerance:
                if mine != self._grips:
                    raise StoppedError(_REPLACED)
                if error := executive.interruption:
                    raise error
                if abs(self.gripper_position - mark) > tolerance:
                    mark, moved = self.gripper_position, card.time
                elif card.time - moved >= STALL_TIME + card.delay:
                    self._workcell.now.stall()
                    return Outcome(card.time - began, stalled=True)
                yield
        except GeneratorExit:
            if mine == self._grips:
                card.send(Command.STOP_FINGERS)
            raise
        return Outcome(card.time - began)


def _bits(word: int) -> tuple[bool, ...]:
    return tuple(bool(word >> line & 1) for line in range(DIGITAL_LINES))
