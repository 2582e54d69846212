"""The guided step that finds which servo turns which joint, which way, and from what zero."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.bus import Bus
from arm_controller.hardware.servo_bus.joints import motor_ranges
from arm_controller.hardware.servo_bus.servo import Servo
from arm_controller.hardware.servo_bus.settings import GripperServo, JointServo
from arm_description.model import ArmModel, Array
from arm_kinematics import Kinematics

#: Shows a person what to do, and returns once it is done.
Ask = Callable[[str], object]

_TURN_DEGREES = 20  # that a person is asked for
_LEAST_TURN = math.radians(10)
_LEAST_MATCH = 0.6  # the cosine between how a servo moved and how its motor should have
_MARGIN = math.radians(3)  # that a joint may be pushed past its range
_TURNS = [
    (f"anticlockwise, seen from {side}", f"clockwise, seen from {side}")
    for side in ("the front", "the arm's left", "above")
]
_WAYS = ("forward", "back"), ("to the arm's left", "to the arm's right"), ("up", "down")


class Zeroing:
    """The servos must have their torque off for `run`. Nothing is stored in them.

    All that is slow is done beforehand: a hand holds each pose only until it has pressed Enter.
    """

    def __init__(self, bus: Bus, servos: Sequence[Servo], model: ArmModel, ask: Ask) -> None:
        if model.prismatic.any():
            raise HardwareError("a sliding joint has no guided step; write its settings by hand")
        self._bus, self._servos, self._model, self._ask = bus, servos, model, ask
        self._steps = np.array([servo.span / servo.counts for servo in servos])
        self._pose = np.zeros(len(model.joint_names)).clip(model.lower, model.upper)
        # Against an end stop, a person would turn the other way, and the joint come out reversed.
        above, below = model.upper - self._pose, self._pose - model.lower
        self._ways = np.where(above < np.minimum(below, math.radians(_TURN_DEGREES)), -1, 1)
        self._prompts = self._directions()
        self._counts = np.zeros(len(servos))  # at the last Enter

    def run(
        self, gear: Callable[[str], float]
    ) -> tuple[dict[str, JointServo], GripperServo | None]:
        """`gear` gives each joint's, by its name in the settings."""
        model, servos = self._model, self._servos
        pose = zip(model.joint_names, np.degrees(self._pose), strict=True)
        but = "".join(f", but {name} at {angle:.0f} degrees" for name, angle in pose if angle)
        start = self._after(f"Hold the arm with every joint at zero{but}.")
        turns = np.array([self._turn(text) for text in self._prompts]).T * self._ways
        # Each motor's row of the coupling says with which joints it turns.
        wanted = np.sign(model.to_motors)
        match = _unit(wanted) @ _unit(turns / abs(turns).max(axis=0)).T
        chosen = linear_sum_assignment(abs(match), maximize=True)[1]
        joints = {}
        for j, (name, s) in enumerate(zip(model.joint_names, chosen, strict=True)):
            if abs(match[j, s]) < _LEAST_MATCH:
                raise HardwareError(
                    f"no servo moved with {name} alone; start again, and turn one joint at a time"
                )
            key = name.removeprefix(model.prefix)
            step = math.copysign(self._steps[s], match[j, s]) / gear(key)
            zero = round(start[s] - (model.to_motors @ self._pose)[j] / step)
            joints[key] = JointServo(id=servos[s].id, zero=zero, reverse=step < 0, gear=gear(key))
        spare = [s for s in range(len(servos)) if s not in chosen]
        return joints, self._gripper(spare) if model.gripper and spare else None

    def _gripper(self, spare: list[int]) -> GripperServo:
        closed = self._after("Close the gripper fully.")
        turn = self._turn("Open the gripper fully.", spare)
        s = max(spare, key=lambda each: abs(turn[each]))
        opened = round(closed[s] + turn[s] / self._steps[s])
        return GripperServo(id=self._servos[s].id, open=opened, closed=closed[s])

    def _turn(self, text: str, among: slice | list[int] = slice(None)) -> Array:
        """How far each servo turns, the short way, while a person does something."""
        before = self._counts
        while True:
            turn = (self._after(text) - before) * self._steps
            endless = [servo.endless for servo in self._servos]
            turn = np.where(endless, (turn + math.pi) % (2 * math.pi) - math.pi, turn)
            if abs(turn[among]).max() >= _LEAST_TURN:
                return turn
            text = "No servo has turned by 10 degrees yet. Go further."

    def _after(self, text: str) -> Array:
        """The counts, as soon as a person has done something."""
        self._ask(text)
        for servo in self._servos:
            servo.take(servo.position, self._bus.read(servo.id, servo.position))
        self._counts = np.array([servo.count for servo in self._servos])
        return self._counts

    def _directions(self) -> list[str]:
        """The way to turn each joint, in words. Front is the base's x, and left its y."""
        texts = []
        columns = Kinematics(self._model).jacobian(self._pose).T * self._ways[:, None]
        for name, column in zip(self._model.joint_names, columns, strict=True):
            sweep, axis = column[:3], column[3:]
            text = f"Turn {name} about {_TURN_DEGREES} degrees {_word(axis, _TURNS)}"
            if np.linalg.norm(sweep) > 0.03:
                text += f", so that the tool goes {_word(sweep, _WAYS)}"
            texts.append(f"{text}.")
        return texts


def make_room(
    bus: Bus,
    servos: Sequence[Servo],
    model: ArmModel,
    joints: dict[str, JointServo],
    gripper: GripperServo | None,
) -> list[Servo]:
    """Have each servo take every goal in its joint's range. Returns those that had to change."""
    by_id, changed = {servo.id: servo for servo in servos}, []
    ends = {gripper.id: [gripper.open, gripper.closed]} if gripper else {}
    for own, *reach in zip(joints.values(), *motor_ranges(model), strict=True):
        servo = by_id[own.id]
        ends[own.id] = [own.zero + end / own.step(servo.span / servo.counts) for end in reach]
    for id_, counts in ends.items():
        servo = by_id[id_]
        margin = _MARGIN * servo.counts / servo.span
        margin = min(margin, (servo.counts - 2 - np.ptp(counts)) / 2)
        low, high = round(min(counts) - margin), round(max(counts) + margin)
        changed += [servo] * servo.make_room(bus, low, high)
        if not servo.reaches(round(low + max(margin, 0)), round(high - max(margin, 0))):
            raise HardwareError(
                f"id {id_} cannot turn through its joint's range; fit its horn nearer the middle"
            )
    return changed


def _unit(rows: Array) -> Array:
    """A short row, of a servo that only trembled, stays short."""
    return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(0.3)


def _word(vector: Array, words: Sequence[tuple[str, str]]) -> str:
    axis = int(abs(vector).argmax())
    return words[axis][int(vector[axis] < 0)]
