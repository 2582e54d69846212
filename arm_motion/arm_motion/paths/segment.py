"""A stretch of joint path that belongs to one move, before it is timed."""

from dataclasses import dataclass, replace

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_motion.moves import CartesianMove, Move
from arm_motion.paths.curve import Curve, resample


@dataclass(frozen=True, eq=False)
class Segment:
    """Every segment's s is of the order of the tool's travel in metres, so that they can join."""

    move: Move
    tool: Kinematics  # whose tip is the move's tool
    path: Curve  # q(s)
    travel: Array  # how far the tool has gone at each knot
    rate: Array  # the most s' on each piece, for the speed that was asked for
    shape: Curve | None = None  # the tool's pose over the same s, if the move is Cartesian

    @property
    def end(self) -> Array:
        """The joints at the end."""
        return self.path.values(self.path.length)[0]

    def between(self, first: float, last: float) -> "Segment":
        """The part from one s to another."""
        knots = self.path.knots
        inner = knots[(knots > first + 1e-7) & (knots < last - 1e-7)]
        kept = np.concatenate([[first], inner, [last]])
        return replace(
            self,
            path=resample(self.path, kept),
            travel=np.interp(kept, knots, self.travel),
            rate=self.rate[np.searchsorted(knots, (kept[:-1] + kept[1:]) / 2) - 1],
            shape=None,
        )


def tool_steps(tool: Kinematics, joints: Array) -> tuple[Array, Array]:
    """How far the tool moves, and how far it turns, between consecutive rows of joints."""
    changes = np.diff(tool.fk(joints)[:, :3], axis=0) ** 2
    chords = np.sqrt(changes[:, :, :3].sum(axis=(1, 2)) / 8)  # sin(angle / 2)
    return np.sqrt(changes[:, :, 3].sum(axis=1)), 2 * np.arcsin(np.minimum(chords, 1.0))


def tool_rates(move: CartesianMove, s: Array, moved: Array, turned: Array) -> Array:
    """The most s' on each piece that keeps the tool within a move's speeds."""
    widths = np.diff(s)
    rates = (np.inf if move.duration else move.speed) / np.maximum(moved / widths, 1.0)
    if move.angular_speed is None:
        return rates
    return np.minimum(rates, move.angular_speed / np.maximum(turned / widths, 1e-9))
