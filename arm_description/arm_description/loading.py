"""Loading an arm: read it, find its parts, and estimate what its files leave out."""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
from lxml import etree

from arm_description.errors import DescriptionError, suggest
from arm_description.estimation import bodies, limits
from arm_description.estimation.drives import size_axes, with_axes
from arm_description.estimation.estimates import Estimates
from arm_description.estimation.gripper import describe_gripper
from arm_description.estimation.home import choose_home
from arm_description.estimation.limits import SLOWEST, Stated
from arm_description.estimation.shapes import estimate_shapes
from arm_description.estimation.tip import arm_joints, end_of_arm, find_tip
from arm_description.files.sources import Source, open_arm
from arm_description.model import ArmModel, Array, Joint
from arm_description.urdf.elements import to_text, update
from arm_description.urdf.prefix import with_prefix
from arm_description.urdf.reader import Urdf

logger = logging.getLogger("arm_description")


def load_arm(
    arm: str | Path,
    *,
    base: str | None = None,
    tip: str | None = None,
    prefix: str = "",
    args: Mapping[str, str] | None = None,
) -> ArmModel:
    """Load a bundled arm by name, or a `.urdf`, `.xacro` or arm `.yaml` file.

    `base` is the link that poses are given in: the root, or any link fixed to it. `tip` is the
    link that they are poses of. `prefix` renames every link and joint, and `args` go to xacro.
    Whatever had to be estimated is in the model's `estimates`, and in one logged warning.
    """
    source = open_arm(arm, {name: str(value) for name, value in (args or {}).items()})
    urdf, estimates = source.urdf, Estimates()
    base = _named_link(source, "base", base, prefix) or urdf.tree.root
    if moving := urdf.tree.chain(base):
        raise DescriptionError(
            f"{urdf.source}: the base must be fixed to '{urdf.tree.root}', "
            f"and {moving[-1].name} moves '{base}'"
        )
    tip = _named_link(source, "tip", tip, prefix) or find_tip(urdf)
    model = _build(source, base, tip, estimates)
    model = replace(model, urdf=_complete_urdf(urdf, model), estimates=estimates.sentences())
    if model.estimates and not source.bundled:
        logger.warning("%s: some figures are estimates:\n  %s", arm, "\n  ".join(model.estimates))
    return with_prefix(model, prefix) if prefix else model


def _named_link(source: Source, role: str, asked: str | None, prefix: str) -> str | None:
    """The link that the caller, or else the arm file, names as the base or the tip."""
    links, document = source.urdf.tree.links, source.document
    name = asked or (getattr(document.value, role) if document else None)
    if name is None or name in links:
        return name
    if name.removeprefix(prefix) in links:
        return name.removeprefix(prefix)
    place = document.place(role) if document and not asked else source.urdf.source
    raise DescriptionError(f"{place}: no link '{name}' to be the {role}; {suggest(name, links)}")


def _build(source: Source, base: str, tip: str, estimates: Estimates) -> ArmModel:
    urdf, file = source.urdf, source.document.value if source.document else None
    names = [joint.name for joint in arm_joints(urdf, tip)]
    stated = limits.from_urdf(urdf)
    if source.joint_limits:
        limits.add_moveit_limits(stated, source.joint_limits)
    if source.document:
        limits.add_settings(stated, source.document, urdf)
    limits.apply_ranges(urdf, stated, names, estimates)
    estimated_shapes = _fill_bodies(source, tip, stated, estimates)

    joints = [urdf.tree.joints[name] for name in names]
    given = [stated[name] for name in names]
    frames = source.dh_frames
    payload, payload_offset = None, np.zeros(3)
    if file and file.payload:
        payload, payload_offset = (
            file.payload.mass,
            np.multiply(file.payload.xyz, file.units.metres),
        )
    links_only = ArmModel(
        name=source.name,
        urdf=to_text(urdf.robot),
        prefix="",
        root=urdf.tree.root,
        base=base,
        tip=tip,
        joints=tuple(urdf.tree.joints.values()),
        joint_names=tuple(names),
        lower=np.array([joint.lower for joint in joints]),
        upper=np.array([joint.upper for joint in joints]),
        max_velocity=_speeds(joints, given, estimates),
        max_acceleration=np.zeros(len(names)),
        max_jerk=np.zeros(len(names)),
        home=_home(urdf, joints, tip, given),
        drives=(),
        gripper=describe_gripper(urdf, tip, source.document, stated, estimates),
        max_payload=0.0,
        payload_offset=payload_offset,
        estimated_shapes=frozenset(estimated_shapes),
        dh_frames=None if frames is None or len(frames) < len(names) else frames[: len(names)],
    )
    # Sizing also checks that stated drives can hold the arm up, which the bundled ones do.
    if payload is None or not (source.bundled and all(each.drive.complete for each in given)):
        given, payload = size_axes(links_only, given, payload, estimates)
    return with_axes(links_only, given, payload)


