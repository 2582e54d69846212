"""The curve that a client's points describe, and whether the arm can be asked to follow it."""

import numpy as np

from arm_controller.errors import RefusedError
from arm_controller.ipc.following.goal import Waypoints
from arm_description.model import SETPOINT_PERIOD, ArmModel, Array

START_TOLERANCE = 0.02  # rad or m from the present command; MoveIt allows 0.01 from the encoders
_LATENCY = 0.1  # s of the present speed that adds to it, as a client's view of the arm is old
_RANGE_SLACK = 1e-3  # of a point
_SPEED_SLACK = 1.01
# Between their points, plans that run right at the limits swing beyond them.
_CURVE_RANGE_SLACK = 0.01
_CURVE_SPEED_SLACK = 1.2


def from_state(points: Waypoints, time: float, position: Array, velocity: Array) -> Waypoints:
    """`points`, led in from the arm's state if their first is still ahead.

    A first point that is both near and soon needs no lead-in: the arm just closes the gap.
    """
    ahead = points.times[0] - time
    if ahead <= 0 or (
        ahead < _LATENCY and _gap(points.states[:1, 0], position, velocity).max() <= 0
    ):
        return points
    state = np.array([[position, velocity, np.zeros_like(position)]])
    return Waypoints(np.append(time, points.times), np.concatenate([state, points.states]))


def on_the_nearest_turn(
    points: Waypoints, model: ArmModel, now: float, position: Array
) -> Waypoints:
    """`points`, with each endless joint's shifted by whole turns to begin nearest to the arm.

    MoveIt wraps such joints to half a turn either way, and counts on the server for this.
    """
    endless = np.isinf(model.lower) & np.isinf(model.upper) & ~model.prismatic
    begin = np.array([np.interp(now, points.times, joint) for joint in points.states[:, 0].T])
    states = points.states.copy()
    states[:, 0] += 2 * np.pi * np.rint((position - begin) / (2 * np.pi)) * endless
    return Waypoints(points.times, states)


class Reference:
    """Each segment is linear, cubic or quintic, by what both of its ends give."""

    def __init__(self, points: Waypoints) -> None:
        self.first, self.last = points.times[[0, -1]].tolist()
        self.end = points.states[-1, 0]
        self.end_velocity = np.nan_to_num(points.states[-1, 1])
        from scipy.interpolate import PPoly  # slow to import, which `warm_up` does

        self._curve = PPoly(_coefficients(points), points.times) if len(points.times) > 1 else None

    def positions(self, times: Array) -> Array:
        """A row for each time. It stands still before its first point and after its last."""
        if self._curve is None:
            return np.tile(self.end, (len(times), 1))
        positions = self._curve(np.clip(times, self.first, self.last))
        positions[times >= self.last] = self.end
        return positions

    def velocity(self, time: float) -> Array:
        if self._curve is None or not self.first <= time < self.last:
            return np.zeros_like(self.end)
        return self._curve(time, 1)


def check(points: Waypoints, model: ArmModel, now: float, position: Array, velocity: Array) -> None:
    """Refuse points that break a range or a speed limit, or that begin with a jump."""
    lower, upper = np.minimum(model.lower, position), np.maximum(model.upper, position)
    times, (positions, velocities, _) = points.times, points.states.transpose(1, 0, 2)
    _check_range(model, times, positions, lower - _RANGE_SLACK, upper + _RANGE_SLACK)
    _check_speed(model, times, np.nan_to_num(velocities), _SPEED_SLACK)

    led_in = from_state(points, now, position, velocity)
    reference = Reference(led_in)
    if times[0] <= now:
        passed = np.vstack([positions[times <= now], reference.positions(np.array([now]))])
        if (gap := _gap(passed, position, velocity)).max() > 0:
            j = int(gap.argmax())
            raise RefusedError(
                f"the trajectory begins with a jump: {model.joint_names[j]} is at "
                f"{position[j]:.4f}, and is wanted at {passed[-1, j]:.4f} at once"
            )
    means = np.diff(led_in.states[:, 0], axis=0) / np.diff(led_in.times)[:, None]
    _check_speed(model, led_in.times[1:], means, _SPEED_SLACK)

    grid = np.arange(now, reference.last + SETPOINT_PERIOD, SETPOINT_PERIOD)
    curve = reference.positions(grid)
    _check_range(model, grid, curve, lower - _CURVE_RANGE_SLACK, upper + _CURVE_RANGE_SLACK)
    _check_speed(model, grid, np.diff(curve, axis=0) / SETPOINT_PERIOD, _CURVE_SPEED_SLACK)


def _gap(rows: Array, position: Array, velocity: Array) -> Array:
    """How far each joint is from all that `rows` span, beyond the tolerance."""
    outside = np.maximum(rows.min(axis=0) - position, position - rows.max(axis=0))
    return outside - START_TOLERANCE - _LATENCY * np.abs(velocity)


def _check_range(model: ArmModel, times: Array, rows: Array, lower: Array, upper: Array) -> None:
    if (beyond := (rows < lower) | (rows > upper)).any():
        i, j = np.argwhere(beyond)[0]
        raise RefusedError(
            f"at {times[i]:.3f} s {model.joint_names[j]} would be at {rows[i, j]:.4f}, outside "
            f"its range of {model.lower[j]:.4f} to {model.upper[j]:.4f}"
        )


def _check_speed(model: ArmModel, times: Array, rows: Array, slack: float) -> None:
    shares = np.abs(rows) / model.max_velocity
    if shares.size and not shares.max() <= slack:
        i, j = np.unravel_index(shares.argmax(), shares.shape)
        raise RefusedError(
            f"at {times[i]:.3f} s {model.joint_names[j]} would run at {abs(rows[i, j]):.4f} a "
            f"second, and its limit is {model.max_velocity[j]:.4f}"
        )


def _coefficients(points: Waypoints) -> Array:
    """(6, segments, joints), from the fifth power down."""
    h = np.diff(points.times)[:, None]
    (p0, v0, a0), (p1, v1, a1) = (
        ends.transpose(1, 0, 2) for ends in (points.states[:-1], points.states[1:])
    )
    mean, zero = (p1 - p0) / h, np.zeros_like(p0)
    linear = np.array([zero, zero, zero, zero, mean, p0])
    cubic = np.array(
        [zero, zero, (v0 + v1 - 2 * mean) / h**2, (3 * mean - 2 * v0 - v1) / h, v0, p0]
    )
    quintic = np.array(
        [
            (12 * mean - 6 * (v0 + v1) + (a1 - a0) * h) / (2 * h**4),
            (-30 * mean + 16 * v0 + 14 * v1 + (3 * a0 - 2 * a1) * h) / (2 * h**3),
            (20 * mean - 12 * v0 - 8 * v1 + (a1 - 3 * a0) * h) / (2 * h**2),
            a0 / 2,
            v0,
            p0,
        ]
    )
    return np.where(np.isnan(v0 + v1), linear, np.where(np.isnan(a0 + a1), cubic, quintic))
