"""Keeps the controller's floor and obstacles in move_group's planning scene."""

from functools import partial
from itertools import product
from typing import Any

import numpy as np
from moveit_msgs.msg import (
    AllowedCollisionEntry,
    AllowedCollisionMatrix,
    CollisionObject,
    ObjectColor,
    PlanningScene,
    PlanningSceneComponents,
)
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from shape_msgs.msg import SolidPrimitive
from std_msgs.msg import ColorRGBA, String

from arm_description.cell.model import FLOOR
from arm_description.model import ArmModel
from arm_description.model_json import model_from_json
from arm_description.poses import pose_from_rpy
from arm_description.ros import LATCHED, BaseNode, pose_message, run
from arm_interfaces.msg import Obstacles
from arm_kinematics import Box, Collisions, Kinematics
from arm_kinematics.ros.boxes import from_box

OURS = "controller:"  # begins the id of each object that we keep there
_PERIOD = 0.25  # s between looks at the scene, which move_group may have lost or a user cleared
_FLOOR_THICKNESS = 0.05  # m
_GREY = ColorRGBA(r=0.6, g=0.6, b=0.6, a=0.7)
_WANTED = PlanningSceneComponents(
    components=PlanningSceneComponents.WORLD_OBJECT_NAMES
    | PlanningSceneComponents.ALLOWED_COLLISION_MATRIX
)


class Surroundings:
    """What `Collisions` keeps the arm out of, and the links that it does not hold to that."""

    def __init__(self, model: ArmModel) -> None:
        self._model = model
        kinematics = Kinematics(model)
        width, centre = 4 * kinematics.reach, (0, 0, -_FLOOR_THICKNESS / 2)
        pose = kinematics.frames(model.home)[model.root] @ pose_from_rpy(centre, (0, 0, 0))
        self._floor = Box(FLOOR, np.array([width, width, _FLOOR_THICKNESS]), pose)
        standing = {
            link
            for link in model.links
            if not any(joint.name in model.joint_names for joint in model.chain(link))
        }
        self._unchecked = standing | model.estimated_shapes
        self._on_floor = {
            link for pair in Collisions(model).ignored if FLOOR in pair for link in pair - {FLOOR}
        }

    def difference(
        self, scene: PlanningScene, boxes: list[Box], changed: bool
    ) -> PlanningScene | None:
        """What `scene` lacks, or None. It has no shapes, so `changed` says if `boxes` are new."""
        objects = self._objects([self._floor] * self._model.floor + boxes)
        present = {each.id for each in scene.world.collision_objects if each.id.startswith(OURS)}
        allowed = {*product(objects, self._unchecked), *product([OURS + FLOOR], self._on_floor)}
        matrix = _allowing(scene.allowed_collision_matrix, allowed)
        if not changed and present == objects.keys() and matrix == scene.allowed_collision_matrix:
            return None
        gone = [
            CollisionObject(id=name, operation=CollisionObject.REMOVE)
            for name in present - objects.keys()
        ]
        diff = PlanningScene(is_diff=True, allowed_collision_matrix=matrix)
        diff.robot_state.is_diff = True
        diff.world.collision_objects = [*gone, *objects.values()]
        diff.object_colors = [ObjectColor(id=name, color=_GREY) for name in objects]
        return diff

    def _objects(self, boxes: list[Box]) -> dict[str, CollisionObject]:
        """Boxes of one name are one object."""
        objects: dict[str, CollisionObject] = {}
        for box in boxes:
            each = objects.setdefault(OURS + box.name, CollisionObject(id=OURS + box.name))
            each.header.frame_id = self._model.base
            each.primitives.append(
                SolidPrimitive(type=SolidPrimitive.BOX, dimensions=box.size.tolist())
            )
            each.primitive_poses.append(pose_message(box.pose))
        return objects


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


class SceneNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("arm_planning_scene")
        self._surroundings: Surroundings | None = None
        self._boxes: list[Box] = []
        self._applied: list[Box] | None = None
        self._get: Any = self.create_client(GetPlanningScene, "get_planning_scene")
        self._apply: Any = self.create_client(ApplyPlanningScene, "apply_planning_scene")
        self.subscribe(String, "arm_controller/model", self._on_model, LATCHED)
        self.subscribe(Obstacles, "arm_controller/obstacles", self._on_obstacles, LATCHED)
        self.create_timer(_PERIOD, self._look)

    def _on_model(self, message: String) -> None:
        self._surroundings, self._applied = Surroundings(model_from_json(message.data)), None

    def _on_obstacles(self, message: Obstacles) -> None:
        self._boxes = [from_box(box) for box in message.boxes]
        self._look()

    def _look(self) -> None:
        if self._surroundings and self._get.service_is_ready() and self._apply.service_is_ready():
            answer = self._get.call_async(GetPlanningScene.Request(components=_WANTED))
            answer.add_done_callback(partial(self._mend, self._surroundings))

    def _mend(self, surroundings: Surroundings, answer: Any) -> None:
        boxes = self._boxes
        if diff := surroundings.difference(
            answer.result().scene, boxes, boxes is not self._applied
        ):
            applied = self._apply.call_async(ApplyPlanningScene.Request(scene=diff))
            applied.add_done_callback(partial(self._note, boxes))

    def _note(self, boxes: list[Box], answer: Any) -> None:
        """After a failure the scene may hold anything, so the next look sends it all again."""
        self._applied = boxes if answer.result().success else None
        if self._applied is None:
            self.get_logger().warning(
                "move_group refused the floor and the obstacles", throttle_duration_sec=10.0
            )


def main() -> None:
    """Run the planning scene node."""
    run(SceneNode)
