"""Each joint's limits, gathered from the URDF, MoveIt's joint_limits.yaml and the arm file."""

import math
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from arm_description.errors import suggest
from arm_description.estimation.estimates import Estimates
from arm_description.files.arm_file import ArmFile, DriveSettings, JointSettings, NamedJoint
from arm_description.files.documents import Document, Section, read_document
from arm_description.model import Array, Joint
from arm_description.urdf.reader import Urdf

# A URDF's speed limit outside these is a placeholder.
SLOWEST = 1e-3  # rad/s or m/s
FASTEST_TURN, FASTEST_SLIDE = 50.0, 10.0


@dataclass(frozen=True)
class Stated:
    """What the files say of a joint, in SI units. Zero stands for nothing said."""

    range: tuple[float, float] | None = None
    home: float | None = None
    speed: float = 0.0
    acceleration: float = 0.0
    jerk: float = 0.0
    effort: float = 0.0
    mass: float = 0.0
    drive: DriveSettings = field(default_factory=DriveSettings)  # with any lead turned into a gear
    typed: frozenset[str] = frozenset()  # the keys that the arm file gives, which nothing replaces


class _MoveItJoint(Section):
    has_position_limits: bool = False
    min_position: float = 0
    max_position: float = 0
    has_velocity_limits: bool = False
    max_velocity: float = 0
    has_acceleration_limits: bool = False
    max_acceleration: float = 0
    has_deceleration_limits: bool = False
    max_deceleration: float = 0
    has_jerk_limits: bool = False
    max_jerk: float = 0
    has_effort_limits: bool = False
    max_effort: float = 0
    angle_wraparound: bool = False
    has_soft_limits: bool = False
    k_position: float = 0
    k_velocity: float = 0
    soft_lower_limit: float = 0
    soft_upper_limit: float = 0


class _MoveItLimits(Section):
    joint_limits: dict[str, _MoveItJoint]
    default_velocity_scaling_factor: float = 1
    default_acceleration_scaling_factor: float = 1


def from_urdf(urdf: Urdf) -> dict[str, Stated]:
    """The `<limit>` of every moving joint."""
    return {
        name: Stated(
            speed=_plausible(urdf.limit(name, "velocity"), joint.kind),
            acceleration=_gentler(
                urdf.limit(name, "acceleration"), urdf.limit(name, "deceleration")
            ),
            jerk=urdf.limit(name, "jerk"),
            effort=urdf.limit(name, "effort"),
        )
        for name, joint in urdf.tree.joints.items()
        if joint.kind != "fixed"
    }


def add_moveit_limits(stated: dict[str, Stated], path: Path) -> None:
    """Overlay the limits that a joint_limits.yaml switches on."""
    document = read_document(path, _MoveItLimits)
    for name, joint in document.value.joint_limits.items():
        if name not in stated:
            raise document.error(
                f"no joint '{name}'; {suggest(name, stated)}", "joint_limits", name
            )
        if joint.has_position_limits and joint.min_position >= joint.max_position:
            raise document.error("min_position must be below max_position", "joint_limits", name)
        acceleration = _gentler(
            joint.has_acceleration_limits * abs(joint.max_acceleration),
            joint.has_deceleration_limits * abs(joint.max_deceleration),
        )
        was = stated[name]
        stated[name] = replace(
            was,
            range=(joint.min_position, joint.max_position) if joint.has_position_limits else None,
            speed=joint.has_velocity_limits * abs(joint.max_velocity) or was.speed,
            acceleration=acceleration or was.acceleration,
            jerk=joint.has_jerk_limits * abs(joint.max_jerk) or was.jerk,
            effort=joint.has_effort_limits * abs(joint.max_effort) or was.effort,
        )


