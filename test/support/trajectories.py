"""FollowJointTrajectory goals, as a plain client builds and sends them."""

import time

from control_msgs.action import FollowJointTrajectory
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from arm_description.ros import duration_message, time_message

ACTION = "arm_controller/follow_joint_trajectory"
NAMES = [f"joint_{n}" for n in range(1, 7)]


def point(seconds, positions, velocities=(), accelerations=()):
    return JointTrajectoryPoint(
        time_from_start=duration_message(seconds),
        positions=list(map(float, positions)),
        velocities=list(map(float, velocities)),
        accelerations=list(map(float, accelerations)),
    )


def trajectory(*points, names=NAMES, starts_in=None):
    message = JointTrajectory(joint_names=names, points=points)
    if starts_in is not None:
        message.header.stamp = time_message(time.time() + starts_in)
    return message


def send(client, message, on_feedback=None, **tolerances):
    goal = FollowJointTrajectory.Goal(trajectory=message, **tolerances)
    return client.send_goal(FollowJointTrajectory, ACTION, goal, on_feedback)


def ending(client, handle):
    """The goal's status, its error code and its error string."""
    end = client.result(handle.get_result_async())
    return end.status, end.result.error_code, end.result.error_string
