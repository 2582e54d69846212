"""Random arms of each kinematic family, and their singular joint positions.

Arms are made from a standard DH table. Each joint's frame is then moved at random, as a CAD export
might place it, so that nothing in the model shows the table.
"""

from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from arm_description.model import Joint
from support.arms import arm, configurations

FAMILIES = ("spherical_wrist", "parallel_axes", "three_joints")


def dh(theta, d, a, alpha):
    turn, twist = np.eye(4), np.eye(4)
    turn[:3, :3], turn[2, 3] = Rotation.from_euler("z", theta).as_matrix(), d
    twist[:3, :3], twist[0, 3] = Rotation.from_euler("x", alpha).as_matrix(), a
    return turn @ twist


def random_pose(rng, size=0.2):
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_quat(rng.standard_normal(4)).as_matrix()
    pose[:3, 3] = rng.uniform(-size, size, 3)
    return pose


def table_arm(rows, rng=None, sliding=(), tool=None):
    """A model from rows of (theta, d, a, alpha). With `rng`, its frames are placed at random."""
    before = random_pose(rng) if rng else np.eye(4)
    joints = []
    for i, row in enumerate(rows):
        moved = np.eye(4)
        if rng:
            moved = random_pose(rng)
            moved[:2, 3] = 0  # a joint's origin stays on its axis
        limit = 0.3 if i in sliding else np.pi
        kind = "prismatic" if i in sliding else "revolute"
        names = f"link_{i}", f"link_{i + 1}"
        axis = moved[2, :3] * (rng.choice((-1, 1)) if rng else 1)
        joints.append(Joint(f"joint_{i + 1}", kind, *names, before @ moved, axis, -limit, limit))
        before = np.linalg.inv(moved) @ dh(*row)
    mount = before if tool is None else before @ tool
    return replace(
        arm("simple3"),
        root="link_0",
        base="link_0",
        tip="tip",
        joints=(*joints, Joint("mount", "fixed", joints[-1].child, "tip", mount, np.eye(3)[0])),
        joint_names=tuple(joint.name for joint in joints),
        lower=np.array([joint.lower for joint in joints]),
        upper=np.array([joint.upper for joint in joints]),
        home=np.full(len(joints), 0.2),
    )


def random_table(family, rng):
    """Lengths of either sign, half of the offsets zero, and a third of the arms oblique."""
    count = 3 if family == "three_joints" else 6
    theta = rng.uniform(-np.pi, np.pi, count)
    d, a = rng.uniform(-0.15, 0.15, (2, count)) * rng.integers(2, size=(2, count))
    alpha = rng.choice((-1, 1), count) * np.pi / 2
    if rng.random() < 1 / 3:
        alpha += rng.uniform(-0.6, 0.6, count)
    upper, fore = rng.uniform(0.2, 0.6, 2) * rng.choice((-1, 1), 2)
    a[1], alpha[1] = upper, rng.choice((0, np.pi))
    if family == "spherical_wrist":
        d[3], a[3], a[4], d[4] = fore, 0, 0, 0
    else:
        a[2] = fore
    if family == "parallel_axes":
        alpha[2], a[4] = rng.choice((0, np.pi)), 0
    return np.column_stack([theta, d, a, alpha])


def random_arm(family, seed, error=0.0):
    """`error`, in metres and radians, disturbs every entry of the table, as calibration does."""
    rng = np.random.default_rng([seed, len(family)])
    table = random_table(family, rng)
    tool = None if family == "three_joints" else random_pose(rng, 0.1)
    return table_arm(table + rng.uniform(-error, error, table.shape), rng, tool=tool)


def angle_gap(a, b):
    """The largest difference of any joint, whole turns aside."""
    return np.abs((a - b + np.pi) % (2 * np.pi) - np.pi).max(axis=-1)


def pose_gap(kin, q, poses):
    """The largest error of any entry of the pose, or of the position if only that counts."""
    gap = abs(kin.fk(q) - poses)
    return (gap[..., 3:] if kin.position_only else gap).max(axis=(-2, -1))


# The joint that is turned to reach each singularity. No one disturbs those before it.
SINGULAR_JOINTS = {"wrist": 4, "elbow": 2, "shoulder": 1}


def singular_configurations(kin, kinds, count, seed=0):
    """Up to `count` rows, in range, that are on all these singularities at once."""
    model, rng = kin.model, np.random.default_rng(seed)
    q = configurations(model, 20 * count, seed)
    for kind, joint in SINGULAR_JOINTS.items():
        if kind in kinds:
            # As a function of one joint, the volume is `a cos + b sin + c`.
            at = [_volumes(kin, _with(q, joint, angle))[kind] for angle in (0, np.pi / 2, np.pi)]
            c = (at[0] + at[2]) / 2
            a, b = at[0] - c, at[1] - c
            crosses = np.hypot(a, b) > abs(c) + 1e-3
            a, b, c, q = a[crosses], b[crosses], c[crosses], q[crosses]
            root = np.arctan2(b, a) + rng.choice((-1, 1), len(q)) * np.arccos(-c / np.hypot(a, b))
            lower = model.lower[joint]
            q = _with(q, joint, lower + (root - lower) % (2 * np.pi))
    return q[((q > model.lower + 0.02) & (q < model.upper - 0.02)).all(axis=1)][:count]


def _with(q, joint, values):
    changed = q.copy()
    changed[:, joint] = values
    return changed


def _volumes(kin, q):
    """For each singularity, a volume that it flattens. They use the axes and no solver's table."""
    columns = kin.jacobian(q).transpose(2, 0, 1)
    z = columns[..., 3:]
    p = np.cross(z, columns[..., :3])  # a point on each axis, from the tip
    centre, volumes = np.zeros_like(p[0]), {}
    if len(z) == 6:
        normal = np.cross(z[4], z[5])
        along = _volume(p[5] - p[4], z[5], normal) / (normal**2).sum(axis=1)
        centre = p[4] + along[:, None] * z[4]
        volumes["wrist"] = _volume(z[3], z[4], z[5])
    forearm_end = p[3] if kin.solver.name == "parallel_axes" else centre
    volumes["elbow"] = _volume(z[1], p[2] - p[1], forearm_end - p[2])
    volumes["shoulder"] = _volume(z[0], z[1], centre - p[0])
    return volumes


def _volume(a, b, c):
    return (np.cross(a, b) * c).sum(axis=1)
