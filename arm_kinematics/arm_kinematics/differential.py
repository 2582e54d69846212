"""Between joint speeds and the tool's twist, by the singular values of the Jacobian."""

import numpy as np

from arm_description.model import Array

DAMPED_BELOW = 0.02  # the singular value, with lengths in units of the reach, where damping begins


def dimensionless(jacobian: Array, reach: float, units: Array) -> Array:
    """The Jacobian with every length in units of `reach`, so that its rows can be compared."""
    return jacobian * units / np.repeat([reach, 1.0], 3)[: jacobian.shape[-2], None]


def damped_solve(jacobian: Array, twist: Array, rank: int) -> Array:
    """The least joint speeds that come nearest to `twist`, bounded near a singularity.

    Each of the arm's `rank` directions has the gain `1 / s`, for its singular value s. Below the
    threshold e the gain is `s / e^2`, which joins on and falls to zero. The others stay exact.
    """
    left, values, right = np.linalg.svd(jacobian, full_matrices=False)
    gains = values[:rank] / np.maximum(values[:rank], DAMPED_BELOW) ** 2
    return right[:rank].T @ (gains * (left[:, :rank].T @ twist))


def singular_values(jacobian: Array, rank: int) -> Array:
    """The `rank` largest, for one Jacobian or for each of many."""
    return np.linalg.svd(jacobian, compute_uv=False)[..., :rank].astype(float, copy=False)
