"""Check a clock on the cubics that the servo will follow, and slow the grid where it fails."""

from typing import NamedTuple

import numpy as np

from arm_description.model import SETPOINT_PERIOD, Array
from arm_kinematics.kernels.compiled import routine
from arm_kinematics.kernels.typed import Array1, typed_entry
from arm_motion.paths.curve import SLOPE, VALUE, Curve, evaluate, find_piece
from arm_motion.timing.reachability import Grid, Limits

RATE_SLACK = 1.004  # by which the tool may pass the speed that was asked for
CLEARANCE = 1.003  # by which a correction overshoots, so that it is not needed twice


class Candidate(NamedTuple):
    """A clock, and the unsmoothed motion that it is the moving average of."""

    s: Array1  # at each setpoint
    rate: Array1  # s' at each setpoint
    raw_s: Array1  # setpoint k averages raw_s[k - window - 1 : k + 1]
    raw_rate: Array1  # at each node of the grid
    window: int


@typed_entry
def verify(path: Curve, limits: Limits, grid: Grid, candidate: Candidate, force: float) -> bool:
    """Whether every limit holds. Where one does not, the grid is tightened for the next candidate.

    A `force` above 1 also slows all that a failing setpoint averages, by at least that factor.
    """
    before, after = np.empty((3, len(limits.velocity))), np.empty((3, len(limits.velocity)))
    share = grid.share.copy()
    passed, first, last = True, 0, 0
    _setpoint(path, grid.piece[0], candidate, 0, after)
    for k in range(1, len(candidate.s)):
        before, after, first = after, before, last
        while last < len(grid.piece) - 1 and grid.s[last + 1] <= candidate.s[k]:
            last += 1
        piece = grid.piece[last]
        _setpoint(path, piece, candidate, k, after)
        speed, acceleration = _loads(before, after, limits, grid.piece[first], piece)
        speed = max(speed, candidate.rate[k] / (RATE_SLACK * limits.rate[piece]))
        if speed <= 1.0 and acceleration <= 1.0:
            continue
        passed = False
        rate = max(candidate.rate[k - 1], candidate.rate[k])
        valley = _slowest(grid, candidate, k, first, last)
        if speed > 1.0:
            _widen_valley(grid, candidate, k, rate / speed, speed)
        if acceleration > 1.0 and rate > 1.02 * valley:
            floor = max(valley, rate / np.sqrt(acceleration))
            _widen_valley(grid, candidate, k, floor, rate / floor)
        elif acceleration > 1.0:
            _slow_window(grid, candidate, share, k, 1.0, acceleration * CLEARANCE**2)
        if force > 1.0:
            factor = force * min(max(speed, np.sqrt(acceleration)), 1.5)
            _slow_window(grid, candidate, share, k, factor, factor**2)
    return passed


@typed_entry
def widen_dips(grid: Grid, rates: Array1, window: int) -> None:
    """Make each dip in the unsmoothed `rates` last a whole window, or averaging would fill it."""
    for dip in range(1, len(rates) - 1):
        if rates[dip - 1] >= rates[dip] <= rates[dip + 1]:
            first, last = _window_around(grid, grid.s[dip], grid.s[dip], rates[dip], window)
            for node in range(first + 1, last + 1):
                grid.ceiling[node] = min(grid.ceiling[node], rates[dip])


@routine
def _setpoint(path: Curve, piece: int, candidate: Candidate, k: int, out: Array) -> None:
    """Fill `out` with the joints' positions and, in place of the slopes, their velocities."""
    evaluate(path, piece, candidate.s[k], out)
    for j in range(out.shape[1]):
        out[SLOPE, j] *= candidate.rate[k]


@routine
def _loads(
    before: Array, after: Array, limits: Limits, first: int, last: int
) -> tuple[float, float]:
    """The greatest shares of a speed and an acceleration limit on the cubic between setpoints."""
    speed = acceleration = 0.0
    for j in range(len(limits.velocity)):
        v0, v1 = before[SLOPE, j], after[SLOPE, j]
        bulge = 6.0 * ((after[VALUE, j] - before[VALUE, j]) / SETPOINT_PERIOD - 0.5 * (v0 + v1))
        middle = 0.5 * (v0 + v1) + 0.25 * bulge
        speed = max(speed, max(abs(v1), abs(middle)) / limits.velocity[j])
        acceleration = max(acceleration, (abs(v1 - v0) + abs(bulge)) / limits.acceleration[j])
    speed /= max(limits.velocity_share[first], limits.velocity_share[last])
    acceleration /= max(limits.acceleration_share[first], limits.acceleration_share[last])
    return speed, acceleration / SETPOINT_PERIOD


@routine
def _slowest(grid: Grid, candidate: Candidate, k: int, first: int, last: int) -> float:
    """The least unsmoothed s' over the stretch, in cells `first` to `last`, that leads to k."""
    along = (candidate.s[k] - grid.s[last]) / (grid.s[last + 1] - grid.s[last])
    x0, x1 = candidate.raw_rate[last] ** 2, candidate.raw_rate[last + 1] ** 2
    slowest = np.sqrt(max(x0 + along * (x1 - x0), 0.0))
    for node in range(first + 1, last + 1):
        slowest = min(slowest, candidate.raw_rate[node])
    return slowest


@routine
def _widen_valley(grid: Grid, candidate: Candidate, k: int, floor: float, excess: float) -> None:
    """Slow a whole window around setpoint k towards `floor`, so that its average is as slow."""
    first, last = _window_around(grid, candidate.s[k - 1], candidate.s[k], floor, candidate.window)
    for node in range(first, last + 2):
        rate = max(floor, candidate.raw_rate[node] / excess**3) / CLEARANCE
        grid.ceiling[node] = min(grid.ceiling[node], rate)


@routine
def _window_around(
    grid: Grid, begin: float, end: float, rate: float, window: int
) -> tuple[int, int]:
    """The cells that lie half a window before and after a stretch of s, at this s'."""
    reach = 0.5 * rate * (window + 2) * SETPOINT_PERIOD
    return find_piece(grid.s, begin - reach), find_piece(grid.s, end + reach)


@routine
def _slow_window(
    grid: Grid, candidate: Candidate, share: Array, k: int, speed: float, acceleration: float
) -> None:
    """Divide the speed and the acceleration of all that setpoint k averages by these factors."""
    first = find_piece(grid.s, candidate.raw_s[max(k - candidate.window - 2, 0)])
    last = find_piece(grid.s, candidate.raw_s[min(k, len(candidate.raw_s) - 1)])
    for cell in range(first, last + 1):
        grid.share[cell] = min(grid.share[cell], share[cell] / acceleration)
        if speed > 1.0:
            grid.ceiling[cell] = min(grid.ceiling[cell], candidate.raw_rate[cell] / speed)
