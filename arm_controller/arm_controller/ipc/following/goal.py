"""A client's joint trajectory as it was sent, and the check of its form."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from arm_controller.checks import joint_index
from arm_controller.errors import RefusedError
from arm_description.model import ArmModel, Array

MAX_POINTS = 100_000
MAX_DURATION = 600.0  # s from now to the last point

# Of position and velocity. Along the path the default is the DSP's following error.
PATH_DEFAULTS = (math.inf, math.inf)
GOAL_DEFAULTS = (0.01, math.inf)


class TrajectoryPoint(NamedTuple):
    time: float
    positions: Sequence[float]
    velocities: Sequence[float] = ()
    accelerations: Sequence[float] = ()


class Tolerance(NamedTuple):
    """A value above 0 is used, 0 means the default, and -1 means unchecked."""

    joint: str
    position: float = 0.0
    velocity: float = 0.0


@dataclass(frozen=True)
class Goal:
    """Points for some joints, in any order, with times from the start.

    Attributes:
        elapsed: The trajectory's time now, which is negative for a stamp in the future. With
            None it begins as soon as it can.
        streamed: It came on the topic. If it ends soon and in motion, the arm brakes beyond that.
    """

    joint_names: Sequence[str]
    points: Sequence[TrajectoryPoint]
    elapsed: float | None = None
    path_tolerance: Sequence[Tolerance] = ()
    goal_tolerance: Sequence[Tolerance] = ()
    goal_time_tolerance: float = 0.0
    streamed: bool = False


@dataclass(frozen=True, eq=False)
class Waypoints:
    """A goal's points, with the joints in the arm's order. What a point leaves out is NaN."""

    times: Array
    states: Array  # (points, 3, joints): positions, velocities and accelerations


def waypoints(goal: Goal, model: ArmModel) -> Waypoints:
    columns = _columns(goal.joint_names, model)
    if not 0 < len(goal.points) <= MAX_POINTS:
        raise RefusedError(f"a trajectory has 1 to {MAX_POINTS:,} points, not {len(goal.points):,}")
    states = np.full((len(goal.points), 3, len(columns)), np.nan)
    given = np.zeros(states.shape[:2], bool)
    for i, point in enumerate(goal.points):
        for order, values in enumerate(point[1:]):
            if len(values) == len(columns):
                states[i, order], given[i, order] = values, True
            elif len(values) or order == 0:
                what = TrajectoryPoint._fields[order + 1]
                raise RefusedError(f"point {i} has {len(values)} {what} for {len(columns)} joints")
    if (bad := given & ~np.isfinite(states).all(axis=2)).any():
        i, order = np.argwhere(bad)[0]
        raise RefusedError(
            f"point {i} has a NaN or an infinity in its {TrajectoryPoint._fields[order + 1]}"
        )
    states[~given[:, 1], 2] = np.nan  # accelerations count only beside velocities

    times = np.array([point.time for point in goal.points])
    if times[0] < 0:
        raise RefusedError("point 0 has a negative time")
    if (stuck := np.flatnonzero(np.diff(times) <= 0)).size:
        raise RefusedError(
            f"times must strictly increase, and that of point {stuck[0] + 1} does not"
        )
    left = times[-1] - (goal.elapsed or 0.0)
    if left < 0:
        raise RefusedError(f"the trajectory ended {-left:.3f} s in the past")
    if left > MAX_DURATION:
        raise RefusedError(
            f"the trajectory ends in {left:.0f} s; the limit is {MAX_DURATION:.0f} s"
        )
    return Waypoints(times, states[:, :, columns])


def tolerances(given: Sequence[Tolerance], defaults: Sequence[float], model: ArmModel) -> Array:
    """(2, joints): of position and of velocity; infinite where unchecked."""
    limits = np.repeat(np.array(defaults)[:, None], len(model.joint_names), axis=1)
    for joint, *values in given:
        column = joint_index(model, joint)
        for order, value in enumerate(values):
            if not (value >= 0 or value == -1):
                raise RefusedError(
                    f"a tolerance is above 0, 0 or -1, and that of {joint} is {value}"
                )
            if value:
                limits[order, column] = value if value > 0 else math.inf
    return limits


def _columns(names: Sequence[str], model: ArmModel) -> list[int]:
    """Where each of the arm's joints stands among `names`."""
    if not names:
        raise RefusedError("the trajectory names no joints")
    columns: dict[int, int] = {}
    for i, name in enumerate(names):
        if columns.setdefault(joint_index(model, name), i) != i:
            raise RefusedError(f"{name} is named twice")
    if missing := [name for name in model.joint_names if name not in names]:
        raise RefusedError(f"the trajectory leaves out {', '.join(missing)}")
    return [columns[j] for j in sorted(columns)]
