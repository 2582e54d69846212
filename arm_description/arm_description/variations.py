"""The same arm with other geometry, masses or friction: as it was built, or as it was measured.

Each function changes the model's URDF, so whatever is computed from that follows.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from lxml import etree

from arm_description.errors import suggest
from arm_description.files.differences import Deviation, Identified, IdentifiedJoint, Load
from arm_description.files.documents import Document
from arm_description.files.units import Placement, Units, Vector
from arm_description.model import ArmModel, Array, Joint
from arm_description.tree import motion
from arm_description.urdf.elements import (
    INERTIAS,
    add,
    add_joint,
    number,
    origin_of,
    set_origin,
    text,
    to_text,
)

_LOAD = "fixed_load"  # a link


def require_joints(
    model: ArmModel, names: Iterable[str], document: Document[Any], *path: str
) -> None:
    """Refuse a key at `path` of a file that is none of the arm's joints."""
    for name in names:
        if name not in model.joint_names:
            cause = f"the arm has no joint '{name}'; {suggest(name, model.joint_names)}"
            raise document.error(cause, *path, name)


def with_geometry(
    model: ArmModel,
    joints: Mapping[str, Deviation],
    tip: Placement | None,
    units: Units,
    tools: Container[str] = (),
) -> ArmModel:
    """With these joints, and the tip, moved from where they were. All beyond each goes along."""
    shifts = {}
    for name, deviation in joints.items():
        joint = model.joint(name)
        zero = deviation.zero * float(units.joints(joint.kind == "prismatic"))
        shifts[name] = deviation.pose(units) @ motion(joint, zero)
    if tip is not None:
        if model.chain()[-1].kind != "fixed":
            model, name = _with_link(model, f"{model.tip}_tip", np.eye(4))
            model = _with_new_tip(model, name, tools)
        shifts[model.chain()[-1].name] = tip.pose(units)
    robot, moved = etree.fromstring(model.urdf), {joint.name: joint for joint in model.joints}
    for element in robot.iterfind("joint"):
        if (name := element.get("name")) in shifts:
            moved[name] = replace(moved[name], origin=moved[name].origin @ shifts[name])
            set_origin(element, moved[name].origin)
    return replace(model, urdf=to_text(robot), joints=tuple(moved.values()))


def with_tip_at(model: ArmModel, xyz: Vector, units: Units, tools: Container[str]) -> ArmModel:
    """With the tip at a point that is given in it. Of what is on it, only the `tools` go along."""
    model = with_geometry(model, {}, shift := Placement(xyz=xyz), units, tools)
    robot, back = etree.fromstring(model.urdf), np.linalg.inv(shift.pose(units))
    stay = {j.name for j in model.joints if j.parent == model.tip and j.child not in tools}
    own = robot.xpath("link[@name=$tip]/*[origin or geometry or mass]", tip=model.tip)
    for element in (*own, *(each for each in robot.iterfind("joint") if each.get("name") in stay)):
        set_origin(element, back @ origin_of(element))
    joints = tuple(
        replace(j, origin=back @ j.origin) if j.name in stay else j for j in model.joints
    )
    offset = model.payload_offset + back[:3, 3]
    return replace(model, urdf=to_text(robot), joints=joints, payload_offset=offset)


def with_masses(model: ArmModel, factors: Iterable[float]) -> ArmModel:
    """With the mass and inertia of the link that each joint moves multiplied by its factor."""
    own = dict(zip(model.joint_names, factors, strict=True))
    by_link = {model.root: 1.0}
    for joint in model.joints:
        by_link[joint.child] = own.get(joint.name, by_link[joint.parent])
    robot = etree.fromstring(model.urdf)
    for link in robot.iterfind("link"):
        for part in link.xpath("inertial/mass | inertial/inertia"):
            for key in {"value", *INERTIAS}.intersection(part.keys()):
                part.set(key, text(number(part, key) * by_link[link.get("name")]))
    return replace(model, urdf=to_text(robot))


def with_load(model: ArmModel, load: Load | None, units: Units) -> ArmModel:
    """With a point mass that is fixed to the tip for good."""
    if not (load and load.mass):
        return model
    at = np.eye(4)
    at[:3, 3] = model.payload_offset if load.xyz is None else np.multiply(load.xyz, units.metres)
    return _with_link(model, _LOAD, at, load.mass)[0]


def without_load(model: ArmModel) -> ArmModel:
    """With no mass in what `with_load` has added."""
    robot = etree.fromstring(model.urdf)
    for mass in robot.xpath("link[@name=$name]/inertial/mass", name=model.prefix + _LOAD):
        mass.set("value", "0")
    return replace(model, urdf=to_text(robot))


def with_friction(model: ArmModel, friction: Iterable[tuple[float, float]]) -> ArmModel:
    """With this dry and viscous friction in each drive, on the joint's side of its gear."""
    drives = (
        replace(drive, dry_friction=dry / drive.gear, viscous_friction=viscous / drive.gear**2)
        for drive, (dry, viscous) in zip(model.drives, friction, strict=True)
    )
    return replace(model, drives=tuple(drives))


def as_identified(model: ArmModel, found: Identified, units: Units) -> ArmModel:
    """With the masses, the load and the friction that were measured."""
    joints = [found.joints.get(name, IdentifiedJoint()) for name in model.joint_names]
    stated = np.array([(joint.dry_friction, joint.viscous_friction) for joint in joints], float)
    model = with_friction(model, np.where(np.isnan(stated), model.friction.T, stated))
    model = with_masses(model, [joint.mass for joint in joints])
    left = max(model.max_payload - (found.payload.mass if found.payload else 0.0), 0.0)
    return replace(with_load(model, found.payload, units), max_payload=left)


def _with_new_tip(model: ArmModel, tip: str, tools: Container[str]) -> ArmModel:
    """With a link that is fixed at the tip as the tip, and a cell's tools on that."""
    robot = etree.fromstring(model.urdf)
    for element in robot.iterfind("joint"):
        if element.find("child").get("link") in tools:
            element.find("parent").set("link", tip)
    others = [joint for joint in model.joints if joint.child not in tools]
    moved = [replace(joint, parent=tip) for joint in model.joints if joint.child in tools]
    return replace(model, urdf=to_text(robot), tip=tip, joints=(*others, *moved))


def _with_link(model: ArmModel, name: str, at: Array, mass: float = 0.0) -> tuple[ArmModel, str]:
    """With one more link on the tip. It returns the name that this got."""
    while name in model.links or any(joint.name == name for joint in model.joints):
        name += "_"
    robot = etree.fromstring(model.urdf)
    add_joint(robot, name, "fixed", model.tip, name, at)
    if mass:
        inertial = add(robot[-1], "inertial")
        add(inertial, "mass", value=mass)
        add(inertial, "inertia", **dict.fromkeys(INERTIAS, 0.0))
    joint = Joint(name, "fixed", model.tip, name, at, np.eye(3)[0])
    return replace(model, urdf=to_text(robot), joints=(*model.joints, joint)), name
