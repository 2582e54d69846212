"""A plain client of the real move_group."""

import numpy as np
from moveit_msgs.action import ExecuteTrajectory, MoveGroup
from moveit_msgs.msg import (
    Constraints,
    JointConstraint,
    MotionPlanRequest,
    PlanningSceneComponents,
)
from moveit_msgs.srv import GetCartesianPath, GetPlanningScene, GetStateValidity
from sensor_msgs.msg import JointState

from arm_description.ros import pose_message
from support.processes import START_TIMEOUT

OMPL, PILZ = ("ompl", ""), ("pilz_industrial_motion_planner", "PTP")
SUCCESS = 1


def apart(model, first, second):
    """The most that any joint differs. For MoveIt, the turns of an endless one do not count."""
    difference = np.subtract(first, second)
    wrapped = np.angle(np.exp(1j * difference))
    return abs(np.where(np.isinf(model.upper), wrapped, difference)).max()


class MoveIt:
    def __init__(self, launch):
        self.launch, self.client, self.arm = launch, launch.client, launch.arm
        self.model = launch.arm.model
        self.client.spin_until(lambda: "controller:floor" in self.scene_objects(), START_TIMEOUT)

    def request(self, positions, planner=OMPL, scaling=1.0, group="arm"):
        names = self.model.joint_names if group == "arm" else [self.model.gripper.joint]
        near = {"tolerance_above": 1e-4, "tolerance_below": 1e-4, "weight": 1.0}
        joints = [
            JointConstraint(joint_name=name, position=float(position), **near)
            for name, position in zip(names, positions, strict=True)
        ]
        request = MotionPlanRequest(
            group_name=group,
            goal_constraints=[Constraints(joint_constraints=joints)],
            allowed_planning_time=30.0,
            max_velocity_scaling_factor=scaling,
            max_acceleration_scaling_factor=scaling,
        )
        request.pipeline_id, request.planner_id = planner
        request.start_state.is_diff = True
        return request

    def start(self, *goal, **options):
        message = MoveGroup.Goal(request=self.request(*goal, **options))
        message.planning_options.planning_scene_diff.is_diff = True
        message.planning_options.planning_scene_diff.robot_state.is_diff = True
        return self.client.send_goal(MoveGroup, "move_action", message)

    def finish(self, handle):
        return self.client.result(handle.get_result_async(), START_TIMEOUT).result

    def move(self, *goal, **options):
        """Plan and execute. Returns MoveIt's error code."""
        return self.finish(self.start(*goal, **options)).error_code.val

    def follow_line(self, pose):
        """Take the tool straight to a pose in the base. Returns the fraction and the error code."""
        self.await_state()
        request = GetCartesianPath.Request(group_name="arm", max_step=0.01, avoid_collisions=True)
        request.header.frame_id, request.waypoints = self.model.base, [pose_message(pose)]
        request.start_state.is_diff = True
        path = self.client.call(GetCartesianPath, "compute_cartesian_path", request)
        goal = ExecuteTrajectory.Goal(trajectory=path.solution)
        handle = self.client.send_goal(ExecuteTrajectory, "execute_trajectory", goal)
        return path.fraction, self.finish(handle).error_code.val

    def await_state(self):
        """Until move_group's scene has the arm where it is. A service does not wait for that."""

        def is_current():
            state = self._scene(PlanningSceneComponents.ROBOT_STATE).robot_state.joint_state
            seen = [state.position[state.name.index(name)] for name in self.model.joint_names]
            return apart(self.model, seen, self.arm.joints) < 1e-4

        self.client.spin_until(is_current)

    def touches(self, q):
        """The names of all that MoveIt finds in collision at `q`."""
        request = GetStateValidity.Request(group_name="arm")
        request.robot_state.is_diff = True
        request.robot_state.joint_state = JointState(name=self.model.joint_names, position=list(q))
        contacts = self.client.call(GetStateValidity, "check_state_validity", request).contacts
        return {name for each in contacts for name in (each.contact_body_1, each.contact_body_2)}

    def scene_objects(self):
        world = self._scene(PlanningSceneComponents.WORLD_OBJECT_NAMES).world
        return {each.id for each in world.collision_objects}

    def attached_objects(self):
        state = self._scene(PlanningSceneComponents.ROBOT_STATE_ATTACHED_OBJECTS).robot_state
        return {each.object.id for each in state.attached_collision_objects}

    def _scene(self, components):
        request = GetPlanningScene.Request()
        request.components.components = components
        return self.client.call(GetPlanningScene, "get_planning_scene", request).scene
