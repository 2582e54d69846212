"""The test bench: commands go straight into the DSP's regulator, past its checks."""

import math
from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np

from arm_analysis.tuning.frequency import FrequencyResponse, fit_sine
from arm_analysis.tuning.responses import ErrorResponse, StepResponse, Trace
from arm_controller.dsp.command import shaper
from arm_controller.dsp.regulation.axes import joint_resolution
from arm_controller.dsp.regulation.regulator import Regulator
from arm_controller.dsp.settings import SafetyLimits
from arm_controller.feed_forward import require_shaping, switched
from arm_controller.gains import default_gains
from arm_controller.gains.values import changed_gains, for_the_dsp
from arm_controller.hardware.fake import FakeHardware
from arm_controller.link.layout import JOINT_SAMPLE
from arm_description.errors import ArmError
from arm_description.model import ArmModel, Array

BAND = 0.01  # of a step's size, within which it has settled; never less than one count
PATIENCE = 0.6  # s that a step may take, beyond its travel at full speed
_LONGEST = 60.0  # s of a trial
_BEFORE, _STEADY, _AFTER = 0.05, 0.4, 0.3  # s: the parts of a ramp's or a load's trial
_SINE = 0.005  # of the speed limit, unless another speed is asked for
_CREEP = 3.0  # times the sines' speed, so that friction never changes its sign

Side = Literal["link", "motor"]


