"""Putting a prefix on every link and joint, so that two arms can share one TF tree."""

import re
from dataclasses import replace

from lxml import etree

from arm_description.errors import DescriptionError
from arm_description.model import ArmModel
from arm_description.urdf.elements import to_text

# Wherever a URDF, or a block that other tools keep in one, names a link or a joint.
_NAMES = (
    "link/@name | .//joint/@name | joint/parent/@link | joint/child/@link | joint/mimic/@joint"
    " | gazebo/@reference"
)


def with_prefix(model: ArmModel, prefix: str) -> ArmModel:
    """The same arm under other names."""
    if not re.fullmatch(r"[\w./-]{1,100}", prefix):
        raise DescriptionError(f"a prefix is letters, digits and _ - . /, not {prefix[:100]!r}")
    robot = etree.fromstring(model.urdf)
    for name in robot.xpath(_NAMES):
        name.getparent().set(name.attrname, prefix + name)
    joints = tuple(
        replace(
            joint,
            name=prefix + joint.name,
            parent=prefix + joint.parent,
            child=prefix + joint.child,
            mimic=joint.mimic and replace(joint.mimic, leader=prefix + joint.mimic.leader),
        )
        for joint in model.joints
    )
    return replace(
        model,
        urdf=to_text(robot),
        prefix=prefix,
        root=prefix + model.root,
        base=prefix + model.base,
        tip=prefix + model.tip,
        joints=joints,
        joint_names=tuple(prefix + name for name in model.joint_names),
        gripper=model.gripper and replace(model.gripper, joint=prefix + model.gripper.joint),
        estimated_shapes=frozenset(prefix + link for link in model.estimated_shapes),
        weak_joints=frozenset(prefix + name for name in model.weak_joints),
        lost_meshes=frozenset(prefix + link for link in model.lost_meshes),
        may_touch=frozenset(frozenset(prefix + link for link in pair) for pair in model.may_touch),
    )
