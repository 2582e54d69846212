"""What a program's expressions, points and patterns come to at one moment."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import product
from typing import Any

from arm_description.files.expressions import Expression, ExpressionError, kind_of, require
from arm_description.files.formulas import Formula, worked_out
from arm_motion.programs.logic.names import BRACES, HOME
from arm_motion.programs.schema import Pattern, Point, ProgramFile
from arm_motion.programs.step import Step, field_of

MAX_PLACES = 100_000  # in a pattern
MAX_MESSAGE = 1000  # characters

Value = float | bool | str | Point
Variables = Mapping[str, Value]


class SignalsNeeded(Exception):
    """The value depends on a signal, and none were given."""


class Values:
    """`signals` are by name, or None if they have not been read."""

    def __init__(
        self,
        file: ProgramFile,
        home: Point,
        variables: Variables,
        signals: Mapping[str, bool] | None = None,
    ) -> None:
        self._file, self._home, self._variables, self._signals = file, home, variables, signals

    @classmethod
    def at_start(cls, file: ProgramFile, home: Point) -> "Values":
        """For a preview: with the variables that need no signal."""
        variables: dict[str, Value] = {}
        values = cls(file, home, variables)
        for name, value in file.variables.items():
            with suppress(SignalsNeeded, ExpressionError):
                variables[name] = values.of(value)
        return values

    def of(self, given: Expression | Point) -> Value:
        if isinstance(given, Point) or given in self._file.points:
            return self.place(given)
        return given.value(self._look_up, self._file.units.radians)

    def holds(self, condition: Expression) -> bool:
        return bool(require(self.of(condition), bool, condition))

    def settled(self, step: Step) -> Any:
        """A step's value, with a number for each formula and a point for each target."""
        section = field_of(worked_out(step.instruction, self._number), step.kind)
        changes: dict[str, Any] = {}
        for key in ("to", "via", "centre"):
            if isinstance(where := getattr(section, key, None), str):
                changes[key] = self.place(where)
        if points := getattr(section, "points", None):
            changes["points"] = list(map(self.place, points))
        return section.model_copy(update=changes) if changes else section

    def place(self, where: str | Point) -> Point:
        if isinstance(where, str) and where in self._file.points:
            where = self._file.points[where]
        elif isinstance(where, str):
            if not isinstance(value := self._look_up(where), Point):
                raise ExpressionError(f"{where} must be a place, and is {kind_of(value)}")
            return value
        try:
            return worked_out(where, self._number)
        except RecursionError:
            raise ExpressionError("a point is worked out from itself") from None

    def places(self, name: str) -> list[Point]:
        """Those of a pattern, in their order."""
        given = self._file.patterns[name]
        if not isinstance(given, Pattern):
            return list(map(self.place, given))
        pattern: Pattern = worked_out(given, self._number)
        if not (pattern.grid and pattern.pitch):
            points = map(self.place, pattern.points or ())
            return [p.model_copy(update={"frame": p.frame or pattern.frame}) for p in points]
        if math.prod(max(count, 1) for count in pattern.grid) > MAX_PLACES:
            raise ExpressionError(f"{name} has more than the limit of {MAX_PLACES:,} places")
        first = Point(
            xyz=pattern.xyz, rpy=pattern.rpy, direction=pattern.direction, frame=pattern.frame
        )
        rows = zip(pattern.xyz, pattern.pitch, pattern.grid, strict=True)
        xs, ys, zs = ([start + pitch * i for i in range(count)] for start, pitch, count in rows)
        return [first.model_copy(update={"xyz": (x, y, z)}) for z, y, x in product(zs, ys, xs)]

    def text(self, template: str) -> str:
        text = BRACES.sub(lambda found: shown(self.of(Expression(found[1]))), template)
        return text[:MAX_MESSAGE]

    def _number(self, formula: Formula) -> Any:
        return require(self.of(formula), formula.kind, formula)

    def _look_up(self, name: str) -> Value:
        if name in self._variables:
            return self._variables[name]
        if name in self._file.points:
            return self.place(name)
        if name == HOME:
            return self._home
        if self._signals is None:
            raise SignalsNeeded
        if name not in self._signals:
            raise ExpressionError(f"'{name}' has no value yet")
        return self._signals[name]


def shown(value: Value) -> str:
    if isinstance(value, Point):
        return f"[{', '.join(shown(float(each)) for each in value.xyz or value.joints or ())}]"
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{round(value, 4) + 0.0:.10g}"
