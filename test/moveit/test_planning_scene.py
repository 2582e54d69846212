"""The floor and the obstacles, in a stand-in for move_group's planning scene."""

import numpy as np
import pytest
from moveit_msgs.msg import CollisionObject
from std_msgs.msg import String

from arm_description.model_json import model_to_json
from arm_description.poses import pose_from_rpy
from arm_description.ros import LATCHED, from_pose
from arm_interfaces.msg import Obstacles
from arm_kinematics import Box, Kinematics
from arm_kinematics.ros.boxes import box_message
from support.arms import arm
from support.ros import Client, new_namespace, start_node
from support.scene_stand_in import MoveGroup

# A base other than the root shows up any confusion of the two.
MODEL = arm("industrial6", base="base")
FLOOR = "controller:floor"


@pytest.fixture(scope="module")
def client():
    namespace = new_namespace()
    with start_node("arm_bringup.ros.planning_scene", namespace), Client(namespace) as client:
        model = client.publisher(String, "arm_controller/model", LATCHED)
        model.publish(String(data=model_to_json(MODEL)))
        client.move_group = MoveGroup(client)
        client.spin_until(lambda: FLOOR in client.move_group.objects, 120)
        yield client


def test_the_floor_ends_at_the_roots_zero_and_only_the_base_may_touch_it(client):
    move_group, kinematics = client.move_group, Kinematics(MODEL)
    floor = move_group.objects[FLOOR]
    frames = kinematics.frames(MODEL.home)
    pose = np.linalg.solve(
        frames[MODEL.root], frames[floor.header.frame_id] @ from_pose(floor.primitive_poses[0])
    )
    *widths, thickness = floor.primitives[0].dimensions
    assert pose[:3, 3] == pytest.approx([0, 0, -thickness / 2])
    assert min(widths) > 2 * kinematics.reach
    assert move_group.may_touch(FLOOR) == {*MODEL.fixed_to(MODEL.root), "users_glove"}
    assert move_group.may_touch("link_1") == {"link_2", "users_glove"}


def test_obstacles_come_move_and_go_and_the_users_own_stay(client):
    move_group = client.move_group

    def places():
        posts = move_group.objects.get("controller:post", CollisionObject())
        return [pose.position.x for pose in posts.primitive_poses]

    for xs in [0.4], [0.5, 0.6], []:
        boxes = [Box("post", np.full(3, 0.1), pose_from_rpy((x, 0, 0), (0, 0, 0))) for x in xs]
        move_group.obstacles.publish(Obstacles(boxes=list(map(box_message, boxes))))
        client.spin_until(lambda xs=xs: places() == xs)
    assert move_group.objects.keys() == {FLOOR, "users_table"}


def test_a_box_that_moved_is_sent_again_if_the_change_was_refused(client):
    move_group = client.move_group

    def send(x):
        box = Box("crate", np.full(3, 0.1), pose_from_rpy((x, 0, 0), (0, 0, 0)))
        move_group.obstacles.publish(Obstacles(boxes=[box_message(box)]))
        client.spin_until(lambda: "controller:crate" in move_group.objects)
        client.spin_until(
            lambda: move_group.objects["controller:crate"].primitive_poses[0].position.x == x
        )

    send(0.4)
    move_group.refusals = 3
    send(0.5)


def test_a_cleared_scene_is_filled_again_and_a_right_one_is_left_alone(client):
    move_group = client.move_group
    move_group.clear()
    client.spin_until(lambda: FLOOR in move_group.objects and move_group.looks > 3)
    applied, looks = move_group.applied, move_group.looks
    client.spin_until(lambda: move_group.looks > looks + 2)
    assert move_group.applied == applied
