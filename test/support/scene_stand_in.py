"""A stand-in for move_group's planning scene. test/stock tries the real one."""

from moveit_msgs.msg import AllowedCollisionEntry, CollisionObject, PlanningScene
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene

from arm_description.ros import LATCHED
from arm_interfaces.msg import Obstacles


class MoveGroup:
    """Like the real one, it starts with no floor, and takes a matrix only as a whole."""

    def __init__(self, client):
        self.applied = self.refusals = self.fetched = 0
        self.clear()
        client.create_service(GetPlanningScene, "get_planning_scene", self._get)
        client.create_service(ApplyPlanningScene, "apply_planning_scene", self._apply)
        self.obstacles = client.create_publisher(Obstacles, "arm_controller/obstacles", LATCHED)

    def clear(self):
        self.objects, self.looks = {"users_table": CollisionObject(id="users_table")}, 0
        self.attached = {}
        self.matrix = PlanningScene().allowed_collision_matrix
        self.matrix.entry_names = ["link_1", "link_2", "users_glove"]
        rows = [[False, True, True], [True, False, True], [True, True, True]]
        self.matrix.entry_values = [AllowedCollisionEntry(enabled=row) for row in rows]
        self.matrix.default_entry_names, self.matrix.default_entry_values = ["users_glove"], [True]

    def may_touch(self, name):
        names = self.matrix.entry_names
        row = self.matrix.entry_values[names.index(name)].enabled
        return {other for other, allowed in zip(names, row, strict=True) if allowed}

    def _get(self, request, response):
        self.looks += 1
        response.scene.allowed_collision_matrix = self.matrix
        response.scene.world.collision_objects = [CollisionObject(id=id) for id in self.objects]
        response.scene.robot_state.attached_collision_objects = list(self.attached.values())
        if request.components.components & request.components.WORLD_OBJECT_GEOMETRY:
            response.scene.world.collision_objects = list(self.objects.values())
            self.fetched += 1
        return response

    def _apply(self, request, response):
        assert request.scene.is_diff and request.scene.robot_state.is_diff
        if self.refusals:
            self.refusals -= 1
            return response
        response.success = True
        self.applied += 1
        if request.scene.allowed_collision_matrix.entry_names:
            self.matrix = request.scene.allowed_collision_matrix
        for each in request.scene.robot_state.attached_collision_objects:
            if each.object.operation == CollisionObject.REMOVE:
                self.objects[each.object.id] = self.attached.pop(each.object.id).object
            else:
                self.attached[each.object.id] = each
        for each in request.scene.world.collision_objects:
            self.objects[each.id] = each
            if each.operation == CollisionObject.REMOVE:
                del self.objects[each.id]
        return response
