"""The textbook ways to cover a distance from rest to rest. Each returns a clock, s(t).

The DSP joins setpoints with cubics, which overshoot across a jump in acceleration. So the profiles
that have such jumps put them on setpoints.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arm_description.model import SETPOINT_PERIOD
from arm_motion.moves import JointProfile
from arm_motion.paths.curve import Curve


class Bounds(NamedTuple):
    """The most that s may do."""

    speed: float
    acceleration: float
    jerk: float


def ticks(duration: float) -> int:
    """The number of setpoint periods that cover a duration."""
    return math.ceil(duration / SETPOINT_PERIOD - 1e-6)


def on_grid(duration: float) -> float:
    """A duration rounded up to a whole number of setpoint periods, at least one."""
    return max(ticks(duration), 1) * SETPOINT_PERIOD


def rest_to_rest(profile: JointProfile, distance: float, bounds: Bounds, duration: float) -> Curve:
    """The clock that takes `duration`, or as much longer as the bounds need."""
    shape = {
        "jerk_limited": _jerk_limited,
        "parabolic": _parabolic,
        "cubic": _cubic,
        "quintic": _quintic,
    }[profile]
    return shape(distance, bounds, duration)


def _cubic(distance: float, bounds: Bounds, duration: float) -> Curve:
    """`s = d (3 x^2 - 2 x^3)`, where `x = t / T`."""
    shortest = max(1.5 * distance / bounds.speed, math.sqrt(6 * distance / bounds.acceleration))
    return _polynomial([0, 0, 3, -2], distance, on_grid(max(duration, shortest)))


def _quintic(distance: float, bounds: Bounds, duration: float) -> Curve:
    """`s = d (10 x^3 - 15 x^4 + 6 x^5)`, where `x = t / T`."""
    shortest = max(
        15 / 8 * distance / bounds.speed,
        math.sqrt(10 / math.sqrt(3) * distance / bounds.acceleration),
        (60 * distance / bounds.jerk) ** (1 / 3),
    )
    return _polynomial([0, 0, 0, 10, -15, 6], distance, on_grid(max(duration, shortest)))


def _parabolic(distance: float, bounds: Bounds, duration: float) -> Curve:
    """A trapezoid of speed. With time to spare, the blends grow to a third of the move each."""
    peak = min(bounds.speed, math.sqrt(distance * bounds.acceleration))
    blend = on_grid(peak / bounds.acceleration)
    until_braking = on_grid(max(distance / peak, blend))
    if duration > blend + until_braking:
        blend = max(blend, on_grid(min(duration - until_braking, duration / 3)))
        until_braking = duration - blend
    acceleration = distance / until_braking / blend
    return _integrate([blend, until_braking - blend, blend], [acceleration, 0, -acceleration], 2)


def _jerk_limited(distance: float, bounds: Bounds, duration: float) -> Curve:
    """The time-optimal double S of seven phases, stretched if there is time to spare."""
    speed, acceleration, jerk = bounds
    ramp = acceleration / jerk
    if distance >= 2 * acceleration * ramp**2:
        reachable = acceleration / 2 * (math.sqrt(ramp**2 + 4 * distance / acceleration) - ramp)
    else:
        reachable = (distance**2 * jerk / 4) ** (1 / 3)
    peak = min(speed, reachable)
    ramp = min(ramp, math.sqrt(peak / jerk))
    hold = peak / (jerk * ramp) - ramp
    cruise = distance / peak - 2 * ramp - hold
    phases = np.array([ramp, hold, ramp, cruise, ramp, hold, ramp])
    stretch = max(1.0, duration / phases.sum())
    jerks = np.array([1, 0, -1, 0, -1, 0, 1]) * jerk / stretch**3
    return _integrate((phases * stretch).tolist(), jerks.tolist(), 3)


def _polynomial(shape: Sequence[float], distance: float, duration: float) -> Curve:
    coefficients = distance * np.array(shape) / duration ** np.arange(len(shape))
    return Curve(np.array([0.0, duration]), coefficients.reshape(1, -1, 1))


def _integrate(phases: Sequence[float], levels: Sequence[float], order: int) -> Curve:
    """The clock whose second or third derivative holds each level for each phase, from rest."""
    knots, pieces = [0.0], []
    s = speed = acceleration = 0.0
    for t, level in zip(phases, levels, strict=True):
        if t > 1e-12:
            acceleration, jerk = (level, 0.0) if order == 2 else (acceleration, level)
            pieces.append([s, speed, acceleration / 2, jerk / 6])
            knots.append(knots[-1] + t)
            s += (speed + (acceleration / 2 + jerk / 6 * t) * t) * t
            speed += (acceleration + jerk / 2 * t) * t
            acceleration += jerk * t
    return Curve(np.array(knots), np.array(pieces).reshape(-1, 4, 1))
