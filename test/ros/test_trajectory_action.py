"""The rules of FollowJointTrajectory, over DDS. test_following.py has the curves' shapes."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.msg import JointTolerance, JointTrajectoryControllerState, SpeedScalingFactor
from rcl_interfaces.msg import Log
from trajectory_msgs.msg import JointTrajectory

from arm_description.ros import LATCHED, duration_message, seconds
from support.controller import Tape
from support.servo import signal_from_commands
from support.trajectories import NAMES, ending, point, send, trajectory

HOME, FIRST, REST = np.radians([0, 0, 0, 0, -90, 0]), np.eye(6)[0], np.zeros(6)
SUCCEEDED, CANCELED, ABORTED = (
    GoalStatus.STATUS_SUCCEEDED,
    GoalStatus.STATUS_CANCELED,
    GoalStatus.STATUS_ABORTED,
)
HERE = point(5, HOME)
MALFORMED = {
    "names no joints": trajectory(HERE, names=[]),
    "points, not 0": trajectory(),
    "no joint 'elbow'": trajectory(HERE, names=[*NAMES[:5], "elbow"]),
    "leaves out joint_6": trajectory(point(1, HOME[:5]), names=NAMES[:5]),
    "joint_1 is named twice": trajectory(HERE, names=[*NAMES[:5], "joint_1"]),
    "5 positions for 6": trajectory(point(1, HOME[:5])),
    "2 velocities for 6": trajectory(point(1, HOME, [0, 0])),
    "strictly increase": trajectory(HERE, HERE),
    "in the past": trajectory(HERE, starts_in=-6),
    "NaN": trajectory(point(1, HOME + np.nan)),
    "outside its range": trajectory(point(9, HOME + 3 * FIRST)),
    "its limit is 3.49": trajectory(point(0.2, HOME - FIRST)),
    "begins with a jump": trajectory(point(0, HOME - FIRST), HERE),
    "the limit is 600 s": trajectory(point(601, HOME)),
}


def under_way(client, arm, seconds=20):
    handle = send(client, trajectory(point(seconds, HOME + FIRST)))
    client.spin_until(lambda: arm.status.command_velocity[0] > 0)
    return handle


def test_joints_come_in_any_order_and_the_first_point_may_be_at_time_zero(client, arm):
    goal = HOME + np.arange(6) / 50
    message = trajectory(point(0, HOME[::-1]), point(0.4, goal[::-1]), names=NAMES[::-1])
    assert ending(client, send(client, message))[:2] == (SUCCEEDED, 0)
    assert np.abs(arm.joints - goal).max() < 1e-4


def test_a_malformed_goal_is_rejected_with_a_log_and_leaves_the_running_one_alone(client, arm):
    logs = client.listen(Log, "/rosout")
    client.spin_until(lambda: client.count_publishers("/rosout") > 1)
    running = under_way(client, arm).get_result_async()
    for words, message in MALFORMED.items():

        def is_logged(words=words, message=message):
            assert not send(client, message).accepted, words
            return any(words in log.msg for log in logs)

        client.spin_until(is_logged)
    bad = [JointTolerance(name="joint_1", position=-2.0)]
    assert not send(client, trajectory(HERE), path_tolerance=bad).accepted
    assert not running.done() and arm.status.state == "moving"


@pytest.mark.parametrize("starts_in", [0.6, -1.0])
def test_a_stamp_sets_when_the_trajectory_ends(client, arm, starts_in):
    tape, feedback = Tape(arm), []
    message = trajectory(point(0, HOME), point(2, HOME + 0.2 * FIRST), starts_in=starts_in)
    assert ending(client, send(client, message, feedback.append))[0] == SUCCEEDED
    tape.stop()
    reports = [each.feedback for each in feedback]
    ages = np.array([seconds(each.header.stamp) for each in reports]) - seconds(
        message.header.stamp
    )
    wanted = np.array([each.desired.positions[0] for each in reports])
    assert np.median(abs(wanted - 0.1 * ages.clip(0, 2))) < 0.02


def test_feedback_is_desired_minus_actual_twenty_times_a_second(client, arm):
    feedback = []
    ending(client, send(client, trajectory(point(1, HOME + 0.3, REST)), feedback.append))
    reports = [each.feedback for each in feedback]
    periods = np.diff([seconds(each.header.stamp) for each in reports])
    assert np.median(periods) == pytest.approx(0.05, abs=0.015)
    for each in reports:
        assert each.joint_names == NAMES
        error = np.subtract(each.desired.positions, each.actual.positions)
        np.testing.assert_array_equal(each.error.positions, error)


def test_a_broken_path_tolerance_aborts_with_the_joint_error_limit_and_time(client, arm):
    arm.inject("block", "joint_1")
    tolerance = [JointTolerance(name="joint_1", position=0.005)]
    handle = send(client, trajectory(point(4, HOME + 0.2 * FIRST)), path_tolerance=tolerance)
    status, code, text = ending(client, handle)
    assert (status, code) == (ABORTED, -4)
    assert all(part in text for part in (" s: joint_1", "error of 0.0", "limit is 0.005"))
    arm.estop()  # so that a reset frees the joint


def test_the_default_path_tolerance_is_the_following_error(client, arm):
    arm.inject("block", "joint_1")
    status, code, text = ending(client, send(client, trajectory(point(1, HOME + 0.5 * FIRST))))
    assert (status, code) == (ABORTED, -4) and "joint_1" in text


@pytest.mark.parametrize(
    ("tolerance", "end"), [(0.0, (ABORTED, -5)), (0.03, (SUCCEEDED, 0)), (-1.0, (SUCCEEDED, 0))]
)
def test_goal_tolerances_are_used_defaulted_or_unchecked(client, arm, tolerance, end):
    arm.inject("block", "joint_1")
    handle = send(
        client,
        trajectory(point(0.2, HOME + 0.02 * FIRST)),
        goal_tolerance=[JointTolerance(name="joint_1", position=tolerance)],
        goal_time_tolerance=duration_message(0.1),
    )
    assert ending(client, handle)[:2] == end
    arm.estop()


def test_a_cancel_ramps_down_along_the_path(client, arm):
    tape = Tape(arm)
    handle = send(client, trajectory(point(2, HOME + 1.0, REST)))
    client.spin_until(lambda: arm.status.command_velocity[0] > 0.3)
    assert client.result(handle.cancel_goal_async()).goals_canceling
    assert ending(client, handle)[:2] == (CANCELED, 0)
    client.spin_until(lambda: "cancelled" in tape.events("end"))
    tape.stop()
    commands = tape.ticks.command
    assert commands[-1, 0] < 0.9 and np.ptp(commands - HOME, axis=1).max() < 1e-4
    assert (
        abs(signal_from_commands(commands).accelerations) <= 1.001 * arm.model.max_acceleration
    ).all()


@pytest.mark.parametrize("by", ["goal", "topic", "disable"])
def test_a_goal_that_is_replaced_or_disabled_is_aborted(client, arm, by):
    topic = client.publisher(JointTrajectory, "arm_controller/joint_trajectory")
    handle, back = under_way(client, arm), trajectory(point(0.3, HOME))
    {
        "goal": lambda: send(client, back),
        "topic": lambda: topic.publish(back),
        "disable": arm.disable,
    }[by]()
    assert ending(client, handle)[:2] == (ABORTED, -1)
    if by == "disable":
        assert not send(client, back).accepted
    else:
        client.spin_until(lambda: arm.status.state == "ready" and abs(arm.joints[0]) < 1e-4)


def test_speed_scaling_is_transient_local_and_zero_pauses(client, arm):
    states = client.listen(JointTrajectoryControllerState, "arm_controller/controller_state")
    scaling = client.create_publisher(
        SpeedScalingFactor, "arm_controller/speed_scaling_input", LATCHED
    )
    scaling.publish(SpeedScalingFactor(factor=0.0))  # before the two have found each other
    client.spin_until(lambda: states and states[-1].speed_scaling_factor == 0.0)
    handle = send(client, trajectory(point(0.3, HOME + 0.1)))
    client.spin_until(lambda: arm.status.state == "paused")
    assert abs(arm.joints - HOME).max() < 1e-3
    scaling.publish(SpeedScalingFactor(factor=1.0))
    assert ending(client, handle)[0] == SUCCEEDED
    client.destroy_publisher(scaling)
