"""The sections of a file that say how an arm differs from its drawing."""

from typing import Annotated

from pydantic import Field, model_validator

from arm_description.files.documents import Section
from arm_description.files.units import Amount, Placement, Vector

Factor = Annotated[float, Field(ge=0.1, le=10)]


class Deviation(Placement):
    """A joint's place and turn in its own frame as drawn; and its position when it reads 0."""

    zero: float = Field(default=0, ge=-1e6, le=1e6)


class Load(Section):
    """A point mass on the tip. Without `xyz`, it is where the arm's payload is."""

    mass: float = Field(ge=0, le=1e4)
    xyz: Vector | None = None


class TrueJoint(Deviation):
    """A joint as built. Its gear's figures are on the joint's side."""

    mass: Factor = Field(default=1, description="Times that of the link that it moves.")
    friction: float = Field(default=1, ge=0, le=10, description="Times that of its drive.")
    stiffness: float | None = Field(default=None, gt=0, le=1e7, description="N m/rad, or N/m.")
    damping: Amount = Field(default=0, description="N m s/rad, or N s/m.")
    backlash: float = Field(default=0, ge=0, le=20, description="The whole play.")

    @model_validator(mode="after")
    def _has_a_spring(self) -> "TrueJoint":
        if (self.damping or self.backlash) and not self.stiffness:
            raise ValueError("a gear with damping or backlash needs a `stiffness` too")
        return self


class TruthSettings(Section):
    """How the simulated arm differs from its drawing. The controller is not told."""

    masses: Factor = Field(default=1, description="Times every link's.")
    friction: float = Field(default=1, ge=0, le=10, description="Times every drive's.")
    payload: Load | None = Field(
        default=None, description="Beside any that the controller knows of."
    )
    tip: Placement | None = Field(default=None, description="In the tip as drawn.")
    joints: dict[str, TrueJoint] = Field(default_factory=dict)


class Calibration(Section):
    """What `arm calibrate` found: how the geometry differs from the drawing."""

    joints: dict[str, Deviation] = Field(default_factory=dict)
    tip: Placement | None = None  # with all that is on it
    point: Vector | None = None  # in that: the tip's frame goes there, and the hand stays


class IdentifiedJoint(Section):
    """Friction is its drive's, on the joint's side of the gear."""

    mass: Factor = 1  # times that of the link that it moves
    dry_friction: Amount | None = None  # N m or N
    viscous_friction: Amount | None = None  # N m s/rad or N s/m


class Identified(Section):
    """What `arm identify` found."""

    payload: Load | None = None
    joints: dict[str, IdentifiedJoint] = Field(default_factory=dict)
