"""Joints whose range goes beyond the limits stored in their servos, where a move would fail."""

import math
from collections.abc import Sequence

import numpy as np

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.joints import ServoJoint, motor_ranges
from arm_description.files.editing.deriving import Keys
from arm_description.files.editing.text import written
from arm_description.files.units import Units
from arm_description.model import ArmModel

_WIDEN = "or widen the limits with the guided `arm bus zero`"


class NarrowRanges:
    """The range that each such joint may keep. It is false if there is no such joint."""

    def __init__(self, model: ArmModel, joints: Sequence[ServoJoint]) -> None:
        self._model, self._ranges = model, dict[int, tuple[float, float]]()
        endless = np.isinf(model.upper - model.lower)
        for joint, row, *ends in zip(joints, model.to_motors, *motor_ranges(model), strict=True):
            if joint.covers(*((-math.inf, math.inf) if endless[row != 0].any() else ends)):
                continue
            limits = f"the limits stored in id {joint.servo.id} ({joint.name})"
            j, *others = np.flatnonzero(row).tolist()
            if others:
                names = " or ".join(model.joint_names[k] for k in (j, *others))
                raise HardwareError(
                    f"{limits} are too narrow for the joints that it moves; "
                    f"narrow the `range` of {names} in the arm's file, {_WIDEN}"
                )
            low, high = sorted(np.divide(joint.reach, row[j]))
            tenth = float(Units().joints(model.prismatic[j])) / 10
            low = max(math.ceil(low / tenth) * tenth, model.lower[j])
            high = min(math.floor(high / tenth) * tenth, model.upper[j])
            if low >= high:
                raise HardwareError(f"{limits} leave none of its range; check its `zero`, {_WIDEN}")
            self._ranges[j] = low, high

    def __bool__(self) -> bool:
        return bool(self._ranges)

    def __str__(self) -> str:
        ranges = self._in(Units()).items()
        entries = ", ".join(f"{name}: {{range: [{a:g}, {b:g}]}}" for name, (a, b) in ranges)
        return (
            "the limits stored in the servos are narrower than the joints' ranges; put "
            f"`joints: {{{entries}}}` in the arm's file (these are degrees or mm), {_WIDEN}"
        )

    def keys(self, units: Units) -> Keys:
        """For `derive_arm_file`."""
        return {("joints", name, "range"): ends for name, ends in self._in(units).items()}

    def _in(self, units: Units) -> dict[str, list[float]]:
        model, unit = self._model, units.joints(self._model.prismatic)
        return {
            model.joint_names[j].removeprefix(model.prefix): [written(end, unit[j]) for end in ends]
            for j, ends in self._ranges.items()
        }
