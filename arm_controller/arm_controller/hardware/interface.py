"""The interface between the DSP and the drives, real or simulated."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from arm_controller.link.codes import Disturbance
from arm_controller.link.layout import Records, struct
from arm_description.errors import ArmError
from arm_description.model import ArmModel, Array

# One for each joint. Positions, speeds and torques are the joint's, not the motor's.
AXIS = struct(
    # Up, set by `read`:
    counter="i8",  # the encoder's
    torque="f8",
    alarm="i8",  # the drive's own error code, or 0
    encoder_lost="?",
    powered="?",  # the drive is on and controls its motor
    # Down, for `write`:
    power="?",
    brake="?",
    velocity="f8",
    position="f8",
)

TOOL = struct(
    # Up:
    gripper_position="f8",
    gripper_velocity="f8",
    gripper_effort="f8",
    inputs="u4",  # a bit for each digital line
    # Down:
    outputs="u4",
    gripper_target="f8",
    gripper_max_effort="f8",
)


class HardwareError(ArmError):
    """The hardware cannot do what was asked. From `read` or `write`, it latches a fault."""


class Hardware(ABC):
    """Drives, encoders, brakes, a gripper and digital I/O.

    Every `period`, the DSP calls `read`, computes, and calls `write`. Neither may block.
    """

    #: Velocity-mode drives get the position loop's output. Position-mode ones bypass the loop.
    mode: Literal["velocity", "position"] = "velocity"
    #: Seconds from one tick to the next.
    period: float = 0.001
    #: Seconds from `write` until the drive acts on it.
    delay: float = 0.001
    #: Seconds that a brake takes to open or close.
    brake_time: float = 0.05
    #: The width of the encoder counters, which wrap.
    counter_bits: int = 64
    #: Time stands still between ticks, so late ticks are made up for and are no fault.
    simulated: bool = False

    def __init__(self, model: ArmModel) -> None:
        self.model = model
        self.axes: Records = np.zeros(len(model.joint_names), AXIS)
        self.axes["brake"] = True
        self.tool: Records = np.zeros(1, TOOL)
        #: Radians or metres of each joint for one count.
        self.resolution: Array = np.array(
            [2 * np.pi / (drive.gear * drive.counts_per_turn) for drive in model.drives]
        )

    @abstractmethod
    def read(self) -> None:
        """Update the upward fields of `axes` and `tool`."""

    @abstractmethod
    def write(self) -> None:
        """Send the downward fields of `axes` and `tool`."""

    def locate(self) -> Array | None:
        """The joint positions at the last `read`, or None while the joints are not referenced."""
        return self.axes["counter"] * self.resolution

    def reset(self) -> None:  # noqa: B027
        """Clear the drives' alarms."""

    def set_payload(self, mass: float) -> None:  # noqa: B027
        """Take note that the tool now carries `mass` kg."""

    def inject(self, disturbance: Disturbance, index: int, value: float, duration: float) -> None:
        """Disturb simulated hardware for `duration` seconds, or until `reset`."""
        raise HardwareError("only simulated hardware takes injected faults")

    def close(self) -> None:  # noqa: B027
        """Leave the drives off and release what was opened. Called however the DSP ends."""
