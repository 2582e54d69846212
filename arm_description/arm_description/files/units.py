"""The units that a file states, and places given in them."""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from arm_description.files.documents import Section, Word
from arm_description.model import Array, Tolerance
from arm_description.poses import pose_from_rpy

__all__ = ["Placement", "Units", "Vector"]

STATE_THE_UNITS = "state the units, for example `units: {length: mm, angle: deg}`"
METRES = {"mm": 0.001, "cm": 0.01, "m": 1.0, "in": 0.0254}  # in each unit of length

Vector = tuple[float, float, float]
Number = Annotated[float, Field(ge=-1e6, le=1e6)]
Amount = Annotated[float, Field(ge=0, le=1e9)]


class Units(Section):
    """Units of length and angle. Time is always in seconds, and mass in kilograms."""

    length: Annotated[Literal["mm", "cm", "m", "in"], Word] = "mm"
    angle: Annotated[Literal["deg", "rad"], Word] = "deg"

    @property
    def stated(self) -> bool:
        """Whether the file gave both, and left neither to the default."""
        return len(self.model_fields_set) == 2

    @property
    def metres(self) -> float:
        """Metres in one unit of length."""
        return METRES[self.length]

    @property
    def radians(self) -> float:
        """Radians in one unit of angle."""
        return math.pi / 180 if self.angle == "deg" else 1.0

    def joints(self, prismatic: ArrayLike) -> Array:
        """Metres or radians in one unit of each joint's position."""
        return np.where(prismatic, self.metres, self.radians)


class Placement(Section):
    """A position, and a roll, pitch and yaw about fixed axes, in a file's units."""

    xyz: Vector = (0.0, 0.0, 0.0)
    rpy: Vector = (0.0, 0.0, 0.0)

    def pose(self, units: Units) -> Array:
        """The same as a 4x4 pose, in metres."""
        return pose_from_rpy(
            np.multiply(self.xyz, units.metres), np.multiply(self.rpy, units.radians)
        )


class PoseTolerance(Section):
    """How far the tool may be from a pose that cannot be met exactly."""

    distance: float | None = Field(default=None, ge=0, le=1e6)
    angle: float | None = Field(default=None, ge=0, le=180)

    def in_place_of(self, other: Tolerance, units: Units) -> Tolerance:
        """In metres and radians, with the figure of `other` for one that is left out."""
        return Tolerance(
            other.distance if self.distance is None else self.distance * units.metres,
            other.angle if self.angle is None else self.angle * units.radians,
        )
