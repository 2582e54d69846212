"""An arm among things that stand still, and the questions that can be asked of it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.proximity.depth import overlap
from arm_kinematics.proximity.solids import Solid
from arm_kinematics.proximity.sweep import ANY, FIRST, MEASURE, Margins, World, link_frames, sweep

_NO_LENGTH = np.zeros(2)  # the knots of a path that is one pose
_NO_ENDS = np.zeros((0, 0))


class Hit(NamedTuple):
    """Where on a path two things come too near, and their names."""

    s: float
    first: str
    second: str


class Scene(NamedTuple):
    """Joints are taken on trust here."""

    world: World
    solids: Sequence[Solid]  # as in the world
    unchecked: Array  # for each solid of the arm and each solid: 0, or -inf if they are no pair

    def margins(self, distance: float = 0.0, but: Collection[tuple[str, str]] = ()) -> Margins:
        """One distance for all pairs, `but` for those of these names, which are not checked."""
        margins = self.unchecked + distance if distance or but else self.unchecked
        if but:
            owners = np.array([solid.owner for solid in self.solids])
            for first, second in but:
                margins[np.ix_(owners[: len(margins)] == first, owners == second)] = -np.inf
        return Margins(margins, margins, distance, _NO_ENDS)

    def first_hit(self, knots: Array, cubics: Array, margins: Margins) -> Hit | None:
        """Along a path of cubics whose slope is continuous."""
        s, a, b = sweep(self.world, margins, knots, cubics, FIRST)
        return None if a < 0 else Hit(s, *self.names(a, b))

    def collides(self, q: Array) -> bool:
        return sweep(self.world, self.margins(), *_standing(q), ANY)[1] >= 0

    def gaps(self, q: Array, within: float) -> Array:
        """Each pair's distance, laid out as margins are. It is `within` if it is any more."""
        most = self.unchecked + within
        margins = Margins(most.copy(), most, within, _NO_ENDS)
        sweep(self.world, margins, *_standing(q), MEASURE)
        return margins.least

    def near(self, q: Array, within: float) -> list[tuple[float, int, int]]:
        """The gap of each two solids that touch or are nearer than `within`, and which they are."""
        within = min(max(within, 1e-300), 1e300)
        gaps = self.gaps(q, within)
        first, second = np.nonzero((gaps < within) & (gaps > -np.inf))
        return list(zip(gaps[first, second].tolist(), first.tolist(), second.tolist(), strict=True))

    def names(self, a: int, b: int) -> tuple[str, str]:
        return self.solids[a].owner, self.solids[b].owner

    def overlap(self, q: Array, a: int, b: int) -> float:
        """The distance of two solids that touch: minus their depth."""
        frames = np.empty((len(self.world.links), 4, 4))
        link_frames(self.world, *_standing(q), frames)
        return overlap(self.solids[a], self.solids[b], frames, hollow=b >= len(self.unchecked))


def _standing(q: Array) -> tuple[Array, Array]:
    cubics = np.zeros((1, 4, len(q)))
    cubics[0, 0] = q
    return _NO_LENGTH, cubics
