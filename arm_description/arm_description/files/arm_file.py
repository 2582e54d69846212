"""The arm YAML format: a DH table or a URDF, and what a URDF has no place for.

An `Amount` of zero asks for an estimate.
"""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from arm_description.files.differences import Calibration, Identified, TruthSettings
from arm_description.files.documents import Section, Word
from arm_description.files.units import (
    STATE_THE_UNITS,
    Amount,
    Number,
    Placement,
    PoseTolerance,
    Units,
    Vector,
)
from arm_description.model import MAX_JOINTS, RESONANCES


class _TypedWithPi(float):
    """An angle that can only be in radians."""


def _allow_pi(text: Any, as_number: ValidatorFunctionWrapHandler) -> float:
    """Reads angles as textbooks print them: `pi`, `-pi/2`, `3*pi/4`."""
    match = re.fullmatch(r"([+-]?)(?:(\d{1,3})\*?)?pi(?:/([1-9]\d{0,2}))?", str(text).lower())
    if not match:
        return as_number(text)
    sign, times, over = match.groups()
    return _TypedWithPi(float(sign + (times or "1")) * math.pi / float(over or 1))


def paths_to_pi(value: Any, *path: str | int) -> Iterator[tuple[str | int, ...]]:
    """Where, in a validated file, angles were typed with pi."""
    if isinstance(value, _TypedWithPi):
        yield path
    elif isinstance(value, Section | dict | list | tuple):
        entries = enumerate(value) if isinstance(value, list | tuple) else dict(value).items()
        for key, entry in entries:
            yield from paths_to_pi(entry, *path, key)


Angle = Annotated[Number, WrapValidator(_allow_pi)]
Positive = Annotated[float, Field(gt=0, le=1e9)]


class DriveSettings(Section):
    """A servo axis, at the motor's shaft. Gear, torque and rotor are sized if left out."""

    kind: Annotated[Literal["servo", "stepper", "hobby"], Word] = "servo"
    gear: Amount = 0  # motor turns per turn of the joint
    lead: Amount = 0  # for a prismatic joint: its travel per motor turn
    rated_torque: Amount = 0  # N m
    peak_torque: Amount = 0  # N m; `peak_to_rated` times rated if left out
    rotor_inertia: Amount = 0  # kg m2
    rated_rpm: Positive = 3000
    counts_per_turn: int = Field(default=8192, ge=4, le=2**24)
    steps_per_turn: int = Field(default=200, ge=4, le=10_000, multiple_of=4)  # a stepper's
    dry_friction: float = Field(default=0.10, ge=0, lt=1)  # as a share of the rated torque
    viscous_friction: float = Field(default=0.05, ge=0, lt=1)  # likewise, at the rated speed
    bandwidth: float = Field(default=50, gt=0, le=500)  # Hz, of the velocity loop

    @property
    def rated_speed(self) -> float:
        """In radians per second."""
        return self.rated_rpm * math.pi / 30

    @property
    def peak_to_rated(self) -> float:
        """If no peak is stated. A stepper is rated by its holding torque, and has no more."""
        return 1.0 if self.kind == "stepper" else 3.0

    @property
    def has_torque(self) -> bool:
        return bool(self.rated_torque or self.peak_torque)

    @property
    def complete(self) -> bool:
        """Whether nothing is left to be sized."""
        return bool(self.gear and self.rated_torque and self.rotor_inertia)


class JointSettings(Section):
    """One joint's limits, in the file's units and seconds."""

    range: tuple[Angle, Angle] | None = None
    home: Angle | None = None
    speed: Amount = 0
    acceleration: Amount = 0
    jerk: Amount = 0
    effort: Amount = 0  # N m or N at the joint, at most
    mass: Amount = 0  # kg, of the link that it moves
    drive: DriveSettings = DriveSettings()

    @model_validator(mode="after")
    def _check_range(self) -> "JointSettings":
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range is [lower, upper], with the lower end first")
        return self


class NamedJoint(JointSettings):
    """An entry of `joints`. The joint's position adds to `offset`, as in a row."""

    offset: Angle = 0


