"""The driver that both makers' servos share."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import ClassVar

import numpy as np

from arm_controller.hardware.interface import Hardware, HardwareError
from arm_controller.hardware.servo_bus.bus import Bus, BusError, Clock
from arm_controller.hardware.servo_bus.discovery import find_servos
from arm_controller.hardware.servo_bus.joints import ServoFingers, ServoJoint, servo_joints
from arm_controller.hardware.servo_bus.polling import Polling
from arm_controller.hardware.servo_bus.ranges import NarrowRanges
from arm_controller.hardware.servo_bus.servo import Register, Servo
from arm_controller.hardware.servo_bus.settings import ServoBusSettings
from arm_controller.link.codes import Fault
from arm_controller.link.layout import DRIVE_HEALTH
from arm_description.model import ArmModel, Array

_LAG = 0.06  # s by which a servo's own loop trails its goal
_MOST_BUS_LOAD = 0.8
_REPEAT = 20  # writes after which the gripper's effort is sent again, as none is confirmed


class ServoBusHardware(Hardware):
    """Each `write` sends the goals and a request, and the next `read` takes in the replies.

    A servo gets a goal only while it is meant to be on: to some, any goal is an order to switch on.
    """

    Settings = ServoBusSettings
    bus_type: ClassVar[type[Bus]]
    mode, brake_time = "position", 0.0
    droop, free_speed = math.radians(3.0), 10.0
    clock: ClassVar[Clock] = time
    # Made anew with each connection:
    _joints: list[ServoJoint]
    _fingers: ServoFingers | None
    _all: list[ServoJoint]
    _polling: Polling
    _sound: bool  # no servo has failed since
    _effort: int  # what the fingers' servo was last allowed

    def __init__(self, model: ArmModel, settings: ServoBusSettings) -> None:
        super().__init__(model, settings)
        self._settings = settings
        order = self.joint_order(settings.servos)
        by_joint = dict(zip(order, settings.servos.values(), strict=True))
        self._own = [by_joint[j] for j in range(len(self.axes))]
        self._names = {own.id: name for own, name in zip(self._own, model.joint_names, strict=True)}
        if settings.gripper:
            if not model.gripper:
                raise HardwareError(f"the settings have a gripper, and {model.name} has none")
            self._names[settings.gripper.id], self.has_gripper = model.gripper.joint, True
        self.health = np.zeros(len(self._names), DRIVE_HEALTH)
        self._coming_on = self._has_driven = False
        self._writes = 0
        self._bus = self.open_bus(settings.port, settings.baud_rate, settings.timeout)
        try:
            self._connect()
            self._set_timing()
        except BaseException:
            self._bus.close()
            raise
        self.resolution = np.abs([joint.step for joint in self._joints])
        self.axes["referenced"] = True
        self._take_readings()

    @classmethod
    def open_bus(cls, port: str, baud_rate: int, timeout: float) -> Bus:
        return cls.bus_type(port, baud_rate, timeout, cls.clock)

    def read(self) -> None:
        with self._noting_trouble():
            self._polling.receive()
            self._take_readings()
            self._polling.check()
            self._check_alarms()
        self._sound &= bool((self.axes["brake"] | self.axes["powered"]).all())

    def write(self) -> None:
        if self._fingers:
            self._fingers.resume_grip(self.tool[0])
        if self._polling.busy:
            return
        try:
            if self.axes["power"].any():
                self._drive()
            else:
                self._rest()
        finally:
            with self._noting_trouble():
                self._polling.send()

    def locate(self) -> Array:
        return self._located

    def reset(self) -> None:
        """After trouble, connect anew: a servo that lost its power has forgotten its settings."""
        if self._sound:
            return
        self._finish_round()
        self._bus.close()
        settings, barriers = self._settings, self._bus.barriers
        self._bus = self.open_bus(settings.port, settings.baud_rate, settings.timeout)
        self._bus.barriers = barriers  # replies may still be on their way
        self._connect()

    def close(self) -> None:
        """An arm that was found holding, and never enabled, is left as it was."""
        with suppress(HardwareError):
            self._finish_round()
            if self._has_driven and "exit" not in self._settings.hold_on:
                self._switch(self._all, on=False)
                for joint in self._all:
                    self._bus.put(joint.servo, joint.servo.torque_switch, 0)
        self._bus.close()

    def _drive(self) -> None:
        axes, tool, fingers = self.axes, self.tool[0], self._fingers
        commands = dict(zip(self._joints, axes["position"].tolist(), strict=True))
        coming_on = self.stop_cause is None and bool(axes["brake"].all())
        off = [joint for joint in self._all if not joint.servo.powered]
        for joint in off:  # also in the stop that this causes, as any goal may switch one on
            joint.require_in_reach()
        if coming_on or self._coming_on:  # the DSP's first command is where the joint has sunk to
            for joint, command in commands.items():
                joint.take_over(command, self.droop)
        if fingers:
            fingers.holding &= not fingers.arrived  # only here, so it is latched through a stop
            if coming_on and fingers in off:  # a hand may have moved them
                tool["gripper_target"], tool["gripper_max_effort"] = fingers.position, 0.0
            commands[fingers] = float(tool["gripper_target"])
        self._coming_on, self._has_driven = coming_on, True
        goals = {joint: joint.goal(command) for joint, command in commands.items()}
        if fingers:
            self._limit(fingers, fingers.effort(tool))
        self._send("goal", goals)
        if coming_on:
            self._switch(off, on=True)

    def _rest(self) -> None:
        if self.stop_cause is None or self.stop_cause in self._settings.hold_on:
            return
        # Sent whatever they last said, for the sake of one whose replies are lost.
        holds_a_part = self._fingers and self._fingers.holding
        self._switch(self._joints if holds_a_part else self._all, on=False)

    def _limit(self, fingers: ServoFingers, effort: int) -> None:
        self._writes += 1
        if effort != self._effort or self._writes % _REPEAT == 0:
            self._effort = effort
            self._send("effort", {fingers: effort})

    def _switch(self, joints: list[ServoJoint], *, on: bool) -> None:
        self._send("torque_switch", dict.fromkeys(joints, int(on)))

    def _send(self, name: str, values: Mapping[ServoJoint, int]) -> None:
        """In one packet, unless the bus has series that keep this register at different places."""
        packets: dict[Register, dict[int, bytes]] = defaultdict(dict)
        for joint, value in values.items():
            register = getattr(joint.servo, name)
            packets[register][joint.servo.id] = joint.servo.encode(register, value)
        for register, data in packets.items():
            self._bus.write_all(register, data)

    def _check_alarms(self) -> None:
        for index, joint in enumerate(self._all):
            if alarms := joint.servo.alarms:
                text = f"id {joint.servo.id} ({joint.name}) reports {' and '.join(alarms)}"
                now = f"{joint.servo.temperature} °C and {joint.servo.voltage:.1f} V"
                raise BusError(Fault.SERVO_ALARM, f"{text}, at {now}", index)

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except BusError:
            self._sound = False
            raise

    def _take_readings(self) -> None:
        for joint in self._all:
            joint.update()
        assert self.health is not None
        self.health[:] = [
            (each.load, each.servo.temperature, each.servo.voltage, each.servo.powered)
            for each in self._all
        ]
        arm = self.health[: len(self.axes)]
        self.axes["powered"], self.axes["torque"] = arm["powered"], arm["load"] * self._peak
        if self.stamp != self._polling.stamp:
            self.stamp = self._polling.stamp
            self.axes["counter"] = [joint.counter for joint in self._joints]
            self._located = np.array([joint.position for joint in self._joints])
        if self._fingers:
            self._fingers.report(self.tool[0], self.period)

    def _connect(self) -> None:
        bus, model, settings = self._bus, self.model, self._settings
        servos = find_servos(bus, self._names)
        for servo in servos:
            servo.prepare(bus)
            servo.refresh(bus)
        for servo, own in zip(servos, self._own, strict=False):
            self._set_gain(servo, own.gain)
        joints = servo_joints(model, servos, self._own)
        if narrow := NarrowRanges(model, joints):
            raise HardwareError(str(narrow))
        for joint in joints:
            joint.find_aim(bus.get(joint.servo, joint.servo.goal))
        fingers, last = None, servos[-1]
        if settings.gripper and model.gripper:
            fingers = ServoFingers(last, settings.gripper, model.gripper)
            fingers.find_grip(bus.get(last, last.goal), bus.get(last, last.effort))
        self._joints, self._fingers = joints, fingers
        self._peak, self._effort = model.peak_torque, 0
        self._all = [*joints, *filter(None, [fingers])]
        self._polling = Polling(bus, servos, self._names, settings.timeout)
        self.stamp, self._sound = None, True

    def _set_gain(self, servo: Servo, gain: int | None) -> None:
        if gain and gain >= 256**servo.gain.size - 1:
            raise HardwareError(f"a gain of {gain} is too high for the {servo.model}")
        if gain:
            self._bus.put(servo, servo.gain, gain)

    def _set_timing(self) -> None:
        bus, settings, servos = self._bus, self._settings, [each.servo for each in self._all]
        asked = servos if self._polling.together else servos[:1]
        self.period = settings.period or (0.01 if self._polling.together else 0.005)
        down = 4 * (bus.overhead + 3) + len(servos) * (servos[0].goal.size + 2)
        up = sum(bus.overhead + servo.blocks[0].size for servo in asked)
        busy = bus.wire_time(down + up) + sum(servo.reply_delay for servo in asked)
        if busy > _MOST_BUS_LOAD * self.period:
            raise HardwareError(
                f"{len(servos)} servos at {bus.baud_rate} baud take {1000 * busy:.1f} ms of each "
                f"{1000 * self.period:g} ms; give a longer `period` or a higher baud rate"
            )
        round_time = self.period * len(servos) / len(asked)
        self.delay = _LAG + 2 * round_time
        degree = math.radians(1) / self.units.radians
        usual = {"following_error": 12 * degree, "overtravel": 5 * degree, "arrival": 4 * degree}
        # The bus names its own silence first, and a servo guards itself against overload.
        usual |= {"hardware_silence": 3 * settings.timeout + round_time, "overload": 1e9}
        usual |= {"lateness": settings.timeout}
        stated = self.thresholds.model_dump(exclude_none=True)
        self.thresholds = self.thresholds.model_copy(update=usual | stated)

    def _finish_round(self) -> None:
        with suppress(BusError):
            while self._polling.busy:
                self.clock.sleep(0.001)
                self._polling.receive()
