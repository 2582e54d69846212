"""Where a free move may go: within the joints' ranges, clear of everything, and upright."""

import math
from typing import NamedTuple

import numpy as np

from arm_description.model import MAX_JOINTS, Array
from arm_kinematics.chain import forward, forward_with_jacobian
from arm_kinematics.kernels.compiled import Record, formula, on_stack, routine
from arm_kinematics.kernels.spatial import Vector, cross, dot, norm, rotate, scale
from arm_kinematics.kernels.typed import Array1, Array3, Chains, in_kernels
from arm_kinematics.proximity.sweep import Margins, World, sweep

_TILT_STEP = 0.025  # rad of all joints together; between two such the tool strays under 1e-4 rad
_WORK = np.dtype([("q", "f8", (MAX_JOINTS,)), ("jacobian", "f8", (6, MAX_JOINTS))])
_sweep = in_kernels(sweep)


class Upright(NamedTuple):
    chains: Chains
    axis: Array1  # in the tip: what is to stay near `up`
    up: Array1  # in the base
    tilt: float  # the most angle between them; pi or more for any


class Space(NamedTuple):
    world: World
    margins: Margins
    mode: int  # of `sweep`
    upright: Upright
    lower: Array1
    upper: Array1
    weights: Array1  # of the joints in a length, so that metres and radians can be added
    knots: Array1  # with `cubics`, room for the piece of path that is being tried
    cubics: Array3


@routine
def distance(weights: Array, a: Array, b: Array) -> float:
    squared = 0.0
    for j in range(len(weights)):
        squared += (weights[j] * (a[j] - b[j])) ** 2
    return math.sqrt(squared)


@routine
def mix(a: Array, b: Array, share: float, out: Array) -> None:
    for j in range(len(out)):
        out[j] = a[j] + share * (b[j] - a[j])


@routine
def is_free(space: Space, a: Array, b: Array, probe: float, bow: Array) -> bool:
    """Whether the arm may follow `a + (b - a) x + bow (x^3 - x)`, for x from 0 to 1.

    The one pose at x = `probe` is tried first, which is how most bad ways are found.
    """
    cubics = space.cubics
    for whole in range(2):
        for j in range(len(a)):
            cubics[0, 0, j] = a[j] if whole else a[j] + probe * (b[j] - a[j])
            cubics[0, 0, j] += 0.0 if whole else bow[j] * probe * (probe * probe - 1.0)
            cubics[0, 1, j], cubics[0, 3, j] = whole * (b[j] - a[j] - bow[j]), whole * bow[j]
        space.knots[1] = whole
        if space.upright.tilt < math.pi and not _stays_upright(space.upright, cubics):
            return False
        if _sweep(space.world, space.margins, space.knots, cubics, space.mode)[1] >= 0:
            return False
    return True


@routine
def straighten(upright: Upright, lower: Array, upper: Array, q: Array) -> None:
    """Move `q` down the gradient of its tilt, until that is well within the limit."""
    work = on_stack(_WORK)
    for _ in range(30):
        tip = forward_with_jacobian(upright.chains[0], q, work.jacobian)
        axis, up = rotate(tip, _vector(upright.axis)), _vector(upright.up)
        turn = cross(axis, up)
        tilt = math.atan2(norm(turn), dot(axis, up))
        if tilt <= 0.6 * upright.tilt:
            return
        turn, squared = scale(1.0 / (norm(turn) + 1e-12), turn), 1e-2
        for j in range(len(q)):
            work.q[j] = dot(turn, _spin(work, j))
            squared += work.q[j] ** 2
        for j in range(len(q)):
            moved = q[j] + work.q[j] * (tilt - 0.3 * upright.tilt) / squared
            q[j] = min(max(moved, lower[j]), upper[j])


@routine
def _stays_upright(upright: Upright, cubics: Array) -> bool:
    work, swing, least = on_stack(_WORK), 0.0, math.cos(upright.tilt)
    for j in range(cubics.shape[2]):
        swing += abs(cubics[0, 1, j]) + 3.0 * abs(cubics[0, 3, j])
    steps = int(swing / _TILT_STEP) + 1
    for step in range(1, steps + 1):
        x = step / steps
        for j in range(cubics.shape[2]):
            work.q[j] = cubics[0, 0, j] + x * (cubics[0, 1, j] + x * x * cubics[0, 3, j])
        axis = rotate(forward(upright.chains[0], work.q), _vector(upright.axis))
        if dot(axis, _vector(upright.up)) < least:
            return False
    return True


@formula
def _vector(values: Array) -> Vector:
    return Vector(values[0], values[1], values[2])


@formula
def _spin(work: Record, joint: int) -> Vector:
    return Vector(work.jacobian[3, joint], work.jacobian[4, joint], work.jacobian[5, joint])
