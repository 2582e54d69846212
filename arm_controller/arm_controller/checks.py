"""Checks of a request's arguments, which the host and its ROS client share."""

from numbers import Integral, Real

from arm_controller.dsp.fingers import PROGRESS
from arm_controller.errors import RefusedError
from arm_description.errors import suggest
from arm_description.model import DIGITAL_LINES, ArmModel, Gripper

_LONGEST_LEASE = 60.0  # s
_RANGE_SLACK = 0.01  # of the travel; a target that near to the range is taken as its end


def require_between(
    what: str, value: object, lower: float, upper: float, slack: float = 0.0
) -> None:
    if not (isinstance(value, Real) and lower - slack <= float(value) <= upper + slack):
        raise RefusedError(f"{what} must be from {lower:g} to {upper:g}, not {value!s:.40}")


def digital_line(line: object) -> int:
    if not (isinstance(line, Integral) and 0 <= int(line) < DIGITAL_LINES):
        raise RefusedError(f"digital lines are numbered 0 to {DIGITAL_LINES - 1}, not {line!r:.40}")
    return int(line)


def level(value: object) -> bool:
    """Any text is true to Python, "off" included."""
    if isinstance(value, str):
        raise RefusedError(f"a signal is True or False, not the text {value!r:.40}")
    return bool(value)


def require_timeout(timeout: float | None) -> None:
    if timeout is not None:
        require_between("the timeout in seconds", timeout, 0.01, _LONGEST_LEASE)


def joint_index(model: ArmModel, name: str) -> int:
    if name not in model.joint_names:
        raise RefusedError(f"there is no joint {name!r:.60}; {suggest(name, model.joint_names)}")
    return model.joint_names.index(name)


def gripper_of(model: ArmModel) -> Gripper:
    if model.gripper is None:
        raise RefusedError(f"{model.name} has no gripper")
    return model.gripper


def checked_grip(
    model: ArmModel, position: float, effort: float | None
) -> tuple[float, float, float]:
    """The target, the effort, and how near to the target counts as there."""
    gripper = gripper_of(model)
    lower, upper = sorted((gripper.open, gripper.closed))
    travel = upper - lower
    require_between("the gripper's position", position, lower, upper, _RANGE_SLACK * travel)
    if effort is not None and not (isinstance(effort, Real) and effort > 0):
        raise RefusedError(f"the gripper's effort must be above zero, not {effort!r:.40}")
    effort = min(effort or gripper.max_effort, gripper.max_effort)
    return float(min(max(position, lower), upper)), float(effort), PROGRESS * travel
