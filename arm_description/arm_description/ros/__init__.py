"""What every node shares: the arm's parameters, the way it runs, and message conversions."""

from arm_description.ros.convert import (
    duration_message,
    from_pose,
    pose_message,
    seconds,
    time_message,
    transform_message,
)
from arm_description.ros.node import LATCHED, ArmNode, BaseNode, Inbox
from arm_description.ros.runner import run

__all__ = [
    "LATCHED",
    "ArmNode",
    "BaseNode",
    "Inbox",
    "duration_message",
    "from_pose",
    "pose_message",
    "run",
    "seconds",
    "time_message",
    "transform_message",
]
