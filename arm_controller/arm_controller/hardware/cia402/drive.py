"""One servo drive: the CiA 402 state machine, homing and units."""

import math
import time
from concurrent.futures import Future
from typing import Any

import canopen
from canopen.profiles.p402 import State402

from arm_controller.hardware.cia402.settings import Cia402Settings, DriveSettings
from arm_controller.hardware.cia402.station import Entry, Station
from arm_controller.hardware.interface import HardwareError
from arm_description.model import Drive

_CONTROLWORD, _STATUSWORD = Entry(0x6040, 0, "H"), Entry(0x6041, 0, "H")
_MODE, _HOMING_METHOD = Entry(0x6060, 0, "b"), Entry(0x6098, 0, "b")
_MODE_DISPLAY = Entry(0x6061, 0, "b")
_POSITION, _TORQUE = Entry(0x6064, 0, "i"), Entry(0x6077, 0, "h")
_TARGETS = {"position": Entry(0x607A, 0, "i"), "velocity": Entry(0x60FF, 0, "i")}
_PERIOD_DIGITS, _PERIOD_EXPONENT = Entry(0x60C2, 1, "B"), Entry(0x60C2, 2, "b")
_MODES = {"homing": 6, "position": 8, "velocity": 9}

_ENABLED, _QUICK_STOP = "OPERATION ENABLED", "QUICK STOP ACTIVE"
_FAULTED = ("FAULT", "FAULT REACTION ACTIVE")
# The controlword that takes each state one step towards running, and towards off.
_TOWARDS_ON = {"SWITCH ON DISABLED": 0x06, "READY TO SWITCH ON": 0x07, "SWITCHED ON": 0x0F}
_TOWARDS_ON[_ENABLED] = 0x0F
# "Disable operation" lets a drive close its brake first, and a quick stop is left to run its ramp.
_TOWARDS_OFF = {_ENABLED: 0x07, _QUICK_STOP: 0x02}
_START_HOMING, _FAULT_RESET = 0x10, 0x80
_HOMED, _HOMING_FAILED = 1 << 12 | 1 << 10, 1 << 13
_UNKNOWN_ALARM = 0x1000  # CANopen's "generic error"

_HANDSHAKE = 0.05  # s for a drive to drop the last homing's result
_MODE_TIMEOUT = 2.0  # s for it to show that it is in homing mode
_RESET_TIME = 0.1  # s of fault-reset edges


class ServoDrive(Station):
    """`axis` is this joint's record in `Hardware.axes`."""

    def __init__(
        self,
        network: canopen.Network,
        joint: str,
        settings: Cia402Settings,
        own: DriveSettings,
        rated: Drive,
        unit: float,
    ) -> None:
        down = _CONTROLWORD, _MODE, _TARGETS[settings.mode]
        super().__init__(
            network, own.node, joint, settings, down, (_STATUSWORD, _POSITION, _TORQUE)
        )
        self.own, self._sign = own, -1 if own.reverse else 1
        gear = own.gear or rated.gear
        self.resolution = 2 * math.pi / (gear * (own.counts_per_turn or rated.counts_per_turn))
        self.offset = own.offset * unit
        self._torque_unit = self._sign * gear * (own.rated_torque or rated.rated_torque) / 1000
        self.referenced = own.homing is None
        self._held = 0
        self._homing_time = self._reset_time = 0.0
        self._stage = "off"
        self._controlword = 0
        self._mode_check: Future[bool] | None = None

    @property
    def state(self) -> str:
        masks = State402.SW_MASK.items()
        return next((name for name, (mask, bits) in masks if self.report[0] & mask == bits), "")

    def configure(self) -> None:
        self.report = (0, *self.report[1:])  # its state is unknown until it reports again
        self.on_boot()  # it may have restarted while it was out of reach
        tenths = round(self._settings.period * 1e4)
        whole = tenths % 10 == 0  # some drives take nothing but milliseconds
        self.put(_PERIOD_DIGITS, tenths // 10 if whole else tenths)
        self.put(_PERIOD_EXPONENT, -3 if whole else -4)
        self.put(_MODE, _MODES[self._settings.mode])
        if self.own.homing is not None:
            self.put(_HOMING_METHOD, self.own.homing)

    def on_boot(self) -> None:
        self.referenced = self.own.homing is None

    def reset(self) -> None:
        self._reset_time = _RESET_TIME
        self.node.emcy.log.clear()

    def read(self, axis: Any) -> None:
        status, position, torque = self.report
        state, alarms = self.state, self.node.emcy.active
        if self._homing_time > _HANDSHAKE:
            if status & _HOMING_FAILED:
                raise HardwareError(f"{self.name} reports that its homing failed")
            self.referenced = status & _HOMED == _HOMED
        axis["counter"], axis["torque"] = self._sign * position, torque * self._torque_unit
        axis["alarm"] = state in _FAULTED and (alarms[-1].code if alarms else _UNKNOWN_ALARM)
        axis["powered"], axis["referenced"] = state == _ENABLED, self.referenced

    def write(self, axis: Any, home: bool) -> None:
        """With `home`, it is this drive's turn to seek its reference."""
        state, mode = self.state, str(self._settings.mode)
        controlword = self._next_controlword(state, bool(axis["power"]))
        was_homing = self._homing_time > 0
        if home and state == _ENABLED:
            mode = "homing"
            # In other modes the status bits that say "homed" mean other things.
            if self._in_homing_mode():
                controlword |= _START_HOMING
                self._homing_time += self._settings.period
        else:
            self._homing_time, self._mode_check = 0.0, None

        # Out of the DSP's hands, a position-mode drive is told to stay where it is.
        following = state == _ENABLED and not (axis["brake"] or axis["homing"])
        if following:
            self._held = self._sign * round((axis["position"] - self.offset) / self.resolution)
        elif state != _ENABLED or was_homing:
            self._held = self.report[1]
        speed = self._sign * axis["velocity"] / (self.resolution * self.own.velocity_unit)
        target = self._held if self._settings.mode == "position" else round(speed * following)
        self.send(controlword, _MODES[mode], (target + 2**31) % 2**32 - 2**31)

    def _in_homing_mode(self) -> bool:
        """The PDO has no room for the mode's display, so that is asked for beside the tick."""
        self._mode_check = self._mode_check or self.in_background(self._await_homing_mode)
        return self._mode_check.done() and self._mode_check.result()

    def _await_homing_mode(self) -> bool:
        deadline = time.monotonic() + _MODE_TIMEOUT
        while self.get(_MODE_DISPLAY) != _MODES["homing"]:
            if time.monotonic() > deadline:
                raise HardwareError(f"{self.name} does not take up the homing mode")
        return True

    def _next_controlword(self, state: str, power: bool) -> int:
        # Each `power` gets one climb, from the bottom. So a drive that went off by itself, as on
        # its own stop input, is not switched on again.
        if not power:
            self._stage = "off"
        elif self._stage == "off" and state == "SWITCH ON DISABLED":
            self._stage = "climbing"
        elif self._stage == "climbing" and state == _ENABLED:
            self._stage = "on"
        elif self._stage == "on" and state != _ENABLED:
            self._stage = "dropped out"
        self._reset_time -= self._settings.period
        if state == "FAULT" and self._reset_time > 0:
            self._controlword = ~self._controlword & _FAULT_RESET
        elif state == _QUICK_STOP and self._reset_time > 0:
            self._controlword = 0  # a drive that holds after its ramp goes off on a reset
        else:
            steps = _TOWARDS_ON if self._stage in ("climbing", "on") else _TOWARDS_OFF
            self._controlword = steps.get(state, 0)
        return self._controlword
