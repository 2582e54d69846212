"""Between ROS messages and our own types: a pose is a (4, 4) array, and a time is seconds."""

import math

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, Vector3
from transforms3d.quaternions import mat2quat

from arm_description.errors import ArmError
from arm_description.model import Array

# Typed to three decimals, a unit quaternion is off by up to 0.001; to two, by 0.01.
_QUATERNION_TOLERANCE = 0.01


def from_pose(message: Pose) -> Array:
    """The pose as a matrix. Refuses NaN, and a quaternion that is not nearly of unit length."""
    at, turn = message.position, message.orientation
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    length = math.hypot(x, y, z, w)
    if not math.isfinite(at.x + at.y + at.z):
        raise ArmError(f"the position ({at.x}, {at.y}, {at.z}) is not finite")
    if not abs(length - 1.0) <= _QUATERNION_TOLERANCE:
        raise ArmError(f"the quaternion ({x}, {y}, {z}, {w}) has length {length:.4g}, not 1")
    s = 2.0 / length**2
    return np.array(
        (
            (1.0 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), at.x),
            (s * (x * y + z * w), 1.0 - s * (x * x + z * z), s * (y * z - x * w), at.y),
            (s * (x * z - y * w), s * (y * z + x * w), 1.0 - s * (x * x + y * y), at.z),
            (0.0, 0.0, 0.0, 1.0),
        )
    )


def pose_message(pose: Array) -> Pose:
    """A (4, 4) pose as geometry_msgs/Pose."""
    x, y, z = pose[:3, 3].tolist()
    return Pose(position=Point(x=x, y=y, z=z), orientation=_quaternion(pose))


def transform_message(pose: Array) -> Transform:
    """A (4, 4) pose of a child in its parent as geometry_msgs/Transform."""
    x, y, z = pose[:3, 3].tolist()
    return Transform(translation=Vector3(x=x, y=y, z=z), rotation=_quaternion(pose))


def seconds(message: Time | Duration) -> float:
    """A stamp or a duration in seconds. A stamp of today is rounded to about 0.2 microseconds."""
    return float(message.sec + message.nanosec * 1e-9)


def time_message(time: float) -> Time:
    """Seconds since the epoch as builtin_interfaces/Time."""
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def duration_message(duration: float) -> Duration:
    """Seconds as builtin_interfaces/Duration."""
    time = time_message(duration)
    return Duration(sec=time.sec, nanosec=time.nanosec)


def _quaternion(pose: Array) -> Quaternion:
    w, x, y, z = mat2quat(pose[:3, :3]).tolist()
    return Quaternion(x=x, y=y, z=z, w=w)
