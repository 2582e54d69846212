"""Cartesian paths of arms with few joints, before a stand-in as strict as move_group."""

from contextlib import contextmanager

import numpy as np
import pytest
from moveit_msgs.srv import GetCartesianPath
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState

from arm_description import load_arm
from arm_description.poses import pose_from_rpy
from arm_description.ros import from_pose, pose_message
from arm_kinematics import Kinematics
from support.processes import ROOT
from support.ros import Client, new_namespace, start_node


class MoveGroup:
    """It gives up where the tool is 0.01 rad from a waypoint, or above an obstacle's `ceiling`."""

    def __init__(self, client, model):
        self.kinematics, self.ceiling, self._client = Kinematics(model), np.inf, client
        client.create_service(GetCartesianPath, "move_group/compute_cartesian_path", self._compute)

    def _compute(self, request, response):
        self.q, self.path = np.array(request.start_state.joint_state.position), []
        for pose in map(from_pose, request.waypoints):
            position_only = request.group_name == "arm"
            self.q = self.kinematics.ik(pose, self.q, position_only=position_only)
            reached = self.kinematics.fk(self.q)
            off = Rotation.from_matrix(reached[:3, :3].T @ pose[:3, :3]).magnitude()
            if off > 0.01 or pose[2, 3] > self.ceiling:
                break
            self.path.append(reached)
        response.fraction = len(self.path) / max(len(request.waypoints), 1)
        return response

    def fraction(self, q, *waypoints, frame="", service="compute_cartesian_path"):
        request = GetCartesianPath.Request(group_name="arm", max_step=0.01)
        request.header.frame_id, request.waypoints = frame, list(map(pose_message, waypoints))
        names = self.kinematics.model.joint_names
        request.start_state.joint_state = JointState(name=names, position=list(q))
        return self._client.call(GetCartesianPath, service, request).fraction


@contextmanager
def serving(arm, group):
    namespace = new_namespace()
    with (
        start_node("arm_bringup.ros.cartesian_path", namespace, arm=arm, group=group),
        Client(namespace) as client,
    ):
        yield MoveGroup(client, load_arm(arm))


def shift(*xyz, yaw=0.0):
    return pose_from_rpy(xyz, (0, 0, yaw))


def test_three_joints_follow_a_line_in_whatever_orientation_they_must():
    with serving("simple3", "arm") as move_group:
        home = move_group.kinematics.model.home
        start = move_group.kinematics.fk(home)
        goal = shift(0.04, -0.03, -0.05) @ start
        assert move_group.fraction(home, goal, service="move_group/compute_cartesian_path") == 0
        assert move_group.fraction(home, goal) == 1
        points = np.array(move_group.path)[:, :3, 3]
        assert points == pytest.approx(np.linspace(start, goal, len(points) + 1)[1:, :3, 3])

        step = shift(-0.02, 0, 0)
        assert move_group.fraction(home, step, step, frame=move_group.kinematics.model.tip) == 1
        assert move_group.path[-1][:3, 3] == pytest.approx((start @ step @ step)[:3, 3])

        assert 0.5 < move_group.fraction(home, goal, shift(0, 0, 5) @ goal) < 0.52
        move_group.ceiling = start[2, 3]
        back_up = shift(0, 0, 0.0625) @ goal
        assert move_group.fraction(home, goal, back_up) == pytest.approx(0.9, abs=0.04)


def test_a_scara_keeps_to_the_yaw_that_is_asked():
    with serving(ROOT / "test/data/tables/scara.yaml", "arm_pose") as move_group:
        q = [0.2, 1.2, 0.1, 3.0]
        goal = shift(-0.05, 0.1, 0.02) @ move_group.kinematics.fk(q) @ shift(0, 0, 0, yaw=0.5)
        assert move_group.fraction(q, goal) == 1
        assert move_group.path[-1] == pytest.approx(goal, abs=1e-6)
