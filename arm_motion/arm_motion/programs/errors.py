"""Why a program is refused."""

from arm_description.errors import ArmError
from arm_motion.errors import Cause
from arm_motion.programs.step import Step


class ProgramError(ArmError):
    """A program that cannot be read, edited or run. Nothing has moved and nothing has changed.

    Attributes:
        file: The program's name.
        line: From 1; None if the fault is the whole file's.
        reason: What is wrong, for people.
        step: The step at fault, if one is.
        cause: The kind of refusal, as a `MoveError` has it.
        fraction: How far along the step's move it fails, from 0 to 1; None if at no one place.
    """

    def __init__(
        self,
        file: str,
        line: int | None,
        reason: str,
        step: Step | None = None,
        cause: Cause = "invalid",
        fraction: float | None = None,
    ) -> None:
        super().__init__(file, line, reason, step, cause, fraction)
        self.file = file
        self.line = line
        self.reason = reason
        self.step = step
        self.cause = cause
        self.fraction = fraction

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        if self.step is not None:
            place += f": {self.step}"
        if self.fraction is not None:
            place += f", {100 * self.fraction:.0f} % along"
        return f"{place}: {self.reason}"
