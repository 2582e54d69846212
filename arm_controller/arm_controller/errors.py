"""How a request to the controller can fail, besides a `MoveError` or `ProgramError` in planning."""

from typing import TYPE_CHECKING

from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_controller.status import FaultReport


class RefusedError(ArmError):
    """The request is malformed, or the arm is in no state for it. Nothing has changed."""


class StoppedError(ArmError):
    """The job began, but was stopped, cancelled or replaced before its end."""


class FaultError(StoppedError):
    """The job was ended by a fault or an emergency stop."""

    def __init__(self, fault: "FaultReport") -> None:
        super().__init__(fault)
        self.fault = fault
