"""Why a move is refused."""

from typing import Literal

from arm_description.errors import ArmError

Cause = Literal["invalid", "reach", "range", "singularity", "branch", "collision"]


class MoveError(ArmError):
    """A move that cannot be made. Nothing has moved.

    Attributes:
        cause: The kind of refusal, for programs.
        reason: The same for people, with the joint, link or value.
        fraction: How far along the move it fails, from 0 to 1; None if at no one place.
        index: Which of the planned moves it is, from 0. The message counts from 1.
        kind: That move's kind, such as "line".
    """

    def __init__(self, cause: Cause, reason: str, fraction: float | None = None) -> None:
        super().__init__(cause, reason, fraction)
        self.cause = cause
        self.reason = reason
        self.fraction = fraction
        self.index = 0
        self.kind: str | None = None

    @property
    def detail(self) -> str:
        """The place along the move and the reason, for a caller that names the move itself."""
        if self.fraction is None:
            return self.reason
        return f"{100 * self.fraction:.0f} % along: {self.reason}"

    def __str__(self) -> str:
        if self.kind is None:
            return self.detail
        separator = ":" if self.fraction is None else ","
        return f"move {self.index + 1} ({self.kind}){separator} {self.detail}"
