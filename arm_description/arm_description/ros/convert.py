"""Between ROS messages and our own types: a pose is a (4, 4) array, and a time is seconds."""

from builtin_interfaces.msg import Duration, Time
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, Vector3

from arm_description.model import Array
from arm_description.poses import pose_from_quaternion, quaternion_from_pose


def from_pose(message: Pose) -> Array:
    """The pose as a matrix. Refuses NaN, and a quaternion that is not nearly of unit length."""
    at, turn = message.position, message.orientation
    return pose_from_quaternion((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))


def pose_message(pose: Array) -> Pose:
    """A (4, 4) pose as geometry_msgs/Pose."""
    (x, y, z), (qx, qy, qz, qw) = (part.tolist() for part in quaternion_from_pose(pose))
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=qx, y=qy, z=qz, w=qw))


def transform_message(pose: Array) -> Transform:
    """A (4, 4) pose of a child in its parent as geometry_msgs/Transform."""
    message = pose_message(pose)
    at = message.position
    return Transform(translation=Vector3(x=at.x, y=at.y, z=at.z), rotation=message.orientation)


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
