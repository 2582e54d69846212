"""Sizing a payload, accelerations and servo axes, as a designer would from the arm's loads."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from lxml import etree

from arm_description.arm_file import DriveSettings
from arm_description.estimates import Estimates
from arm_description.limits import Stated
from arm_description.model import ArmModel, Array, Drive
from arm_description.tree import sampling_range

SAMPLES = 300
RAMP_TIME = 0.3  # s, from rest to full speed
JERK_TIME = 0.1  # s, from none to full acceleration
PAYLOAD_SHARE = 0.12  # of the moving mass
PEAK_TO_RATED = 3.0
MARGIN = 1.3  # for friction, for the loop, and for poses between the samples
# The velocity loop's gain is set for one pose and load. With a rotor of half the largest link-side
# inertia, the gain is never more than three times too high, which a 50 Hz loop survives.
ROTOR_SHARE = 0.5
NIMBLEST = 200.0  # rad/s2 or m/s2 at rated torque: a motor's own rotor allows little more


def size_axes(
    model: ArmModel, stated: list[Stated], payload: float | None, estimates: Estimates
) -> ArmModel:
    """Complete the payload, accelerations, jerks and drives of a model whose links are known."""
    names, loads = model.joint_names, _Loads(model)
    acceleration = np.array([joint.acceleration for joint in stated])
    settings = [joint.drive for joint in stated]
    complete = all(d.gear and d.rated_torque and d.rotor_inertia for d in settings)
    if complete and payload is not None and acceleration.all() and model.name in TRUSTED:
        drives = [_drive(drive) for drive in settings]
        return _finish(model, stated, payload, acceleration, drives)

    gear = np.array(
        [_gear(*each) for each in zip(settings, model.max_velocity, model.prismatic, strict=True)]
    )
    rated = gear * [drive.rated_torque for drive in settings]
    peak = gear * [d.peak_torque or PEAK_TO_RATED * d.rated_torque for d in settings]
    peak = np.where(peak > 0, peak, [joint.effort for joint in stated])

    holding = loads.holding(payload or 0.0)
    weak = (peak > 0) & (peak < MARGIN * holding) | (rated > 0) & (rated < holding)
    for index in np.flatnonzero(weak):
        estimates.note("Torques of {}, too weak to hold the arm up: sized to do so.", names[index])
    rated[weak] = peak[weak] = 0.0

    if payload is None:
        lasting = np.where(rated > 0, rated, np.where(peak > 0, peak / 1.6, np.inf))
        payload = loads.payload_within(lasting)
        estimates.note(f"Payload: {payload:g} kg, from the arm's mass and torques.")

    rotor = gear**2 * [drive.rotor_inertia for drive in settings]
    rotor = np.where(rotor > 0, rotor, ROTOR_SHARE * loads.inertia(payload))
    free = acceleration == 0
    acceleration[free] = model.max_velocity[free] / RAMP_TIME
    for _ in range(8):
        short = (peak > 0) & (1.1 * loads.moving(payload, acceleration, rotor) > peak)
        if not (short.any() and free.any()):
            break
        acceleration[free] *= 0.8
    acceleration[free] = [_round(value, math.floor) for value in acceleration[free]]
    for index in np.flatnonzero(free):
        estimates.note("Accelerations of {}: from their speeds and torques.", names[index])

    needed = MARGIN * np.maximum(
        loads.holding(payload), loads.moving(payload, acceleration, rotor) / PEAK_TO_RATED
    )
    # A wrist that bears almost nothing still has a motor of some size, with a rotor to match.
    needed = np.maximum(
        needed,
        0.01
        * needed[model.prismatic == model.prismatic[-1]].max()
        * (np.arange(len(names)) > 0)
        * (model.prismatic == model.prismatic[-1]),
    )
    rated = np.where(rated > 0, rated, np.minimum(needed, np.where(peak > 0, peak, np.inf)))
    drives = []
    for index, drive in enumerate(settings):
        if not (drive.gear and drive.rated_torque and drive.rotor_inertia):
            estimates.note("Drives of {}: servo motors and gears sized for the load.", names[index])
        ratio = float(gear[index])
        sized = {
            "gear": ratio,
            "rated_torque": drive.rated_torque * (not weak[index]) or _round(rated[index] / ratio),
            "peak_torque": float(peak[index] / ratio),
            "rotor_inertia": drive.rotor_inertia
            or _round(max(rotor[index], rated[index] / NIMBLEST) / ratio**2),
        }
        drives.append(_drive(drive.model_copy(update=sized)))
    return _finish(model, stated, payload, acceleration, drives)


TRUSTED = ("industrial6",)


def _finish(
    model: ArmModel, stated: list[Stated], payload: float, acceleration: Array, drives: list[Drive]
) -> ArmModel:
    jerk = [joint.jerk or a / JERK_TIME for joint, a in zip(stated, acceleration, strict=True)]
    return replace(
        model,
        max_payload=payload,
        max_acceleration=acceleration,
        max_jerk=np.array(jerk),
        drives=tuple(drives),
    )


def _round(value: float, towards=math.ceil) -> float:  # type: ignore[no-untyped-def]  # noqa: ANN001
    """To two digits, so that an estimate looks like one."""
    exponent = math.floor(math.log10(value)) - 1
    return float(f"{towards(round(value / 10**exponent, 6))}e{exponent}")


def _gear(drive: DriveSettings, speed: float, slides: bool) -> float:
    """The ratio at which the joint's top speed is near the motor's, within what is made."""
    ideal = 0.85 * drive.rated_rpm * math.pi / 30 / speed
    return drive.gear or _round(min(ideal, 2000 if slides else 160), math.floor)


def _drive(settings: DriveSettings) -> Drive:
    speed, torque = settings.rated_rpm * math.pi / 30, settings.rated_torque
    return Drive(
        gear=settings.gear,
        rated_torque=torque,
        peak_torque=settings.peak_torque or PEAK_TO_RATED * torque,
        rated_speed=speed,
        rotor_inertia=settings.rotor_inertia,
        counts_per_turn=settings.counts_per_turn,
        dry_friction=settings.dry_friction * torque,
        viscous_friction=settings.viscous_friction * torque / speed,
        bandwidth=settings.bandwidth,
    )


@dataclass
class _Loads:
    """The worst torques and inertias over sampled states. Each is linear in the payload."""

    model: ArmModel

    @cached_property
    def _samples(self) -> dict[str, Array]:
        from arm_description.dynamics import Dynamics  # Pinocchio is slow to import

        model, random = self.model, np.random.default_rng(0)
        shape = SAMPLES, len(model.joint_names)
        q = random.uniform(*sampling_range(model.lower, model.upper), shape)
        v = random.choice([-1.0, 1.0], shape) * model.max_velocity
        loaded = Dynamics(model, 0.0), Dynamics(model, 1.0)
        return {
            "gravity": np.array([[d.gravity(each) for each in q] for d in loaded]),
            "bias": np.array([[d.bias(*each) for each in zip(q, v, strict=True)] for d in loaded]),
            "mass": np.array([[d.mass_matrix(each) for each in q] for d in loaded]),
        }

    def _at(self, quantity: str, payload: float) -> Array:
        bare, with_one_kg = self._samples[quantity]
        return bare + payload * (with_one_kg - bare)

    def holding(self, payload: float) -> Array:
        return np.abs(self._at("gravity", payload)).max(axis=0)

    def inertia(self, payload: float) -> Array:
        return self._at("mass", payload).diagonal(axis1=1, axis2=2).max(axis=0)

    def moving(self, payload: float, acceleration: Array, rotor: Array) -> Array:
        """With every joint at its top speed and acceleration at once, in the worst directions."""
        links = np.abs(self._at("bias", payload)) + np.abs(self._at("mass", payload)) @ acceleration
        return links.max(axis=0) + rotor * acceleration

    def payload_within(self, torques: Array) -> float:
        """A share of the moving mass, or less if these torques could not hold that."""
        model = self.model
        moving = {
            joint.child
            for joint in model.joints
            if any(j.kind != "fixed" for j in model.chain(joint.child))
        }
        links = etree.fromstring(model.urdf).iterfind("link")
        mass = sum(
            float(m.get("value"))
            for link in links
            if link.get("name") in moving
            for m in link.iterfind("inertial/mass")
        )
        for share in PAYLOAD_SHARE * 0.7 ** np.arange(8):
            if (self.holding(share * mass) <= torques).all():
                break
        return _round(share * mass, math.floor)