class Row(JointSettings):
    """A row of a DH table. The joint's position adds to `offset`, or to `d` if it slides."""

    type: Annotated[Literal["revolute", "prismatic", "fixed"], Word] = "revolute"
    offset: Angle = 0
    alpha: Angle = 0
    a: Number = 0
    d: Number = 0

    @model_validator(mode="before")
    @classmethod
    def _explain_theta(cls, typed: Any) -> Any:
        if isinstance(typed, dict) and "theta" in map(str.lower, map(str, typed)):
            raise ValueError("theta is the joint's own position; give a constant part as `offset`")
        return typed

    @model_validator(mode="after")
    def _check_stroke(self) -> "Row":
        if self.type == "prismatic" and not self.range:
            raise ValueError("a prismatic joint needs a range")
        return self


class TwoFingers(Section):
    """A parallel gripper on the flange."""

    length: Positive  # from the flange to `tcp`
    stroke: Positive  # the gap between the open fingers
    mass: Positive  # kg, in all


class Table(Section):
    """A Denavit-Hartenberg table."""

    convention: Annotated[Literal["standard", "modified"], Word]
    rows: list[Row] = Field(max_length=50)
    base: Placement = Placement()  # frame 0 in `base_link`
    tool: Placement = Placement()  # `tool0` in the last frame
    thickness: Amount = 0  # of the first link; stating it makes the shapes count in collisions
    gripper: TwoFingers | None = None

    @model_validator(mode="after")
    def _check_count(self) -> "Table":
        if not 1 <= len(self.moving_rows) <= MAX_JOINTS:
            raise ValueError(f"an arm has 1 to {MAX_JOINTS} joints, not {len(self.moving_rows)}")
        return self

    @property
    def moving_rows(self) -> dict[str, int]:
        """The index of each joint's row, by the joint's name."""
        indices = [index for index, row in enumerate(self.rows) if row.type != "fixed"]
        return {f"joint_{number}": index for number, index in enumerate(indices, 1)}


class GripperSettings(Section):
    """Which joint of a URDF is the gripper, and its two positions."""

    joint: str
    open: Number | None = None
    closed: Number | None = None


class Payload(Section):
    """The heaviest load, and its centre of mass in the tip."""

    mass: Amount
    xyz: Vector = (0.0, 0.0, 0.0)


class ArmFile(Section):
    """A whole file. Paths are relative to it."""

    format: int = Field(default=1, ge=1)
    name: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]{1,100}$")
    units: Units = Units()
    dh: Table | None = None
    urdf: str | None = None
    args: dict[str, str] = Field(default_factory=dict)
    joint_limits: str | None = None
    base: str | None = None
    tip: str | None = None
    tcp: Placement | None = None  # a new tip, in that one
    tool_axis: Annotated[Literal["x", "y", "z", "-x", "-y", "-z"], Word] | None = None
    mount: Placement | None = None  # the root in a new one, `world`
    floor: bool = True
    srdf: str | None = None
    may_touch: list[tuple[str, str]] = Field(default_factory=list)
    tolerance: PoseTolerance | None = None
    gripper: GripperSettings | None = None
    payload: Payload | None = None
    joints: dict[str, NamedJoint] = Field(default_factory=dict)
    coupling: dict[str, dict[str, Number]] = Field(default_factory=dict)  # by motor, then joint
    resonance: float | None = Field(default=None, ge=RESONANCES[0], le=RESONANCES[1])  # Hz
    calibration: Calibration | None = None
    identified: Identified | None = None
    truth: TruthSettings | None = None

    @model_validator(mode="after")
    def _check_source(self) -> "ArmFile":
        if (self.dh is None) == (self.urdf is None):
            raise ValueError("an arm needs either a `dh` table or the path of a `urdf`")
        has_numbers = self.dh or self.joints or self.payload or self.gripper
        has_places = self.tcp or self.mount or self.tolerance or self.identified or self.truth
        if (has_numbers or has_places or self.calibration) and not self.units.stated:
            raise ValueError(STATE_THE_UNITS)
        return self
