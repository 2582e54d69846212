"""Where the closed forms work: every branch of a block of poses.

The poses are the last axis of each field. A loop over them is then compiled to vector instructions,
and one pose is just a block of one.
"""

import numpy as np

from arm_description.model import Array
from arm_kinematics.ik.closed_form.geometry import last_frame, position
from arm_kinematics.ik.closed_form.subproblems import Fit
from arm_kinematics.kernels.compiled import Record, formula, routine
from arm_kinematics.kernels.spatial import Frame, Vector
from arm_kinematics.kernels.trig import Angle

# A branch's number has a bit for each choice. It is set for back, down and flipped.
SHOULDER, ELBOW, WRIST = 1, 2, 4


def _block(poses: int) -> np.dtype:
    def numbers(**counts: int) -> list[tuple[str, str, tuple[int, int]]]:
        return [(name, "f8", (count, poses)) for name, count in counts.items()]

    # The last frame's x and z axes and its origin, in frame 0.
    goals = numbers(x=3, z=3, centre=3)
    # What each stage of a closed form leaves for the next. A family uses only some fields.
    halfway = [
        *numbers(cos=6, sin=6, q=3, theta234=2),
        *numbers(shoulder_fit=2, fit=2),  # of the first problem, and of all so far
        *numbers(in_plane=2),  # what the elbow reaches for, from axis 2
        *numbers(x_in_1=3, z_in_1=3, x_in_3=3, z_in_3=3),
    ]
    # A delicate answer is too near a singularity to be taken on trust.
    answers = [*numbers(q=6), ("margin", "f8", (poses,)), ("delicate", "i8", (poses,))]
    return np.dtype([("goals", goals), ("halfway", halfway), ("answers", answers, (8,))])


BLOCK_SIZE = 32
ONE_POSE, BLOCK = _block(1), _block(BLOCK_SIZE)


@formula
def sign_of(branch: int, choice: int) -> float:
    return -1.0 if branch & choice else 1.0


@formula
def poses_of(field: Array) -> range:
    return range(field.shape[-1])


@formula
def keep(field: Array, i: int, values: tuple[float, ...]) -> None:
    for k in range(len(values)):
        field[k, i] = values[k]


@formula
def pair(field: Array, i: int) -> tuple[float, float]:
    return field[0, i], field[1, i]


@formula
def triple(field: Array, i: int) -> Vector:
    return Vector(field[0, i], field[1, i], field[2, i])


@formula
def keep_angles(halfway: Record, i: int, first: int, angles: tuple[Angle, ...]) -> None:
    """Those of neighbouring joints, from the `first`."""
    for k in range(len(angles)):
        halfway.cos[first + k, i], halfway.sin[first + k, i] = angles[k]


@formula
def to_positions(arm: Record, halfway: Record, joints: range, q: Array) -> None:
    """Turn the kept angles of these joints into their positions.

    In a short loop of its own, the processor works on several arctangents at once.
    """
    for joint in joints:
        for i in poses_of(q):
            q[joint, i] = position(arm, joint, Angle(halfway.cos[joint, i], halfway.sin[joint, i]))


@formula
def aim(arm: Record, goal: Frame, block: Record, i: int) -> None:
    """Make `goal` the tip's pose number `i`."""
    x, _, z, centre = last_frame(arm, goal)
    keep(block.goals.x, i, x)
    keep(block.goals.z, i, z)
    keep(block.goals.centre, i, centre)


@formula
def keep_fit(arm: Record, answers: Record, i: int, fit: Fit) -> None:
    loose = (fit.margin < arm.slack) | (fit.determinant < arm.least_determinant)
    answers.margin[i] = fit.margin
    answers.delicate[i] = loose & (fit.margin > -arm.slack)


@routine
def take(block: Record, branch: int, row: Array) -> None:
    """Copy one branch's joint positions, of the first pose."""
    for joint in range(len(row)):
        row[joint] = block.answers[branch].q[joint, 0]
