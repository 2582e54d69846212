"""A part of a trajectory, on the same path but from rest to rest."""

import math

import numpy as np

from arm_description.model import ArmModel, Array
from arm_motion.plan import Trajectory
from arm_motion.timing.profiles import on_grid

_RAMP_SHARE = 0.9  # of the acceleration limits
_BISECTIONS = 60


class Excerpt:
    """A `Trajectory` that plays `whole` from its time `begin` to its time `end`.

    The clock of `whole` runs at the rate  r(t) = tanh(k t) + tanh(k (T - t)) - tanh(k T),  which is
    zero at both ends. A joint's acceleration is  q'' r^2 + q' dr/dt,  and  |dr/dt| <= k (1 - r^2).
    So with  k = a_max / v_max  it keeps the limits that `whole` keeps.
    """

    def __init__(self, whole: Trajectory, begin: float, end: float, model: ArmModel) -> None:
        self._whole, self._begin, self._end = whole, begin, max(end, begin)
        self._k = _RAMP_SHARE * float((model.max_acceleration / model.max_velocity).min())
        self._span = self._span_for(end - begin) if end > begin else 0.0
        self.duration = on_grid(self._span)

    def time_in_whole(self, time: float) -> float:
        """Where `whole` is at a time of the excerpt."""
        return float(self._clock(np.array([time]))[0][0])

    def time_at(self, time_in_whole: float) -> float:
        """The reverse of `time_in_whole`."""
        times = np.linspace(0.0, self._span, 2 + round(1000 * self._span))
        return float(np.interp(time_in_whole, self._clock(times)[0], times))

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
        clock, rate = self._clock(np.asarray(times, dtype=float))
        positions, velocities = self._whole.sample(clock)
        return positions, velocities * rate[:, None]

    def _clock(self, times: Array) -> tuple[Array, Array]:
        k, span = self._k, self._span
        t = times.clip(0.0, span)
        rise, fall, both = k * t, k * (span - t), k * span
        covered = (_log_cosh(rise) - _log_cosh(fall) + _log_cosh(both)) / k - t * math.tanh(both)
        clock = np.where(t < span, np.minimum(self._begin + covered, self._end), self._end)
        return clock, np.tanh(rise) + np.tanh(fall) - math.tanh(both)

    def _span_for(self, length: float) -> float:
        """The T in which the clock covers `length`."""
        k = self._k
        low, high = length, length + 2 / k
        for _ in range(_BISECTIONS):
            span = (low + high) / 2
            covered = 2 * _log_cosh(k * span) / k - span * math.tanh(k * span)
            low, high = (span, high) if covered < length else (low, span)
        return high


def _log_cosh(x: Array | float) -> Array:
    return np.logaddexp(x, -x) - math.log(2)
