"""Turn a free move's clearance and uprightness into the `Space` between two ends."""

import math
from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_kinematics.proximity.scene import Scene
from arm_kinematics.proximity.sweep import ANY, ROUGH, Margins
from arm_motion.free.space import Space, Upright

LEAST_CLEARANCE = 1e-4  # m: it covers what the servo's cubics differ from the path by
SLACK = 2.5e-4  # m by which a pair may come nearer than at an end, so that it can slide
SPAN = 4.0  # rad that the search may take a joint beyond both ends
ANY_TILT = 4.0


class Spaces(NamedTuple):
    """The legs keep to a slightly smaller space than they must, so that every corner has room."""

    legs: Space
    corners: Space
    search_weights: Array  # a joint that moves the tool little takes longer steps


def upright_from(tool: Kinematics, start: Array, up: Array, tilt: float | None) -> Upright:
    """Whatever is vertical in the tool at the start is to stay so."""
    return Upright(tool.chain, up @ tool.fk(start)[:3, :3], up, ANY_TILT if tilt is None else tilt)


def tilt_at(tool: Kinematics, upright: Upright, q: Array) -> float:
    chord = math.dist(tool.fk(q)[:3, :3] @ upright.axis, upright.up)
    return 2 * math.asin(min(chord / 2, 1.0))


class Rules:
    """Those of one move from one start."""

    def __init__(
        self, scene: Scene, tool: Kinematics, start: Array, clearance: float, upright: Upright
    ) -> None:
        self._scene, self._tool, self._start, self._upright = scene, tool, start, upright
        self._clearance = max(clearance, LEAST_CLEARANCE)
        self._at_start = scene.gaps(start, self._clearance + SLACK)

    def to(self, goal: Array, parting: bool, rough: bool) -> Spaces:
        """A pair that is nearer than the clearance at an end must keep what it has there.

        With `parting`, an obstacle must also be left behind as the arm gets away from the ends.
        With `rough`, the legs are checked faster, and a way that only just fits may be missed.
        """
        scene, tool, ends = self._scene, self._tool, np.array([self._start, goal])
        gaps = np.minimum(self._at_start, scene.gaps(goal, self._clearance + SLACK))
        slack = np.clip(gaps / 2, 0.0, SLACK)
        least = most = gaps - slack
        if parting:
            most = np.maximum(least, self._parting())
        corners = Space(
            scene.world,
            Margins(least, most, self._clearance + SLACK, ends),
            ANY,
            self._upright,
            np.maximum(np.minimum(tool.model.lower, self._start), ends.min(axis=0) - SPAN),
            np.minimum(np.maximum(tool.model.upper, self._start), ends.max(axis=0) + SPAN),
            1.0 / tool.chain["unit"][0, : len(goal)],
            np.zeros(2),
            np.zeros((1, 4, len(goal))),
        )
        upright = self._upright
        if upright.tilt < math.pi:
            needed = tilt_at(tool, upright, goal) + 1e-6
            upright = upright._replace(tilt=max(0.95 * upright.tilt, needed))
        margins = corners.margins._replace(least=least + slack / 2, most=most + slack / 2)
        legs = corners._replace(margins=margins, mode=ROUGH if rough else ANY, upright=upright)
        return Spaces(legs, corners, np.sqrt(corners.weights * np.maximum(tool.weights, 0.05)))

    def _parting(self) -> Array:
        """The clearance for the pairs that can be expected to part, and -inf for the others."""
        links, count = self._scene.world.solids["link"], len(self._scene.unchecked)
        wanted = self._scene.unchecked + self._clearance
        wanted[:, links > 0] = wanted[links[:count] < 2] = -np.inf
        return wanted
