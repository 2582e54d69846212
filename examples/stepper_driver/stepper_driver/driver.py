"""The driver. Copy this folder, and put your own board's protocol in `read` and `write`."""

import socket
import time
from contextlib import suppress

import numpy as np
from pydantic import Field, PositiveInt

from arm_controller.hardware import Hardware, HardwareError, HardwareSettings
from arm_description import ArmModel
from stepper_driver import protocol
from stepper_driver.protocol import Frame


class StepperSettings(HardwareSettings):
    address: str = "127.0.0.1"
    port: int = Field(default=9750, ge=1, le=65535)
    steps_per_turn: PositiveInt = 3200
    switches: list[float]


class StepperBoard(Hardware):
    Settings = StepperSettings
    mode = "position"  # the board makes the steps, so our position loop is bypassed
    period = 0.005
    delay = 0.015
    counter_bits = 32
    can_home = has_gripper = True

    def __init__(self, model: ArmModel, settings: StepperSettings) -> None:
        """Slow work belongs here: this runs before the first tick."""
        super().__init__(model, settings)
        if len(settings.switches) != len(self.axes):
            raise HardwareError(f"`switches` needs {len(self.axes)} positions")
        self._switches = settings.switches * settings.units.joints(model.prismatic)
        gears = np.array([drive.gear for drive in model.drives])
        self.resolution = 2 * np.pi / (gears * settings.steps_per_turn)
        self._clear_alarm = self._homing = self._homing_seen = False
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        try:
            self._socket.connect((settings.address, settings.port))
            self._socket.settimeout(2.0)
            self.write()
            self._receive()
        except OSError as error:
            self._socket.close()
            raise HardwareError(
                f"no board at {settings.address}:{settings.port}: {error}"
            ) from None
        self._socket.setblocking(False)

    def read(self) -> None:
        """Take what has come, and never wait. If `stamp` stands still, the DSP trips."""
        with suppress(BlockingIOError, ConnectionRefusedError):
            while True:
                self._receive()
        self.estimate_gripper()

    def write(self) -> None:
        axes = self.axes
        self._homing = bool(axes["homing"].any())
        flags = protocol.POWER * axes["power"].any() | protocol.HOME * self._homing
        flags |= protocol.CLEAR_ALARM * self._clear_alarm
        flags |= protocol.CLOSE_GRIPPER * self.grip_wanted
        steps = np.rint((axes["position"] - self._switches) / self.resolution).astype(int)
        # Unless the DSP has the arm in hand, the board is to keep its motors where they are.
        flags |= protocol.FOLLOW * (not axes["brake"].any() and not self._homing)
        command = Frame(time.monotonic(), flags, self.tool["outputs"].item(), 0, tuple(steps))
        with suppress(ConnectionRefusedError):
            self._socket.send(command.pack())
        self._clear_alarm = False

    def locate(self) -> np.ndarray:
        return self._switches + self.axes["counter"] * self.resolution

    def reset(self) -> None:
        self._clear_alarm = True

    def close(self) -> None:
        self.axes["power"] = self.axes["homing"] = False
        self.write()
        self._socket.close()

    def _receive(self) -> None:
        report = Frame.unpack(self._socket.recv(1024), len(self.axes))
        homed = bool(report.flags & protocol.HOMED)
        # Reports that were on their way when homing began still tell of the homing before.
        self._homing_seen = self._homing and (self._homing_seen or not homed)
        self.stamp = report.time
        self.axes["counter"] = report.steps
        self.axes["powered"] = bool(report.flags & protocol.POWERED)
        self.axes["referenced"] = homed and (self._homing_seen or not self._homing)
        self.axes["alarm"] = report.stalled >> np.arange(len(self.axes)) & 1
        self.tool["inputs"] = report.lines
