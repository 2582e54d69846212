"""Where an arm's own fingers stop on a part."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arm_description.cell.bodies import Shape
from arm_description.cell.contact import geometry_of, touch
from arm_description.cell.model import Part
from arm_description.model import ArmModel, Array
from arm_description.tree import Tree
from arm_description.urdf.geometry import Geometry, geometries

_STRIDES = 16  # in the stroke
_EXACT = 1e-4  # of the stroke
_NEAR, _USUAL_CLOSURE = Shape("sphere", (0.02, 0.02, 0.02)), 0.7


class Pinch(NamedTuple):
    """A part between the fingers. `closure` is 0 with them open, and 1 with them closed."""

    name: str
    closure: float
    in_tip: Array  # its centre, once the fingers have pushed it to the middle


class FingerShapes:
    """Fingers close from two sides, or with one jaw against the hand.

    Where their shapes are only estimates, they also hold a part that is at the `point` in the tip.
    """

    def __init__(self, model: ArmModel, point: Array) -> None:
        assert model.gripper
        self._model, self._gripper = model, model.gripper
        self._tree = Tree(model.root, model.joints)
        self._slides = model.joint(model.gripper.joint).kind == "prismatic"
        shapes = [*geometries(model), *geometries(model, estimated=True)]
        moved = {j.child for j in model.joints if j.leader == model.gripper.joint}
        self._shapes = [s for s in shapes if moved & {j.child for j in model.chain(s[0])}]
        self._point = point
        self._guessed = all(s[0] in model.estimated_shapes for s in self._shapes)
        self._poses = lru_cache(4 * _STRIDES)(self._poses_at)
        for _, geometry, _ in self._shapes:
            geometry.computeLocalAABB()
        strokes = self._centres(1.0) - self._centres(0.0)
        longest = max(strokes, key=np.linalg.norm, default=np.zeros(3))
        sides = (np.flatnonzero(sense * (strokes @ longest) > 0).tolist() for sense in (1, -1))
        self._sides = [side for side in sides if side]
        radii = np.array([geometry.aabb_radius for _, geometry, _ in self._shapes])
        #: From the tip, as far as any finger goes.
        self.reach = float((np.linalg.norm(self._centres(0.0), axis=1) + radii).max(initial=0.0))
        self.reach = max(self.reach, float(np.linalg.norm(point[:3, 3])) + _NEAR.radius)

    def closure(self, position: float) -> float:
        return (position - self._gripper.open) / (self._gripper.closed - self._gripper.open)

    def position(self, closure: float) -> float:
        return self._gripper.open + closure * (self._gripper.closed - self._gripper.open)

    def pinch(self, parts: Iterable[Part], tip: Array, start: float, end: float) -> Pinch | None:
        """The first part that they stop on, between two closures."""
        to_tip = np.linalg.inv(tip)
        found = (
            self._pinch(part, to_tip @ part.pose, start)
            or self._guess(part, to_tip @ part.pose, start)
            for part in parts
        )
        held = (each for each in found if each and each.closure < end)
        return min(held, key=lambda each: each.closure, default=None)

    def _pinch(self, part: Part, in_tip: Array, start: float) -> Pinch | None:
        # A finger that meets it first pushes it to the other, which is as if that came further.
        furthest = 2.0 if self._slides and len(self._sides) > 1 else 1.0
        geometry, meetings = geometry_of(part.shape), []
        for side in self._sides:
            if (closure := self._meeting(side, geometry, in_tip, start, furthest)) is None:
                return None
            meetings.append(closure)
        if not meetings:
            return None
        closure, centred = float(np.mean(meetings)), in_tip.copy()
        push = (self._centres(closure) - self._centres(meetings[0]))[self._sides[0]]
        centred[:3, 3] += max(push, key=np.linalg.norm)
        return Pinch(part.name, closure, centred)

    def _guess(self, part: Part, in_tip: Array, start: float) -> Pinch | None:
        near = self._guessed and touch(
            geometry_of(_NEAR), self._point, geometry_of(part.shape), in_tip
        )
        return Pinch(part.name, max(start, _USUAL_CLOSURE), in_tip) if near else None

    def _meeting(
        self, side: list[int], part: Geometry, in_tip: Array, start: float, end: float
    ) -> float | None:
        def touches(closure: float) -> bool:
            poses = self._poses(closure)
            return any(touch(self._shapes[i][1], poses[i], part, in_tip) for i in side)

        free = hit = start
        while not touches(hit):
            if hit >= end:
                return None
            free, hit = hit, min(hit + 1 / _STRIDES, end)
        while hit - free > _EXACT:
            middle = (free + hit) / 2
            free, hit = (free, middle) if touches(middle) else (middle, hit)
        return (free + hit) / 2

    def _poses_at(self, closure: float) -> list[Array]:
        links = self._tree.poses({self._gripper.joint: self.position(closure)})
        to_tip = np.linalg.inv(links[self._model.tip])
        return [to_tip @ links[link] @ origin for link, _, origin in self._shapes]

    def _centres(self, closure: float) -> Array:
        placed = zip(self._poses(closure), self._shapes, strict=True)
        return np.reshape(
            [pose[:3] @ (*shape[1].aabb_center, 1) for pose, shape in placed], (-1, 3)
        )
