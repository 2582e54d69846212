"""The pose of every link of a model's tree, in plain NumPy."""

from collections.abc import Mapping

import numpy as np

from arm_description.model import ArmModel, Array, Joint
from arm_description.tree import Tree


def link_poses(model: ArmModel, given: Mapping[str, float]) -> dict[str, Array]:
    """Every link in the model's base, parents first."""
    in_root = Tree(model.root, model.joints).poses(dict(given))
    root_in_base = np.linalg.inv(in_root[model.base])
    return {link: root_in_base @ pose for link, pose in in_root.items()}


def driven_by(model: ArmModel, joint: Joint) -> tuple[int, float] | None:
    """The entry of `q` that moves a joint, and the joint's motion per unit of it, if any does."""
    if joint.leader not in model.joint_names:
        return None
    return model.joint_names.index(joint.leader), joint.mimic.multiplier if joint.mimic else 1.0


def frame_along(axis: Array, origin: Array) -> Array:
    """A pose at `origin` whose z is the unit vector `axis`."""
    x = np.eye(3)[np.argmin(abs(axis))]
    x = x - (x @ axis) * axis
    x /= np.linalg.norm(x)
    return np.vstack([np.column_stack([x, np.cross(axis, x), axis, origin]), (0, 0, 0, 1)])
