"""What an arm is, in SI units. Everything else is computed from an `ArmModel`."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Mimic:
    """A joint that follows another: `position = multiplier * leader + offset`."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Joint:
    """One joint of the URDF's tree."""

    name: str
    kind: Literal["revolute", "continuous", "prismatic", "fixed"]
    parent: str
    child: str
    origin: Array  # (4, 4): the child in the parent at position zero
    axis: Array  # (3,): a unit vector in the child
    lower: float = 0.0
    upper: float = 0.0
    mimic: Mimic | None = None

    @property
    def rest(self) -> float:
        """Where the joint stays if nothing drives it: as near to zero as its range allows."""
        return min(max(0.0, self.lower), self.upper)


@dataclass(frozen=True)
class Drive:
    """The motor, gear and encoder of one joint. Torques, speeds and inertia are the motor's."""

    gear: float  # motor radians per radian, or per metre, of the joint
    rated_torque: float
    peak_torque: float
    rated_speed: float
    rotor_inertia: float
    counts_per_turn: int
    dry_friction: float  # N m, the same at rest and in motion
    viscous_friction: float  # N m s
    bandwidth: float  # Hz, of the velocity loop


@dataclass(frozen=True)
class Gripper:
    """The joint that opens and closes the gripper. Positions are that joint's."""

    joint: str
    open: float
    closed: float
    max_velocity: float
    max_effort: float


@dataclass(frozen=True, eq=False)
class ArmModel:
    """A serial arm. Each array has one entry for each of `joint_names`, from base to tip."""

    name: str
    urdf: str  # complete: estimates are filled in and the prefix is applied
    prefix: str
    root: str
    base: str  # the link, fixed to the root, that poses are given in
    tip: str
    joints: tuple[Joint, ...]  # the whole tree, parents before children
    joint_names: tuple[str, ...]
    lower: Array  # -inf and inf for a continuous joint with no stated range
    upper: Array
    max_velocity: Array
    max_acceleration: Array
    max_jerk: Array
    home: Array
    drives: tuple[Drive, ...]
    gripper: Gripper | None
    max_payload: float  # kg
    payload_offset: Array  # (3,): the payload's centre of mass in the tip
    estimates: tuple[str, ...] = ()  # a sentence for each thing that the files did not give
    estimated_shapes: frozenset[str] = frozenset()  # links whose shape never refuses a move
