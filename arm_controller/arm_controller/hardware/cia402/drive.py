"""One servo drive: the CiA 402 state machine, its period and its units."""

import math
from contextlib import suppress
from typing import Any

import canopen
from canopen.profiles.p402 import State402

from arm_controller.hardware.cia402.homing import HOMING_MODE, Homing
from arm_controller.hardware.cia402.settings import Cia402Settings, DriveNodeSettings
from arm_controller.hardware.cia402.station import Entry, SdoRefusal, Station
from arm_controller.hardware.interface import HardwareError
from arm_description.model import Drive

_CONTROLWORD, _STATUSWORD = Entry(0x6040, 0, "H"), Entry(0x6041, 0, "H")
_MODE, _HOMING_METHOD = Entry(0x6060, 0, "b"), Entry(0x6098, 0, "b")
_POSITION, _TORQUE = Entry(0x6064, 0, "i"), Entry(0x6077, 0, "h")
_TARGETS = {"position": Entry(0x607A, 0, "i"), "velocity": Entry(0x60FF, 0, "i")}
_TORQUE_OFFSET = Entry(0x60B2, 0, "h")
_PERIOD_DIGITS, _PERIOD_EXPONENT = Entry(0x60C2, 1, "B"), Entry(0x60C2, 2, "b")
_CYCLE_PERIOD = Entry(0x1006, 0, "I")  # microseconds
_MODES = {"position": 8, "velocity": 9}

OFF, _ENABLED, _QUICK_STOP = "SWITCH ON DISABLED", "OPERATION ENABLED", "QUICK STOP ACTIVE"
_FAULTED = ("FAULT", "FAULT REACTION ACTIVE")
_STOP_QUICKLY, _START_HOMING, _FAULT_RESET = 0x02, 0x10, 0x80
# The controlword that takes each state one step towards running, and towards off.
_TOWARDS_ON = {OFF: 0x06, "READY TO SWITCH ON": 0x07, "SWITCHED ON": 0x0F, _ENABLED: 0x0F}
# "Disable operation" lets a drive close its brake first, and a quick stop is left to run its ramp.
_TOWARDS_OFF = {_ENABLED: 0x07, _QUICK_STOP: _STOP_QUICKLY}
_UNKNOWN_ALARM = 0x1000  # CANopen's "generic error"
_RESET_TIME = 0.1  # s of fault-reset edges
_HALTED = 1 << 10  # "target reached", which in a quick stop means that the ramp is over
_RAMP_TAIL = 0.5  # s to wait for that bit once the arm seems at rest, as a drive may never set it


