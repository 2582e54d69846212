"""Makes any reference followable: rounds its corners, then tracks it within the limits.

The result is a quadratic B-spline with a knot at each setpoint. Its control points' first
differences are its velocities and their second differences its accelerations, so bounding those
bounds the whole curve. Where the reference is within the limits, the control points lie on it.
"""

import math

import numpy as np

from arm_controller.ipc.following.reference import Reference
from arm_controller.jit import kernel
from arm_description.model import SETPOINT_PERIOD, ArmModel, Array

# As shares of the joints' limits. The DSP trips at 2.0 and at 1.1.
_ROUNDED_ABOVE = 1.5
_ROUNDED_TO = 1.0
_MOST_ACCELERATION = 1.6
_MOST_SPEED = 1.05
_CLOSING = 0.4  # the acceleration with which a gap to the reference is closed


class Setpoints:
    """A `Trajectory` from the given state to rest, which follows `reference` from `time` on."""

    def __init__(
        self,
        model: ArmModel,
        reference: Reference,
        time: float,
        position: Array,
        velocity: Array,
        *,
        run_out: bool,
    ) -> None:
        h = SETPOINT_PERIOD
        braking = float(np.max(model.max_velocity / model.max_acceleration))
        margin = math.ceil(braking / h) + 2  # on either side, for the rounding
        count = math.ceil(max(reference.last - time, 0.0) / h) + 2 * margin
        times = time + h * (np.arange(-margin, count) - 0.5)
        targets = reference.positions(times)
        if run_out:
            targets += _run_out(model, reference.end_velocity, times - reference.last)
        # Before its beginning, the reference goes on as it begins: that is no corner.
        before = np.arange(-margin - 1, 0)[:, None]
        targets[: margin + 1] = targets[margin + 1] + before * np.diff(
            targets[margin + 1 :][:2], axis=0
        )
        lower, upper = np.minimum(model.lower, position), np.maximum(model.upper, position)
        targets = _rounded(targets, model.max_acceleration)[margin:].clip(lower, upper)

        limits = np.array([lower, upper, h * model.max_velocity, h**2 * model.max_acceleration]).T
        farthest = np.abs(targets - position).max(axis=0) / model.max_velocity
        points = np.empty(
            (count + math.ceil((2 * farthest.max() + 8 * braking) / h), len(position))
        )
        points[:2] = position - velocity * h / 2, position + velocity * h / 2
        _track(points, targets, np.ascontiguousarray(limits))
        moving = np.flatnonzero(np.abs(np.diff(points, axis=0)).max(axis=1) > 1e-12)
        points = points[: moving.max(initial=0) + 3]
        self._positions = (points[1:] + points[:-1]) / 2
        self._velocities = np.diff(points, axis=0) / h
        self.duration = h * (len(self._positions) - 1)

    def sample(self, times: Array) -> tuple[Array, Array]:
        """At setpoints only."""
        rows = np.rint(times / SETPOINT_PERIOD).astype(int).clip(0, len(self._positions) - 1)
        return self._positions[rows], self._velocities[rows]


def _run_out(model: ArmModel, velocity: Array, after: Array) -> Array:
    """The distance covered while braking in a straight line, at each time `after` the end."""
    duration = max(float(np.max(np.abs(velocity) / model.max_acceleration)), SETPOINT_PERIOD)
    braked = after.clip(0.0, duration)[:, None]
    return velocity * (braked - braked**2 / (2 * duration))


def _rounded(targets: Array, max_acceleration: Array) -> Array:
    """The moving average over as few setpoints as brings the acceleration within the limits."""
    steps = np.diff(targets, axis=0) / (max_acceleration * SETPOINT_PERIOD**2)
    from scipy.ndimage import uniform_filter1d  # slow to import, which `warm_up` does

    width, allowed = 1, _ROUNDED_ABOVE
    while width < len(steps) and np.abs(steps[width:] - steps[:-width]).max() > allowed * width:
        width, allowed = (width * 5 // 4 + 2) | 1, _ROUNDED_TO
    if width == 1:
        return targets
    # Averaged as offsets from the end, so that the end stays exact.
    rounded = uniform_filter1d(targets - targets[-1], width, axis=0, mode="nearest") + targets[-1]
    rounded[-1] = targets[-1]
    return rounded


@kernel
def _track(points: Array, targets: Array, limits: Array) -> None:
    """Fill `points` from its third row on. Speed and acceleration limits are per setpoint."""
    last = len(targets) - 1
    for j in range(len(limits)):
        lower, upper, speed, acceleration = limits[j]
        fastest = _MOST_SPEED * speed
        for k in range(1, len(points) - 1):
            here, target = points[k, j], targets[min(k, last), j]
            gap = target - here
            closing = math.copysign(_stopping_step(abs(gap), _CLOSING * acceleration), gap)
            ahead = targets[min(k + 1, last), j] - target
            step = min(ahead + closing, fastest, _stopping_step(upper - here, acceleration))
            step = max(step, -fastest, -_stopping_step(here - lower, acceleration))
            # Beyond the limit only as far as the reference itself goes.
            asked = abs(ahead - target + targets[min(k - 1, last), j]) + _CLOSING * acceleration
            most = min(max(asked, acceleration), _MOST_ACCELERATION * acceleration)
            before = here - points[k - 1, j]
            points[k + 1, j] = here + min(max(step, before - most), before + most)


@kernel
def _stopping_step(distance: float, braking: float) -> float:
    """The longest step from which shorter and shorter ones end within `distance`."""
    if distance <= braking or distance == math.inf:
        return max(distance, 0.0)
    steps = math.ceil((math.sqrt(1 + 8 * distance / braking) - 1) / 2)
    return distance / steps + braking * (steps - 1) / 2
