"""Put the tool on a pose from joints that are nearly right, by damped Newton steps.

Unlike IK, this never searches, and where a pose cannot be met it finds the nearest.
"""

from typing import NamedTuple

from arm_description.model import Array
from arm_kinematics.chain import forward_with_jacobian
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.ik.descent import pose_error
from arm_kinematics.kernels.compiled import Record, routine
from arm_kinematics.kernels.spatial import Frame, Vector, norm

POSITION_TOLERANCE = 2e-6  # m
CONVERGED = 1e-11  # rad or m of a step


class Method(NamedTuple):
    """How the steps weigh and damp the error."""

    lever: float  # m of position error that one radian of orientation error counts as
    angle_tolerance: float  # rad
    damping: float  # m: directions in which the joints move the tool by less are left alone
    steps: int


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
    """The tool's pose. Also fills in the Jacobian, with its angular rows scaled by the lever."""
    pose = forward_with_jacobian(chain, q, work.jacobian)
    for row in range(3, 6):
        for j in range(len(q)):
            work.jacobian[row, j] *= method.lever
    return pose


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
