"""Timing along any path: the fastest motion, averaged over one jerk ramp, then verified.

It is s(t) that is averaged, not q(t), so the arm stays on its path and a cruise keeps its speed.
Averaging can carry speed into a place that does not allow it. Verification finds those places and
slows the next candidate there only. Each candidate costs time in proportion to the path's length.
"""

from typing import NamedTuple

import numpy as np

from arm_description.model import SETPOINT_PERIOD, Array
from arm_kinematics.kernels.typed import Array1, typed_entry
from arm_motion.errors import MoveError
from arm_motion.paths.curve import Curve, hermite
from arm_motion.timing.profiles import ticks
from arm_motion.timing.reachability import Grid, Limits, fastest_rates, make_grid
from arm_motion.timing.verification import Candidate, verify, widen_dips

MAX_DURATION = 24 * 3600.0  # s, from one rest to the next
CELL_TIME = 0.005  # s that a cell may last where the speed changes
CELL_GAIN = 0.08  # share by which the speed may change in a cell
GENTLE_ATTEMPTS = 10  # after which corrections grow with each one
MAX_ATTEMPTS = 60


class Timing(NamedTuple):
    """A clock for a path, and what held it back."""

    clock: Curve
    s: Array  # the grid's nodes
    ceiling: Array  # the most s' that the limits allow at each
    rate: Array  # s' at each, before smoothing


def time_path(path: Curve, limits: Limits, ramp: float, duration: float = 0.0) -> Timing:
    """The clock from rest to rest whose acceleration takes `ramp` seconds to build up.

    It takes `duration`, or as much longer as the limits need.
    """
    grid = _refined_grid(path, limits)
    ceiling = np.minimum(grid.ceiling, np.sqrt(np.append(grid.turning, np.inf)))
    window = max(ticks(ramp), 3)
    widen_dips(grid, fastest_rates(grid), window)
    for attempt in range(MAX_ATTEMPTS):
        candidate = _candidate(grid, window, duration)
        force = 1.0 + 0.01 * max(attempt - GENTLE_ATTEMPTS, 0)
        if verify(path, limits, grid, candidate, force):
            return Timing(_clock(candidate), grid.s, ceiling, candidate.raw_rate)
    raise MoveError("singularity", "no timing keeps the joints within their limits on this path")


def check_duration(duration: float) -> None:
    """Refuse motion so slow that it would never end."""
    if not duration <= MAX_DURATION:
        raise MoveError("invalid", f"it would take more than {MAX_DURATION / 3600:.0f} hours")


def _cell_times(s: Array, rates: Array) -> Array:
    return 2.0 * np.diff(s) / (rates[:-1] + rates[1:])


def _refined_grid(path: Curve, limits: Limits) -> Grid:
    """The path's knots, and more nodes wherever the speed changes during a long cell."""
    grid = make_grid(path, limits, path.knots)
    for _ in range(4):
        nodes = _split_cells(grid.s, fastest_rates(grid))
        if len(nodes) == len(grid.s):
            break
        grid = make_grid(path, limits, nodes)
    return grid


def _candidate(grid: Grid, window: int, duration: float) -> Candidate:
    rates = fastest_rates(grid)
    times = _cell_times(grid.s, rates)
    total = times.sum()
    check_duration(total)
    stretch = max(1.0, (duration - (window + 1) * SETPOINT_PERIOD) / total)
    raw_s = _sample(grid.s, rates / stretch, times * stretch, max(ticks(total * stretch), 1))
    s, rate = _smooth(raw_s, window)
    return Candidate(s, rate, raw_s, rates, window)


def _clock(candidate: Candidate) -> Curve:
    """The candidate as a curve, in which a whole cruise is one piece."""
    changes = np.abs(np.diff(candidate.rate)) > 1e-8 * candidate.rate[1:]
    keep = np.flatnonzero(np.concatenate([[True], changes[:-1] | changes[1:], [True]]))
    return hermite(
        keep.astype(float) * SETPOINT_PERIOD, candidate.s[keep, None], candidate.rate[keep, None]
    )


@typed_entry
def _split_cells(s: Array1, rates: Array1) -> Array:
    """Cut each long cell in which the speed changes into up to eight, of equal times."""
    nodes, count = np.empty(8 * len(s)), 0
    for i in range(len(s) - 1):
        v0, v1 = rates[i], rates[i + 1]
        time = 2.0 * (s[i + 1] - s[i]) / (v0 + v1)
        parts = 1
        if abs(v1 - v0) > 0.005 * (v0 + v1) and s[i + 1] - s[i] > 1e-8:
            # Verification slows whole cells, so those beside a slow corner must be short.
            gains = abs(np.log(v1 / v0)) / CELL_GAIN if v0 * v1 > 0.0 else 0.0
            parts = int(min(max(time / CELL_TIME, gains) + 1.0, 8.0))
        for part in range(parts):
            x = part / parts
            nodes[count] = s[i] + time * x * (v0 + 0.5 * x * (v1 - v0))
            count += 1
    nodes[count] = s[-1]
    return nodes[: count + 1].copy()


@typed_entry
def _sample(s: Array1, rates: Array1, times: Array1, periods: int) -> Array:
    """s at each setpoint, where s'' is constant during each cell."""
    samples = np.empty(periods + 1)
    cell, t = 0, 0.0
    for k in range(periods):
        while t > times[cell] and cell < len(times) - 1:
            t -= times[cell]
            cell += 1
        gained = (rates[cell + 1] - rates[cell]) * t / times[cell]
        samples[k] = min(s[cell] + t * (rates[cell] + 0.5 * gained), s[-1])
        t += SETPOINT_PERIOD
    samples[periods] = s[-1]
    return samples


@typed_entry
def _smooth(raw: Array1, window: int) -> tuple[Array, Array]:
    """s and s' of the cubic B-spline whose control points are moving averages of `raw`.

    Its acceleration is continuous, with corners only on setpoints, so the DSP's cubics follow it.
    """
    last = len(raw) - 1
    s, rate = np.empty(last + window + 2), np.empty(last + window + 2)
    before = now = raw[0]
    for k in range(len(s)):
        lead, lag = raw[min(k, last)], 0.0
        for back in range(1, window):  # sum differences, which keep their digits on a long path
            lag += lead - raw[min(max(k - back, 0), last)]
        after = lead - lag / window
        s[k] = now + ((after - now) - (now - before)) / 6.0
        rate[k] = (after - before) / (2.0 * SETPOINT_PERIOD)
        before, now = now, after
    return s, rate
