"""An obstacle and its message, both ways."""

import numpy as np
from geometry_msgs.msg import Vector3

from arm_description.ros import from_pose, pose_message
from arm_interfaces import msg
from arm_kinematics import Box


def box_message(box: Box) -> msg.Box:
    x, y, z = box.size.tolist()
    return msg.Box(name=str(box.name), size=Vector3(x=x, y=y, z=z), pose=pose_message(box.pose))


def from_box(message: msg.Box) -> Box:
    size = message.size
    return Box(message.name, np.array([size.x, size.y, size.z]), from_pose(message.pose))
