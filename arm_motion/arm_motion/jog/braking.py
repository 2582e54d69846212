"""Brake along a course, by letting its clock run down evenly.

With the clock s at the rate r, which falls from 1 to 0 in the time T, the joints accelerate by

    q''(s) r^2 - q'(s) / T,

and the clock advances by T / 2. The arm never leaves the course, so what was checked stays true.
"""

import math
from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_motion.jog.course import Course

# Of each joint's acceleration limit. However the acceleration jumps between two setpoints, that of
# the DSP's cubic is at most 5/3 of its greatest value.
BRAKING_SHARE = 0.59


class Braking(NamedTuple):
    """A clock that runs with time until `start`, and then takes `duration` to come to rest."""

    start: float
    duration: float

    @property
    def end(self) -> float:
        """Where on the course the clock stops."""
        return self.start + self.duration / 2

    def clock(self, times: Array) -> tuple[Array, Array]:
        """The place on the course, and its rate."""
        elapsed = np.clip(times - self.start, 0.0, self.duration)
        rate = np.where(times < self.start, 1.0, 1 - elapsed / self.duration)
        return np.minimum(times, self.start) + elapsed * (1 + rate) / 2, rate


class Brakes:
    """The quickest stops on one course."""

    def __init__(self, course: Course, max_acceleration: Array) -> None:
        self._times, velocities = course.times, course.velocities
        _, _, square, cube = course.path.coefficients.transpose(1, 0, 2)
        bend = np.maximum(np.abs(2 * square), np.abs(2 * square + 6 * cube * course.period))
        # A course that is itself slowing a joint leaves less for the clock.
        gain = np.diff(velocities, axis=0)
        slowing = np.where(gain * velocities[:-1] < 0, bend, 3 * course.period * np.abs(cube))
        used = np.zeros(velocities.shape)
        used[:-1] = slowing
        used[1:] = np.maximum(used[1:], slowing)
        spare = BRAKING_SHARE * max_acceleration - used
        self._least = np.maximum((np.abs(velocities) / spare).max(axis=1), 1e-12)  # T at each node

    def starting_at(self, start: float) -> Braking:
        """The stop that begins at a time. It lasts for ever if the course is too short for it."""
        later = slice(self._times.searchsorted(start, "right"), None)
        return Braking(start, self._duration(start, self._times[later], self._least[later]))

    def ending_at(self, end: float) -> Braking | None:
        """The stop that ends at a time of the course, if it is not too late for one."""
        earlier = slice(self._times.searchsorted(end))
        duration = self._duration(end, self._times[earlier][::-1], self._least[earlier][::-1])
        return Braking(end - duration / 2, duration) if duration < math.inf else None

    def _duration(self, origin: float, times: Array, least: Array) -> float:
        """The least T that is enough for every node within T / 2 of `origin`, nearest first."""
        needed = np.maximum.accumulate(
            np.maximum(least, np.interp(origin, self._times, self._least))
        )
        enough = np.flatnonzero(np.abs(times - origin) >= needed / 2)
        return float(needed[enough[0]]) if enough.size else math.inf
