"""Turn what a caller passes into checked float64 arrays, or say what is wrong with it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import Array, Tolerance
from arm_kinematics.errors import InputError
from arm_kinematics.kernels.spatial import LARGEST, ROTATION_TOLERANCE


def as_array(value: ArrayLike, name: str) -> Array:
    """`value` as a C-ordered float64 array of at least one dimension."""
    try:
        return np.ascontiguousarray(value, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None


def as_vector(value: ArrayLike, parts: Sequence[str], name: str) -> Array:
    """A finite number for each of `parts`."""
    vector = as_array(value, name)
    if vector.shape != (len(parts),):
        raise InputError(
            f"{name} must have {len(parts)} numbers ({', '.join(parts)}), "
            f"but has shape {vector.shape}"
        )
    for part, number in zip(parts, vector.tolist(), strict=True):
        if not abs(number) < LARGEST:
            raise InputError(f"{name}: {part} {_fault(number)}")
    return vector


def as_joints(value: ArrayLike, joint_names: Sequence[str], name: str = "q") -> Array:
    """A position for each joint."""
    return as_vector(value, joint_names, name)


def as_per_joint(value: ArrayLike, joint_names: Sequence[str], name: str) -> Array:
    """A setting that is not negative, given once or for each joint. Infinity means a lot."""
    settings = np.minimum(as_array(value, name), LARGEST / 2)
    if settings.shape == (1,):
        settings = settings.repeat(len(joint_names))
    for joint, setting in zip(joint_names, as_joints(settings, joint_names, name), strict=True):
        if setting < 0:
            raise InputError(f"{name}: {joint} is {setting:g}, but must not be negative")
    return settings


def as_tolerance(value: ArrayLike) -> Tolerance:
    """A distance and an angle."""
    figures = as_vector(value, Tolerance._fields, "tolerance")
    if figures.min() < 0:
        raise InputError(f"tolerance must not be negative, but is {figures.tolist()}")
    return Tolerance(*figures.tolist())


def as_joint_rows(value: ArrayLike, joint_names: Sequence[str], name: str = "q") -> Array:
    """An (N, n) array, with a position for each joint in each row."""
    rows = as_array(value, name)
    if rows.ndim != 2 or rows.shape[1] != len(joint_names):
        raise InputError(
            f"{name} must have rows of {len(joint_names)} numbers, but has shape {rows.shape}"
        )
    if rows.size and not -LARGEST < rows.min() <= rows.max() < LARGEST:
        first = np.argmin((abs(rows) < LARGEST).all(axis=1))
        as_joints(rows[first], joint_names, f"{name}[{first}]")
    return rows


def as_pose(value: ArrayLike, name: str = "pose") -> Array:
    """A 4x4 rigid transform. A rotation rounded to three decimals becomes the nearest exact one."""
    pose = as_array(value, name)
    if pose.shape != (4, 4):
        raise InputError(f"{name} must be a 4x4 matrix, but has shape {pose.shape}")
    if not abs(pose).max() < LARGEST:
        row, column = np.argwhere(~(abs(pose) < LARGEST))[0]
        raise InputError(f"{name}[{row}, {column}] {_fault(pose[row, column])}")
    if abs(pose[3] - (0, 0, 0, 1)).sum() >= 1e-9:
        raise InputError(f"the last row of {name} must be 0 0 0 1, but is {pose[3].tolist()}")
    rotation = pose[:3, :3]
    defect = abs(rotation.T @ rotation - np.eye(3)).max()
    if defect >= ROTATION_TOLERANCE:
        raise InputError(
            f"{name}[:3, :3] is not a rotation: its columns are {defect:.2g} from orthonormal"
        )
    if np.linalg.det(rotation) < 0:
        raise InputError(f"{name}[:3, :3] is not a rotation but a reflection")
    if defect > 1e-13:
        left, _, right = np.linalg.svd(rotation)
        pose = pose.copy()
        pose[:3, :3] = left @ right
    return pose


def as_poses(value: ArrayLike) -> Array:
    """An (N, 4, 4) array. Its numbers are checked as they are used."""
    poses = as_array(value, "poses")
    if poses.shape[1:] != (4, 4):
        raise InputError(f"poses must have shape (N, 4, 4), but has shape {poses.shape}")
    return poses


def _fault(number: float) -> str:
    if np.isfinite(number):
        return f"is {number:g}, beyond the limit of {LARGEST:g}"
    return f"is {'NaN' if np.isnan(number) else 'infinite'}, but must be a finite number"
