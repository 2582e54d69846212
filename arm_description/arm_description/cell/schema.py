"""The cell's file, key by key. The JSON Schema is made from these models."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, model_validator

from arm_description.cell.bodies import SHAPE_KINDS
from arm_description.files.differences import TruthSettings
from arm_description.files.documents import Section, Word
from arm_description.files.editing.schemas import Level, Name, schema_of
from arm_description.files.units import Number, Units
from arm_description.model import DIGITAL_LINES

FORMAT = 1
MAX_TOOLS, MAX_FRAMES, MAX_OBSTACLES, MAX_CONVEYORS = 16, 500, 2000, 32
MAX_PARTS = 5000  # at one time


def _identifier(name: str) -> str:
    if not (len(name) <= 100 and re.fullmatch(r"[^\W\d]\w*", name)):
        raise ValueError("such a name is letters, digits and _, and starts with a letter")
    return name


def _printable(name: str) -> str:
    if not (0 < len(name) <= 100 and name.isprintable()):
        raise ValueError("a name has 1 to 100 printable characters")
    return name


Identifier = Annotated[str, AfterValidator(_identifier)]  # as expressions and TF need
Label = Annotated[str, AfterValidator(_printable)]
Vector = tuple[Number, Number, Number]
Length = Annotated[float, Field(gt=0, le=1e6)]
Mass = Annotated[float, Field(ge=0, le=1e4, description="Kilograms.")]
Seconds = Annotated[float, Field(ge=0, le=24 * 3600)]
Line = Annotated[int, Field(ge=0, lt=DIGITAL_LINES)]
Count = Annotated[int, Field(ge=1, le=MAX_PARTS)]
_ZERO = (0.0, 0.0, 0.0)


class Placed(Section):
    """A position, and a roll, pitch and yaw about fixed axes."""

    xyz: Vector = _ZERO
    rpy: Vector = _ZERO


class Solid(Placed):
    """One shape, placed by its centre; or a mesh, by its own origin."""

    box: tuple[Length, Length, Length] | None = Field(None, description="The edges' lengths.")
    cylinder: tuple[Length, Length] | None = Field(None, description="Radius, and length along z.")
    sphere: Length | None = Field(None, description="The radius.")
    mesh: str | None = Field(None, description="An STL, OBJ, DAE, GLB or STEP file.")
    unit: Annotated[Literal["mm", "cm", "m", "in"], Word] | None = Field(
        None, description="Of a mesh's numbers. If left out: its file's, or else this file's."
    )
    scale: Length = Field(1.0, description="Enlarges a mesh.")

    @model_validator(mode="after")
    def _has_one_shape(self) -> "Solid":
        if sum(getattr(self, kind) is not None for kind in SHAPE_KINDS) != 1:
            raise ValueError(f"give exactly one of {', '.join(SHAPE_KINDS)}")
        if self.mesh is None and {"unit", "scale"} & self.model_fields_set:
            raise ValueError("only a mesh takes a unit or a scale")
        return self


class Tool(Placed):
    """Something on the arm's tip. `xyz` and `rpy` are its working point, and all is in the tip."""

    mass: Mass = 0
    shapes: list[Solid] = Field(default_factory=list, max_length=50)
    grips: Annotated[Literal["vacuum", "fingers"], Word] | None = None
    output: Name | None = Field(None, description="The signal that makes it grip.")


class Frame(Placed):
    """A frame by its pose; or by its origin, a point on its x axis and one on its y side."""

    frame: Name | None = Field(None, description="What it is given in; the world if left out.")
    origin: Vector | None = None
    x: Vector | None = None
    y: Vector | None = None

    @model_validator(mode="after")
    def _has_one_form(self) -> "Frame":
        points = {"origin", "x", "y"} & self.model_fields_set
        if points and (len(points) < 3 or {"xyz", "rpy"} & self.model_fields_set):
            raise ValueError("give xyz and rpy, or else all of origin, x and y")
        return self


class Opens(Section):
    """The obstacle stands aside while a signal is on."""

    when: Name
    by: Vector


class Obstacle(Solid):
    """Something that the arm keeps out of."""

    frame: Name | None = None
    opens: Opens | None = None


