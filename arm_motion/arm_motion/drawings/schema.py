"""The `follow` step, key by key. Values are in the program's units."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from arm_description.files.documents import Section, Word
from arm_description.files.editing.schemas import Name
from arm_description.files.formulas import Calculated
from arm_description.files.units import Placement, Vector

Unit = Literal["mm", "cm", "m", "in"]
Positive = Annotated[float, Field(gt=0, le=1e6), Calculated]
Distance = Annotated[float, Field(ge=0, le=1e6), Calculated]
Number = Annotated[float, Field(ge=-1e6, le=1e6), Calculated]


class Follow(Section):
    """The tool traces a drawing, and lifts between its strokes."""

    drawing: str = Field(description="A DXF, SVG, G-code or CSV file, from the program's folder.")
    frame: Name | Placement | None = Field(None, description="In place of the program's frame.")
    tool: Name | Placement | None = Field(None, description="In place of the program's tool.")
    speed: Positive | None = Field(None, description="While it draws; 50 mm/s if left out.")
    travel_speed: Positive | None = Field(
        None, description="Between strokes; 250 mm/s if left out."
    )
    output: Name | None = Field(None, description="The signal that is on while it draws.")
    unit: Annotated[Unit, Word] | None = Field(
        None, description="Of the drawing's numbers, in place of what its file says."
    )
    layers: tuple[Name, ...] | None = Field(
        None, min_length=1, description="Of a DXF or an SVG; all that are visible if left out."
    )
    below: float | None = Field(
        None, description="Draw only what is below this z, in the drawing's own unit."
    )
    flat: bool = Field(False, description="Leave out the drawing's z.")
    scale: Positive = Field(1.0, description="Enlarges the drawing about its origin.")
    rotate: Number = Field(0.0, description="Turns the drawing about the frame's z.")
    offset: tuple[Number, Number, Number] = Field(
        (0.0, 0.0, 0.0), description="Where the drawing's origin is in the frame."
    )
    lift: Distance | None = Field(None, description="Between strokes; 10 mm if left out.")
    tolerance: Positive | None = Field(
        None, description="How far it may cut a corner to hold its speed; 0.02 mm if left out."
    )
    direction: Vector | None = Field(
        None, description="Where the tool points, turned as suits the arm; down if left out."
    )
    rpy: Vector | None = Field(None, description="In place of a direction: one fixed orientation.")

    @model_validator(mode="after")
    def _points_one_way(self) -> "Follow":
        if self.direction and (self.rpy or not any(self.direction)):
            raise ValueError("a direction is not zero, and stands in place of rpy")
        return self
