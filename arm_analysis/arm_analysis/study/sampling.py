"""Joint positions across an arm's ranges."""

import numpy as np

from arm_description.model import ArmModel, Array


def joint_bounds(model: ArmModel) -> tuple[Array, Array]:
    """One turn stands for an endless range."""
    return np.nan_to_num(model.lower, neginf=-np.pi), np.nan_to_num(model.upper, posinf=np.pi)


def random_joints(model: ArmModel, count: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).uniform(*joint_bounds(model), (count, len(model.home)))
