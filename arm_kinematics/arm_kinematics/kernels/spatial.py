"""Vectors and frames as tuples, which compiled code keeps in registers."""

import math
from typing import NamedTuple

from arm_description.model import Array
from arm_kinematics.kernels.compiled import formula, routine
from arm_kinematics.kernels.trig import Angle

ROTATION_TOLERANCE = 1.8e-3  # of R^T R - I: what rounding a rotation to three decimals can cause
LARGEST = 1e9  # a coordinate or a joint position beyond this is a mistake


class Vector(NamedTuple):
    x: float
    y: float
    z: float


class Frame(NamedTuple):
    """The four columns of a pose."""

    x: Vector
    y: Vector
    z: Vector
    origin: Vector


@formula
def add(a: Vector, b: Vector) -> Vector:
    return Vector(a.x + b.x, a.y + b.y, a.z + b.z)


@formula
def subtract(a: Vector, b: Vector) -> Vector:
    return Vector(a.x - b.x, a.y - b.y, a.z - b.z)


@formula
def scale(factor: float, a: Vector) -> Vector:
    return Vector(factor * a.x, factor * a.y, factor * a.z)


@formula
def dot(a: Vector, b: Vector) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@formula
def cross(a: Vector, b: Vector) -> Vector:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@formula
def norm(a: Vector) -> float:
    return math.sqrt(dot(a, a))


@formula
def rotate(frame: Frame, a: Vector) -> Vector:
    """A direction given in `frame`, seen from the frame's parent."""
    return add(add(scale(a.x, frame.x), scale(a.y, frame.y)), scale(a.z, frame.z))


@formula
def compose(a: Frame, b: Frame) -> Frame:
    """The matrix product `a b`."""
    return Frame(rotate(a, b.x), rotate(a, b.y), rotate(a, b.z), add(a.origin, rotate(a, b.origin)))


@formula
def relative(a: Frame, b: Frame) -> Frame:
    """`b` as seen from `a`: the matrix product `inverse(a) b`."""
    offset = subtract(b.origin, a.origin)
    return Frame(_unrotate(a, b.x), _unrotate(a, b.y), _unrotate(a, b.z), _unrotate(a, offset))


@formula
def _unrotate(frame: Frame, a: Vector) -> Vector:
    return Vector(dot(frame.x, a), dot(frame.y, a), dot(frame.z, a))


@formula
def screw(frame: Frame, angle: Angle, distance: float) -> Frame:
    """`frame Rz(angle) Tz(distance)`."""
    return Frame(
        add(scale(angle.cos, frame.x), scale(angle.sin, frame.y)),
        subtract(scale(angle.cos, frame.y), scale(angle.sin, frame.x)),
        frame.z,
        add(frame.origin, scale(distance, frame.z)),
    )


@formula
def load(matrix: Array) -> Frame:
    """The frame in the first three rows of a matrix."""
    return Frame(_column(matrix, 0), _column(matrix, 1), _column(matrix, 2), _column(matrix, 3))


@formula
def store(frame: Frame, matrix: Array) -> None:
    """Fill a 4x4 matrix."""
    for column, vector in enumerate(frame):
        matrix[0, column], matrix[1, column], matrix[2, column] = vector
        matrix[3, column] = 1.0 if column == 3 else 0.0


@formula
def load_checked(matrix: Array) -> tuple[Frame, bool]:
    """The frame in a user's matrix, and whether that is a pose. Rounded rotations are mended."""
    frame = load(matrix)
    x, y, z, origin = frame
    skew = abs(dot(x, y)), abs(dot(y, z)), abs(dot(z, x))
    stretch = abs(dot(x, x) - 1.0), abs(dot(y, y) - 1.0), abs(dot(z, z) - 1.0)
    last_row = abs(matrix[3, 0]) + abs(matrix[3, 1]) + abs(matrix[3, 2]) + abs(matrix[3, 3] - 1.0)
    # Each comparison is false for NaN, which any NaN in the rotation makes of its determinant.
    valid = (dot(cross(x, y), z) > 0.5) & (last_row < 1e-9) & (dot(origin, origin) < LARGEST**2)
    defect = max(max(skew), max(stretch))
    if defect > 1e-13:
        return _nearest_rotation(frame), valid & (defect < ROTATION_TOLERANCE)
    return frame, valid


@routine
def _nearest_rotation(frame: Frame) -> Frame:
    """Iterate `R <- R (3 I - R^T R) / 2`, which doubles the correct digits each time."""
    for _ in range(4):
        frame = Frame(
            _mend(frame, frame.x), _mend(frame, frame.y), _mend(frame, frame.z), frame.origin
        )
    return frame


@formula
def _mend(frame: Frame, axis: Vector) -> Vector:
    return subtract(scale(1.5, axis), scale(0.5, rotate(frame, _unrotate(frame, axis))))


@formula
def _column(matrix: Array, column: int) -> Vector:
    return Vector(matrix[0, column], matrix[1, column], matrix[2, column])