def add_settings(stated: dict[str, Stated], document: Document[ArmFile], urdf: Urdf) -> None:
    """Overlay the rows of an arm file's table, and then its `joints`."""
    file = document.value
    entries: list[tuple[str, JointSettings, tuple[str | int, ...]]] = []
    if table := file.dh:
        entries += [(n, table.rows[i], ("dh", "rows", i)) for n, i in table.moving_rows.items()]
    entries += [(name, settings, ("joints", name)) for name, settings in file.joints.items()]

    for name, settings, path in entries:
        if name not in stated:
            raise document.error(f"no moving joint '{name}'; {suggest(name, stated)}", *path)
        joint, was, drive = urdf.tree.joints[name], stated[name], settings.drive
        slides = joint.kind == "prismatic"
        if drive.gear if slides else drive.lead:
            cause = "a turning joint has a `gear`, and a sliding one a `lead`"
            raise document.error(cause, *path, "drive")
        unit = float(file.units.joints(slides))
        if drive.lead:
            drive = drive.model_copy(update={"gear": 2 * math.pi / (drive.lead * unit)})
        if isinstance(settings, NamedJoint) and (offset := settings.offset * unit):
            urdf.move_zero(name, offset)
            joint = urdf.tree.joints[name]
            was = replace(
                was,
                range=was.range and (was.range[0] - offset, was.range[1] - offset),
                home=None if was.home is None else was.home - offset,
            )
        ends = settings.range
        stated[name] = now = Stated(
            range=(ends[0] * unit, ends[1] * unit) if ends else was.range,
            home=was.home if settings.home is None else settings.home * unit,
            speed=settings.speed * unit or was.speed,
            acceleration=settings.acceleration * unit or was.acceleration,
            jerk=settings.jerk * unit or was.jerk,
            effort=settings.effort or was.effort,
            mass=settings.mass or was.mass,
            drive=drive if drive.model_fields_set else was.drive,
            typed=was.typed | {key for key in settings.model_fields_set if getattr(settings, key)},
        )
        lower, upper = now.range or (joint.lower, joint.upper)
        if now.home is not None and lower < upper and not lower - 1e-9 <= now.home <= upper + 1e-9:
            cause = f"the home of {name}, {now.home / unit:g}, is outside its range"
            raise document.error(f"{cause} of {lower / unit:g} to {upper / unit:g}", *path, "home")


def apply_ranges(
    urdf: Urdf, stated: dict[str, Stated], arm: list[str], estimates: Estimates
) -> None:
    """Give the joints their stated ranges, and one to each joint of the arm that lacks it."""
    for name, given in stated.items():
        joint, ends = urdf.tree.joints[name], given.range
        if ends is None and joint.kind == "continuous" and math.isfinite(joint.lower):
            ends = joint.lower, joint.upper
        elif ends is None and name in arm and joint.lower == joint.upper:
            if joint.kind == "prismatic":
                cause = "it needs a range: <limit lower=... upper=...>"
                raise urdf.error(urdf.joint_elements[name], cause)
            ends = -math.pi, math.pi
            estimates.note("Ranges", "half a turn each way", name)
        if ends:
            urdf.set_range(name, *ends)


def speeds(joints: list[Joint], given: list[Stated], estimates: Estimates) -> Array:
    """Each joint's limit: as stated, or as usual, and within what a stated motor reaches."""
    limits = []
    for index, (joint, stated) in enumerate(zip(joints, given, strict=True)):
        speed, drive = stated.speed, stated.drive
        motor = drive.rated_speed / drive.gear if drive.gear else math.inf
        if not speed:
            usual = math.radians(120 if index < 3 else 180)
            if joint.kind == "prismatic":
                usual = min(joint.upper - joint.lower, 0.5)
            alike = (s.speed for j, s in zip(joints, given, strict=True) if j.kind == joint.kind)
            speed = min(usual, 0.9 * motor, max(alike) or math.inf)
            estimates.note("Speed limits", "usual values for such joints", joint.name)
        elif speed > 1.001 * motor and "speed" not in stated.typed:
            speed = 0.9 * motor
            estimates.note("Speed limits", "lowered to what their motors reach", joint.name)
        elif speed > 1.001 * motor:
            estimates.doubt(
                f"The speed of {joint.name} asks {speed / motor * drive.rated_rpm:.0f} rpm of a "
                f"motor rated for {drive.rated_rpm:g}. Lower its `speed`, or state its `rated_rpm`."
            )
        limits.append(speed)
    return np.array(limits)


def _plausible(speed: float, kind: str) -> float:
    fastest = FASTEST_SLIDE if kind == "prismatic" else FASTEST_TURN
    return speed if SLOWEST <= speed <= fastest else 0.0


def _gentler(acceleration: float, deceleration: float) -> float:
    return min(filter(None, (acceleration, deceleration)), default=0.0)
