"""The SRDF: groups, named poses, the end effector and the disabled collision pairs."""

from collections.abc import Iterable

import numpy as np
from lxml import etree

from arm_description.model import ArmModel, Gripper, Joint
from arm_description.urdf.elements import Element, add, to_text
from arm_kinematics import Collisions
from arm_moveit_config.collision_pairs import disabled_pairs

ARM, GRIPPER = "arm", "gripper"
ARM_POSE = "arm_pose"  # the same joints, with IK for the whole pose


def arm_groups(model: ArmModel) -> list[str]:
    """Four or five joints can choose some of the orientation, which IK for position does not."""
    return [ARM, ARM_POSE] if 3 < len(model.joint_names) < 6 else [ARM]


def srdf(model: ArmModel) -> str:
    """The document. It has no virtual joint, so MoveIt plans in the URDF's root."""
    robot = etree.Element("robot", name=model.name)
    for name in arm_groups(model):
        add(add(robot, "group", name=name), "chain", base_link=model.root, tip_link=model.tip)
    _add_pose(robot, ARM, "home", model.joint_names, model.home)
    zero = np.zeros_like(model.home)
    if np.all((model.lower <= 0) & (model.upper >= 0)) and not Collisions(model).contact(zero):
        _add_pose(robot, ARM, "zero", model.joint_names, zero)

    driven = set(model.joint_names)
    if gripper := model.gripper:
        driven.add(gripper.joint)
        group = add(robot, "group", name=GRIPPER)
        for joint in _hand(model, gripper):
            add(group, "joint", name=joint.name)
        _add_pose(robot, GRIPPER, "open", [gripper.joint], [gripper.open])
        _add_pose(robot, GRIPPER, "closed", [gripper.joint], [gripper.closed])
        add(robot, "end_effector", name=GRIPPER, group=GRIPPER, parent_link=model.tip)
        robot[-1].set("parent_group", ARM)

    for joint in model.joints:
        if joint.independent and joint.name not in driven:
            add(robot, "passive_joint", name=joint.name)
    for first, second, reason in disabled_pairs(model):
        add(robot, "disable_collisions", link1=first, link2=second, reason=reason)
    return to_text(robot)


def _hand(model: ArmModel, gripper: Gripper) -> list[Joint]:
    """The gripper's joint, those that mimic it, and the fixed ones that carry them."""
    fingers = [j for j in model.joints if j.leader == gripper.joint]
    mounts = {j for finger in fingers for j in model.chain(finger.child) if j.kind == "fixed"}
    hand = mounts.union(fingers).difference(model.chain())
    return [joint for joint in model.joints if joint in hand]


def _add_pose(
    robot: Element, group: str, name: str, joints: Iterable[str], positions: Iterable[float]
) -> None:
    state = add(robot, "group_state", name=name, group=group)
    for joint, position in zip(joints, positions, strict=True):
        add(state, "joint", name=joint, value=position)
