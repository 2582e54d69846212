"""The program file, key by key. The JSON Schema is made from these models.

Values are in the file's units here. What they mean for an arm is in `translation`.
"""

import math
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from arm_description.cell.schema import Identifier
from arm_description.files.documents import Section, Word
from arm_description.files.editing.schemas import Level, Name, schema_of
from arm_description.files.expressions import Expression
from arm_description.files.formulas import Calculated, Steps
from arm_description.files.units import Placement, PoseTolerance, Units
from arm_description.model import DIGITAL_LINES
from arm_motion.drawings.schema import Follow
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
Number = Annotated[float, Calculated]
Vector = tuple[Number, Number, Number]
Amount = Annotated[float, Field(ge=0), Calculated]
Count = Annotated[int, Field(ge=0), Calculated]
PerCent = Annotated[float, Field(gt=0, le=100), Calculated]
Seconds = Annotated[float, Field(gt=0, le=MAX_SECONDS), Calculated]
Joints = Annotated[tuple[Number, ...], Field(min_length=1)]
Row = Annotated[tuple[float, ...], Field(min_length=1)]
ToolSpeed = Annotated[Any, _words_or_number("max", positive=True), Calculated]
Opening = Annotated[Any, _words_or_number("open", "close"), Calculated]
if TYPE_CHECKING:
    Condition = Expression
else:
    Condition = Annotated[Name, AfterValidator(Expression)]
Block = Annotated["list[Instruction]", AfterValidator(Steps)]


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
    frame: Name | Placement | None = Field(default=None, description="In place of the move's.")
    offset: Vector | None = Field(default=None, description="From there, along the frame's axes.")

    @model_validator(mode="after")
    def _says_where(self) -> "Point":
        if self.joints is None and self.xyz is None and self.rpy is None:
            raise ValueError("a point needs xyz or joints")
        if self.direction and (self.rpy or not self.xyz or not any(self.direction)):
            raise ValueError("a direction is not zero, and goes with xyz in place of rpy")
        return self


Where = Name | Point
Value = Condition | Point  # an expression, a point's name, or a point


class Pattern(Section):
    """Places in a grid, along x, then y, then layer by layer; or those of a list."""

    frame: Name | Placement | None = None
    grid: tuple[Count, Count, Count] | None = Field(None, description="How many along x, y and z.")
    pitch: Vector | None = Field(None, description="From one place to the next.")
    xyz: Vector = Field((0.0, 0.0, 0.0), description="The first place.")
    rpy: Vector | None = None
    direction: Vector | None = None
    points: list[Where] | None = Field(None, description="In place of a grid.")

    @model_validator(mode="after")
    def _has_one_form(self) -> "Pattern":
        given = self.model_fields_set - {"frame"}
        if given != {"points"} and ("points" in given or not {"grid", "pitch"} <= given):
            raise ValueError("a pattern has a grid and a pitch, or else only points")
        if self.direction and (self.rpy or not any(self.direction)):
            raise ValueError("a direction is not zero, and stands in place of rpy")
        return self


class Obstacle(Placement):
    """A box, placed by its centre in the program's frame."""

    box: tuple[Positive, Positive, Positive]


class MoveSection(Section):
    """What every move has."""

    duration: Seconds | None = Field(None, description="Seconds to take, in place of a speed.")
    acceleration: PerCent = Field(100, description="Per cent of the joints' limits.")
    blend: Amount = Field(0, description="Radius of the corner into the next move.")
    tool: Name | Placement | None = Field(None, description="In place of the program's tool.")
    frame: Name | Placement | None = Field(None, description="In place of the program's frame.")
    relative: Annotated[Relative, Word] | None = Field(
        None, description="Targets are displacements along the axes of the frame or of the tool."
    )
    offset: Vector | None = Field(None, description="Added to each target, along its frame's axes.")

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
    angular_speed: Annotated[Positive, Calculated] | None = Field(
        None, description="The most that the tool may turn."
    )


class MoveJoint(JointSpaceSection):
    """A straight line in joint space; all joints arrive together."""

    to: Where
    profile: Annotated[JointProfile, Word] = "jerk_limited"


class MoveFree(JointSpaceSection):
    """A short way round whatever is in between."""

    to: Where
    clearance: Amount | None = Field(None, description="To keep from everything; 5 mm if left out.")
    upright: Annotated[Positive, Calculated] | None = Field(
        None, description="The most that the tool may tilt from how it starts."
    )


class MoveVia(JointSpaceSection):
    """A curve in joint space, through or near each point, that ends at the last."""

    points: list[Where] = Field(min_length=1)
    profile: Annotated[ViaProfile, Word] = "cubic"


class Replay(JointSpaceSection):
    """A recorded jog: a slow joint move to its first row, then a B-spline along the others."""

    joints: list[Row] = Field(min_length=1)


class OnLine(Section):
    """A digital line, by its number or by its name in the cell."""

    number: Line | None = None
    signal: Name | None = None

    @model_validator(mode="after")
    def _names_one_line(self) -> "OnLine":
        if (self.number is None) == (self.signal is None):
            raise ValueError("give a 'number' or a 'signal', and not both")
        return self

    @property
    def line(self) -> str | int:
        return self.signal or self.number or 0


class Until(OnLine):
    """The value of an input that ends a move."""

    value: Annotated[Level, Calculated] = True


