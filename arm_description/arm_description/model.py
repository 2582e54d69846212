"""What an arm is, in SI units. Everything else is computed from an `ArmModel`."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Pairs = frozenset[frozenset[str]]  # of names, each in either order

MAX_JOINTS = 7
DIGITAL_LINES = 32  # inputs, and as many outputs
SETPOINT_PERIOD = 0.004  # s between the setpoints that the DSP joins with cubics
RESONANCES = 1.0, 100.0  # Hz: the lowest and the highest that motion can be shaped against


class _ReadOnlyArrays:
    """Extends a frozen dataclass's promise to its arrays, in every process that it is sent to."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray):
                vars(self)[name] = own = np.array(value, dtype=np.float64, order="C")
                own.flags.writeable = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


@dataclass(frozen=True)
class Mimic:
    """A joint that follows another: `position = multiplier * leader + offset`."""

    leader: str
    multiplier: float = 1.0
    offset: float = 0.0


@dataclass(frozen=True, eq=False)
class Joint(_ReadOnlyArrays):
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

    @property
    def leader(self) -> str:
        """The joint whose position sets this one's: itself, unless it follows another."""
        return self.mimic.leader if self.mimic else self.name

    @property
    def independent(self) -> bool:
        """Whether it moves, and follows no other joint."""
        return self.kind != "fixed" and self.mimic is None


def chain_to(link: str, joints: Iterable[Joint]) -> tuple[Joint, ...]:
    """The joints from the root to `link`, fixed ones included."""
    above = {joint.child: joint for joint in joints}
    chain = []
    while link in above:
        chain.append(above[link])
        link = above[link].parent
    return tuple(reversed(chain))


def all_positions(given: dict[str, Any], joints: Iterable[Joint]) -> dict[str, Any]:
    """Every moving joint's position: as given, or following its leader, or else at rest."""
    moving = [joint for joint in joints if joint.kind != "fixed"]
    positions = {joint.name: given.get(joint.name, joint.rest) for joint in moving}
    for joint in moving:
        if mimic := joint.mimic:
            positions[joint.name] = mimic.multiplier * positions[mimic.leader] + mimic.offset
    return positions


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
    kind: Literal["servo", "stepper", "hobby"] = "servo"
    steps_per_turn: int = 200  # a stepper's full ones


@dataclass(frozen=True)
class Gripper:
    """The joint that opens and closes the gripper. Positions are that joint's."""

    joint: str
    open: float
    closed: float
    max_velocity: float
    max_effort: float


class Tolerance(NamedTuple):
    """How far the tip may be from a pose that cannot be met exactly, in metres and radians."""

    distance: float = 1e-4
    angle: float = math.radians(0.1)


@dataclass(frozen=True, eq=False)
class ArmModel(_ReadOnlyArrays):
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
    dh_frames: Array | None = None  # (n, 4, 4): each frame of a DH table in its joint's child
    doubts: tuple[str, ...] = ()  # a sentence for each thing that looks wrong, with its remedy
    weak_joints: frozenset[str] = frozenset()  # whose stated motors cannot hold every pose
    lost_meshes: frozenset[str] = frozenset()  # links that lack one, and have no estimate for it
    may_touch: Pairs = frozenset()  # pairs of links that are never checked
    floor: bool = True  # whether there is one, at z = 0 of the root
    tool_axis: tuple[float, float, float] = (0.0, 0.0, 1.0)  # out of the arm, in the tip
    tolerance: Tolerance = Tolerance()  # noqa: RUF009  (it is immutable)
    coupling: Array | None = None  # (n, n): `to_motors`, if a motor moves more than its joint
    resonance: float = 0.0  # Hz: the lowest at which the arm rings, if that is known
    truth: str = ""  # sealed: only `arm_description.truth` opens it, for simulated hardware

    def __repr__(self) -> str:
        return f"<ArmModel {self.name}: {len(self.joint_names)} joints, {self.base} to {self.tip}>"

    @property
    def links(self) -> tuple[str, ...]:
        """Every link's name, parents before children."""
        return (self.root, *(joint.child for joint in self.joints))

    @property
    def prismatic(self) -> NDArray[np.bool_]:
        """Which of the arm's joints slide, and so are in metres."""
        return np.array([self.joint(name).kind == "prismatic" for name in self.joint_names])

    @property
    def rated_torque(self) -> Array:
        """What each drive can keep up, on the joint's side of its gear."""
        return np.array([drive.gear * drive.rated_torque for drive in self.drives])

    @property
    def peak_torque(self) -> Array:
        """The most that each drive gives, on the joint's side of its gear."""
        return np.array([drive.gear * drive.peak_torque for drive in self.drives])

    @property
    def friction(self) -> Array:
        """A row of each drive's dry friction and one of its viscous, on the joint's side."""
        each = [(d.dry_friction * d.gear, d.viscous_friction * d.gear**2) for d in self.drives]
        return np.array(each).T

    @property
    def rotor_inertia(self) -> Array:
        """Each motor's, on the joint's side of its gear."""
        return np.array([drive.rotor_inertia * drive.gear**2 for drive in self.drives])

    @property
    def to_motors(self) -> Array:
        """From the joints' positions or speeds to the motors', on the joints' side of the gears."""
        return np.eye(len(self.joint_names)) if self.coupling is None else self.coupling

    @property
    def to_joints(self) -> Array:
        """The way back. By virtual work, `joint_torques @ to_joints` are the motors' torques."""
        return np.linalg.inv(self.to_motors).astype(np.float64)

    @property
    def max_motor_velocity(self) -> Array:
        """The most that the joints' limits ask of each motor, on the joints' side of its gear."""
        return abs(self.to_motors) @ self.max_velocity

    def fixed_to(self, link: str) -> list[str]:
        """The links that only fixed joints separate from `link`, itself included."""
        body = {self.root: self.root}
        for joint in self.joints:
            body[joint.child] = body[joint.parent] if joint.kind == "fixed" else joint.child
        return [name for name in body if body[name] == body[link]]

    def joint(self, name: str) -> Joint:
        """Any joint of the tree, by name."""
        return {joint.name: joint for joint in self.joints}[name]

    def chain(self, link: str | None = None) -> tuple[Joint, ...]:
        """The joints from the root to `link`, or to the tip, fixed ones included."""
        return chain_to(link or self.tip, self.joints)

    def positions(self, q: Iterable[float], gripper: float | None = None) -> dict[str, float]:
        """The position of every moving joint of the tree, with the arm at `q`."""
        given = dict(zip(self.joint_names, map(float, q), strict=True))
        if self.gripper and gripper is not None:
            given[self.gripper.joint] = gripper
        return all_positions(given, self.joints)
