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


def not_ready(fault: "FaultReport | None") -> RefusedError:
    """Why an arm that has this fault, or else is disabled, begins no motion."""
    return RefusedError(
        f"reset the fault first: {fault}" if fault else "the arm is disabled; enable it"
    )


def text_of(error: BaseException) -> str:
    """Ours speak for themselves. Any other is a slip in some code, and needs its type."""
    return str(error) if isinstance(error, ArmError) else f"{type(error).__name__}: {error}"
