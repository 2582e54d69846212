"""The pose of every link of a model's tree, in plain NumPy."""

from collections.abc import Mapping

import numpy as np
from transforms3d.axangles import axangle2mat

from arm_description.model import ArmModel, Array, Joint, all_positions


def joint_transform(joint: Joint, position: float) -> Array:
    """The joint's child in its parent."""
    if joint.kind == "fixed":
        return joint.origin
    motion = np.eye(4)
    if joint.kind == "prismatic":
        motion[:3, 3] = position * joint.axis
    else:
        motion[:3, :3] = axangle2mat(joint.axis, position, is_normalized=True)
    return joint.origin @ motion


def link_poses(model: ArmModel, given: Mapping[str, float]) -> dict[str, Array]:
    """Every link in the model's base, parents first."""
    positions = all_positions(dict(given), model.joints)
    in_root = {model.root: np.eye(4)}
    for joint in model.joints:
        in_root[joint.child] = in_root[joint.parent] @ joint_transform(
            joint, positions.get(joint.name, 0.0)
        )
    root_in_base = np.linalg.inv(in_root[model.base])
    return {link: root_in_base @ pose for link, pose in in_root.items()}


def coupling(model: ArmModel, joint: Joint) -> tuple[int, float] | None:
    """The entry of `q` that moves a joint, and the joint's motion per unit of it, if any does."""
    name, multiplier = (
        (joint.mimic.leader, joint.mimic.multiplier) if joint.mimic else (joint.name, 1.0)
    )
    return (model.joint_names.index(name), multiplier) if name in model.joint_names else None


def frame_along(axis: Array, origin: Array) -> Array:
    """A pose at `origin` whose z is the unit vector `axis`."""
    x = np.eye(3)[np.argmin(abs(axis))]
    x = x - (x @ axis) * axis
    x /= np.linalg.norm(x)
    return np.vstack([np.column_stack([x, np.cross(axis, x), axis, origin]), (0, 0, 0, 1)])
