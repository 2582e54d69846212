"""Where a program uses the name of a point or of a variable."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from arm_description.files.documents import Address
from arm_description.files.editing.rewriting import Exact
from arm_description.files.expressions import Expression
from arm_description.files.formulas import expressions_in
from arm_motion.programs.logic.names import BRACES
from arm_motion.programs.program import Program
from arm_motion.programs.schema import Pattern
from arm_motion.programs.step import Step


class Use(NamedTuple):
    address: Address
    step: Step | None
    alone: bool  # it is the whole value, and no part of an expression


def uses_of(program: Program, name: str) -> Iterator[Use]:
    file = program.document.value
    for group in ("points", "variables", "patterns"):
        for key, value in getattr(file, group).items():
            at: Address = group, Exact(key)
            yield from _in_expressions(file.points, name, value, at, None)
            if isinstance(value, Pattern):
                value, at = value.points or [], (*at, "points")
            for index, where in enumerate(value if isinstance(value, list) else ()):
                yield from [Use((*at, index), None, True)] * (where == name)
    for step in program.steps:
        at = *step.address, step.kind
        yield from (Use((*at, *keys), step, True) for keys, each in step.targets() if each == name)
        yield from _in_expressions(file.points, name, step.value, at, step)
        braced = BRACES.findall(step.value) if step.kind in ("message", "fail") else ()
        if any(name in Expression(each).names for each in braced):
            yield Use(at, step, False)


def _in_expressions(
    points: Any, name: str, value: Any, at: Address, step: Step | None
) -> Iterator[Use]:
    """A point's name may be no expression at all."""
    for address, text in expressions_in(value, *at):
        if text == name or (text not in points and name in text.names):
            yield Use(address, step, text == name)
