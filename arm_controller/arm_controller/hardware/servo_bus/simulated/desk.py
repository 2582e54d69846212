"""A simulated arm on its desk: servos, wire, mechanism, and words that stand in for hands."""

import math
import os
import select
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.simulated.dynamixel import XSeries
from arm_controller.hardware.servo_bus.simulated.feetech import Scs, Sts
from arm_controller.hardware.servo_bus.simulated.firmware import Firmware, Rating
from arm_controller.hardware.servo_bus.simulated.line import Line
from arm_controller.hardware.servo_bus.simulated.mechanism import DeskMechanism
from arm_description.errors import ArmError, suggest
from arm_description.files.units import Units
from arm_description.model import ArmModel

MODELS: dict[str, tuple[type[Firmware], Rating]] = {
    "sts3215": (Sts, Rating(777, 7.4, 1.9, 52, 32)),
    "scs0009": (Scs, Rating(1284, 6.0, 0.23, 100, 15)),
    "xl330-m288": (XSeries, Rating(1200, 5.0, 0.52, 103, 400)),
    "xl430-w250": (XSeries, Rating(1060, 12.0, 1.5, 61, 640)),
    "xm430-w350": (XSeries, Rating(1020, 12.0, 4.1, 46, 800)),
}
WORDS = {
    "pose": "pose ANGLE ...: a hand takes each joint there, and holds the arm",
    "turn": "turn JOINT ANGLE: it turns one joint, or the gripper, by so much",
    "drop": "drop: it lets go",
    "part": "part ANGLE: the fingers meet a part there; with no angle, it is gone",
    "block": "block JOINT: something is in its way",
    "heat": "heat ID DEGREES: that servo is so hot",
    "mute": "mute ID: its data wire breaks",
    "noise": "noise PERCENT: so many replies are damaged",
    "only": "only NUMBER: the servo that is so far from the base is alone on the bus",
    "unplug": "unplug: the USB cable is pulled",
    "mend": "mend: every cable is back, and nothing blocks or disturbs",
    "show": "show: where the joints truly are",
}
_STEP = 0.005  # s
_LONGEST_GAP = 0.2  # s that is made up for


