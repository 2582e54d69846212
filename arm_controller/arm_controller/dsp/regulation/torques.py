"""The feed-forward of torque: what the model says that each motor needs to follow the path.

    added torque = (M(q) + rotors) dv/dt + bias(q, v) + viscous v + dry friction

A drive's own loop is then left with the model's errors. The position loop's correction counts
as path by the gain `torque_share`. That lifts the limit which the drive's integral time sets on
settling. It also closes a loop through the model, so it is 0 until it is tuned.
"""

import numpy as np
from numpy.typing import NDArray

from arm_controller.dsp.regulation.friction import dry_friction, make_friction
from arm_controller.hardware.interface import Hardware
from arm_controller.jit import kernel, wired
from arm_controller.link.codes import Term
from arm_controller.link.layout import Records, struct
from arm_description.dynamics import MotorDynamics
from arm_description.model import SETPOINT_PERIOD, Array

TORQUES = Term.INERTIA | Term.GRAVITY | Term.FRICTION
SHARE = "torque_share"  # the gain that every loop has

_DEMAND = struct(
    rotor_inertia="f8",
    viscous_friction="f8",
    peak_torque="f8",
    # State
    velocity="f8",  # whose change is fed forward
    acceleration="f8",
    evaluated_at="f8",  # the command for which the mass matrix and the bias hold
)


class Torques:
    """The mass matrix and the bias change slowly, and are worked out once for each setpoint."""

    def __init__(self, hardware: Hardware, axes: Records) -> None:
        self._model = model = hardware.model
        self._drives, self._period, n = hardware.axes, hardware.period, len(axes)
        self._dynamics = MotorDynamics(model) if hardware.takes_torque else None
        self._motors = np.zeros(n, _DEMAND)
        self._mass, to_motors = np.zeros((n, n)), model.to_motors.copy()
        self._bias, self._q, self._v = np.zeros((3, n))
        self._motors["peak_torque"] = model.peak_torque
        self._friction = make_friction(hardware)
        self._terms, self._on, self._ticks = Term(0), False, np.zeros(1, np.int64)
        state = self._motors, self._friction, self._drives, self._ticks
        signals = self._mass, self._bias, self._q, self._v
        self._add = wired(_add, to_motors, axes, *state, *signals)

    def switch(self, terms: Term) -> None:
        motors, model = self._motors, self._model
        self._terms, self._on = terms & TORQUES, bool(terms & TORQUES)
        self._friction["dry"], motors["viscous_friction"] = model.friction * (
            Term.FRICTION in terms
        )
        motors["rotor_inertia"] = model.rotor_inertia * (Term.INERTIA in terms)
        self._add(False, self._period)  # or the next tick would take an old velocity for a jump
        self._drives["added_torque"] = 0.0
        self.restart()

    def set_payload(self, mass: float, centre: Array) -> None:
        if self._dynamics:
            self._dynamics.place_payload(centre)
            self._dynamics.set_payload(mass)
            self.restart()

    def restart(self) -> None:
        """Ask the model anew, for where the command is."""
        self._q[:], self._v[:] = self._drives["position"], self._drives["velocity"]
        self._evaluate()

    def add(self, following: bool) -> None:
        """To this tick's commands. A drive that is not `following` is only helped to hold."""
        if self._on and self._add(following, self._period):
            self._evaluate()

    def _evaluate(self) -> None:
        dynamics, q, v = self._dynamics, self._q, self._v
        if dynamics is None:
            return
        if self._terms is TORQUES:
            self._mass[...], self._bias[...] = dynamics.mass_matrix(q), dynamics.bias(q, v)
            return
        inertia, gravity = Term.INERTIA in self._terms, dynamics.gravity(q)
        self._mass[...] = inertia * dynamics.mass_matrix(q)
        self._bias[...] = inertia * (dynamics.bias(q, v) - gravity)
        self._bias += (Term.GRAVITY in self._terms) * gravity


@kernel
def _add(
    to_motors: Array,
    axes: Records,
    motors: Records,
    friction: Records,
    drives: Records,
    ticks: NDArray[np.int64],
    mass: Array,
    bias: Array,
    q: Array,
    v: Array,
    following: bool,
    period: float,
) -> bool:
    """It returns whether `mass` and `bias` are to be worked out anew, at `q` and `v`."""
    for m, motor in enumerate(motors):
        path = correction = 0.0
        for j, axis in enumerate(axes):
            path += to_motors[m, j] * axis.feed_forward
            correction += to_motors[m, j] * axis.torque_share * axis.correction
        # What the motor cannot do in this tick is left for the next, and not lost.
        change, drive = path + correction - motor.velocity, drives[m]
        most = period * motor.peak_torque / (mass[m, m] + motor.rotor_inertia)
        motor.acceleration = following * min(max(change, -most), most) / period
        motor.velocity += motor.acceleration * period if following else change
        own = drive.torque - drive.added_torque
        drive.added_torque = dry_friction(friction[m], path, correction, own, following, period)
    for m, motor in enumerate(motors):
        drive = drives[m]
        torque = bias[m] + motor.rotor_inertia * motor.acceleration
        for other in range(len(motors)):
            torque += mass[m, other] * motors[other].acceleration
        torque += drive.added_torque + motor.viscous_friction * motor.velocity
        drive.added_torque = torque if drive.power and drive.referenced else 0.0
    every, ticks[0] = max(round(SETPOINT_PERIOD / period), 1), ticks[0] + 1
    return ticks[0] % every == 0 and _moved(motors, drives, q, v, period * (every + 3) / 2)


@kernel
def _moved(motors: Records, drives: Records, q: Array, v: Array, lead: float) -> bool:
    """Whether the command has changed. If so, `q` and `v` are now what it will be after `lead`."""
    moved = False
    for m, drive in enumerate(drives):
        moved |= drive.position != motors[m].evaluated_at
    for m in range(len(drives) if moved else 0):
        motors[m].evaluated_at = drives[m].position
        q[m], v[m] = drives[m].position + lead * drives[m].velocity, drives[m].velocity
    return moved
