"""The one place where moves are checked, wherever they came from."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from numbers import Real
from typing import Any, get_args

import numpy as np

from arm_description.model import DIGITAL_LINES, Array
from arm_kinematics.errors import InputError
from arm_kinematics.inputs import as_joints, as_pose, as_vector
from arm_motion.cancellation import checkpoint
from arm_motion.errors import MoveError
from arm_motion.moves import (
    CartesianMove,
    JointMove,
    JointProfile,
    Move,
    Relative,
    Switch,
    Target,
    ViaProfile,
)
from arm_motion.timing.parameterization import MAX_DURATION

MAX_POINTS = 100_000  # in one move
MAX_TURNS = 1000  # of one circle
MAX_DISTANCE = 1000.0  # m, of any position from its frame
MAX_CLEARANCE = 1.0  # m
MAX_LEAD = 10.0  # s between a switch and its point


@contextmanager
def blame(index: int, move: Move) -> Iterator[None]:
    """Put a move's place in the run on a refusal. Each stage of planning it begins here."""
    checkpoint()
    try:
        yield
    except MoveError as error:
        error.index, error.kind = index, getattr(move, "kind", "unknown")
        raise


def checked_moves(moves: Iterable[Move], joint_names: Sequence[str]) -> list[Move]:
    """Each of `moves`, `checked`."""
    valid = []
    for index, move in enumerate(moves):
        with blame(index, move):
            valid.append(checked(move, joint_names))
    return valid


def checked(move: Move, joint_names: Sequence[str]) -> Move:
    """The same move with floats, float arrays and `Target`s in it, or a `MoveError`."""
    if not isinstance(move, Move) or not hasattr(move, "kind"):
        raise _invalid(f"{move!r:.60} is not a move")
    cartesian = isinstance(move, CartesianMove)
    profiles = get_args(JointProfile if isinstance(move, JointMove) else ViaProfile)
    rules: dict[str, Callable[[Any, str], Any]] = {
        "to": lambda x, name: _target(x, name, joint_names),
        "via": lambda x, name: _target(x, name, joint_names),
        "points": lambda x, name: _points(x, joint_names),
        "speed": _positive if cartesian else _share,
        "acceleration": _share,
        "angular_speed": _optional(_positive),
        "duration": _optional(_duration),
        "blend": _not_negative,
        "profile": _one_of(profiles),
        "relative": _optional(_one_of(get_args(Relative))),
        "turn_tool": _one_of((False, True)),
        "tool": placement,
        "frame": placement,
        "centre": _position,
        "axis": _axis,
        "angle": _angle,
        "clearance": _clearance,
        "upright": _optional(_positive),
        "switches": _switches,
        "positions": _positions,
        "rotation": _rotation,
        "turns": lambda x, name: _array(x, name, np.shape(getattr(move, "positions", ()))[:1]),
        "steady": _one_of((False, True)),
    }
    try:
        names = [field.name for field in fields(move)]
        return replace(move, **{name: rules[name](getattr(move, name), name) for name in names})
    except InputError as error:
        raise _invalid(str(error)) from None


def placement(value: Any, name: str) -> str | Array | None:
    """A tool or a work frame."""
    return value if value is None or isinstance(value, str) else _pose(value, name)


def _invalid(reason: str) -> MoveError:
    return MoveError("invalid", reason)


