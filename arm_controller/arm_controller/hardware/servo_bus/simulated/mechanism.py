"""The arm that the simulated servos turn: its weight, its end stops, a hand and a part."""

import math
import random
from collections.abc import Mapping

import numpy as np

from arm_controller.hardware.servo_bus.joints import motor_ranges
from arm_controller.hardware.servo_bus.simulated.firmware import Firmware
from arm_description.dynamics import Dynamics
from arm_description.model import ArmModel, Array

# Of a geared servo, for each N m at which it stalls.
_ROTOR, _FRICTION, _DRAG = 0.012, 0.04, 0.05  # kg m2, N m, N m s
_PAST_RANGE = math.radians(2.0)  # to the end stops
_FINGER_TURN = math.radians(90)  # of a servo that works sliding fingers
_HAND_SPEED = math.radians(60)
_WEIGHING = 0.02  # s between two looks at the arm's weight and inertia


class DeskMechanism:
    """Its coordinates are the motors', and then the gripper's. There is no table and no backlash.

    A hand holds the arm at first. It lets go of a joint whose servo comes on.
    """

    def __init__(
        self, model: ArmModel, servos: list[Firmware], gears: Mapping[int, float] | None = None
    ) -> None:
        self.model, self.servos = model, servos
        self.dynamics, self._to_joints = Dynamics(model), model.to_joints
        self._joints = len(model.joint_names)
        ends = [(model.gripper.open, model.gripper.closed)] if model.gripper else []
        self.position: Array = np.append(model.to_motors @ model.home, [end[0] for end in ends])
        self._speed = np.zeros(len(servos))
        self.stops = np.array([*zip(*motor_ranges(model), strict=True), *map(sorted, ends)])
        self._gear = np.array([(gears or {}).get(j, 1.0) for j in range(len(servos))])
        if model.gripper and model.joint(model.gripper.joint).kind == "prismatic":
            self._gear[-1] = _FINGER_TURN / np.ptp(ends)
        self.stops[: self._joints] += -_PAST_RANGE, _PAST_RANGE
        self.hand: Array = self.position.copy()  # where it takes each, or NaN
        self.blocked = np.zeros(len(servos), bool)
        self.part: float | None = None  # the gripper's position at which the fingers meet it
        # Nobody fits a horn at a known angle, and every third servo faces the other way.
        self._random = random.Random(0)
        self.signs = np.where(np.arange(len(servos)) % 3 == 2, -1.0, 1.0)
        self.scale = np.array([each.counts / each.span for each in servos]) * self._gear
        middles = [  # but for a potentiometer, which has two ends
            self._random.uniform(0, each.counts) if each.span == 2 * math.pi else each.counts / 2
            for each in servos
        ]
        self.zeros: Array = middles - self.signs * self.scale * self.stops.mean(axis=1)
        self._stall = np.array([each.rating.stall_torque for each in servos]) * self._gear
        self._unweighed = math.inf
        self._turn_shafts()

    @property
    def joints(self) -> Array:
        return self._to_joints @ self.position[: self._joints]

    def lead(self, joints: Array, gripper: float | None = None) -> None:
        """Have the hand take the arm to these joints, and hold it there."""
        self.hand[: self._joints] = self.model.to_motors @ joints
        if gripper is not None:
            self.hand[-1] = gripper

    def step(self, seconds: float) -> None:
        self._unweighed += seconds
        if self._unweighed >= _WEIGHING:
            self._weigh()
        for servo in self.servos:
            servo.run(seconds)
        self.hand[[servo.on for servo in self.servos]] = math.nan
        drive = (
            self.signs * [servo.current for servo in self.servos] - _DRAG * self._gear * self._speed
        )
        speed = self._speed + (self._stall * drive - self._weight) / self._inertia * seconds
        grip = _FRICTION * self._stall / self._inertia * seconds
        speed -= speed.clip(-grip, grip)
        briskly = _HAND_SPEED / self._gear
        led = ((self.hand - self.position) / seconds).clip(-briskly, briskly)
        speed = np.where(np.isnan(led), speed, led) * ~self.blocked
        position = (self.position + speed * seconds).clip(*self.stops.T)
        if self.part is not None and (gripper := self.model.gripper):
            opening = math.copysign(1, gripper.open - gripper.closed)
            if opening * position[-1] < opening * self.part <= opening * self.position[-1]:
                position[-1] = self.part
        self._speed, self.position = (position - self.position) / seconds, position
        self._turn_shafts()

    def _weigh(self) -> None:
        """Each motor feels its own inertia, and not the others' motion."""
        q, to_joints = self.joints, self._to_joints
        spare = (0, len(self.servos) - self._joints)
        self._weight = np.pad(self.dynamics.gravity(q) @ to_joints, spare)
        links = np.diag(to_joints.T @ self.dynamics.mass_matrix(q) @ to_joints)
        self._inertia = np.pad(links, spare) + _ROTOR * self._stall * self._gear
        self._unweighed = 0.0
        for servo in self.servos:
            servo.flicker = self._random.uniform(-0.4, 0.4)

    def _turn_shafts(self) -> None:
        scale = self.signs * self.scale
        shafts, speeds = self.zeros + scale * self.position, scale * self._speed
        for servo, shaft, speed in zip(self.servos, shafts.tolist(), speeds.tolist(), strict=True):
            servo.shaft, servo.speed = shaft, speed
