"""The damped least-squares step, which numerical IK, tool paths and jogs all take."""

from typing import NamedTuple

import numpy as np

from arm_kinematics.kernels.compiled import routine
from arm_kinematics.kernels.typed import Array1, Array2


class Workspace(NamedTuple):
    """The caller fills in `jacobian` and `error`, and reads `step`."""

    jacobian: Array2  # (6, n)
    error: Array1  # (6,)
    factor: Array2  # (n, n)
    step: Array1  # (n,)

    @classmethod
    def for_joints(cls, n: int) -> "Workspace":
        return cls(np.empty((6, n)), np.empty(6), np.empty((n, n)), np.empty(n))


@routine
def least_squares(damping: float, work: Workspace) -> None:
    """Solve `(J'J + damping^2 I) step = J' error` by Cholesky's method, sooner than LAPACK."""
    jacobian, factor, step = work.jacobian, work.factor, work.step
    for i in range(len(step)):
        for j in range(i + 1):
            entry = damping**2 if i == j else 0.0
            for row in range(6):
                entry += jacobian[row, i] * jacobian[row, j]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            # On a singularity, rounding can take a pivot below its true least value.
            factor[i, j] = np.sqrt(max(entry, damping**2)) if i == j else entry / factor[j, j]
        entry = 0.0
        for row in range(6):
            entry += jacobian[row, i] * work.error[row]
        for k in range(i):
            entry -= factor[i, k] * step[k]
        step[i] = entry / factor[i, i]
    for i in range(len(step) - 1, -1, -1):
        for k in range(i + 1, len(step)):
            step[i] -= factor[k, i] * step[k]
        step[i] /= factor[i, i]
