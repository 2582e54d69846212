"""Turn a recorded joint path, such as a jog, into a move that replays it smoothly."""

import numpy as np
from numpy.typing import ArrayLike

from arm_description.model import ArmModel, Array
from arm_motion.errors import MoveError
from arm_motion.moves import ViaMove

SPACING = 0.01  # rad or m between control points; corners are cut by about a third of it


def smooth_recording(model: ArmModel, times: ArrayLike, positions: ArrayLike) -> ViaMove:
    """A B-spline along the recording at about its speed, with no pauses and no tremor.

    The move's first point is where the recording began: go there first. A B-spline stays among its
    control points, so it leaves no range that the recording kept.
    """
    times, positions = _checked(model, times, positions)
    kept = [0]
    for row in range(1, len(times)):
        if np.abs(positions[row] - positions[kept[-1]]).max() >= SPACING:
            kept.append(row)
    speed = 1.0 if len(kept) == 1 else _typical_speed(model, times[kept], positions[kept])
    if len(kept) > 1 and np.abs(positions[-1] - positions[kept[-1]]).max() < SPACING / 2:
        kept.pop()
    return ViaMove(tuple(positions[[*kept, -1]]), speed=speed, profile="bspline")


def _typical_speed(model: ArmModel, times: Array, positions: Array) -> float:
    """The median share of the speed limits, taken over distance so that pauses do not count."""
    needed = (np.abs(np.diff(positions, axis=0)) / model.max_velocity).max(axis=1)
    return min(float(np.median(needed / np.diff(times))), 1.0)


def _checked(model: ArmModel, times: ArrayLike, positions: ArrayLike) -> tuple[Array, Array]:
    joints = len(model.joint_names)
    expected = f"a recording needs increasing times, and {joints} finite positions for each"
    try:
        t, q = np.array(times, dtype=float), np.array(positions, dtype=float)
    except (TypeError, ValueError):
        raise MoveError("invalid", expected) from None
    shaped = t.ndim == 1 and t.size > 0 and q.shape == (t.size, joints)
    if not (shaped and np.isfinite(t).all() and np.isfinite(q).all() and (np.diff(t) > 0).all()):
        raise MoveError("invalid", expected)
    return t, q
