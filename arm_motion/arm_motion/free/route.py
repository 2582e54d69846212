"""The path of a free move: the straight line in joint space if that will do, or else a search."""

import math
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_kinematics.collision import scene_of
from arm_kinematics.proximity.scene import Scene
from arm_motion.cancellation import checkpoint
from arm_motion.errors import MoveError
from arm_motion.free.retreat import retreats
from arm_motion.free.rules import Rules, Spaces, tilt_at, upright_from
from arm_motion.free.search import Search
from arm_motion.free.shortening import passable, rounded, shortened
from arm_motion.free.space import Upright
from arm_motion.moves import FreeMove
from arm_motion.paths.checks import check_range
from arm_motion.paths.curve import Curve, spline
from arm_motion.paths.joint_space import NO_MOTION, along_curve
from arm_motion.paths.placements import MoveContext
from arm_motion.paths.segment import Segment

BATCH = 100  # samples between two looks at whether the plan is still wanted
HEAD_START = 2_000  # samples for the nearest goal at its full clearance, before anything else
EFFORT = 40_000  # samples in all


def free_segments(context: MoveContext, up: Array, estimates: Scene | None) -> list[Segment]:
    """The path of a free move; empty if it goes nowhere. `up` is the vertical, in the base."""
    path = free_path(context, up, estimates)
    return [] if path is None else [along_curve(context.move, context.tool, path)]


def free_path(context: MoveContext, up: Array, estimates: Scene | None = None) -> Curve | None:
    """A smooth joint path that is verified at every instant, or None if there is nowhere to go.

    `estimates` has the arm's estimated shapes too. They refuse nothing, but are kept clear if a way
    is soon found.
    """
    move, start = context.move, context.start
    assert isinstance(move, FreeMove)
    if contact := context.world.contact(start):
        reason = f"at the start, {contact}. First move or jog it out"
        raise MoveError("collision", reason, 0.0)
    upright = upright_from(context.tool, start, up, move.upright)
    goals = _goals(context, upright)
    nearest = next(goals)
    if np.abs(nearest - start).max() <= NO_MOTION:
        return None
    scenes = [scene_of(context.world)]
    if estimates and not (estimates.collides(start) or estimates.collides(nearest)):
        scenes.insert(0, estimates)

    def attempt(goal: Array, parting: bool = False, rough: bool = True) -> _Attempt:
        return _Attempt(rules.to(goal, parting, rough), context.tool, start, goal)

    for scene in scenes:
        rules = Rules(scene, context.tool, start, move.clearance, upright)
        first = attempt(nearest, parting=True)
        if path := first.run(HEAD_START, grafting=False):
            return path
        first = attempt(nearest) if first.parting else first
        if path := first.run(HEAD_START):
            return path
    others = [attempt(goal) for goal in goals]
    attempts = [*others, first, attempt(nearest, rough=False)]
    for each in islice(cycle(attempts), (EFFORT - 2 * HEAD_START) // BATCH):
        if path := each.run(BATCH):
            return path
    branches = f" on any of {len(others) + 1} branches" * bool(others)
    eased = "a smaller clearance" + ", a larger tilt" * (move.upright is not None)
    raise MoveError(
        "collision",
        f"no way to the goal was found{branches} in {EFFORT:,} samples, though there may be one. "
        f"Try {eased}, or a point on the way",
    )


class _Attempt:
    """To get to one goal under one set of rules."""

    def __init__(self, spaces: Spaces, tool: Kinematics, start: Array, goal: Array) -> None:
        self._spaces, self._ends = spaces, np.array([start, goal])
        self._search: Search | None = None
        self._tool, self._grafted = tool, False

    @property
    def parting(self) -> bool:
        """Whether some pair must move apart, between the ends."""
        margins = self._spaces.legs.margins
        return bool((margins.least < margins.most).any())

    def run(self, samples: int, grafting: bool = True) -> Curve | None:
        """Carry on for so many samples. `grafting` adds the tool's straight ways out, once."""
        (legs, corners, weights), (start, goal) = self._spaces, self._ends
        if self._search is None:
            if passable(legs, start, goal, np.zeros(len(start))):
                return rounded(corners, self._ends)
            self._search = Search(legs._replace(weights=weights), start, goal)
        if grafting and not self._grafted:
            self._grafted = True
            for tree, end in enumerate(self._ends):
                for retreat in retreats(legs, self._tool, end):
                    self._search.graft(tree, retreat)
        for _ in range(samples // BATCH):
            checkpoint()
            if (way := self._search.grow(BATCH)) is not None:
                return rounded(corners, shortened(legs, way))
        return None


def _goals(context: MoveContext, upright: Upright) -> Iterator[Array]:
    """The joints at the target, on each branch that is free and upright. There is at least one."""
    move, start, tool = context.move, context.start, context.tool
    assert isinstance(move, FreeMove)
    nearest = context.joints(move.to, start)
    if ((nearest < tool.model.lower) | (nearest > tool.model.upper)).any():
        check_range(tool.model, spline(np.array([0.0, 1.0]), np.array([start, nearest])), 1.0)
    if contact := context.world.contact(nearest):
        raise MoveError("collision", f"at the goal, {contact}", 1.0)
    found = False
    for goal in context.branches(move.to, nearest):
        if move.upright is None or tilt_at(tool, upright, goal) <= move.upright + 1e-6:
            found = True
            yield goal
    if not found:
        tilt, most = math.degrees(tilt_at(tool, upright, nearest)), math.degrees(upright.tilt)
        reason = f"at the goal the tool is tilted by {tilt:.1f} deg, and upright allows {most:.1f}"
        raise MoveError("invalid", reason, 1.0)