class Part(Solid):
    """Something to be picked up. With no `xyz`, there is none until a conveyor feeds one."""

    frame: Name | None = None
    mass: Mass = 0
    grid: tuple[Count, Count, Count] | None = Field(None, description="How many along x, y and z.")
    pitch: Vector | None = Field(None, description="From one to the next in the grid.")

    @model_validator(mode="after")
    def _has_a_whole_grid(self) -> "Part":
        if (self.grid or self.pitch) and not {"grid", "pitch", "xyz"} <= self.model_fields_set:
            raise ValueError("a grid of parts needs grid, pitch and the xyz of the first")
        return self


class Conveyor(Section):
    """A straight belt. `from` and `to` are on its surface, under a part's centre."""

    frame: Name | None = None
    start: Vector = Field(alias="from")
    to: Vector
    speed: Length = Field(description="Length per second.")
    width: Length | None = None
    feeds: Name | None = Field(None, description="The part that it brings.")
    every: Seconds = Field(0, description="Seconds at least, between two new parts.")
    count: int | None = Field(None, ge=0, description="How many parts it brings in all.")
    gap: float = Field(0, ge=0, le=1e6, description="Between two parts in the queue.")
    removes: bool = Field(False, description="Parts leave the cell at its end.")
    runs: Name | None = Field(None, description="The output that it needs.")

    @model_validator(mode="after")
    def _knows_what_it_feeds(self) -> "Conveyor":
        if self.feeds is None and (pace := {"every", "count"} & self.model_fields_set):
            raise ValueError(f"`{min(pace)}` goes with `feeds`")
        return self


class Sensor(Section):
    """A ball that notices parts. One on a tool notices obstacles too."""

    xyz: Vector = _ZERO
    radius: Length
    frame: Name | None = None
    tool: Name | None = Field(None, description="In place of a frame: it is at this tool's point.")


class Signal(Section):
    """A digital line's name, and what drives an input in simulation."""

    input: Line | None = None
    output: Line | None = None
    sensor: Sensor | None = None
    follows: Name | None = Field(None, description="An output, whose value it takes.")
    after: Seconds = Field(0, description="Seconds by which it follows.")
    holds: Name | None = Field(None, description="On while this tool, or `gripper`, holds a part.")
    value: Level | None = Field(None, description="A constant.")
    inverted: bool = False

    @model_validator(mode="after")
    def _has_one_line(self) -> "Signal":
        given = self.model_fields_set
        if (self.input is None) == (self.output is None):
            raise ValueError("a signal is one `input` or one `output`")
        if self.output is not None and len(given) > 1:
            raise ValueError(f"only an input takes {min(given - {'output'})}")
        if len(causes := sorted(given & {"sensor", "follows", "holds", "value"})) > 1:
            raise ValueError(f"only one of {' and '.join(causes)} can drive an input")
        if "after" in given and not self.follows:
            raise ValueError("`after` goes with `follows`")
        return self


class CellFile(Section, title="Arm Stack cell"):
    """An arm and what stands round it. Paths are relative to the file."""

    format: int = Field(FORMAT, ge=1)
    units: Units = Units()
    arm: str = Field(description="A bundled arm, or an arm's file.")
    mount: Placed | None = Field(None, description="The arm's root in the world.")
    floor: bool | None = Field(None, description="Whether there is one, at the world's z = 0.")
    tools: dict[Identifier, Tool] = Field(default_factory=dict, max_length=MAX_TOOLS)
    frames: dict[Identifier, Frame] = Field(default_factory=dict, max_length=MAX_FRAMES)
    obstacles: dict[Label, Obstacle] = Field(default_factory=dict, max_length=MAX_OBSTACLES)
    parts: dict[Label, Part] = Field(default_factory=dict, max_length=MAX_PARTS)
    conveyors: dict[Label, Conveyor] = Field(default_factory=dict, max_length=MAX_CONVEYORS)
    signals: dict[Identifier, Signal] = Field(default_factory=dict)
    truth: TruthSettings | None = Field(None, description="In place of the arm file's.")


def json_schema() -> dict[str, Any]:
    """The JSON Schema of a cell, for editors. `cell.schema.json` is a copy."""
    return schema_of(CellFile)


if __name__ == "__main__":
    Path(__file__).with_name("cell.schema.json").write_text(
        json.dumps(json_schema(), indent=1) + "\n"
    )
