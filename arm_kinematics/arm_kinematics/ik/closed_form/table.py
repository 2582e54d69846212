"""Recover a standard Denavit-Hartenberg table from the axes of a chain of revolute joints.

The closed forms are written for such a table, as in a textbook, so they do not depend on where a
URDF puts its frames. Axes that are nearly parallel are made exactly so. The result is therefore an
ideal arm, and `deviation` says how far the true one is from it.
"""

from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from arm_description.model import Array
from arm_kinematics.kernels.compiled import Records
from arm_kinematics.tree import frame_along

NEARLY_PARALLEL = 0.02  # the sine of the angle between two axes


@dataclass(frozen=True, eq=False)
class DhTable:
    """`tip = base * prod(Rz(theta) Tz(d) Tx(a) Rx(alpha)) * tool`, `theta = sense * q + offset`.

    The last row has no d, a or alpha, and the first no d: `tool` and `base` hold them. Parallel
    axes have `alpha = 0`; where they point opposite ways, `sense` is -1.
    """

    base: Array
    sense: Array
    offset: Array
    d: Array
    a: Array
    alpha: Array
    tool: Array

    def frames(self, q: Array) -> list[Array]:
        """Frames 0 to n, in the base."""
        rows = map(_row, self.sense * q + self.offset, self.d, self.a, self.alpha)
        return list(accumulate(rows, np.matmul, initial=self.base))

    def without(self, a: tuple[int, ...] = (), d: tuple[int, ...] = ()) -> "DhTable":
        """The table with zero for `a` and `d` of these joints, which count from 1."""
        joints = np.arange(1, len(self.a) + 1)
        return replace(self, a=self.a * ~np.isin(joints, a), d=self.d * ~np.isin(joints, d))

    def deviation(self, q: Array, poses: Array) -> float:
        """The largest error, in metres or radians, against the true `poses` at each row of `q`."""
        return float(abs([self.frames(row)[-1] @ self.tool for row in q] - poses).max())


def recover_table(chain: Records) -> DhTable | None:
    """The chain's table, or None if it has a prismatic or a mimic joint."""
    count = chain["joints"][0]
    if chain["axes"][0] != count or (chain["turn"][0, :count] != 1).any():
        return None
    steps = [*chain["origin"][0, :count], chain["tip_origin"][0]]
    *axes, tip = accumulate((np.vstack([step, (0, 0, 0, 1)]) for step in steps), np.matmul)

    frame = base = frame_along(axes[0][:3, 2], axes[0][:3, 3])
    rows, sense = [], [1.0]
    for axis in axes[1:]:
        local = np.linalg.inv(frame) @ axis
        row, direction = _common_normal(local[:3, 2], local[:3, 3])
        rows.append(row)
        sense.append(direction)
        frame = frame @ _row(*row)
    offset, d, a, alpha = np.array([*rows, (0, 0, 0, 0)], dtype=float).T
    base, d[0] = base @ _row(0, d[0], 0, 0), 0
    return DhTable(base, np.array(sense), offset, d, a, alpha, np.linalg.inv(frame) @ tip)


def _common_normal(direction: Array, point: Array) -> tuple[tuple[float, ...], float]:
    """Theta, d, a and alpha from the z axis to a line, and the sense of that line."""
    sine = np.hypot(direction[0], direction[1])
    if sine < NEARLY_PARALLEL:
        x, y, z = point
        return (np.arctan2(y, x), z, np.hypot(x, y), 0.0), np.sign(direction[2])
    normal = np.cross((0, 0, 1), direction) / sine
    if normal @ point < 0:
        normal, sine = -normal, -sine
    foot = point - direction * (point[:2] @ direction[:2]) / sine**2
    theta, alpha = np.arctan2(normal[1], normal[0]), np.arctan2(sine, direction[2])
    return (theta, foot[2], normal @ point, alpha), 1.0


def _row(theta: float, d: float, a: float, alpha: float) -> Array:
    ct, st, ca, sa = np.cos(theta), np.sin(theta), np.cos(alpha), np.sin(alpha)
    return np.array(
        [
            [ct, -st * ca, st * sa, a * ct],
            [st, ct * ca, -ct * sa, a * st],
            [0, sa, ca, d],
            (0, 0, 0, 1),
        ]
    )
