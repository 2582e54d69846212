"""Collisions of an arm with itself, the floor, boxes and the bodies of a cell."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from numpy.typing import ArrayLike

from arm_description.cell.bodies import Body
from arm_description.cell.model import FLOOR
from arm_description.model import ArmModel, Array
from arm_description.tree import adjacent_pairs, random_joints
from arm_description.urdf.geometry import ALWAYS, SAMPLES
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_joint_rows, as_joints, as_pose, as_vector
from arm_kinematics.proximity.building import SceneBuilder
from arm_kinematics.proximity.scene import Scene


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
        self._builder = SceneBuilder(model, self.floor, not estimated, estimated)
        links = {solid.owner for solid in self._builder.arm} - {FLOOR}
        self.ignored = model.may_touch | (
            frozenset(map(frozenset, combinations(links, 2)))
            if estimated
            else adjacent_pairs(model, links)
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
        joints = as_joints(q, self.model.joint_names)
        return self._contact(joints) if self._scene.collides(joints) else None

    def first_contact(self, q: ArrayLike) -> tuple[int, Contact] | None:
        """The first row of an (N, n) array that collides, and a pair that does, if any."""
        for row, joints in enumerate(as_joint_rows(q, self.model.joint_names)):
            if self._scene.collides(joints):
                return row, self._contact(joints)
        return None

    def clearance(self, q: ArrayLike, within: float = 0.1) -> Contact | None:
        """The closest pair, unless all are more than `within` metres apart."""
        return next(iter(self.clearances(q, within)), None)

    def clearances(self, q: ArrayLike, within: float = 0.1) -> list[Contact]:
        """Every pair that is less than `within` metres apart, closest first."""
        if not within >= 0:
            raise InputError(f"within must be a distance, but is {within}")
        joints, least = as_joints(q, self.model.joint_names), dict[tuple[str, str], float]()
        for gap, a, b in self._scene.near(joints, within):
            names = self._scene.names(a, b)
            distance = gap if gap > 0 else self._scene.overlap(joints, a, b)
            if distance < least.get(names, within):
                least[names] = distance
        return [Contact(*names, least[names]) for names in sorted(least, key=least.__getitem__)]

    def _arrange(self, boxes: Iterable[Box], bodies: Iterable[Body]) -> None:
        self.boxes, self.bodies = tuple(boxes), tuple(bodies)
        self._scene = self._builder.build(self.boxes + self.bodies, self.ignored)

    def _always_touching(self) -> set[frozenset[str]]:
        counts: Counter[frozenset[str]] = Counter()
        for q in random_joints(self.model, SAMPLES):
            counts.update(
                {frozenset(self._scene.names(a, b)) for _, a, b in self._scene.near(q, 0.0)}
            )
        return {names for names, count in counts.items() if count >= ALWAYS}

    def _contact(self, q: Array) -> Contact:
        _, a, b = min(self._scene.near(q, 0.0))
        return Contact(*self._scene.names(a, b), self._scene.overlap(q, a, b))


def scene_of(world: Collisions) -> Scene:
    """What the planner and the jogs check whole paths in."""
    return world._scene
