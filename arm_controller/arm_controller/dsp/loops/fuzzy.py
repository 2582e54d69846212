"""The fuzzy position loop."""

import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from arm_controller.dsp.loops.interface import GainError, PositionLoop, by_joint, check_lengths
from arm_controller.dsp.loops.mamdani import SETS, compile_table, default_rule_base
from arm_controller.jit import kernel
from arm_controller.link.layout import Records, struct
from arm_description.model import ArmModel, Array

_SCALES = struct(error_scale="f8", knee="f8", rate_scale="f8", output_scale="f8")


class FuzzyLoop(PositionLoop):
    """Scales the error and its rate into [-1, 1] and looks the correction up in `table`.

    The error is shaped like a square root, which is how a joint brakes in the least time, and
    straightens below `knee` so that the gain at zero is finite.
    """

    positive = tunable = in_joint_units = ("error_scale", "knee", "rate_scale", "output_scale")
    words = MappingProxyType({"rules": SETS})

    def __init__(self, gains: Mapping[str, Array], period: float) -> None:
        super().__init__(gains, period)
        self._table = table = np.ascontiguousarray(gains["table"])
        if len(table) < 2 or table.shape != (len(table), len(table)):
            raise GainError("table", f"must be square and at least 2 by 2, not {table.shape}")
        self._scales = by_joint(gains, _SCALES)

    @classmethod
    def default_gains(cls, model: ArmModel) -> dict[str, Array]:
        speed, braking = model.max_velocity, 2 * model.max_acceleration
        gain = np.array([2 * np.pi * drive.bandwidth / 3 for drive in model.drives])
        return {
            "error_scale": speed**2 / (2 * braking),
            "knee": 1.125 * braking / gain**2,
            "rate_scale": 5 * speed,
            "output_scale": speed.copy(),
            **default_rule_base(),
        }

    @classmethod
    def prepare(cls, gains: Mapping[str, Array]) -> dict[str, Array]:
        return {name: gains[name] for name in cls.tunable} | {"table": compile_table(gains)}

    def correct(self, error: Array, error_rate: Array, correction: Array) -> None:
        _correct(self._table, self._scales, error, error_rate, correction)


@kernel
def _correct(table: Array, scales: Records, error: Array, rate: Array, correction: Array) -> None:
    check_lengths(scales, error, rate, correction)
    for j, scale in enumerate(scales):
        size = math.sqrt(abs(error[j]) + scale.knee) - math.sqrt(scale.knee)
        x = math.copysign(size, error[j]) / math.sqrt(scale.error_scale)
        correction[j] = scale.output_scale * _look_up(table, x, rate[j] / scale.rate_scale)


@kernel
def _look_up(table: Array, x: float, y: float) -> float:
    """Bilinear interpolation in a square table over [-1, 1], held constant outside it."""
    if math.isnan(x) or math.isnan(y):
        return math.nan  # as an index it would be anywhere
    cells = len(table) - 1
    row, column = (min(max(x, -1.0), 1.0) + 1) / 2 * cells, (min(max(y, -1.0), 1.0) + 1) / 2 * cells
    i, j = min(int(row), cells - 1), min(int(column), cells - 1)
    u, v = row - i, column - j
    near = (1 - v) * table[i, j] + v * table[i, j + 1]
    far = (1 - v) * table[i + 1, j] + v * table[i + 1, j + 1]
    return (1 - u) * near + u * far
