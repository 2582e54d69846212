"""Why a request was refused. Attributes are in SI units, messages in millimetres and degrees."""

import math
from dataclasses import astuple, dataclass
from typing import Any, ClassVar

from arm_description.errors import ArmError


class InputError(ArmError, ValueError):
    """A pose, a joint vector or an option is malformed."""


@dataclass(eq=False)
class IKError(ArmError):
    """No branch is left. The subclass, and its `rule`, says what removed the last one."""

    rule: ClassVar[str]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), astuple(self)


@dataclass(eq=False)
class OutOfReach(IKError):
    """The tip gets no nearer than `distance`, and is then turned `angle` from the pose."""

    rule: ClassVar[str] = "reach"
    distance: float
    angle: float = 0.0

    def __str__(self) -> str:
        gaps = [_show(self.distance, sliding=True)] if self.distance > 1e-10 else []
        gaps += [_show(self.angle, sliding=False)] if self.angle > 1e-10 else []
        return "the pose is out of reach" + (f" by {' and '.join(gaps)}" if gaps else "")


@dataclass(eq=False)
class OutOfRange(IKError):
    """The pose needs `joint` at `value`."""

    rule: ClassVar[str] = "range"
    joint: str
    value: float
    lower: float
    upper: float
    sliding: bool = False

    def __str__(self) -> str:
        figures = self.value, self.lower, self.upper
        value, lower, upper = (_show(x, self.sliding, small=False) for x in figures)
        if value in (lower, upper):
            value = (
                f"{_show(max(self.lower - self.value, self.value - self.upper), self.sliding)} more"
            )
        return f"{self.joint} would need {value}, outside its range of {lower} to {upper}"


@dataclass(eq=False)
class StepTooLarge(IKError):
    """The pose needs `joint` to move `step` from the seed."""

    rule: ClassVar[str] = "step"
    joint: str
    step: float
    max_step: float
    sliding: bool = False

    def __str__(self) -> str:
        step, allowed = _show(self.step, self.sliding), _show(self.max_step, self.sliding)
        return f"{self.joint} would move {step}, more than the largest step of {allowed}"


@dataclass(eq=False)
class InCollision(IKError):
    """At the pose, two things touch: links, the floor or a box."""

    rule: ClassVar[str] = "collision"
    first: str
    second: str

    def __str__(self) -> str:
        return f"{self.first} would collide with {self.second}"


def _show(value: float, sliding: bool, small: bool = True) -> str:
    number, unit = (1000 * value, "mm") if sliding else (math.degrees(value), "deg")
    return f"{number:.1f} {unit}" if abs(number) >= 1 or not small else f"{number:.2g} {unit}"
