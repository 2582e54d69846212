"""Collisions of an arm with itself, the floor and boxes. Coal decides every close case."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arm_description.cell.bodies import Body
from arm_description.cell.contact import geometry_of
from arm_description.cell.model import FLOOR
from arm_description.model import ArmModel, Array
from arm_description.urdf.geometry import ALWAYS, SAMPLES, Geometry, coal
from arm_kinematics.broad_phase import BOUND, PAIR, next_near_row
from arm_kinematics.chain import build_chain, spread
from arm_kinematics.compiled import bind
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_joint_rows, as_joints, as_pose, as_vector
from arm_kinematics.shapes import Shape, make_shape, read_shapes


@dataclass(frozen=True, eq=False)
class Box:
    """An obstacle: its three edge lengths in metres, and the 4x4 pose of its centre in the base."""

    name: str
    size: Array
    pose: Array

    def __post_init__(self) -> None:
        size = as_vector(self.size, "xyz", f"the size of {self.name}").copy()
        if size.min() <= 0:
            raise InputError(f"the size of {self.name} must be positive, but is {size.tolist()}")
        object.__setattr__(self, "size", size)
        object.__setattr__(self, "pose", as_pose(self.pose, f"the pose of {self.name}").copy())


@dataclass(frozen=True)
class Contact:
    """A link, another link or the floor or a box, and their distance: negative if they overlap."""

    first: str
    second: str
    distance: float

    def __str__(self) -> str:
        if self.distance <= 0:
            return f"{self.first} collides with {self.second}"
        return f"{self.first} is {1000 * self.distance:.1f} mm from {self.second}"


class Collisions:
    """An arm, with its gripper open, among `boxes` and above the floor, which is z = 0 of its root.

    Never checked: links whose shape is an estimate, two things that cannot move apart (so the base
    may stand on the floor or on a box), and the pairs in `ignored`. Threads may share an instance.

    `bodies` are those of a cell. One that is held counts as a part of the last link.

    With `estimated`, only the estimated shapes are checked, and not against each other.
    """

    def __init__(
        self,
        model: ArmModel,
        boxes: Iterable[Box] = (),
        floor: bool = True,
        estimated: bool = False,
        bodies: Iterable[Body] = (),
    ) -> None:
        self.model, self.floor, self._estimated = model, floor and model.floor, estimated
        self._bodies, self._arm, self._anchors = read_shapes(model, self.floor, estimated)
        self._next_near_row = bind(
            next_near_row, self._bodies, np.empty(1, BOUND), np.empty(1, PAIR), 2, 0, 3, 1
        )
        self._touch, self._distance = coal.CollisionRequest(), coal.DistanceRequest()
        self._touch.enable_contact = False

        self.ignored = model.may_touch | frozenset(
            frozenset((a.owner, b.owner))
            for a, b in combinations(self._arm, 2)
            if a.owner != b.owner and self._are_adjacent(a, b)
        )
        """The pairs of names that are joined directly, may touch, or do wherever the arm is."""
        self._arrange((), ())
        self.ignored |= self._always_touching()
        self._arrange(boxes, bodies)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.boxes, self.floor, self._estimated, self.bodies)

    def with_boxes(self, boxes: Iterable[Box]) -> "Collisions":
        """A copy with these boxes in place of the present ones. Much quicker than a new one."""
        return self.among(boxes, self.bodies)

    def among(self, boxes: Iterable[Box], bodies: Iterable[Body]) -> "Collisions":
        """As `with_boxes`, with these bodies of a cell in place of the present ones too."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        other._arrange(boxes, bodies)
        return other

    def contact(self, q: ArrayLike) -> Contact | None:
        """A pair that collides at `q`, if any does."""
        found = self._first_contact(as_joints(q, self.model.joint_names)[None])
        return found[1] if found else None

    def first_contact(self, q: ArrayLike) -> tuple[int, Contact] | None:
        """The first row of an (N, n) array that collides, and a pair that does, if any."""
        return self._first_contact(as_joint_rows(q, self.model.joint_names))

    def clearance(self, q: ArrayLike, within: float = 0.1) -> Contact | None:
        """The closest pair, unless all are more than `within` metres apart."""
        return next(iter(self.clearances(q, within)), None)

    def clearances(self, q: ArrayLike, within: float = 0.1) -> list[Contact]:
        """Every pair that is less than `within` metres apart, closest first."""
        if not within >= 0:
            raise InputError(f"within must be a distance, but is {within}")
        least: dict[tuple[str, str], float] = {}
        for _, a, b, gap, poses in self._near(as_joints(q, self.model.joint_names)[None], within):
            names = self._names(a, b)
            if gap < least.get(names, within):
                distance = self._measure(a, b, poses)
                if distance < least.get(names, within):
                    least[names] = distance
        return [Contact(*names, least[names]) for names in sorted(least, key=least.__getitem__)]

    def _arrange(self, boxes: Iterable[Box], bodies: Iterable[Body]) -> None:
        self.boxes, self.bodies = tuple(boxes), tuple(bodies)
        obstacles = [make_shape(box.name, coal.Box(*box.size), 0, box.pose) for box in self.boxes]
        arm = list(self._arm)
        for body in self.bodies:
            carrier, origin = self._anchors[body.held]
            shape = make_shape(body.name, geometry_of(body.shape), carrier, origin @ body.pose)
            if not (body.held and self._estimated):
                (arm if body.held else obstacles).append(shape)
        self._shapes = arm + obstacles
        self._bounds = np.array([shape.bound[0] for shape in self._shapes], BOUND)
        # The body further out comes first, since that is the one that is said to hit the other.
        self._indices = [
            (i, k)
            for i, a in enumerate(arm)
            for k, b in enumerate(self._shapes)
            if a.body > b.body
            and (k >= len(arm) or frozenset((a.owner, b.owner)) not in self.ignored)
        ]
        self._pairs = np.array(self._indices, PAIR)

    def _are_adjacent(self, a: Shape, b: Shape) -> bool:
        inner, outer = sorted((a.body, b.body))
        joined = self._estimated or inner in (outer, self._bodies["parent"][outer])
        return joined and FLOOR not in (a.owner, b.owner)

    def _always_touching(self) -> set[frozenset[str]]:
        touching = {
            (row, frozenset(self._names(a, b)))
            for row, a, b, _, poses in self._near(spread(build_chain(self.model), SAMPLES), 0.0)
            if self._collide(a, b, poses)
        }
        counts = Counter(names for _, names in touching)
        return {names for names, count in counts.items() if count >= ALWAYS}

    def _first_contact(self, rows: Array) -> tuple[int, Contact] | None:
        for row, a, b, _, poses in self._near(rows, 0.0):
            if self._collide(a, b, poses):
                return row, Contact(*self._names(a, b), min(self._measure(a, b, poses), 0.0))
        return None

    def _near(self, rows: Array, within: float) -> Iterator[tuple[int, int, int, float, Array]]:
        """Each pair that the broad phase leaves: row, two shapes, least distance, all poses."""
        poses, gaps = np.empty((len(self._shapes), 4, 4)), np.empty(len(self._pairs))
        row = 0
        while row < len(rows):
            row += self._next_near_row(
                self._bodies, self._bounds, self._pairs, rows[row:], within, poses, gaps
            )
            if row < len(rows):
                (near,) = (gaps <= within).nonzero()
                for gap, pair in sorted(zip(gaps[near].tolist(), near.tolist(), strict=True)):
                    yield row, *self._indices[pair], gap, poses
            row += 1

    def _names(self, a: int, b: int) -> tuple[str, str]:
        return self._shapes[a].owner, self._shapes[b].owner

    def _placed(self, a: int, b: int, poses: Array) -> tuple[Any, ...]:
        first, second = self._shapes[a], self._shapes[b]
        return (
            first.geometry,
            first.transform(poses[a]),
            second.geometry,
            second.transform(poses[b]),
        )

    def _collide(self, a: int, b: int, poses: Array) -> bool:
        return coal.collide(*self._placed(a, b, poses), self._touch, coal.CollisionResult()) > 0

    def _measure(self, a: int, b: int, poses: Array) -> float:
        first, at_first, second, at_second = self._placed(a, b, poses)

        def between(one: Geometry, other: Geometry) -> float:
            result = coal.DistanceResult()
            return coal.distance(one, at_first, other, at_second, self._distance, result)

        if (distance := between(first, second)) > 0:
            return distance
        solids = self._shapes[a].solid, self._shapes[b].solid
        return (
            distance if solids[0] is first and solids[1] is second else min(between(*solids), 0.0)
        )
