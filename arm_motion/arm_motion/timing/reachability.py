"""The fastest way along a path with no jerk limit, by reachability analysis on a grid.

Along q(s) the joints have `v = q' s'` and `a = q' s'' + q'' s'^2`. With `x = s'^2` at the grid's
nodes and s'' constant between them, each joint's acceleration in the middle of a cell is linear in
the x at its two ends, so that its limit reads `|x1 - carry * x0| <= gain`.
"""

from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.kernels.compiled import routine
from arm_kinematics.kernels.typed import Array1, Array2, Indices, typed_entry
from arm_motion.paths.curve import BEND, SLOPE, Curve, evaluate, find_piece

# Smoothing moves the speeds a little, so the unsmoothed ones keep clear of the limits.
SPEED_MARGIN = 0.998
ACCELERATION_MARGIN = 0.98
TOP_RATE = 1e3  # of s, where nothing else bounds it


class Limits(NamedTuple):
    """What holds a path back."""

    velocity: Array1  # (n,), of the joints
    acceleration: Array1  # (n,)
    rate: Array1  # (pieces,): the most s' on each piece of the path
    velocity_share: Array1  # (pieces,): how much of `velocity` may be used there
    acceleration_share: Array1  # (pieces,)


class Grid(NamedTuple):
    """A path's limits, cut into cells. `ceiling` and `share` are lowered to slow it locally."""

    s: Array1  # (cells + 1,), including every knot of the path
    piece: Indices  # (cells,): of the path
    ceiling: Array1  # (cells + 1,): the most s'
    share: Array1  # (cells,): of the acceleration that `gain` and `turning` allow
    carry: Array2  # (cells, n)
    gain: Array2  # (cells, n)
    turning: Array1  # (cells,): the most x0 from which some x1 suits every joint


def make_grid(path: Curve, limits: Limits, s: Array) -> Grid:
    """The grid with nodes at `s`."""
    cells, joints = len(s) - 1, len(limits.velocity)
    grid = Grid(
        s=s,
        piece=np.empty(cells, np.intp),
        ceiling=np.full(cells + 1, TOP_RATE),
        share=np.ones(cells),
        carry=np.ones((cells, joints)),
        gain=np.full((cells, joints), np.inf),
        turning=np.full(cells, np.inf),
    )
    _bound_cells(path, limits, grid)
    return grid


@typed_entry
def fastest_rates(grid: Grid) -> Array:
    """s' at each node, from rest to rest: brake backwards from the end, then speed up forwards."""
    cells, joints = grid.gain.shape
    x = np.zeros(cells + 1)
    for i in range(cells - 1, 0, -1):
        x[i] = min(grid.ceiling[i] ** 2, grid.share[i] * grid.turning[i])
        for j in range(joints):
            x[i] = min(x[i], (x[i + 1] + grid.share[i] * grid.gain[i, j]) / grid.carry[i, j])
    for i in range(cells):
        for j in range(joints):
            x[i + 1] = min(x[i + 1], grid.carry[i, j] * x[i] + grid.share[i] * grid.gain[i, j])
        x[i] = np.sqrt(x[i])
    return x


@typed_entry
def _bound_cells(path: Curve, limits: Limits, grid: Grid) -> None:
    point = np.empty((3, len(limits.velocity)))
    for i in range(len(grid.piece)):
        middle = 0.5 * (grid.s[i] + grid.s[i + 1])
        piece = grid.piece[i] = find_piece(path.knots, middle)
        for node in (i, i + 1):
            evaluate(path, piece, grid.s[node], point)
            rate = min(grid.ceiling[node], limits.rate[piece])
            for j in range(len(limits.velocity)):
                allowed = SPEED_MARGIN * limits.velocity_share[piece] * limits.velocity[j]
                rate = min(rate, allowed / abs(point[SLOPE, j]))
            grid.ceiling[node] = rate
        evaluate(path, piece, middle, point)
        _bound_acceleration(point, limits, grid, i)


@routine
def _bound_acceleration(point: Array, limits: Limits, grid: Grid, i: int) -> None:
    width = grid.s[i + 1] - grid.s[i]
    share = ACCELERATION_MARGIN * limits.acceleration_share[grid.piece[i]]
    joints = len(limits.acceleration)
    for j in range(joints):
        allowed = share * limits.acceleration[j]
        along, across = point[SLOPE, j] / (2.0 * width), point[BEND, j] / 2.0
        if abs(along) > abs(across):
            grid.carry[i, j] = (along - across) / (along + across)
            grid.gain[i, j] = allowed / abs(along + across)
        else:  # the joint turns round in this cell, where s'' has no hold on it
            rate = np.sqrt(allowed / abs(point[BEND, j]))
            grid.ceiling[i] = min(grid.ceiling[i], rate)
            grid.ceiling[i + 1] = min(grid.ceiling[i + 1], rate)
    for j in range(joints):
        for k in range(joints):
            spread = grid.carry[i, j] - grid.carry[i, k]
            if spread > 0.0:
                grid.turning[i] = min(grid.turning[i], (grid.gain[i, j] + grid.gain[i, k]) / spread)
