"""What the closed forms read: an ideal arm's constants."""

import numpy as np

from arm_description.model import Array
from arm_kinematics.ik.closed_form.table import DhTable
from arm_kinematics.kernels.compiled import Record, Records, formula, record
from arm_kinematics.kernels.spatial import Frame, compose, load
from arm_kinematics.kernels.trig import Angle, from_radians, to_radians, wrap

EXACT = 3e-10  # an arm that deviates less than this from its table needs no refinement

_ANGLE = ("f8", (2,))  # cosine and sine
GEOMETRY = np.dtype(
    [
        ("branches", "i8"),
        ("deviation", "f8"),  # of the true arm, in metres or radians
        ("slack", "f8"),  # a margin nearer to zero than this calls for care
        ("least_determinant", "f8"),  # and so does a smaller determinant
        ("base_inverse", "f8", (3, 4)),
        ("tool_inverse", "f8", (3, 4)),
        ("sense", "f8", (6,)),
        ("offset", "f8", (6,)),
        *[(name, "f8") for name in ("a1", "a2", "d2", "a4", "d5")],
        *[(name, *_ANGLE) for name in ("alpha1", "alpha2", "alpha3", "alpha4", "alpha5")],
        # The centre is the point that the first joints place: the wrist's, or the tip.
        ("lateral", "f8"),  # its z in frame 1, where axes 2 and 3 are parallel
        ("forearm", "f8"),  # its distance from axis 3; on a UR, that of axis 4
        ("forearm_angle", *_ANGLE),  # its direction from axis 3 when theta3 is zero
        ("forearm_z", "f8"),  # its z in frame 2
    ],
    align=True,
)


def build_geometry(table: DhTable, centre: Array, lateral: float, deviation: float) -> Records:
    """The constants of `table`. `centre` is the end of the forearm, in frame 2 at theta3 = 0."""
    count = len(table.a)
    a, d, alpha = (np.pad(column, (1, 6 - count)) for column in (table.a, table.d, table.alpha))
    forearm = np.hypot(centre[0], centre[1])
    # With three joints the tip is the centre, and its orientation plays no part.
    tool = table.tool if count == 6 else np.eye(4)
    return record(
        GEOMETRY,
        branches=8 if count == 6 else 4,
        deviation=deviation,
        slack=1e-9 + 10 * deviation,
        least_determinant=1e-8 + 2e6 * deviation,  # a joint errs by deviation / determinant
        base_inverse=np.linalg.inv(table.base)[:3],
        tool_inverse=np.linalg.inv(tool)[:3],
        sense=table.sense,
        offset=table.offset,
        a1=a[1],
        a2=a[2],
        d2=d[2],
        a4=a[4],
        d5=d[5],
        **{f"alpha{i}": (np.cos(alpha[i]), np.sin(alpha[i])) for i in range(1, 6)},
        lateral=lateral,
        forearm=forearm,
        forearm_angle=centre[:2] / forearm,
        forearm_z=centre[2],
    )


@formula
def angle(pair: Array) -> Angle:
    return Angle(pair[0], pair[1])


@formula
def last_frame(arm: Record, goal: Frame) -> Frame:
    """The table's last frame in its frame 0, when the tip is at `goal`."""
    return compose(load(arm.base_inverse), compose(goal, load(arm.tool_inverse)))


@formula
def theta_of(arm: Record, q: Array, joint: int) -> float:
    """The table's angle for `q[joint]`."""
    return arm.sense[joint] * q[joint] + arm.offset[joint]


@formula
def seed_angle(arm: Record, seed: Array, joint: int) -> Angle:
    return from_radians(theta_of(arm, seed, joint))


@formula
def position(arm: Record, joint: int, theta: Angle) -> float:
    """The joint's position for the table's angle `theta`."""
    return wrap(arm.sense[joint] * (to_radians(theta) - arm.offset[joint]))
