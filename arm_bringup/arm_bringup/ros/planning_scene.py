"""Keeps the controller's cell in move_group's scene, and the user's objects there in the cell."""

import time
from collections.abc import Callable
from typing import Any

from moveit_msgs.msg import PlanningScene, PlanningSceneComponents
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from std_msgs.msg import String

from arm_bringup.ros.surroundings import Objects, Surroundings
from arm_bringup.ros.users_objects import UsersObjects
from arm_description.cell.bodies import Body
from arm_description.cell.model import Cell
from arm_description.errors import ArmError
from arm_description.model_json import model_from_json
from arm_description.ros import LATCHED, BaseNode, run
from arm_interfaces.msg import Obstacles
from arm_interfaces.srv import SetAdded
from arm_kinematics import Box
from arm_kinematics.ros.boxes import from_box
from arm_kinematics.ros.cells import body_message, follow_cell

_PERIOD = 0.25  # s between looks at the scene, which move_group may have lost or a user cleared
_PATIENCE = 5.0  # s, and twice that the next time, before an answer counts as lost
_NAMES = (
    PlanningSceneComponents.WORLD_OBJECT_NAMES
    | PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS
    | PlanningSceneComponents.ALLOWED_COLLISION_MATRIX
)
_SHAPES = _NAMES | PlanningSceneComponents.WORLD_OBJECT_GEOMETRY


class _Errand:
    """One request at a time, to any of its services: a mesh can take seconds to arrive."""

    def __init__(self) -> None:
        self._open: tuple[Any, Any] | None = None
        self._deadline, self._patience = 0.0, _PATIENCE

    def is_free(self) -> bool:
        if self._open and time.monotonic() > self._deadline:
            (client, future), self._open = self._open, None
            client.remove_pending_request(future)
            self._patience *= 2
        return self._open is None

    def ask(self, client: Any, request: Any, then: Callable[[Any], None]) -> None:
        def answered(_: object) -> None:
            if self._open and self._open[1] is future:
                self._open, self._patience = None, _PATIENCE
                then(future.result())

        future = client.call_async(request)
        self._open, self._deadline = (client, future), time.monotonic() + self._patience
        future.add_done_callback(answered)


class SceneNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("arm_planning_scene")
        self._model = ""
        self._boxes: list[Box] = []
        self._sent: Objects = {}
        self._wanted = _NAMES
        self._told: list[Body] | None = None
        self._to_moveit, self._to_controller = _Errand(), _Errand()
        self._get: Any = self.create_client(GetPlanningScene, "get_planning_scene")
        self._apply: Any = self.create_client(ApplyPlanningScene, "apply_planning_scene")
        self._add: Any = self.create_client(SetAdded, "arm_controller/set_added")
        self.subscribe(String, "arm_controller/model", self._on_model, LATCHED)
        self.subscribe(Obstacles, "arm_controller/obstacles", self._on_obstacles, LATCHED)

    def _on_model(self, message: String) -> None:
        """It comes again from a controller that was started anew."""
        model = model_from_json(message.data)
        if not self._model:
            self._cell = follow_cell(self, Cell(model))
            self.subscribe(PlanningScene, "monitored_planning_scene", self._on_news, 100)
            self.create_timer(_PERIOD, self._look)
        if message.data != self._model:
            self._model, self._surroundings, self._sent = message.data, Surroundings(model), {}
            self._users = UsersObjects(self._surroundings, self.get_logger().warning)
        self._told = None

    def _on_obstacles(self, message: Obstacles) -> None:
        self._boxes = [from_box(box) for box in message.boxes]
        if self._model:
            self._look()

    def _on_news(self, scene: PlanningScene) -> None:
        self._users.learn(scene)

    def _look(self) -> None:
        ready = self._get.service_is_ready() and self._apply.service_is_ready()
        if ready and self._to_moveit.is_free():
            components = PlanningSceneComponents(components=self._wanted)
            request = GetPlanningScene.Request(components=components)
            self._to_moveit.ask(self._get, request, self._compare)

    def _compare(self, answer: Any) -> None:
        if self._wanted == _SHAPES:
            self._users.learn(answer.scene)
        self._wanted = _NAMES if self._users.match(answer.scene) else _SHAPES
        self._tell_controller()
        try:
            self._tell_moveit(answer.scene)
        except ArmError as error:  # a mesh has left the cache
            self._warn(f"move_group cannot be given the cell: {error}")

    def _tell_moveit(self, scene: PlanningScene) -> None:
        def note(answer: Any) -> None:
            """After a failure the scene may hold anything, so the next look sends it all again."""
            if not answer.success:
                self._sent = {}
                self._warn("move_group refused the floor and the obstacles")

        state = self._cell()
        objects = self._surroundings.objects(state, self._boxes)
        if diff := self._surroundings.difference(scene, objects, self._sent, state.parts):
            self._sent = objects  # already, as move_group may be slower than our patience
            self._to_moveit.ask(self._apply, ApplyPlanningScene.Request(scene=diff), note)

    def _tell_controller(self) -> None:
        def note(answer: Any) -> None:
            if answer.outcome.error:
                self._warn(f"the controller refused MoveIt's objects: {answer.outcome.message}")
            else:
                self._told = bodies

        bodies = self._users.bodies
        if bodies != self._told and self._add.service_is_ready() and self._to_controller.is_free():
            request = SetAdded.Request(bodies=list(map(body_message, bodies)))
            self._to_controller.ask(self._add, request, note)

    def _warn(self, text: str) -> None:
        self.get_logger().warning(text, throttle_duration_sec=10.0)


def main() -> None:
    """Run the planning scene node."""
    run(SceneNode)
