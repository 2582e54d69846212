"""The program file, key by key. The JSON Schema is made from these models.

Values are in the file's units here. What they mean for an arm is in `translation`.
"""

import math
from typing import Annotated, Any, Literal

from pydantic import Field, PlainValidator, model_validator

from arm_description.files.documents import Section, Word
from arm_description.files.editors import Level, Name, schema_of
from arm_description.files.units import Placement, PoseTolerance, Units, Vector
from arm_description.model import DIGITAL_LINES
from arm_motion.moves import JointProfile, Relative, ViaProfile

FORMAT = 1
MAX_SECONDS = 24 * 3600.0  # of any one duration, wait or timeout


def _words_or_number(*words: str, positive: bool = False) -> PlainValidator:
    """One message for both alternatives, where a union would report only one of them."""

    def validate(text: Any) -> str | float:
        if str(text).lower() in words:
            return str(text).lower()
        try:
            number = float(text)
        except (TypeError, ValueError):
            number = math.nan
        if not math.isfinite(number):
            raise ValueError(f"expected {', '.join(words)} or a number, not {text!r:.40}")
        if positive and number <= 0:
            raise ValueError(f"must be greater than 0, not {text!r}")
        return number

    number: Any = Positive if positive else float
    choices: Any = Literal[words]
    return PlainValidator(validate, json_schema_input_type=number | choices)


Line = Annotated[int, Field(ge=0, lt=DIGITAL_LINES)]
Positive = Annotated[float, Field(gt=0)]
PerCent = Annotated[float, Field(gt=0, le=100)]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS)]
Joints = Annotated[tuple[float, ...], Field(min_length=1)]
ToolSpeed = Annotated[Any, _words_or_number("max", positive=True)]
Opening = Annotated[Any, _words_or_number("open", "close")]


class Point(Section):
    """Joints, or the tool's place in the frame. Joints beside a place fix its branch and turns."""

    xyz: Vector | None = None
    rpy: Vector | None = Field(
        default=None, description="If left out, the tool keeps its orientation."
    )
    direction: Vector | None = Field(
        default=None, description="In place of rpy: where the tool points, turned as suits the arm."
    )
    joints: Joints | None = None

    @model_validator(mode="after")
    def _says_where(self) -> "Point":
        if self.joints is None and self.xyz is None and self.rpy is None:
            raise ValueError("a point needs xyz or joints")
        if self.direction and (self.rpy or not self.xyz or not any(self.direction)):
            raise ValueError("a direction is not zero, and goes with xyz in place of rpy")
        return self


Where = Name | Point


class Obstacle(Placement):
    """A box, placed by its centre in the program's frame."""

    box: tuple[Positive, Positive, Positive]


class MoveSection(Section):
    """What every move has."""

    duration: Seconds | None = Field(None, description="Seconds to take, in place of a speed.")
    acceleration: PerCent = Field(100, description="Per cent of the joints' limits.")
    blend: float = Field(0, ge=0, description="Radius of the corner into the next move.")
    tool: Name | Placement | None = Field(None, description="In place of the program's tool.")
    frame: Name | Placement | None = Field(None, description="In place of the program's frame.")
    relative: Annotated[Relative, Word] | None = Field(
        None, description="Targets are displacements along the axes of the frame or of the tool."
    )

    @model_validator(mode="after")
    def _has_one_pace(self) -> "MoveSection":
        if {"speed", "duration"} <= self.model_fields_set:
            raise ValueError("give a speed or a duration, not both")
        return self


class JointSpaceSection(MoveSection):
    """A move whose path is the joints'."""

    speed: PerCent = Field(100, description="Per cent of the joints' limits.")


class CartesianSection(MoveSection):
    """A move whose path is the tool's."""

    speed: ToolSpeed = Field(None, description="Of the tool, per second; 250 mm/s if left out.")
    angular_speed: float | None = Field(None, gt=0, description="The most that the tool may turn.")


class MoveJoint(JointSpaceSection):
    """A straight line in joint space; all joints arrive together."""

    to: Where
    profile: Annotated[JointProfile, Word] = "jerk_limited"


class MoveVia(JointSpaceSection):
    """A curve in joint space, through or near each point, that ends at the last."""

    points: list[Where] = Field(min_length=1)
    profile: Annotated[ViaProfile, Word] = "cubic"


class Replay(JointSpaceSection):
    """A recorded jog: a slow joint move to its first row, then a B-spline along the others."""

    joints: list[Joints] = Field(min_length=1)


class MoveLine(CartesianSection):
    """A straight line of the tool."""

    to: Where


class MoveArc(CartesianSection):
    """The circular arc of the tool through `via`."""

    via: Where
    to: Where


class MoveCircle(CartesianSection):
    """A right-handed turn about an axis, any number of times round."""

    centre: Name | Vector
    axis: Vector
    angle: float
    turn_tool: bool = Field(False, description="Turn the tool about the axis too.")


class MoveSpline(CartesianSection):
    """A smooth curve of the tool through each point."""

    points: list[Where] = Field(min_length=1)


class Output(Section):
    """Switch a digital output."""

    number: Line
    value: Level


class Input(Section):
    """Wait until a digital input has a value."""

    number: Line
    value: Level = True
    timeout: Seconds | None = Field(None, description="Seconds after which the program fails.")


class Repeat(Section):
    """Run some steps several times."""

    times: int = Field(ge=0)
    steps: "list[Instruction]" = Field(default_factory=list)


class Instruction(Section, json_schema_extra={"minProperties": 1, "maxProperties": 1}):
    """One step: exactly one of these keys."""

    move_joint: MoveJoint | None = None
    move_via: MoveVia | None = None
    move_line: MoveLine | None = None
    move_arc: MoveArc | None = None
    move_circle: MoveCircle | None = None
    move_spline: MoveSpline | None = None
    replay: Replay | None = None
    gripper: Opening = Field(None, description="open, close, or the gripper joint's position.")
    wait: float | None = Field(None, ge=0, le=MAX_SECONDS, description="Seconds.")
    set_output: Output | None = None
    wait_input: Input | None = None
    payload: float | None = Field(None, ge=0, description="Kilograms carried from here on.")
    repeat: Repeat | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> "Instruction":
        kinds = sorted(self.model_fields_set)
        if not kinds:
            raise ValueError("the step has no value; write it like `wait: 0.5`")
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(kinds)} are in one step; begin each with a dash")
        return self


class ProgramFile(Section, title="Arm Stack program"):
    """Named points, and the steps that an arm takes among them."""

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    arm: Name | None = Field(None, description="No other arm will run the program.")
    units: Units = Units()
    tool: Name | Placement | None = Field(None, description="A link, or an offset from the tip.")
    frame: Name | Placement | None = Field(None, description="A link, or an offset from the root.")
    tolerance: PoseTolerance | None = Field(None, description="In place of the arm's.")
    obstacles: dict[str, Obstacle] = Field(default_factory=dict)
    points: dict[str, Point] = Field(default_factory=dict)
    steps: list[Instruction] = Field(default_factory=list)


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a program, for editors. `program.schema.json` is a copy."""
    return schema_of(ProgramFile)
