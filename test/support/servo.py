"""The one checker of what the servo receives: setpoints 4 ms apart, joined by cubics at 1 kHz."""

import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from arm_description.model import SETPOINT_PERIOD

TICK = 0.001  # s
SLACK = 1.001  # on speeds and accelerations
POSITION_SLACK = 1e-6  # rad or m


class Signal(NamedTuple):
    """A row for each tick."""

    times: np.ndarray
    positions: np.ndarray
    velocities: np.ndarray
    accelerations: np.ndarray


def servo_signal(trajectory):
    """A trajectory as the DSP interpolates it, up to the first setpoint after its end."""
    periods = math.ceil(trajectory.duration / SETPOINT_PERIOD - 1e-9) + 1
    setpoints = np.arange(periods + 1) * SETPOINT_PERIOD
    cubics = CubicHermiteSpline(setpoints, *trajectory.sample(setpoints))
    times = np.arange(round(setpoints[-1] / TICK) + 1) * TICK
    # The acceleration may jump at a setpoint: take the worse side.
    before, after = cubics(times - 1e-9, 2), cubics(times + 1e-9, 2)
    accelerations = np.where(np.abs(before) > np.abs(after), before, after)
    return Signal(times, cubics(times), cubics(times, 1), accelerations)


def signal_from_commands(positions):
    """The signal that commanded positions imply, given a row for each tick from rest."""
    positions = np.asarray(positions)
    velocities = np.diff(positions, axis=0, prepend=positions[:1]) / TICK
    accelerations = np.diff(velocities, axis=0, prepend=velocities[:1]) / TICK
    return Signal(np.arange(len(positions)) * TICK, positions, velocities, accelerations)


def assert_within_limits(model, motion):
    """Check a `Signal` or a trajectory against every joint's limits. Returns the signal."""
    signal = motion if isinstance(motion, Signal) else servo_signal(motion)
    beyond = np.maximum(model.lower - signal.positions, signal.positions - model.upper)
    checks = [
        ("distance out of range", beyond, np.full(len(model.lower), POSITION_SLACK)),
        ("speed", np.abs(signal.velocities), SLACK * model.max_velocity),
        ("acceleration", np.abs(signal.accelerations), SLACK * model.max_acceleration),
    ]
    for quantity, values, limits in checks:
        tick, joint = np.unravel_index((values / limits).argmax(), values.shape)
        assert values[tick, joint] <= limits[joint], (
            f"{model.joint_names[joint]}'s {quantity} is {values[tick, joint]:.6g} at "
            f"{signal.times[tick]:.3f} s; the limit is {limits[joint]:.6g}"
        )
    return signal
