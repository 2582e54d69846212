"""Things that stand still, and where a part that is let go comes to rest among them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from arm_description.cell.bodies import Body
from arm_description.cell.contact import bodies_touch, bounds_of, geometry_of
from arm_description.cell.model import Cell, Part
from arm_description.model import Array

_UP = np.array([0.0, 0.0, 1.0])
_EXACT = 1e-7  # m


class Pile:
    """Bodies at their full size, which never change."""

    def __init__(self, bodies: Iterable[Body]) -> None:
        self.bodies = list(bodies)

    @cached_property
    def _bounds(self) -> tuple[Array, Array]:
        return bounds_of(self.bodies)

    def within(self, low: Array, high: Array) -> list[Body]:
        """Those that may reach into an upright box."""
        lows, highs = self._bounds
        return [self.bodies[i] for i in np.flatnonzero(((lows <= high) & (highs >= low)).all(1))]

    def near(self, point: Array, reach: float) -> list[Body]:
        return self.within(point - reach, point + reach)


def load_shapes(cell: Cell, added: Iterable[Body] = ()) -> None:
    """Do now what a part's first fall would wait for. A large mesh takes seconds."""
    if cell.parts or cell.conveyors or any(signal.sensor for signal in cell.signals.values()):
        for body in (*cell.obstacles.values(), *added):
            geometry_of(body.shape)


def dropped(part: Part, piles: Iterable[Pile], floor: bool) -> Part | None:
    """The part after it has come straight down, unturned. None if nothing is below it."""
    core = part.core
    (low,), (high,) = bounds_of([core])
    below = [body for pile in piles for body in pile.within(low - 1e9 * _UP, high)]
    half = core.shape.extent(core.pose, _UP)
    fall = core.pose[2, 3] - half if floor else np.inf
    bottoms, tops = (corner[:, 2] for corner in bounds_of(below))
    for i in np.argsort(-tops):
        first, last = max(low[2] - tops[i], 0.0), min(high[2] - bottoms[i], fall)
        if first < fall:
            fall = min(fall, _first_touch(core, below[i], first, last, half))
    if fall == np.inf:
        return None
    return replace(part, pose=_lowered(part.pose, fall - part.shape.extent(part.pose, _UP) + half))


def _first_touch(falling: Body, other: Body, first: float, last: float, stride: float) -> float:
    """How far it falls onto `other`. Its strides are too short for it to pass through a plate."""

    def touches(fall: float) -> bool:
        return bodies_touch(replace(falling, pose=_lowered(falling.pose, fall)), other)

    free, hit = first, first + _EXACT
    while not touches(hit):
        if hit >= last:
            return np.inf
        free, hit = hit, min(hit + stride, last)
    while hit - free > 2 * _EXACT:
        middle = (free + hit) / 2
        free, hit = (free, middle) if touches(middle) else (middle, hit)
    return free


def _lowered(pose: Array, fall: float) -> Array:
    lower = pose.copy()
    lower[2, 3] -= fall
    return lower
