"""Put the tool on a pose from joints that are nearly right, by damped Newton steps.

Unlike IK, this never searches, and where a pose cannot be met it finds the nearest.
"""

from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import forward_with_jacobian
from arm_kinematics.compiled import Record, routine
from arm_kinematics.ik.descent import pose_error
from arm_kinematics.spatial import Frame, Vector, norm
from arm_kinematics.typed import Array1, Array2

POSITION_TOLERANCE = 2e-6  # m
CONVERGED = 1e-11  # rad or m of a step


class Method(NamedTuple):
    """How the steps weigh and damp the error."""

    lever: float  # m of position error that one radian of orientation error counts as
    angle_tolerance: float  # rad
    damping: float  # m: directions in which the joints move the tool by less are left alone
    steps: int


class Workspace(NamedTuple):
    """Scratch arrays. After `linearise`, the Jacobian's angular rows are scaled by the lever."""

    jacobian: Array2  # (6, n)
    error: Array1  # (6,)
    factor: Array2  # (n, n)
    step: Array1  # (n,)

    @classmethod
    def for_joints(cls, n: int) -> "Workspace":
        return cls(np.empty((6, n)), np.empty(6), np.empty((n, n)), np.empty(n))


@routine
def settle(chain: Record, method: Method, goal: Array, q: Array, work: Workspace) -> bool:
    """Move `q` to the goal, (x, y, z, qw, qx, qy, qz). Returns whether it is within tolerance."""
    frame = _as_frame(goal)
    for _ in range(method.steps):
        shift, turn = pose_error(linearise(chain, method, q, work), frame, method.lever == 0.0)
        for axis in range(3):
            work.error[axis], work.error[3 + axis] = shift[axis], method.lever * turn[axis]
        least_squares(method.damping, work)
        largest = 0.0
        for j in range(len(q)):
            largest = max(largest, abs(work.step[j]))
            q[j] += work.step[j]
        if not CONVERGED < largest < 1.0:
            break
    placed = norm(shift) < POSITION_TOLERANCE and norm(turn) < method.angle_tolerance
    return placed and largest < 1e-3


@routine
def linearise(chain: Record, method: Method, q: Array, work: Workspace) -> Frame:
    """The tool's pose. Also fills in the weighted Jacobian."""
    pose = forward_with_jacobian(chain, q, work.jacobian)
    for row in range(3, 6):
        for j in range(len(q)):
            work.jacobian[row, j] *= method.lever
    return pose


@routine
def least_squares(damping: float, work: Workspace) -> None:
    """Solve `(J'J + damping^2 I) step = J' error` by Cholesky's method."""
    jacobian, factor, step = work.jacobian, work.factor, work.step
    for i in range(len(step)):
        for j in range(i + 1):
            entry = damping**2 if i == j else 0.0
            for row in range(6):
                entry += jacobian[row, i] * jacobian[row, j]
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            factor[i, j] = np.sqrt(entry) if i == j else entry / factor[j, j]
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


@routine
def _as_frame(point: Array) -> Frame:
    """The pose of (x, y, z, qw, qx, qy, qz), whose quaternion need not have unit length."""
    w, x, y, z = point[3], point[4], point[5], point[6]
    k = 2.0 / (w * w + x * x + y * y + z * z)
    return Frame(
        Vector(1.0 - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y)),
        Vector(k * (x * y - w * z), 1.0 - k * (x * x + z * z), k * (y * z + w * x)),
        Vector(k * (x * z + w * y), k * (y * z - w * x), 1.0 - k * (x * x + y * y)),
        Vector(point[0], point[1], point[2]),
    )
