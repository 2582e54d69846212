"""One tick of the simulated drives and rigid bodies. All quantities are on the joint's side.

    (M(q) + rotors) dv/dt = motor torque + push - bias(q, v) - viscous v - dry friction

Dry friction and the brakes are solved implicitly, as bounded impulses, so a joint at rest really
sticks and the result does not depend on the step size.
"""

import math

import numpy as np

from arm_controller.jit import kernel
from arm_controller.link.layout import Record, Records, struct
from arm_description.model import Array

SUBSTEPS = 4
TORQUE_LAG = 0.0005  # s, of the current loop
BRAKE_TRAVEL = 0.03  # s from fully open to fully closed
COUNTER_BITS = 16
_SWEEPS = 8  # of Gauss-Seidel; warm-started, and the rotors make the mass matrix near diagonal
_STILL = 1e-12  # rad/s or m/s

MOTOR = struct(
    rotor_inertia="f8",
    peak_torque="f8",
    brake_torque="f8",
    dry_friction="f8",
    viscous_friction="f8",
    proportional_gain="f8",
    integral_gain="f8",
    resolution="f8",
    origin="f8",  # the position at count 0
    # State
    position="f8",
    velocity="f8",
    reference="f8",  # the velocity command that the drive is working on
    integral="f8",
    torque="f8",
    clamping="f8",  # 0 with the brake open, 1 with it closed
    impulse="f8",  # of friction and brake over the last substep
    # Disturbances
    push="f8",
    false_counts="i8",
    alarm="i8",
    blocked="?",
    encoder_lost="?",
)


@kernel
def advance(
    motors: Records, axes: Records, mass: Array, bias: Array, q: Array, v: Array, period: float
) -> None:
    """Move `motors` on by `period`, then exchange commands and readings with `axes`.

    Sets `q` and `v` to the state expected in the middle of the next tick. With `mass` and `bias`
    evaluated there, the integration is of second order and does not pump energy. `mass` is
    overwritten.
    """
    _invert(mass, motors)
    mobility = mass
    for j in range(len(motors)):
        v[j] = motors[j].velocity
    for _ in range(SUBSTEPS):
        _run_drives(motors, axes, period / SUBSTEPS)
        _move(motors, mobility, bias, period / SUBSTEPS)
    for j, motor in enumerate(motors):
        v[j] = motor.velocity + (motor.velocity - v[j]) / 2
        q[j] = motor.position + motor.velocity * period / 2
        _exchange(motor, axes[j])


@kernel
def _run_drives(motors: Records, axes: Records, dt: float) -> None:
    """Each drive's PI velocity loop, current loop and brake."""
    lag = 1 - math.exp(-dt / TORQUE_LAG)
    for j, motor in enumerate(motors):
        demand = 0.0
        if axes[j].powered:
            error = motor.reference - motor.velocity
            wanted = motor.proportional_gain * error + motor.integral
            demand = min(max(wanted, -motor.peak_torque), motor.peak_torque)
            if demand == wanted:
                motor.integral += motor.integral_gain * error * dt
        else:
            motor.integral = 0.0
        motor.torque += lag * (demand - motor.torque)
        # The brake is spring-applied: it takes a powered drive to hold it open.
        travel = -dt if axes[j].powered and not axes[j].brake else dt
        motor.clamping = min(max(motor.clamping + travel / BRAKE_TRAVEL, 0.0), 1.0)


@kernel
def _move(motors: Records, mobility: Array, bias: Array, dt: float) -> None:
    for motor in motors:
        motor.position += motor.velocity * dt / 2
    for j, motor in enumerate(motors):
        torque = motor.torque + motor.push - bias[j] - motor.viscous_friction * motor.velocity
        _strike(motors, mobility, j, torque * dt + motor.impulse)
    for _ in range(_SWEEPS):
        settled = True
        for j, motor in enumerate(motors):
            grip = motor.dry_friction + motor.clamping * motor.brake_torque
            bound = np.inf if motor.blocked else grip * dt
            impulse = min(max(motor.impulse - motor.velocity / mobility[j, j], -bound), bound)
            if impulse != motor.impulse:
                _strike(motors, mobility, j, impulse - motor.impulse)
                settled &= abs(impulse - motor.impulse) * mobility[j, j] < _STILL
                motor.impulse = impulse
        if settled:
            break
    for motor in motors:
        motor.position += motor.velocity * dt / 2


@kernel
def _strike(motors: Records, mobility: Array, joint: int, impulse: float) -> None:
    for j in range(len(motors)):
        motors[j].velocity += mobility[joint, j] * impulse


@kernel
def _invert(mass: Array, motors: Records) -> None:
    """Add the rotors and invert in place, by Gauss-Jordan: LAPACK costs more to call."""
    n, inverse = len(motors), mass
    for i in range(n):
        inverse[i, i] += motors[i].rotor_inertia
    for k in range(n):
        pivot, inverse[k, k] = 1 / inverse[k, k], 1.0
        for j in range(n):
            inverse[k, j] *= pivot
        for i in range(n):
            if i != k:
                factor, inverse[i, k] = inverse[i, k], 0.0
                for j in range(n):
                    inverse[i, j] -= factor * inverse[k, j]


@kernel
def _exchange(motor: Record, axis: Record) -> None:
    """The drive takes the last tick's command only now, which is the tick of delay."""
    motor.reference = axis.velocity
    axis.powered = axis.power and motor.alarm == 0
    axis.alarm = motor.alarm
    axis.torque = motor.torque
    axis.encoder_lost = motor.encoder_lost
    if not motor.encoder_lost:
        counts = round((motor.position - motor.origin) / motor.resolution)
        axis.counter = (counts + motor.false_counts) % 2**COUNTER_BITS