class ServoDrive(Station):
    """`axis` is this joint's record in `Hardware.axes`."""

    def __init__(
        self,
        network: canopen.Network,
        joint: str,
        settings: Cia402Settings,
        own: DriveNodeSettings,
        rated: Drive,
        unit: float,
    ) -> None:
        down = _CONTROLWORD, _MODE, _TARGETS[settings.mode]
        up, offset = (_STATUSWORD, _POSITION, _TORQUE), [_TORQUE_OFFSET] * settings.torque_offset
        super().__init__(network, own.node, joint, settings, down, up, offset)
        self.own, self._sign = own, -1 if own.reverse else 1
        gear = own.gear or rated.gear
        self._most_torque = rated.peak_torque * gear
        self.resolution = 2 * math.pi / (gear * (own.counts_per_turn or rated.counts_per_turn))
        self.offset = own.offset * unit
        self._torque_unit = self._sign * gear * (own.rated_torque or rated.rated_torque) / 1000
        self.referenced = own.homing is None
        self._held = 0
        self._reset_time = self._ramp_tail = 0.0
        self._stage = "off"
        self._controlword = 0
        self._homing: Homing | None = None

    @property
    def state(self) -> str:
        masks = State402.SW_MASK.items()
        return next((name for name, (mask, bits) in masks if self.report[0] & mask == bits), "")

    @property
    def energised(self) -> bool:
        return self.state in (_ENABLED, _QUICK_STOP)

    def configure(self) -> None:
        self.report = (0, *self.report[1:])  # its state is unknown until it reports again
        self.on_boot()  # it may have restarted while it was out of reach
        self._set_period()
        self.put(_MODE, _MODES[self._settings.mode])
        if self.own.homing is not None:
            self.put(_HOMING_METHOD, self.own.homing)

    def stop(self) -> None:
        if self.operational:
            with suppress(HardwareError):  # or it may take the end of our SYNCs for a fault
                self.put(_CYCLE_PERIOD, 0)
        super().stop()

    def on_boot(self) -> None:
        self.referenced = self.own.homing is None

    def reset(self) -> None:
        self._reset_time = _RESET_TIME
        self.node.emcy.log.clear()

    def read(self, axis: Any) -> None:
        _, position, torque = self.report
        state, alarms = self.state, self.node.emcy.active
        axis["counter"], axis["torque"] = self._sign * position, torque * self._torque_unit
        axis["alarm"] = state in _FAULTED and (alarms[-1].code if alarms else _UNKNOWN_ALARM)
        axis["powered"], axis["referenced"] = state == _ENABLED, self.referenced
        if self._homing and state == _ENABLED and self._homing.is_done():
            self.referenced = True  # from the next reading on, which is sure to have the new count

    def write(self, axis: Any, home: bool) -> None:
        """With `home`, it is this drive's turn to seek its reference."""
        state, mode = self.state, _MODES[self._settings.mode]
        controlword = self._next_controlword(state, bool(axis["power"]), bool(axis["quick_stop"]))
        was_homing = self._homing is not None
        if home and state == _ENABLED and self.own.homing is not None:
            self._homing = self._homing or Homing(self, self.own.homing, self._settings.period)
            controlword, mode = controlword | _START_HOMING * self._homing.start, HOMING_MODE
        else:
            self._homing = None

        # Out of the DSP's hands, a position-mode drive is told to stay where it is.
        following = state == _ENABLED and not (axis["brake"] or axis["homing"])
        if following:
            self._held = self._sign * round((axis["position"] - self.offset) / self.resolution)
        elif state != _ENABLED or was_homing:
            self._held = self.report[1]
        speed = self._sign * axis["velocity"] / (self.resolution * self.own.velocity_unit)
        target = self._held if self._settings.mode == "position" else round(speed * following)
        self.send(controlword, mode, (target + 2**31) % 2**32 - 2**31)
        if self._settings.torque_offset:
            torque = min(max(axis["added_torque"], -self._most_torque), self._most_torque)
            offset = round(torque / self._torque_unit) * (state == _ENABLED)
            self.send(min(max(offset, -(2**15)), 2**15 - 1), pdo=1)

    def _set_period(self) -> None:
        """Some drives lock on to SYNC by the interpolation period, others by the cycle's."""
        period = self._settings.period
        # Some have a fixed exponent, and many take nothing but whole milliseconds.
        for exponent in (-3, -4, -5):
            digits = round(period / 10**exponent)
            if digits > 255 or not math.isclose(digits * 10**exponent, period):
                continue
            with suppress(SdoRefusal):
                self.offer(_PERIOD_EXPONENT, exponent)
                if self.get(_PERIOD_EXPONENT) == exponent:
                    self.put(_PERIOD_DIGITS, digits)
                    self.offer(_CYCLE_PERIOD, round(period * 1e6))
                    return
        whole = math.floor(period * 1000 + 1e-6) + 1
        raise HardwareError(
            f"{self.name} does not take a period of {period * 1000:g} ms in 0x60c2 or 0x1006; "
            f"see its manual, or try whole milliseconds, such as period: {whole / 1000:g}"
        )

    def _next_controlword(self, state: str, power: bool, quick_stop: bool) -> int:
        # Each `power` gets one climb, from the bottom. So a drive that went off by itself, as on
        # its own stop input, is not switched on again.
        if quick_stop and self._stage in ("climbing", "on") and state != _QUICK_STOP:
            self._stage = "stopping"
        elif self._stage == "stopping":
            self._stage = "stopping" if quick_stop or state == _QUICK_STOP else "off"
        elif not power:
            self._stage = "off"
        elif self._stage == "off" and state == OFF and not quick_stop:
            self._stage = "climbing"
        elif self._stage == "climbing" and state == _ENABLED:
            self._stage = "on"
        elif self._stage == "on" and state != _ENABLED:
            self._stage = "dropped out"
        self._reset_time -= self._settings.period
        self._ramp_tail = _RAMP_TAIL if quick_stop else self._ramp_tail - self._settings.period
        if state == "FAULT" and self._reset_time > 0:
            self._controlword = ~self._controlword & _FAULT_RESET
        elif state == _QUICK_STOP and self._reset_time > 0:
            self._controlword = 0  # a drive that holds after its ramp goes off on a reset
        elif self._stage == "stopping":
            # And after a quick stop of ours, once the DSP and the drive both say that it rests.
            creeping = self._ramp_tail > 0 and not self.report[0] & _HALTED
            self._controlword = _STOP_QUICKLY if quick_stop or creeping else 0
        else:
            steps = _TOWARDS_ON if self._stage in ("climbing", "on") else _TOWARDS_OFF
            self._controlword = steps.get(state, 0)
        return self._controlword
