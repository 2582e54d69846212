"""4x4 poses to and from the forms that people and ROS use. Metres and radians."""

import numpy as np
from numpy.typing import ArrayLike
from transforms3d.axangles import axangle2mat
from transforms3d.euler import euler2mat, mat2euler
from transforms3d.quaternions import mat2quat, quat2mat

from arm_description.errors import ArmError
from arm_description.model import Array

__all__ = [
    "PoseError",
    "point_from_touches",
    "pose_from_points",
    "pose_from_quaternion",
    "pose_from_rpy",
    "quaternion_from_pose",
    "rpy_from_pose",
]

NORM_TOLERANCE = 0.01  # passes a quaternion typed to two decimals, but no angles typed in its place

_LEAST_TILT = 0.05  # rad, root mean square, by which touches must turn every axis of the tip


class PoseError(ArmError, ValueError):
    """The numbers given are not a position and a rotation."""


def pose_from_rpy(xyz: ArrayLike = (0, 0, 0), rpy: ArrayLike = (0, 0, 0)) -> Array:
    """The pose at `xyz` with rotation `Rz(yaw) Ry(pitch) Rx(roll)`, as in a URDF."""
    return _pose(xyz, euler2mat(*_numbers(rpy, 3, "roll, pitch and yaw")))


def rpy_from_pose(pose: ArrayLike) -> tuple[Array, Array]:
    """The position and the roll, pitch and yaw. At a pitch of 90 degrees, the yaw is zero."""
    pose = np.asarray(pose, dtype=float)
    # At that pitch, rounding noise would otherwise choose the roll and the yaw independently.
    rotation = np.where(np.abs(pose[:3, :3]) < 1e-13, 0.0, pose[:3, :3])
    return pose[:3, 3].copy(), np.array(mat2euler(rotation)) + 0.0


def pose_from_quaternion(xyz: ArrayLike, xyzw: ArrayLike) -> Array:
    """The pose at `xyz` with the rotation of a quaternion, whose length must be about 1."""
    x, y, z, w = quaternion = _numbers(xyzw, 4, "quaternion")
    norm = np.linalg.norm(quaternion)
    if abs(norm - 1) > NORM_TOLERANCE:
        fault = "is zero" if norm == 0 else f"has length {norm:.4g}, not 1"
        raise PoseError(
            f"the quaternion {quaternion.tolist()} {fault}; no rotation is x, y, z, w = 0, 0, 0, 1"
        )
    return _pose(xyz, quat2mat((w, x, y, z)))


def quaternion_from_pose(pose: ArrayLike) -> tuple[Array, Array]:
    """The position and the unit quaternion, as x, y, z, w with w not negative."""
    pose = np.asarray(pose, dtype=float)
    return pose[:3, 3].copy(), mat2quat(pose[:3, :3])[[1, 2, 3, 0]]


def pose_from_points(origin: ArrayLike, x: ArrayLike, y: ArrayLike) -> Array:
    """The frame at `origin` whose x axis runs through `x`, with `y` in its plane on the y side."""
    origin = _numbers(origin, 3, "origin")
    along, aside = (_numbers(point, 3, "point") - origin for point in (x, y))
    normal = np.cross(along, aside)
    if np.linalg.norm(normal) <= 0.01 * np.linalg.norm(along) * np.linalg.norm(aside):
        raise PoseError("the three points are in one line, or two are the same: no frame fits them")
    axes = np.column_stack([along, np.cross(normal, along), normal])
    return _pose(origin, axes / np.linalg.norm(axes, axis=0))


def point_from_touches(tips: ArrayLike) -> tuple[Array, float]:
    """A tool's point in the tip, from the tip's poses as it touches one spot from several sides.

    It is the least-squares `p` of `R p + t = spot`. With it comes the distance by which the worst
    touch then misses the spot.
    """
    poses = np.asarray(tips, dtype=float)
    if poses.shape[1:] != (4, 4) or len(poses) < 4 or not np.isfinite(poses).all():
        raise PoseError("a tool's point takes four or more touches, each a finite 4x4 pose")
    # Less their mean, the equations no longer hold the spot.
    apart = (poses - poses.mean(axis=0))[:, :3]
    turns, shifts = apart[..., :3].reshape(-1, 3), apart[..., 3].ravel()
    point, _, _, spread = np.linalg.lstsq(turns, -shifts, rcond=None)
    if spread[-1] < _LEAST_TILT * np.sqrt(len(poses)):
        raise PoseError("the touches are too alike: tilt the tool further, and to different sides")
    return point, float(np.linalg.norm(apart @ (*point, 1), axis=1).max())


def turned_to(pose: Array, axis: ArrayLike, direction: ArrayLike) -> Array:
    """The pose after the least turn that makes its unit `axis` point in a `direction`."""
    wanted, now = _numbers(direction, 3, "direction"), pose[:3, :3] @ np.asarray(axis)
    if not wanted.any():
        raise PoseError("the direction must not be zero")
    normal = np.cross(now, wanted)
    angle = np.arctan2(np.linalg.norm(normal), now @ wanted)
    if np.linalg.norm(normal) < 1e-9 * np.linalg.norm(wanted):  # then any normal will do
        normal = np.cross(now, np.eye(3)[np.abs(now).argmin()])
    return _pose(pose[:3, 3], axangle2mat(normal, angle) @ pose[:3, :3])


def _pose(xyz: ArrayLike, rotation: Array) -> Array:
    pose = np.eye(4)
    pose[:3, :3] = rotation
    pose[:3, 3] = _numbers(xyz, 3, "position")
    return pose


def _numbers(values: ArrayLike, count: int, what: str) -> Array:
    array = np.asarray(values, dtype=float)
    if array.shape != (count,):
        raise PoseError(f"the {what} must be {count} numbers, not of shape {array.shape}")
    if not np.isfinite(array).all():
        raise PoseError(f"the {what} must be finite, with no NaN: {array.tolist()}")
    return array
