"""What the loops with fuzzy rules share: inference runs once, on the host, to make tables.

The DSP only interpolates in those. Each is square, with a row for each error and a column for
each rate, both from -1 to 1.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

import numpy as np

from arm_controller.dsp.loops import find_loop
from arm_controller.dsp.loops.interface import GainError, PositionLoop
from arm_controller.fuzzy.inference import infer
from arm_controller.fuzzy.packing import FIS, pack, unpack
from arm_controller.fuzzy.system import FuzzyError, FuzzySystem, FuzzyVariable
from arm_controller.jit import kernel
from arm_controller.link.layout import GAINS_PAGE
from arm_description.model import Array

#: Points across a table: the most at which all tables fit the link. Evenly spaced sets have their
#: corners on the first.
GRIDS = (97, 61, 37)
_ROOM = math.prod(GAINS_PAGE["values"].shape) - 256  # the rest is for the other gains


class RuleLoop(PositionLoop):
    """A loop that has a fuzzy system of the error and its rate for each joint."""

    #: What the tables of one system are for.
    outputs: ClassVar[tuple[str, ...]]
    #: Makes a system that suits it, from a number of sets and their shape.
    textbook: ClassVar[Callable[..., FuzzySystem]]
    #: Gains that describe the loop's own system, and so mean nothing to a joint that has a `fis`.
    rule_gains: ClassVar[tuple[str, ...]] = ()

    def __init__(self, gains: Mapping[str, Array], period: float) -> None:
        super().__init__(gains, period)
        table, count = np.ascontiguousarray(gains["table"]), len(self.outputs)
        if table.ndim != 2 or table.shape[1] < 2 or len(table) % (count * table.shape[1]):
            raise GainError("table", f"must be squares of at least 2 by 2, not {table.shape}")
        self._tables = table.reshape(-1, count, table.shape[1], table.shape[1])
        if not np.isin(gains["system"], np.arange(len(self._tables))).all():
            raise GainError("system", "must be the number of a table")

    def tables_of(self, joint: int) -> Array:
        return self._tables[int(self.gains["system"][joint])]

    @classmethod
    @abstractmethod
    def own_system(cls, gains: Mapping[str, Array]) -> FuzzySystem:
        """For the joints that have no `fis`."""

    @classmethod
    @abstractmethod
    def tabulate(cls, system: FuzzySystem, grid: int) -> Array:
        """A table for each of `outputs`. Raises `FuzzyError` if the system does not suit."""

    @classmethod
    @abstractmethod
    def scaled(cls, gains: Mapping[str, Array], joint: int, tables: Array) -> dict[str, Array]:
        """What a joint's tables stand for, by name and in SI units."""

    @classmethod
    def error_at(cls, gains: Mapping[str, Array], joint: int, x: Array) -> Array:
        """The errors that come to the tables as `x`."""
        return x * gains["error_scale"][joint]

    @classmethod
    def doubts(cls, gains: Mapping[str, Array]) -> list[str]:
        """What looks like a slip in gains that `prepare` takes."""
        return []

    @classmethod
    def systems(cls, gains: Mapping[str, Array]) -> list[FuzzySystem]:
        """The one that each joint runs."""
        return [system or cls.own_system(gains) for system in given_systems(gains)]

    @classmethod
    def in_systems(cls, gains: Mapping[str, Array]) -> dict[str, Array]:
        """Gains that do the same, with a `fis` for every joint."""
        return {**gains, FIS: pack(cls.systems(gains))}

    @classmethod
    def prepare(cls, gains: Mapping[str, Array]) -> dict[str, Array]:
        given = given_systems(gains)
        distinct = list(dict.fromkeys(given))
        grid = next(g for g in GRIDS if len(distinct) * len(cls.outputs) * g**2 <= _ROOM)
        try:
            tables = [
                cls.tabulate(system, grid) if system else cls._own_tables(gains, grid)
                for system in distinct
            ]
        except FuzzyError as error:
            raise GainError(FIS, f"cannot be used: {error}") from None
        return {name: gains[name] for name in (*cls.positive, *cls.non_negative)} | {
            "table": np.reshape(tables, (-1, grid)),
            "system": np.array([distinct.index(system) for system in given], float),
        }

    @classmethod
    def _own_tables(cls, gains: Mapping[str, Array], grid: int) -> Array:
        return cls.tabulate(cls.own_system(gains), grid)


def rule_loop(name: str) -> type[RuleLoop]:
    """As `find_loop`, for one that must have rules."""
    if not issubclass(kind := find_loop(name), RuleLoop):
        raise FuzzyError(f"the {name} loop has no fuzzy rules; choose fuzzy or fuzzy_pid")
    return kind


def given_systems(gains: Mapping[str, Array]) -> list[FuzzySystem | None]:
    return unpack(gains[FIS]) if FIS in gains else [None] * len(gains["error_scale"])


def span(variable: FuzzyVariable) -> tuple[float, float]:
    """The value that stands for none, which is 0 if the range has both signs, and the way to 1."""
    low, high = variable.low, variable.high
    middle = 0.0 if low < 0 < high else (low + high) / 2
    return middle, max(high - middle, middle - low)


def widened(output: FuzzyVariable, table: Array) -> FuzzyVariable:
    """MATLAB does not hold a Sugeno system to its output's range, so people leave that at [0 1]."""
    return replace(output, low=min(output.low, table.min()), high=max(output.high, table.max()))


@lru_cache(maxsize=32)
def sample(system: FuzzySystem, grid: int) -> Array:
    """Each output in its own units. The result is shared, and so read-only."""
    if len(system.inputs) != 2:
        raise FuzzyError(f"a loop has 2 inputs, the error and its rate, not {len(system.inputs)}")
    axes = []
    for variable in system.inputs:
        middle, reach = span(variable)
        axes.append((middle + reach * np.linspace(-1, 1, grid)).clip(variable.low, variable.high))
    points = np.array(np.meshgrid(*axes, indexing="ij"))
    tables = infer(system, *points)
    if (silent := np.isnan(tables).any(axis=0)).any():
        # A set's foot may stand on the very end of the range. Just inside, its rules fire.
        middles = np.array([[span(variable)[0]] for variable in system.inputs])
        tables[:, silent] = infer(system, *(middles + (points[:, silent] - middles) * (1 - 1e-6)))
    if len(gaps := points[:, np.isnan(tables).any(axis=0)].T):
        places = zip(system.inputs, gaps[len(gaps) // 2], strict=True)
        where = " and ".join(f"{variable.name} is {value:.3g}" for variable, value in places)
        raise FuzzyError(f"no rule fires where {where}")
    tables.flags.writeable = False
    return tables


@kernel
def look_up(table: Array, x: float, y: float) -> float:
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