class Bench:
    """The fake hardware at the joints `q`, with a `payload` in kg.

    Each trial starts there at rest, with the brakes open and the drives bearing the arm's weight.
    Positions are the plant's own, and so finer than the encoders'. Joints count from 0.
    The loop is the default fuzzy one until another is loaded.
    `measured_at` is the side of the gear that `step` and `follow` judge; a trace has both.
    """

    def __init__(
        self, model: ArmModel, q: Array, payload: float, measured_at: Side = "link"
    ) -> None:
        if measured_at not in get_args(Side):
            raise ArmError(f"a joint is measured at its link or its motor, not {measured_at!r:.40}")
        self.model, self._q = model, np.array(q, float)
        if self._q.shape != model.home.shape or not np.isfinite(self._q).all():
            raise ArmError(f"{model.name} needs {len(model.home)} finite numbers for its joints")
        if not 0 <= payload <= 1e6:
            raise ArmError(f"a payload is a mass in kg, not {payload:g}")
        self._hardware = hardware = FakeHardware(model)
        self.period, self.resolution = hardware.period, joint_resolution(hardware)
        joints = np.zeros(len(q), JOINT_SAMPLE)
        self._regulator = regulator = Regulator(hardware, SafetyLimits(), joints)
        hardware.set_payload(payload)
        regulator.torques.set_payload(payload, model.payload_offset)
        self._command, self._feed_forward = joints["command"], regulator.axes["feed_forward"]
        self._side, self._window = measured_at, np.ones(1)
        # A tick records the shafts as they are, which is quick. These make joints of them.
        self._shaft = hardware.mechanism.shafts["position"]
        each = np.eye(len(self._shaft))
        shafts = {"link": each[: len(q)], "motor": each[hardware.motors["shaft"]]}
        self._to_joints = {side: model.to_joints @ rows for side, rows in shafts.items()}
        self._torque, self._push = hardware.motors["torque"], hardware.motors["push"]

    def load(self, loop: str, gains: Mapping[str, Any] | None = None) -> None:
        """Use this loop in the trials that follow, with its default gains but for `gains`."""
        complete = changed_gains(default_gains(self.model, loop), gains or {})
        self._regulator.load(loop, for_the_dsp(loop, complete))

    def set_feed_forward(self, *, shaping: float | None = None, **terms: bool) -> None:
        """As `Arm.set_feed_forward`. Shaping is off at first, and acts on steps and ramps."""
        named, on = switched(terms)
        require_shaping(shaping or 0)
        self._regulator.switch(self._regulator.terms & ~named | on)
        if shaping is not None:
            self._window = shaper.weights(shaping, self.period) if shaping else np.ones(1)

    def step(self, joint: int, size: float, dwell: float = 0.3) -> StepResponse:
        """Step one joint's command, and watch until it has been settled for `dwell` seconds."""
        self._check(joint, "step", size, _LONGEST * self.model.max_velocity)
        band, needed = max(BAND, self.resolution[joint] / abs(size)), round(dwell / self.period)
        longest = abs(size) / self.model.max_velocity[joint] + PATIENCE + dwell
        ticks = math.ceil(longest / self.period) + len(self._window) - 1
        commands = self._shaped(np.full(ticks, float(size)))
        self._begin(ticks)
        share, settled_since = self._to_joints[self._side][joint] / size, 0
        goal = share.dot(self._shaft) + 1
        for tick, command in enumerate((self._command[joint] + commands).tolist(), 1):
            if not abs(share.dot(self._shaft) - goal) <= band:
                settled_since = tick
            self._command[joint] = command
            self._tick()
            if settled := tick - settled_since > needed:
                break
        trace = self._trace(joint, commands)
        return StepResponse(getattr(trace, self._side) / size, self.period, band, settled, trace)

    def ramp(self, joint: int, speed: float) -> ErrorResponse:
        """Bring one joint up to `speed` as fast as its limit allows, let it cruise, and stop it."""
        self._check(joint, "speed", speed, self.model.max_velocity)
        rise = min(abs(speed) / self.model.max_acceleration[joint], _LONGEST / 2)
        corners = np.cumsum([_BEFORE, rise, _STEADY, rise, _AFTER])
        time = np.arange(0, corners[-1] + len(self._window) * self.period, self.period)
        speeds = self._shaped(np.interp(time, corners, [0, speed, speed, 0, 0]))
        trace = self._run(joint, (speeds.cumsum() - speeds / 2) * self.period, speeds, 0 * time)
        return ErrorResponse(trace, slice(*time.searchsorted(corners[1:3]).tolist()))

    def push(self, joint: int, torque: float) -> ErrorResponse:
        """Load one joint's link at rest with a torque or a force, and then take that off."""
        self._check(joint, "load", torque, self.model.peak_torque)
        time = np.arange(0, _BEFORE + _STEADY + _AFTER, self.period)
        steady, torques = slice(*time.searchsorted([_BEFORE, _BEFORE + _STEADY]).tolist()), 0 * time
        torques[steady] = torque
        return ErrorResponse(self._run(joint, 0 * time, 0 * time, torques), steady)

    def bode(
        self, joint: int, frequencies: Array | None = None, speed: float | None = None
    ) -> FrequencyResponse:
        """Shake one joint's command with a sine of each frequency, while the joint creeps one way.

        Args:
            frequencies: In Hz and rising; if None, from well below the drive's bandwidth to above.
            speed: About what a sine adds to the motor's speed; if None, 0.5 % of its limit.
        """
        self._check(joint, "speed", speed, self.model.max_velocity / (_CREEP + 1))
        speed = speed or _SINE * self.model.max_velocity[joint]
        bandwidth, highest = max(self.model.drives[joint].bandwidth, 5.0), 0.25 / self.period
        if frequencies is None:
            frequencies = np.geomspace(bandwidth / 50, min(5 * bandwidth, highest), 72)
        frequencies = np.array(frequencies, float, ndmin=1)
        if not (np.diff([1 / _LONGEST, *frequencies, highest * 1.001]) > 0).all():
            raise ArmError(f"the frequencies must rise, from {1 / _LONGEST:.3f} to {highest:g} Hz")
        motor, link, swings, gain = [], [], [], 1.0
        for frequency in frequencies:
            # Where the last sine came through weakly, the next is larger, to move the encoder.
            size = speed / (2 * np.pi * frequency * min(max(gain, 0.1), 1.0))
            lead_in, cycles = 15 / bandwidth, math.ceil(8 * frequency / bandwidth)
            time = np.arange(0, lead_in + cycles / frequency, self.period)
            onset = np.sin(np.pi / 2 * np.minimum(1.5 * time / lead_in, 1)) ** 2
            creep = _CREEP * speed * onset
            sine = size * onset * np.sin(2 * np.pi * frequency * time)
            trace = self._run(joint, creep.cumsum() * self.period + sine, creep, 0 * time)
            late = time >= lead_in
            phasor, rest = fit_sine(time[late], trace.motor[late], frequency)
            motor.append(phasor / size)
            link.append(fit_sine(time[late], trace.link[late], frequency)[0] / size)
            swings.append(rest > abs(size) + 2 * self.resolution[joint])
            gain = abs(motor[-1])
        stable = 4 * sum(swings) <= len(swings)
        return FrequencyResponse(frequencies, np.array(motor), np.array(link), bool(stable))

    def follow(self, offsets: Array, velocities: Array) -> tuple[Array, Array]:
        """The errors and torques along a path that has a row for each tick, and starts at zero."""
        self._begin(len(offsets))
        for command, ahead in zip(self._command + offsets, self._led(velocities), strict=True):
            self._command[:], self._feed_forward[:] = command, ahead
            self._tick()
        return offsets - self._travel(self._side), self._torques

    def _run(self, joint: int, commands: Array, speeds: Array, loads: Array) -> Trace:
        self._begin(len(commands))
        start, on_motors = self._command[joint], self.model.to_joints[joint]
        for command, ahead, load in zip(commands, self._led(speeds), loads, strict=True):
            self._command[joint], self._feed_forward[joint] = start + command, ahead
            self._push[:] = load and load * on_motors
            self._tick()
        return self._trace(joint, commands)

    def _travel(self, side: Side) -> Array:
        """Of every joint, at each tick so far."""
        return (self._shafts[: self._ticks] - self._shafts[0]) @ self._to_joints[side].T

    def _trace(self, joint: int, commands: Array) -> Trace:
        time = np.arange(self._ticks, dtype=float) * self.period
        motor, link = self._travel("motor")[:, joint], self._travel("link")[:, joint]
        return Trace(time, commands[: len(time)], motor, link, self._torques[: len(time), joint])

    def _shaped(self, signal: Array) -> Array:
        return np.convolve(signal, self._window)[: len(signal)]

    def _led(self, velocities: Array) -> Array:
        """The feed-forward is ahead of the command by the drives' delay."""
        ahead = np.arange(len(velocities)) + round(self._hardware.delay / self.period)
        return velocities.take(ahead, axis=0, mode="clip")

    def _check(self, joint: int, what: str, size: float | None, limits: Array) -> None:
        if joint not in range(-len(limits), len(limits)):
            raise ArmError(
                f"{self.model.name} has joints 0 to {len(limits) - 1}, not {joint!r:.20}"
            )
        if size is not None and not 0 < abs(size) <= limits[joint] * (1 + 1e-9):
            name, times = self.model.joint_names[joint], abs(size) / limits[joint]
            cause = (
                f"is {times:.3g} times too large" if times > 1 else "must be a number, and not 0"
            )
            raise ArmError(f"the {what} for {name} {cause}")

    def _begin(self, ticks: int) -> None:
        """With room to record so many ticks."""
        hardware, regulator = self._hardware, self._regulator
        if not regulator.has_loop:
            self.load("fuzzy")
        self._push[:] = 0.0
        for _ in range(2):  # the second time, the drives know how much of the weight is fed forward
            hardware.rest_at(self._q)
            regulator.reference()
        regulator.restart()
        self._shafts = np.empty((ticks, len(self._shaft)))
        self._torques, self._ticks = np.empty((ticks, len(self._q))), 0
        self._tick()
        self._ticks = 0

    def _tick(self) -> None:
        self._shafts[self._ticks], self._torques[self._ticks] = self._shaft, self._torque
        self._ticks += 1
        self._regulator.follow()
        self._hardware.read()
        self._regulator.measure()
