"""What MoveIt's scene must gain and lose, to keep the arm out of the same things as we do."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
from moveit_msgs.msg import (
    AllowedCollisionEntry,
    AllowedCollisionMatrix,
    AttachedCollisionObject,
    CollisionObject,
    ObjectColor,
    PlanningScene,
)

from arm_bringup.ros.scene_objects import collision_object
from arm_controller.ros.cell.markers import COLOURS
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.contact import bounds_of
from arm_description.cell.model import FLOOR
from arm_description.cell.state import CellState
from arm_description.model import ArmModel
from arm_description.poses import pose_from_rpy
from arm_description.urdf.geometry import geometries
from arm_kinematics import Box, Collisions, Kinematics
from arm_kinematics.ros.cells import OURS

_FLOOR_THICKNESS = 0.05  # m
_NEAR = 0.01  # m

#: The bodies of each object, by its id.
Objects = dict[str, list[Body]]


class Surroundings:
    """What `Collisions` keeps the arm out of, and the links that it does not hold to that."""

    def __init__(self, model: ArmModel) -> None:
        self.model = model
        kinematics = Kinematics(model)
        frames = kinematics.frames(model.home)
        self._base = np.linalg.inv(frames[model.root])
        #: Each link in the world, with the arm at home.
        self.links = {link: self._base @ pose for link, pose in frames.items()}
        width, centre = 4 * kinematics.reach, pose_from_rpy((0, 0, -_FLOOR_THICKNESS / 2))
        self._floor = Body(FLOOR, Shape("box", (width, width, _FLOOR_THICKNESS)), centre)
        movers = {link: {joint.name for joint in model.chain(link)} for link in model.links}
        self._standing = {link for link in movers if movers[link].isdisjoint(model.joint_names)}
        #: The links that the last joint carries.
        self.hand = {link for link in movers if model.joint_names[-1] in movers[link]}
        self._foot = bounds_of(list(self._standing_boxes()))
        self._on_floor = {
            link for pair in Collisions(model).ignored if FLOOR in pair for link in pair - {FLOOR}
        }

    def objects(self, state: CellState, boxes: Iterable[Box]) -> Objects:
        """Bodies of one name are one object. What came from MoveIt does not go back."""
        added, objects = set(state.added), Objects()
        bodies = [self._floor] * self.model.floor + [b for b in state.bodies if b not in added]
        for box in boxes:
            x, y, z = box.size.tolist()
            bodies.append(Body(box.name, Shape("box", (x, y, z)), self._base @ box.pose))
        for body in bodies:
            name = body.name + " (held)" * body.held
            objects.setdefault(OURS + name, []).append(body)
        return objects

    def difference(
        self, scene: PlanningScene, objects: Objects, sent: Objects, parts: Iterable[str]
    ) -> PlanningScene | None:
        """What `scene` lacks, or None. It has no shapes, so `sent` says what they are."""
        diff = PlanningScene(is_diff=True)
        diff.robot_state.is_diff = True
        world, hand = diff.world.collision_objects, diff.robot_state.attached_collision_objects
        standing = _ours(scene.world.collision_objects)
        attached = _ours(each.object for each in scene.robot_state.attached_collision_objects)
        for name in attached - objects.keys():
            hand.append(AttachedCollisionObject(object=_removal(name)))
        # MoveIt drops what it detaches into the world.
        world += map(_removal, (standing | attached) - objects.keys())
        kinds = {OURS + name + end: "parts" for name in parts for end in ("", " (held)")}
        for name, bodies in objects.items():
            held = bodies[0].held
            if name in (attached if held else standing) and _same(bodies, sent.get(name, ())):
                continue
            if held:
                hand.append(self._attached(name, bodies))
            else:
                world.append(collision_object(name, self.model.root, bodies))
            diff.object_colors.append(ObjectColor(id=name, color=COLOURS[kinds.get(name, "cell")]))
        matrix = _allowing(scene.allowed_collision_matrix, self._allowed(objects))
        if matrix != scene.allowed_collision_matrix:  # with one, move_group sends all of its scene
            diff.allowed_collision_matrix = matrix
        elif not (world or hand):
            return None
        return diff

    def _attached(self, name: str, bodies: list[Body]) -> AttachedCollisionObject:
        return AttachedCollisionObject(
            link_name=self.model.tip,
            object=collision_object(name, self.model.tip, bodies),
            touch_links=sorted(self.hand | self.model.estimated_shapes),
        )

    def _allowed(self, objects: Objects) -> set[tuple[str, str]]:
        """The matrix grows as the square of its names, so only what is at the base may touch it."""
        owners = [name for name, bodies in objects.items() for body in bodies if not body.held]
        low, high = bounds_of([b for bodies in objects.values() for b in bodies if not b.held])
        bottom, top = self._foot
        overlap = (low[:, None] < top + _NEAR) & (high[:, None] > bottom - _NEAR)
        near = np.count_nonzero(np.all(overlap, axis=2), axis=1)
        floor = objects.keys() & {OURS + FLOOR}
        return {
            *product((owners[i] for i in np.flatnonzero(near)), self._standing),
            *product(owners, self.model.estimated_shapes),
            *product(floor, self._standing | self._on_floor),
        }

    def _standing_boxes(self) -> Iterable[Body]:
        for link, geometry, in_link in geometries(self.model):
            if link in self._standing:
                geometry.computeLocalAABB()
                low, high = geometry.aabb_local.min_, geometry.aabb_local.max_
                x, y, z = (high - low).tolist()
                pose = self.links[link] @ in_link @ pose_from_rpy((low + high) / 2)
                yield Body(link, Shape("box", (x, y, z)), pose)


def _ours(objects: Iterable[CollisionObject]) -> set[str]:
    return {each.id for each in objects if each.id.startswith(OURS)}


def _removal(name: str) -> CollisionObject:
    return CollisionObject(id=name, operation=CollisionObject.REMOVE)


def _same(first: Sequence[Body], second: Sequence[Body]) -> bool:
    return len(first) == len(second) and all(
        a is b or (a.shape == b.shape and np.array_equal(a.pose, b.pose))
        for a, b in zip(first, second, strict=True)
    )


def _allowing(
    matrix: AllowedCollisionMatrix, pairs: set[tuple[str, str]]
) -> AllowedCollisionMatrix:
    """A copy that also allows `pairs`. MoveIt takes a matrix only as a whole."""
    old = list(matrix.entry_names)
    names = old + sorted({name for pair in pairs for name in pair}.difference(old))
    # What a new name may touch is for the defaults to say, as it was while it had no row.
    defaults = dict(zip(matrix.default_entry_names, matrix.default_entry_values, strict=True))
    free = np.array([defaults.get(name, False) for name in names], bool)
    enabled = free | free[:, None]
    for i, row in enumerate(matrix.entry_values):
        enabled[i, : len(old)] = row.enabled
    index = {name: i for i, name in enumerate(names)}
    for first, second in pairs:
        enabled[index[first], index[second]] = enabled[index[second], index[first]] = True
    return AllowedCollisionMatrix(
        entry_names=names,
        entry_values=[AllowedCollisionEntry(enabled=row) for row in enabled.tolist()],
        default_entry_names=matrix.default_entry_names,
        default_entry_values=matrix.default_entry_values,
    )
