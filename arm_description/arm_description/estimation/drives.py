"""Sizing a payload, accelerations and servo axes, as a designer would from the arm's loads.

Torques and inertias here are at the joint, and zero stands for a figure that nobody stated.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from arm_description.estimation.estimates import ACCELERATIONS, PAYLOAD, Estimates
from arm_description.estimation.limits import Stated
from arm_description.files.arm_file import DriveSettings
from arm_description.model import ArmModel, Array, Drive

if TYPE_CHECKING:
    from arm_description.estimation.loads import Loads

RAMP_TIME = 0.3  # s, from rest to full speed
JERK_TIME = 0.1  # s, from none to full acceleration
PAYLOAD_SHARE = 0.12  # of the moving mass
MARGIN = 1.3  # for friction, for the loop, and for poses between the samples
# The velocity loop's gain is set for one pose and load. With a rotor of half the largest link-side
# inertia, the gain is never more than three times too high, which a 50 Hz loop survives.
ROTOR_SHARE = 0.5
NIMBLEST = 200.0  # rad/s2 or m/s2 at rated torque: a motor's own rotor allows little more
FAR_SHORT = 3.0  # times a URDF's effort: if gentle moves need more, it is a placeholder
SLIGHT = 1.05  # times the peak torque: so little more, in the worst pose, is not worth a doubt
SMALLEST_MOTOR = 0.01  # a wrist's torque, as a share of the strongest joint's


def size_axes(
    model: ArmModel, stated: list[Stated], payload: float | None, estimates: Estimates
) -> ArmModel:
    """Complete the accelerations, the drives and the payload. No typed figure is replaced."""
    from arm_description.estimation.loads import Loads  # only here, as Pinocchio is slow to import

    loads, drives = Loads(model), [joint.drive for joint in stated]

    def names(chosen: object) -> list[str]:
        return np.array(model.joint_names)[np.array(chosen)].tolist()

    gear = np.array(list(map(_gear, drives, model.max_motor_velocity, model.prismatic)))
    rated = gear * [drive.rated_torque for drive in drives]
    overload = np.array([drive.peak_to_rated for drive in drives])
    peak = _either(gear * [drive.peak_torque for drive in drives], overload * rated)
    peak = _either(peak, [joint.effort for joint in stated])

    holding = loads.holding(payload or 0.0)
    typed = np.array([bool(s.drive.has_torque or "effort" in s.typed) for s in stated])
    placeholder = ~typed & (_either(peak, np.inf) < MARGIN * holding)
    peak[placeholder] = 0.0
    ceiling = _either(peak, np.inf)
    weak = _either(rated, ceiling) < holding
    for j in np.flatnonzero(weak).tolist():
        estimates.doubt(_too_weak(model, j, payload or 0.0, holding[j], _either(rated, peak)[j]))

    if payload is None:
        payload = _payload(loads, _either(rated / MARGIN, ceiling / MARGIN**2))
        estimates.note(PAYLOAD, f"{payload:g} kg, from the arm's mass and torques")

    rotor = gear**2 * [drive.rotor_inertia for drive in drives]
    rotor = _either(rotor, ROTOR_SHARE * loads.own_inertia(payload))
    given = np.array([joint.acceleration for joint in stated])
    acceleration = _accelerations(loads, payload, given, model.max_velocity, rotor, ceiling)
    feeble = ~typed & _falls_short(loads, payload, acceleration, rotor, FAR_SHORT * ceiling)
    if feeble.any():
        placeholder |= feeble
        peak[feeble], ceiling[feeble] = 0.0, np.inf
        acceleration = _accelerations(loads, payload, given, model.max_velocity, rotor, ceiling)
    # Where a motor is still short, only our own figures can give way, and only if that helps.
    hopeless = _falls_short(loads, payload, given, rotor, ceiling)
    brisk = ~weak & _falls_short(loads, payload, given, rotor, SLIGHT * ceiling)
    if brisk.any() and given.any():
        has_torque = np.array([drive.has_torque for drive in drives])
        limit = "peak torque" if has_torque[brisk].any() else "`effort`"
        still, worst = loads.holding(payload)[brisk], loads.reached(payload, given, rotor)[brisk]
        for name in names(brisk):
            estimates.doubt(_too_brisk(payload, still, worst, ceiling[brisk], limit), name)
    for _ in range(12):
        short = _falls_short(loads, payload, acceleration, rotor, ceiling)
        if not (short & ~hopeless & ~weak).any():
            break
        acceleration = _either(given, [_two_digits(0.7 * a, math.floor) for a in acceleration])
    for name in names(placeholder):
        estimates.note("Torques", "sized to suit it", name, "the URDF makes too weak for the arm")
    for name in names(given == 0):
        estimates.note(ACCELERATIONS, "from their speeds and torques", name)

    moving = loads.moving(payload, acceleration, rotor)
    needed = MARGIN * np.maximum(loads.holding(payload), moving / overload).clip(1e-4)
    turning = ~model.prismatic
    needed[turning] = np.maximum(needed[turning], SMALLEST_MOTOR * needed[turning].max(initial=0))
    rated = _either(rated, np.minimum(needed, ceiling))
    rotor = np.maximum(rotor, rated / NIMBLEST)
    for name, drive, slides in zip(model.joint_names, drives, model.prismatic, strict=True):
        if not drive.complete:
            estimates.note("Drives", f"{_missing(drive, slides)} sized for the load", name)

    completed = []
    for i, drive in enumerate(drives):
        motor_peak = peak[i] / gear[i]
        motor_rated = min(_two_digits(rated[i] / gear[i]), motor_peak or math.inf)
        sized = {
            "gear": gear[i],
            "rated_torque": drive.rated_torque or motor_rated,
            "peak_torque": motor_peak,
            "rotor_inertia": drive.rotor_inertia or _two_digits(rotor[i] / gear[i] ** 2),
        }
        drive = drive.model_copy(update={key: float(value) for key, value in sized.items()})
        completed.append(replace(stated[i], acceleration=acceleration[i], drive=drive))
    weak_joints = frozenset(names(weak))
    return with_axes(replace(model, weak_joints=weak_joints), completed, payload)


def with_axes(model: ArmModel, joints: list[Stated], payload: float) -> ArmModel:
    """The model with the accelerations, jerks and drives of fully stated joints."""
    return replace(
        model,
        max_payload=payload,
        max_acceleration=np.array([joint.acceleration for joint in joints]),
        max_jerk=np.array([joint.jerk or joint.acceleration / JERK_TIME for joint in joints]),
        drives=tuple(_drive(joint.drive) for joint in joints),
    )


def _too_weak(model: ArmModel, j: int, payload: float, needs: float, gives: float) -> str:
    unit, load = "N" if model.prismatic[j] else "N m", f" with {payload:g} kg" * bool(payload)
    return (
        f"The motor of {model.joint_names[j]} cannot hold the arm{load} in every pose: the joint "
        f"needs at least {needs:.3g} {unit}, and gets {gives:.3g}. `arm study` finds the worst "
        "pose. Check the masses, or choose a stronger motor or a higher gear."
    )


def _too_brisk(payload: float, still: Array, worst: Array, peak: Array, limit: str) -> str:
    """At a share k of the speeds and k squared of the accelerations, motion asks k squared."""
    share = ((peak - still) / (worst - still).clip(1e-9)).min()
    remedy = "Lower the `payload`."
    if share > 0:
        speed, acceleration = (_two_digits(100 * k, math.floor) for k in (share**0.5, share))
        remedy = (
            f"Any move is within it at {speed:g} % of each `speed` and {acceleration:g} % of each "
            "`acceleration`."
        )
    return (
        "The drives of {} cannot give the stated accelerations in the worst case: "
        f"{payload:g} kg in the worst pose, with every joint at full speed at once, takes up to "
        f"{(worst / peak).max():.1f} times their {limit}. A program may take far less, and "
        f"`arm run` tries it. {remedy}"
    )


def _missing(drive: DriveSettings, slides: bool) -> str:
    """The keys of a drive that have to be sized."""
    keys = {
        "lead" if slides else "gear": drive.gear,
        "rated_torque": drive.rated_torque,
        "rotor_inertia": drive.rotor_inertia,
    }
    return ", ".join(f"`{key}`" for key, value in keys.items() if not value)


def _either(stated: Array, otherwise: object) -> Array:
    return np.where(stated > 0, stated, np.array(otherwise))


def _two_digits(value: float, towards: Callable[[float], int] = math.ceil) -> float:
    """Rounded, so that an estimate looks like one."""
    exponent = math.floor(math.log10(value)) - 1
    return float(f"{towards(round(value / 10**exponent, 6))}e{exponent}")


def _gear(drive: DriveSettings, speed: float, slides: bool) -> float:
    """The ratio at which the joint's top speed is near the motor's, within what is made."""
    ideal = 0.85 * drive.rated_speed / speed
    return drive.gear or _two_digits(min(ideal, 2000 if slides else 160), math.floor)


def _payload(loads: "Loads", torques: Array) -> float:
    """A share of the moving mass, or less if these torques could not hold that."""
    choices = PAYLOAD_SHARE * loads.moving_mass * 0.7 ** np.arange(8)
    held = (mass for mass in choices if (loads.holding(mass) <= torques).all())
    return _two_digits(next(held, choices[-1]), math.floor)


def _accelerations(
    loads: "Loads", payload: float, stated: Array, speed: Array, rotor: Array, peak: Array
) -> Array:
    """Full speed in `RAMP_TIME`, eased on the joints that burden one whose torque falls short."""
    brisk = speed / RAMP_TIME
    acceleration = _either(stated, brisk)
    inertia = loads.inertia(payload) + np.diag(rotor)
    for _ in range(30):
        torque = loads.moving(payload, acceleration, rotor)
        adjustable = (stated == 0) & (acceleration > 0.15 * brisk)
        burdens = (inertia * acceleration * adjustable)[1.1 * torque > peak]
        heaviest = (burdens > 0.5 * burdens.max(axis=1, keepdims=True)).any(axis=0)
        acceleration[heaviest] *= 0.85
    return _either(stated, [_two_digits(each, math.floor) for each in acceleration])


def _falls_short(
    loads: "Loads", payload: float, acceleration: Array, rotor: Array, peak: Array
) -> NDArray[np.bool_]:
    """Which joints' drives could not follow every move at these accelerations."""
    if np.isinf(peak).all():
        return np.zeros(len(peak), bool)
    return loads.reached(payload, acceleration, rotor) > peak


def _drive(settings: DriveSettings) -> Drive:
    torque = settings.rated_torque
    return Drive(
        gear=settings.gear,
        rated_torque=torque,
        peak_torque=settings.peak_torque or settings.peak_to_rated * torque,
        rated_speed=settings.rated_speed,
        rotor_inertia=settings.rotor_inertia,
        counts_per_turn=settings.counts_per_turn,
        dry_friction=settings.dry_friction * torque,
        viscous_friction=settings.viscous_friction * torque / settings.rated_speed,
        bandwidth=settings.bandwidth,
        kind=settings.kind,
        steps_per_turn=settings.steps_per_turn,
    )
