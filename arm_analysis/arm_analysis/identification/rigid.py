"""The rigid model that best explains a record's torques, by least squares.

Torque is linear in the links' masses, the payload's mass and the friction. So only the payload's
centre is searched for, and each centre gets its own linear fit.

A heavier wrist and a heavier payload give nearly the same torques. So beside a payload, all links
get one factor; only an arm that is known to be empty gets one for each link.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, signal

from arm_controller import Telemetry
from arm_description.dynamics import Dynamics
from arm_description.errors import ArmError
from arm_description.model import ArmModel, Array
from arm_description.variations import with_masses, without_load

_RATE = 50.0  # Hz at which the model is evaluated
_SMOOTH, _RIGID = 20.0, 2.0  # Hz: what is left of the encoders' steps; and of the ringing
_SLIDING = 0.01  # of the speed limit; a slower motor may be stuck, and its friction is unknown
_SMEARED = 0.05  # s to either side of that, over which smoothing spreads the friction's jump
_LEAST_SLIDING = 1.0  # s for each motor
# What is believed beforehand, as a spread. It settles only what the torques leave open.
_NOISE = 0.03  # of the rated torque
_MASSES = 0.1  # of a link's
_ROTORS = 1.0  # of all the inertia that a motor feels
_CENTRE = 0.3  # m from where the arm's payload is


@dataclass(frozen=True, eq=False)
class RigidFit:
    payload: float  # kg
    centre: Array  # in the tip
    masses: Array  # times the model's, for the link that each joint moves
    friction: Array  # as `ArmModel.friction`
    before: Array  # each motor's RMS torque that the model does not explain
    after: Array


def fit_rigid(model: ArmModel, record: Telemetry, empty: bool) -> RigidFit:
    n, centre = len(model.joint_names), model.payload_offset
    problem = _Problem(model, record, np.eye(n) if empty else np.ones((1, n)))
    if not empty:
        centre = optimize.least_squares(
            lambda centre: problem.solve(centre)[1], centre, x_scale=0.1, ftol=1e-4, max_nfev=20
        ).x
    found, misses = problem.solve(None if empty else centre)
    payload, masses, _, friction = np.split(found, [1, -3 * n, -2 * n])
    return RigidFit(
        payload=max(payload.item(), 0.0),
        centre=centre,
        masses=(np.ones(n) + masses).clip(0.1, 10),
        friction=friction.reshape(2, n).clip(0),
        before=problem.rms(problem.unexplained(model)),
        after=problem.rms(misses),
    )


class _Problem:
    """Each row is one motor at one time, in units of its noise. Both sides are filtered alike."""

    def __init__(self, model: ArmModel, record: Telemetry, groups: Array) -> None:
        """Each row of `groups` has a 1 for the links whose masses change alike."""
        period = float(np.median(np.diff(record.time)))
        every = max(round(1 / (_RATE * period)), 1)
        q, torque = (_low_pass(x, _SMOOTH, period) for x in (record.position, record.torque))
        v = np.gradient(q, period, axis=0)
        self._states = [x[::every] for x in (q, v, np.gradient(v, period, axis=0))]
        self._model, self._period = model, every * period
        self._speeds, accelerations = (x @ model.to_motors.T for x in self._states[1:])
        around = np.ones((2 * round(_SMEARED / self._period) + 1, 1), bool)
        self._sliding = ndimage.binary_erosion(
            abs(self._speeds) > _SLIDING * model.max_motor_velocity, around
        )
        for name, seconds in zip(
            model.joint_names, self._sliding.sum(0) * self._period, strict=True
        ):
            if seconds < _LEAST_SLIDING:
                raise ArmError(f"{name} hardly moves in this record, so nothing can be told of it")
        self._torque = torque[::every] - model.rotor_inertia * accelerations

        bare, ways = without_load(model), np.eye(len(model.joint_names))
        self._carrier = Dynamics(bare)
        self._links = self._torques(self._carrier)
        each = [self._torques(Dynamics(with_masses(bare, 1 + g))) - self._links for g in groups]
        # The rotors are fitted too: a drive's torque, sampled once a tick, is off by as much.
        signals = accelerations, np.sign(self._speeds), self._speeds
        own = [way * x for x in signals for way in ways]
        self._columns = np.transpose([self._rows(x) for x in (*each, *own)])
        self._wanted = self._rows(self._torque - self._links)
        inertia = model.rotor_inertia + np.diag(self._carrier.mass_matrix(model.home))
        spreads = np.concatenate([np.full(len(each), _MASSES), _ROTORS * inertia])
        self._prior = np.eye(len(spreads), 1 + len(each) + len(own), k=1) / spreads[:, None]

    def solve(self, centre: Array | None) -> tuple[Array, Array]:
        """The payload, the changes of masses and rotors, and the friction; and their misses."""
        one_kilogram, away = 0 * self._wanted, np.zeros(3)
        if centre is not None:
            self._carrier.place_payload(centre)
            self._carrier.set_payload(1.0)
            one_kilogram = self._rows(self._torques(self._carrier) - self._links)
            away = (centre - self._model.payload_offset) / _CENTRE
        matrix = np.vstack([np.column_stack([one_kilogram, self._columns]), self._prior])
        wanted = np.pad(self._wanted, (0, len(self._prior)))
        found = np.linalg.lstsq(matrix, wanted, rcond=None)[0]
        return found, np.concatenate([wanted - matrix @ found, away])

    def unexplained(self, model: ArmModel) -> Array:
        dry, viscous = model.friction
        friction = dry * np.sign(self._speeds) + viscous * self._speeds
        return self._rows(self._torque - self._torques(Dynamics(model)) - friction)

    def rms(self, misses: Array) -> Array:
        rows = misses[: self._torque.size].reshape(self._torque.shape)
        return np.sqrt((rows**2).mean(axis=0)) * _NOISE * self._model.rated_torque

    def _torques(self, dynamics: Dynamics) -> Array:
        return np.array(list(map(dynamics.torque, *self._states))) @ self._model.to_joints

    def _rows(self, torques: Array) -> Array:
        scaled = torques * self._sliding / (_NOISE * self._model.rated_torque)
        return _low_pass(scaled, _RIGID, self._period).ravel()


def _low_pass(signals: Array, frequency: float, period: float) -> Array:
    """Forwards and backwards, so with no lag."""
    design = signal.butter(2, min(frequency, 0.4 / period), fs=1 / period, output="sos")
    return signal.sosfiltfilt(design, signals, axis=0)
