"""The fuzzy position loop."""

import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from arm_controller.dsp.loops import rule_table
from arm_controller.dsp.loops.interface import GainError, by_joint, check_lengths
from arm_controller.dsp.loops.surfaces import (
    GRIDS,
    RuleLoop,
    given_systems,
    look_up,
    sample,
    span,
    widened,
)
from arm_controller.fuzzy.packing import FIS, pack
from arm_controller.fuzzy.system import FuzzyError, FuzzySystem
from arm_controller.fuzzy.textbook import REACH, pd_system
from arm_controller.jit import kernel
from arm_controller.link.layout import Records, struct
from arm_description.model import ArmModel, Array

_SCALES = struct(error_scale="f8", knee="f8", rate_scale="f8", output_scale="f8", system="i8")
_OFFSET = 0.1  # the most output at rest that is put down to roughly drawn sets, and taken off
_FAINT = 0.1  # of the greatest output: less is put down to the same, whatever its sign
_SIGNS = "the error is the command minus the position, so a positive one needs a positive output"


class FuzzyLoop(RuleLoop):
    """Scales the error and its rate into [-1, 1] and looks the correction up in a table.

    The error is shaped like a square root, which is how a joint brakes in the least time, and
    straightens below `knee` so that the gain at zero is finite.
    """

    positive = tunable = in_joint_units = ("error_scale", "knee", "rate_scale", "output_scale")
    with_torque = MappingProxyType({"error_scale": 0.17, "rate_scale": 30.0})
    words = MappingProxyType({"rules": rule_table.SETS})
    outputs, rule_gains = ("output",), rule_table.NAMES
    textbook = staticmethod(pd_system)

    def __init__(self, gains: Mapping[str, Array], period: float) -> None:
        super().__init__(gains, period)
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
            **rule_table.default_rule_base(),
            FIS: pack([None] * len(speed)),
        }

    @classmethod
    def own_system(cls, gains: Mapping[str, Array]) -> FuzzySystem:
        return rule_table.as_system(gains)

    @classmethod
    def tabulate(cls, system: FuzzySystem, grid: int) -> Array:
        """The output's range is stretched over that of the default system."""
        if len(system.outputs) != 1:
            raise FuzzyError(f"the fuzzy loop has 1 output, not {len(system.outputs)}")
        tables = sample(system, grid)
        middle, reach = span(widened(system.outputs[0], tables))
        tables = _centred((tables - middle) * (REACH / reach))
        if _repels(tables[0]):
            raise FuzzyError(f"it drives the joint away: {_SIGNS}")
        return tables

    @classmethod
    def _own_tables(cls, gains: Mapping[str, Array], grid: int) -> Array:
        try:
            return _centred(sample(cls.own_system(gains), grid))
        except FuzzyError as error:
            raise GainError("rules", f"cannot be used with these sets: {error}") from None

    @classmethod
    def doubts(cls, gains: Mapping[str, Array]) -> list[str]:
        doubts, grid = [], GRIDS[0]
        error, rate = np.meshgrid(*[np.linspace(-1, 1, grid)] * 2, indexing="ij")
        for system in dict.fromkeys(given_systems(gains)):
            (table,) = cls.tabulate(system, grid) if system else cls._own_tables(gains, grid)
            # While the error shrinks, an output against it is braking.
            pull = np.sign(error) * table * (error * rate >= 0)
            if pull.min() < -_FAINT * abs(table).max():
                worst = pull.argmin()
                doubts.append(
                    f"the rules{f' of {system.name}' if system else ''} drive the joint away where "
                    f"the error is {error.flat[worst]:.2g} and its rate {rate.flat[worst]:.2g}, "
                    f"of -1 to 1: {_SIGNS}"
                )
        return doubts

    @classmethod
    def in_systems(cls, gains: Mapping[str, Array]) -> dict[str, Array]:
        stretch = span(cls.own_system(gains).outputs[0])[1] / REACH  # which `tabulate` takes out
        factors = [1.0 if system else stretch for system in given_systems(gains)]
        return super().in_systems(gains) | {"output_scale": gains["output_scale"] * factors}

    @classmethod
    def scaled(cls, gains: Mapping[str, Array], joint: int, tables: Array) -> dict[str, Array]:
        return {"correction": gains["output_scale"][joint] * tables[0]}

    @classmethod
    def error_at(cls, gains: Mapping[str, Array], joint: int, x: Array) -> Array:
        scale, knee = gains["error_scale"][joint], gains["knee"][joint]
        return np.sign(x) * ((abs(x) * math.sqrt(scale) + math.sqrt(knee)) ** 2 - knee)

    def correct(self, error: Array, error_rate: Array, correction: Array) -> None:
        _correct(self._tables, self._scales, error, error_rate, correction)


def _centred(tables: Array) -> Array:
    middle = tables.shape[1] // 2
    if abs(at_rest := tables[0, middle, middle]) > _OFFSET:
        raise FuzzyError(f"the output is {at_rest:.3f}, not 0, at rest: the arm would not hold")
    return tables - at_rest


def _repels(table: Array) -> bool:
    """Whether a joint that stands off its command, on either side, is first pushed further off."""
    middle = len(table) // 2
    for pull in table[middle:, middle], -table[middle::-1, middle]:
        if pull[np.argmax(abs(pull) > _FAINT * abs(pull).max())] < -1e-9:
            return True
    return False


@kernel
def _correct(tables: Array, scales: Records, error: Array, rate: Array, correction: Array) -> None:
    check_lengths(scales, error, rate, correction)
    for j, scale in enumerate(scales):
        size = math.sqrt(abs(error[j]) + scale.knee) - math.sqrt(scale.knee)
        x = math.copysign(size, error[j]) / math.sqrt(scale.error_scale)
        output = look_up(tables[scale.system, 0], x, rate[j] / scale.rate_scale)
        correction[j] = scale.output_scale * output