def _optional(rule: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    return lambda value, name: None if value is None else rule(value, name)


def _one_of(choices: Sequence[object]) -> Callable[[Any, str], Any]:
    def rule(value: Any, name: str) -> Any:
        if not np.isscalar(value) or value not in choices:
            listed = ", ".join(map(repr, choices))
            raise _invalid(f"{name} must be one of {listed}, not {value!r:.60}")
        return value

    return rule


def _number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or math.isnan(value):
        raise _invalid(f"{name} must be a number, not {value!r:.60}")
    return float(value)


def _positive(value: Any, name: str) -> float:
    if _number(value, name) <= 0:
        raise _invalid(f"{name} must be above zero")
    return float(value)


def _share(value: Any, name: str) -> float:
    if _positive(value, name) > 1:
        raise _invalid(
            f"{name} is {100 * value:g} % of the joints' limits; the most is 100 % (1.0)"
        )
    return float(value)


def _duration(value: Any, name: str) -> float:
    if _positive(value, name) > MAX_DURATION:
        raise _invalid(f"{name} must be at most {MAX_DURATION:.0f} s")
    return float(value)


def _not_negative(value: Any, name: str) -> float:
    if _number(value, name) < 0:
        raise _invalid(f"{name} must not be negative")
    return float(value)


def _clearance(value: Any, name: str) -> float:
    if _not_negative(value, name) > MAX_CLEARANCE:
        raise _invalid(f"{name} must be at most {MAX_CLEARANCE:g} m")
    return float(value)


def _switches(values: Any, name: str) -> tuple[Switch, ...]:
    if not (isinstance(values, Sequence) and all(isinstance(each, Switch) for each in values)):
        raise _invalid(f"{name} must be a list of Switch, not {values!r:.60}")
    for each in values:
        if not (isinstance(each.signal, str) or each.signal in range(DIGITAL_LINES)):
            raise _invalid(
                f"an output is a name, or 0 to {DIGITAL_LINES - 1}: not {each.signal!r:.40}"
            )
        if not math.isfinite(_number(each.distance, "a switch's distance")):
            raise _invalid("a switch's distance must be finite")
        if abs(_number(each.time, "a switch's time")) > MAX_LEAD:
            raise _invalid(f"a switch's time must be within {MAX_LEAD:g} s")
    return tuple(values)


def _angle(value: Any, name: str) -> float:
    if abs(_number(value, name)) > MAX_TURNS * math.tau:
        raise _invalid(f"{name} must be at most {MAX_TURNS} turns")
    return float(value)


def _joints(value: Any, name: str, joint_names: Sequence[str]) -> Array:
    joints = as_joints(value, joint_names, name)
    if np.abs(joints).max() > MAX_TURNS * math.tau:
        raise _invalid(f"{name} has a joint at more than {MAX_TURNS} turns")
    return joints


def _position(value: Any, name: str) -> Array:
    position = as_vector(value, "xyz", name)
    if np.abs(position).max() > MAX_DISTANCE:
        raise _invalid(f"{name} is more than {MAX_DISTANCE:.0f} m away")
    return position


def _pose(value: Any, name: str) -> Array:
    pose = as_pose(value, name)
    _position(pose[:3, 3], name)
    return pose


def _array(value: Any, name: str, shape: tuple[int, ...]) -> Array:
    """Finite numbers in a shape, in which -1 is any length."""
    try:
        array = np.array(value, dtype=float)
    except (TypeError, ValueError):
        array = np.empty(())
    fits = array.ndim == len(shape) and all(
        wanted in (-1, size) for wanted, size in zip(shape, array.shape, strict=True)
    )
    if not (fits and np.isfinite(array).all()):
        raise _invalid(f"{name} must be finite numbers of shape {shape}".replace("-1", "N"))
    return array


def _positions(value: Any, name: str) -> Array:
    positions = _array(value, name, (-1, 3))
    if len(positions) < 4 or not np.diff(positions, axis=0).any(axis=1).all():
        raise _invalid(f"{name} must be four or more, and each other than the one before")
    if np.abs(positions).max() > MAX_DISTANCE:
        raise _invalid(f"{name} go more than {MAX_DISTANCE:.0f} m away")
    return positions


def _rotation(value: Any, name: str) -> Array:
    pose = np.eye(4)
    pose[:3, :3] = _array(value, name, (3, 3))
    return as_pose(pose, name)[:3, :3]


def _axis(value: Any, name: str) -> Array:
    axis = _position(value, name)
    if np.linalg.norm(axis) < 1e-9:
        raise _invalid(f"{name} has no direction")
    return axis / np.linalg.norm(axis)


def _points(values: Any, joint_names: Sequence[str]) -> tuple[Target, ...]:
    listed = isinstance(values, Sequence) or np.ndim(values) > 0
    if not listed or not 0 < len(values) <= MAX_POINTS:
        raise _invalid(f"points must be a list of 1 to {MAX_POINTS} targets")
    return tuple(_target(value, f"point {i + 1}", joint_names) for i, value in enumerate(values))


def _target(value: Any, name: str, joint_names: Sequence[str]) -> Target:
    name = "the target" if name == "to" else name
    if not isinstance(value, Target):
        nested = np.array(value, dtype=object).ndim > 1
        value = Target(pose=value) if nested else Target(joints=value)
    if value.pose is not None and value.position is not None:
        raise _invalid(f"{name} has both a pose and a position")
    if value.joints is None and value.pose is None and value.position is None:
        raise _invalid(f"{name} needs joints, a pose or a position")
    direction = None
    if value.direction is not None:
        direction = _position(value.direction, f"the direction of {name}")
        if value.position is None or not direction.any():
            raise _invalid(f"the direction of {name} needs a position beside it, and a length")
    return Target(
        direction=None if direction is None else direction / np.linalg.norm(direction),
        joints=None if value.joints is None else _joints(value.joints, name, joint_names),
        pose=None if value.pose is None else _pose(value.pose, name),
        position=None if value.position is None else _position(value.position, name),
    )
