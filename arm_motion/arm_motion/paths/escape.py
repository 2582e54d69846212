"""The way out of a collision. As for a jog, only coming closer is refused.

A pair that overlaps at the start may never be deeper than it has been, and once it has parted it is
a pair like any other.
"""

import numpy as np

from arm_description.model import Array
from arm_kinematics import Collisions

ROUNDING = 2e-5  # m: a path is this true to its shape
_NUDGE = 1e-3  # rad or m of a joint, to see where it leads

Depths = dict[tuple[str, str], float]  # m; a pair that all but touches has a slightly negative one


class Escape:
    """Follows the joints from a `start` at which the arm may be in collision."""

    def __init__(self, world: Collisions, start: Array) -> None:
        self._world, self._start = world, start
        self._least = self._at_start = self._depths(start)

    def __str__(self) -> str:
        (link, other), depth = next(iter(self._at_start.items()))  # the deepest
        return f"with {link} {1000 * max(depth, 0.0):.1f} mm inside {other}"

    @property
    def trapped(self) -> bool:
        """Whether any pair of the start has still to part."""
        return bool(self._least)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Those that have."""
        return list(self._least)

    def objection(self, q: Array) -> str | None:
        """Why the arm may not go on to `q`."""
        return _objection(self._least, self._depths(q))

    def advance(self, q: Array) -> str | None:
        """Go on to `q`, or say why not."""
        depths = self._depths(q)
        if objection := _objection(self._least, depths):
            return f"{objection}. {self.advice()}"
        self._least = {p: min(depths[p], least) for p, least in self._least.items() if p in depths}
        return None

    def _depths(self, q: Array) -> Depths:
        return {(c.first, c.second): -c.distance for c in self._world.clearances(q, ROUNDING)}

    def advice(self) -> str:
        """How to get out."""
        pair = next(iter(self._at_start))
        model, options = self._world.model, []
        for joint, name in enumerate(model.joint_names):
            for sign, way in ((1, "positive"), (-1, "negative")):
                q = self._start + sign * _NUDGE * np.eye(len(self._start))[joint]
                depths = self._depths(q)
                gain = self._at_start[pair] - depths.get(pair, -ROUNDING)
                in_range = model.lower[joint] <= q[joint] <= model.upper[joint]
                if in_range and gain > ROUNDING and not _objection(self._at_start, depths):
                    options.append((gain, f", as with {name} in its {way} direction"))
        _, how = max(options, default=(0.0, " with no link going deeper, or remove the obstacle"))
        return f"As it starts {self}, first move or jog it out{how}"


def _objection(allowed: Depths, depths: Depths) -> str | None:
    for (link, other), depth in depths.items():
        if (link, other) not in allowed and depth >= 0:
            return f"{link} would hit {other}"
        if depth > allowed.get((link, other), 0.0) + ROUNDING:
            return f"{link} would go deeper into {other}"
    return None