class MoveLine(CartesianSection):
    """A straight line of the tool."""

    to: Where
    until: Name | Until | None = Field(None, description="Stop when this input comes.")
    keep: Identifier | None = Field(None, description="A variable for the place at which it came.")
    on_miss: Block | None = Field(None, description="If it never does; else the program fails.")

    @model_validator(mode="after")
    def _is_guarded(self) -> "MoveLine":
        if self.until is None and (extra := {"keep", "on_miss"} & self.model_fields_set):
            raise ValueError(f"{min(extra)} goes with `until`")
        return self


class MoveArc(CartesianSection):
    """The circular arc of the tool through `via`."""

    via: Where
    to: Where


class MoveCircle(CartesianSection):
    """A right-handed turn about an axis, any number of times round."""

    centre: Name | Vector
    axis: Vector
    angle: Number
    turn_tool: bool = Field(False, description="Turn the tool about the axis too.")


class MoveSpline(CartesianSection):
    """A smooth curve of the tool through each point."""

    points: list[Where] = Field(min_length=1)


class Output(OnLine):
    """Switch a digital output. With a distance or a time, the arm does not stop for it."""

    value: Annotated[Level, Calculated]
    distance: Number | None = Field(None, description="Along the path; negative is before here.")
    time: Number | None = Field(None, description="Seconds from here; negative is before.")


class Input(Until):
    """Wait until a digital input has a value."""

    timeout: Seconds | None = Field(None, description="Seconds after which the program fails.")
    on_timeout: Block | None = Field(None, description="Steps to run in place of failing.")

    @model_validator(mode="after")
    def _can_time_out(self) -> "Input":
        if self.on_timeout is not None and self.timeout is None:
            raise ValueError("on_timeout needs a timeout")
        return self


class Repeat(Section):
    """Run some steps several times."""

    times: Count
    steps: Block = Field(default_factory=list)


class If(Section):
    """Run some steps or others."""

    when: Condition
    then: Block = Field(default_factory=list)
    else_: Block = Field(default_factory=list, alias="else")


class While(Section):
    """Run some steps again and again, for as long as something holds."""

    when: Condition
    steps: Block = Field(default_factory=list)


class ForEach(Section):
    """Run some steps for each place of a pattern, or each value of a list."""

    name: Identifier
    in_: Name | list[Value] = Field(alias="in")
    index: Identifier | None = Field(None, description="A name for the count of passes, from 0.")
    steps: Block = Field(default_factory=list)


class Call(Section):
    """Run a routine."""

    routine: Name
    with_: dict[str, Value] = Field(default_factory=dict, alias="with")


class Routine(Section):
    """Steps that can be called by name."""

    takes: list[Identifier] = Field(default_factory=list)
    steps: Block = Field(default_factory=list)


class Instruction(Section, json_schema_extra={"minProperties": 1, "maxProperties": 1}):
    """One step: exactly one of these keys."""

    move_joint: MoveJoint | None = None
    move_free: MoveFree | None = None
    move_via: MoveVia | None = None
    move_line: MoveLine | None = None
    move_arc: MoveArc | None = None
    move_circle: MoveCircle | None = None
    move_spline: MoveSpline | None = None
    replay: Replay | None = None
    follow: Follow | None = None
    gripper: Opening = Field(None, description="open, close, or the gripper joint's position.")
    wait: Annotated[float, Field(ge=0, le=MAX_SECONDS), Calculated] | None = Field(
        None, description="Seconds."
    )
    set_output: Output | None = None
    wait_input: Input | None = None
    payload: Amount | None = Field(None, description="Kilograms carried from here on.")
    repeat: Repeat | None = None
    set: dict[str, Value] | None = Field(None, description="New values for variables.")
    if_: If | None = Field(None, alias="if")
    while_: While | None = Field(None, alias="while")
    for_each: ForEach | None = None
    call: Call | None = None
    leave: Annotated[Literal["loop", "routine", "program"], Word] | None = None
    message: Name | None = Field(None, description="A text, with any expressions in {braces}.")
    fail: Name | None = Field(None, description="End the program with this message.")

    @model_validator(mode="after")
    def _does_one_thing(self) -> "Instruction":
        kinds = sorted(name.removesuffix("_") for name in self.model_fields_set)
        if not kinds:
            raise ValueError("the step has no value; write it like `wait: 0.5`")
        if len(kinds) > 1:
            raise ValueError(f"{' and '.join(kinds)} are in one step; begin each with a dash")
        return self


class ProgramFile(Section, title="Arm Stack program"):
    """Named points, and the steps that an arm takes among them."""

    format: int = Field(FORMAT, ge=1, le=FORMAT)
    arm: Name | None = Field(None, description="No other arm will run the program.")
    cell: str | None = Field(None, description="The cell for `arm check` and `arm run`.")
    units: Units = Units()
    tool: Name | Placement | None = Field(None, description="Its name, or an offset from the tip.")
    frame: Name | Placement | None = Field(
        None, description="Its name, or an offset from the root."
    )
    tolerance: PoseTolerance | None = Field(None, description="In place of the arm's.")
    obstacles: dict[str, Obstacle] = Field(default_factory=dict)
    points: dict[str, Point] = Field(default_factory=dict)
    variables: dict[Identifier, Value] = Field(default_factory=dict)
    patterns: dict[str, list[Where] | Pattern] = Field(default_factory=dict)
    routines: dict[Identifier, Routine] = Field(default_factory=dict)
    steps: list[Instruction] = Field(default_factory=list)


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a program, for editors. `program.schema.json` is a copy."""
    return schema_of(ProgramFile)
