"""The real move_group and robot_state_publisher, with arms of every kind."""

import numpy as np
import pytest
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from arm_description.poses import pose_from_rpy
from arm_kinematics import Collisions
from support.arms import configurations
from support.controller import Tape, tidy, tool_points
from support.ros import Transforms
from support.stock import launched_with_moveit, require_packages

require_packages("moveit_ros_move_group", "moveit_planners_ompl", "pilz_industrial_motion_planner")

from support.move_group import OMPL, PILZ, SUCCESS, MoveIt, apart  # noqa: E402


@pytest.fixture(scope="module", params=["industrial6", "scara", "kinova", "ur5", "simple3"])
def running(request, tmp_path_factory):
    prefix = tmp_path_factory.mktemp(request.param)
    with launched_with_moveit(request.param, prefix, rviz=False) as launch:
        yield MoveIt(launch)
    assert "Traceback" not in launch.output


@pytest.fixture
def moveit(running):
    # From a random goal, the straight way home may be through the arm itself.
    assert running.move(running.model.home) == SUCCESS
    tidy(running.arm)
    return running


def test_twenty_random_goals_are_reached(moveit):
    model, arm = moveit.model, moveit.arm
    collisions = Collisions(model)
    free = (q for q in configurations(model, 1000) if not collisions.clearance(q, within=0.002))
    for number, goal in zip(range(20), free, strict=False):
        assert not moveit.touches(goal)
        assert moveit.move(goal) == SUCCESS, number
        assert apart(model, arm.joints, goal) < 1e-3
    assert number == 19


def test_a_cartesian_path_is_followed(moveit):
    arm, start = moveit.arm, moveit.arm.pose
    way = -0.15 * start[:3, 3] * (1, 1, 0) + 0.05 * np.cross((0, 0, 1), start[:3, 3])
    goal, tape = pose_from_rpy(way, (0, 0, 0)) @ start, Tape(arm)
    assert moveit.follow_line(goal) == (1.0, SUCCESS)
    tape.stop()
    assert arm.pose[:3, 3] == pytest.approx(goal[:3, 3], abs=5e-4)
    assert arm.kinematics.position_only or np.allclose(arm.pose, goal, atol=2e-3)
    aside = np.cross(tool_points(arm, tape.ticks.position) - start[:3, 3], way)
    assert np.linalg.norm(aside, axis=1).max() / np.linalg.norm(way) < 2e-3


def test_the_gripper_closes_and_opens(moveit):
    gripper = moveit.model.gripper
    if gripper is None:
        pytest.skip("this arm has no gripper")
    for position in gripper.closed, gripper.open:
        assert moveit.move([position], group="gripper") == SUCCESS
        assert moveit.arm.status.gripper_position == pytest.approx(position, abs=1e-3)


def test_a_cancel_stops_the_arm_on_its_way(moveit):
    arm, goal = moveit.arm, moveit.model.home + np.eye(len(moveit.model.home))[0]
    handle = moveit.start(goal, scaling=0.01)
    moveit.client.spin_until(lambda: arm.joints[0] > goal[0] - 0.99, 60)
    moveit.client.result(handle.cancel_goal_async())
    assert moveit.finish(handle).error_code.val != SUCCESS
    moveit.client.spin_until(lambda: arm.status.state == "ready")
    assert arm.joints[0] < goal[0] - 0.1
    assert moveit.move(goal) == SUCCESS


def test_an_endless_joint_past_half_a_turn_locks_nothing(moveit):
    model, arm = moveit.model, moveit.arm
    if not np.isinf(model.upper[-1]):
        pytest.skip("this arm's last joint has a range")
    for planner in OMPL, PILZ:
        arm.move_joint(np.append(model.home[:-1], 3.0))
        assert moveit.move(np.append(model.home[:-1], -3.0)) == SUCCESS
        assert arm.joints[-1] == pytest.approx(2 * np.pi - 3, abs=1e-3)
        assert moveit.move(model.home, planner) == SUCCESS
    arm.move_joint(np.append(model.home[:-1], 4.0))
    assert moveit.follow_line(pose_from_rpy((0, 0, -0.02), (0, 0, 0)) @ arm.pose) == (1.0, SUCCESS)
    assert arm.joints[-1] == pytest.approx(4.0, abs=0.3)


def test_tf_has_every_link_and_every_state(moveit, record_property):
    client, model = moveit.client, moveit.model
    before = set(client.subscriptions)
    transforms, moving = Transforms(client), client.listen(TFMessage, "/tf", 1000)
    client.spin_until(lambda: moving and transforms.newest.keys() >= set(model.links[1:]))
    states = client.listen(JointState, "joint_states", 1000)
    client.spin_until(lambda: len(states) > 300)
    for subscription in set(client.subscriptions) - before:
        client.destroy_subscription(subscription)
    passed = {str(message.transforms[0].header.stamp) for message in moving}
    # Its subscription is best-effort and five deep, so a busy machine can still lose a few.
    share = np.mean([str(state.header.stamp) in passed for state in states[50:250]])
    record_property("tf_share", share)
    assert share >= 0.95
    assert "is not yet known. Missing" not in moveit.launch.output.partition("planning now")[2]