def _fill_bodies(
    source: Source, tip: str, stated: dict[str, Stated], estimates: Estimates
) -> list[str]:
    """Complete the links' shapes and masses, and return the links whose shape is a guess."""
    urdf, file = source.urdf, source.document.value if source.document else None
    thickness = file.dh.thickness * file.units.metres if file and file.dh else 0.0
    end = end_of_arm(urdf, tip)
    foot = urdf.tree.chain(end)[0].parent
    solids = estimate_shapes(urdf.tree, foot, end, thickness)
    if source.packages:
        bereft, bare = bodies.resolve_meshes(urdf, source.packages, estimates), set[str]()
    else:  # a table gives bodies to its gripper alone
        bereft = bare = {link for link in solids if not urdf.links[link].visuals}
    drawn = bodies.fill_shapes(urdf, solids, bereft)
    masses = {name: joint.mass for name, joint in stated.items()}
    bodies.fill_masses(urdf, solids, masses, bare, estimates)
    etree.strip_elements(urdf.link_elements[urdf.tree.root], "inertial")  # KDL complains of one
    if thickness:
        return []
    for link in drawn:
        estimates.note("Shapes of {}: drawn along the joint axes. They never refuse a move.", link)
    return drawn


def _speeds(joints: list[Joint], given: list[Stated], estimates: Estimates) -> Array:
    speeds = []
    for index, (joint, stated) in enumerate(zip(joints, given, strict=True)):
        speed, drive = stated.speed, stated.drive
        motor = drive.rated_speed / drive.gear if drive.gear else math.inf
        if speed < SLOWEST:
            usual = math.radians(120 if index < 3 else 180)
            if joint.kind == "prismatic":
                usual = min(joint.upper - joint.lower, 0.5)
            fastest = max(
                s.speed for j, s in zip(joints, given, strict=True) if j.kind == joint.kind
            )
            speed = min(usual, 0.9 * motor, fastest if fastest >= SLOWEST else math.inf)
            estimates.note("Speed limits of {}: usual values for such joints.", joint.name)
        elif speed > 1.001 * motor:
            speed = 0.9 * motor
            estimates.note("Speed limits of {}: lowered to what their motors reach.", joint.name)
        speeds.append(speed)
    return np.array(speeds)


def _home(urdf: Urdf, joints: list[Joint], tip: str, given: list[Stated]) -> Array:
    stated = [
        None if each.home is None else min(max(each.home, joint.lower), joint.upper)
        for joint, each in zip(joints, given, strict=True)
    ]
    return choose_home(urdf.tree, joints, tip, stated) if None in stated else np.array(stated)


def _complete_urdf(urdf: Urdf, model: ArmModel) -> str:
    """The URDF, with the speeds and efforts that the model ended up with."""
    axes = zip(model.joint_names, model.max_velocity, model.peak_torque, strict=True)
    figures = {name: (speed, effort) for name, speed, effort in axes}
    if gripper := model.gripper:
        figures[gripper.joint] = gripper.max_velocity, gripper.max_effort
    for joint in model.joints:
        element = urdf.joint_elements[joint.name]
        if joint.name in figures:
            update(element, "limit", velocity=figures[joint.name][0], effort=figures[joint.name][1])
        elif joint.mimic and joint.mimic.leader in figures:
            speed, effort = figures[joint.mimic.leader]
            speed = max(urdf.limit(joint.name, "velocity"), abs(joint.mimic.multiplier) * speed)
            update(
                element, "limit", velocity=speed, effort=urdf.limit(joint.name, "effort") or effort
            )
    return to_text(urdf.robot)