class Desk:
    """It is also a clock, on which time passes only in `sleep`; `serve` runs it by the real one."""

    def __init__(
        self,
        model: ArmModel,
        port: Path,
        servo: str,
        *,
        new: bool = False,
        gears: Mapping[str, float] | None = None,
    ) -> None:
        """Servos that are `new` all have id 1 and the factory's baud rate.

        `gears` has the turns of a servo for one of its joint, where that is not 1.
        """
        if servo.lower() not in MODELS:
            raise HardwareError(f"no servo {servo!r:.40} is simulated; {suggest(servo, MODELS)}")
        kind, rating = MODELS[servo.lower()]
        self._names = [*model.joint_names, *([model.gripper.joint] if model.gripper else [])]
        ids = range(1, len(self._names) + 1)
        self.servos = [kind(rating, 1) if new else kind(rating, id_, 1_000_000) for id_ in ids]
        self._places = {name.removeprefix(model.prefix): j for j, name in enumerate(self._names)}
        self._places |= {"gripper": len(ids) - 1} if model.gripper else {}
        ratios = {self._index(name): ratio for name, ratio in (gears or {}).items()}
        if not all(0.1 <= ratio <= 20 for ratio in ratios.values()):
            raise ArmError("a gear after a servo must be from 0.1 to 20")
        self.mechanism = DeskMechanism(model, self.servos, ratios)
        self._units = Units().joints([model.joint(n).kind == "prismatic" for n in self._names])
        self.line = Line(port, self.servos)
        self.line.lockstep = True
        self._now = self._moved = 0.0

    def close(self) -> None:
        self.line.unplug()

    def monotonic(self) -> float:
        return self._now

    def sleep(self, seconds: float, /) -> None:
        self.line.serve(self._now)
        self._pass(seconds)

    def serve(self, words: int, say: Callable[[str], None]) -> None:
        """Run in real time for ever, and obey each line that comes from a file descriptor."""
        self.line.lockstep, typed, then, sources = False, b"", time.monotonic(), [words]
        while True:
            wait = min(2 * _STEP, (self.line.due or math.inf) - self._now)
            ports = [self.line.master] * (self.line.master >= 0)
            ready = select.select(sources + ports, [], [], max(wait, 0.0))[0]
            now = time.monotonic()
            self._pass(min(now - then, _LONGEST_GAP))
            then = now
            if words in ready:
                more = os.read(words, 4096)
                *lines, typed = (typed + more).split(b"\n")
                sources = sources if more else []
                for line in filter(bytes.strip, lines):
                    try:
                        say(self.obey(line.decode(errors="replace")))
                    except ArmError as error:
                        say(f"error: {error}")

    def obey(self, text: str) -> str:
        """Do what one of `WORDS` says. Angles are in degrees, and lengths in millimetres."""
        word, *rest = text.split()
        if (word := word.lower()) not in WORDS:
            raise ArmError(f"there is no {word!r:.40}; {suggest(word, WORDS)}")
        try:
            return getattr(self, f"_{word}")(*rest) or "done"
        except (TypeError, ValueError, IndexError):
            raise ArmError(f"write {WORDS[word]}") from None

    def _pass(self, seconds: float) -> None:
        self._now += seconds
        while self._moved + _STEP <= self._now + 1e-9:
            self._moved += _STEP
            self.mechanism.step(_STEP)
        self.line.serve(self._now)

    def _pose(self, *angles: str) -> None:
        joints = len(self.mechanism.joints)
        pose = np.reshape([_number(angle) for angle in angles], joints)
        self.mechanism.lead(pose * self._units[:joints])

    def _turn(self, joint: str, angle: str) -> None:
        mechanism, j = self.mechanism, self._index(joint)
        turn = np.eye(len(self._names))[j] * _number(angle) * self._units
        joints = len(mechanism.joints)
        turn[:joints] = mechanism.model.to_motors @ turn[:joints]
        mechanism.hand = (
            np.where(np.isnan(mechanism.hand), mechanism.position, mechanism.hand) + turn
        )

    def _drop(self) -> None:
        self.mechanism.hand[:] = math.nan

    def _part(self, angle: str | None = None) -> None:
        self.mechanism.part = None if angle is None else _number(angle) * self._units[-1]

    def _block(self, joint: str) -> None:
        self.mechanism.blocked[self._index(joint)] = True

    def _heat(self, id_: str, degrees: str) -> None:
        self._servo(id_).temperature = min(max(_number(degrees), 0), 150)

    def _mute(self, id_: str) -> None:
        self._servo(id_).mute = True

    def _noise(self, percent: str) -> None:
        self.line.noise = _number(percent) / 100

    def _only(self, number: str) -> None:
        alone = self.servos[range(1, len(self.servos) + 1).index(int(number))]
        for servo in self.servos:
            servo.mute = servo is not alone

    def _unplug(self) -> None:
        self.line.unplug()

    def _mend(self) -> None:
        self.line.plug()
        self.line.noise, self.mechanism.blocked[:] = 0.0, False
        for servo in self.servos:
            servo.mute = False

    def _show(self) -> str:
        joints = self.mechanism.joints
        shown = np.append(joints, self.mechanism.position[len(joints) :]) / self._units
        return ", ".join(f"{n} {value:.1f}" for n, value in zip(self._names, shown, strict=True))

    def _index(self, joint: str) -> int:
        if joint in self._names:
            return self._names.index(joint)
        if joint not in self._places:
            raise ArmError(f"there is no joint {joint!r:.40}; {suggest(joint, self._places)}")
        return self._places[joint]

    def _servo(self, id_: str) -> Firmware:
        return [servo for servo in self.servos if servo.id == int(id_)][0]  # noqa: RUF015


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value
