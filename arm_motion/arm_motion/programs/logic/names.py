"""Every name in a program must be known before anything runs."""

import re
from collections.abc import Collection, Iterator, Sequence
from keyword import iskeyword
from typing import TYPE_CHECKING, Any, NoReturn

from arm_description.errors import suggest
from arm_description.files.documents import Address
from arm_description.files.expressions import LEVELS, Expression, ExpressionError
from arm_description.files.formulas import Formula, expressions_in
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.schema import Pattern, Point
from arm_motion.programs.step import LOOPS, Step

if TYPE_CHECKING:
    from arm_motion.programs.program import Program

HOME = "home"
HOLDING = "holding"  # on while any part is held
BRACES = re.compile(r"\{([^{}]*)\}")


class Names:
    """Checks a program's own names. The others must be signals, which only a cell can tell.

    Attributes:
        varying: The steps whose values depend on variables.
    """

    def __init__(self, program: "Program") -> None:
        self._program, self._file = program, program.document.value
        self._outside: dict[str, tuple[Address, Step | None]] = {}
        self._declared: dict[str, tuple[Address, Step | None]] = {}
        self.varying: set[Step] = set()
        file, known = self._file, set[str]()
        for name, value in file.variables.items():
            self._look_up(value, ("variables", name), None, known)
            known.add(self._declare(name, ("variables", name), None, ()))
        for step in program.steps:
            if (kept := getattr(step.value, "keep", None)) and kept not in known:
                known.add(self._declare(kept, (*step.address, step.kind, "keep"), step, ()))
        self._globals = frozenset(known)
        self._calculated = {
            n for n, p in file.points.items() if self._look_up(p, ("points", n), None, known)
        }
        for name, pattern in file.patterns.items():
            self._look_up(pattern, ("patterns", name), None, known)
            for where in pattern.points or () if isinstance(pattern, Pattern) else pattern:
                self._place(where, ("patterns", name), None, known)
        self._block(program.main, self._globals, in_loop=False)
        for name, routine in file.routines.items():
            scope = set(known)
            for each in routine.takes:
                scope.add(self._declare(each, ("routines", name, "takes"), None, scope))
            self._block(program.routines[name], scope, in_loop=False)

    def check_signals(self, signals: Collection[str]) -> None:
        for name, (address, step) in self._declared.items():
            if name in signals:
                self._refuse(
                    f"'{name}' is a signal of the cell; choose another name", address, step
                )
        for name, (address, step) in self._outside.items():
            if name not in signals:
                hint = suggest(name, [*self._declared, *signals, *self._file.points])
                self._refuse(f"unknown name '{name}'; {hint}", address, step)

    def _block(self, steps: Sequence[Step], scope: Collection[str], in_loop: bool) -> None:
        for step in steps:
            at, value, inner = (*step.address, step.kind), step.value, scope
            if self._look_up(value, at, step, scope):
                self.varying.add(step)
            for keys, where in step.targets():
                self._place(where, (*at, *keys), step, scope)
            match step.kind:
                case "set":
                    for name in value:
                        self._require(name, "variable", scope, (*at, name), step)
                case "call":
                    self._call(step, at)
                case "for_each":
                    if isinstance(value.in_, str):
                        self._require(value.in_, "pattern", self._file.patterns, (*at, "in"), step)
                    for name in filter(None, (value.name, value.index)):
                        inner = {*inner, self._declare(name, at, step, inner)}
                case "message" | "fail":
                    self._look_up(list(map(Expression, BRACES.findall(value))), at, step, scope)
                case "leave" if not {"loop": in_loop, "routine": step.routine}.get(value, True):
                    self._refuse(f"this is in no {value}", at, step)
            self._block(step.body, inner, in_loop or step.kind in LOOPS)

    def _call(self, step: Step, at: Address) -> None:
        name, given = step.value.routine, step.value.with_
        self._require(name, "routine", self._file.routines, (*at, "routine"), step)
        takes = self._file.routines[name].takes
        for each in given:
            self._require(each, f"argument of {name}", takes, (*at, "with", each), step)
        if missing := [each for each in takes if each not in given]:
            self._refuse(f"{name} takes '{missing[0]}'; give it under `with`", at, step)

    def _place(
        self, where: str | Point, at: Address, step: Step | None, scope: Collection[str]
    ) -> None:
        relative = step is not None and step.value.relative
        point = self._file.points.get(where) if isinstance(where, str) else where
        if step and (where in scope or where in self._calculated):
            self.varying.add(step)
        if where in scope:
            return
        if point is None and where != HOME:
            known = [*self._file.points, *scope, HOME]
            self._refuse(f"unknown point '{where}'; {suggest(str(where), known)}", at, step)
        if point and point.rpy is not None and point.xyz is None and not relative:
            self._refuse("a point with rpy needs xyz too, unless the move is relative", at, step)
        if point is None and relative:
            self._refuse(f"{HOME} is a place, and a relative move needs a displacement", at, step)

    def _look_up(self, value: Any, at: Address, step: Step | None, scope: Collection[str]) -> bool:
        """Note the names that its expressions need, and say whether it has any."""
        found = list(expressions_in(value, *at))
        for address, text in found:
            try:
                for name in self._unknown(text, scope):
                    if isinstance(text, Formula) and text.kind is float and text == name:
                        self._refuse_word(text, address, step, scope)  # as no signal is a number
                    self._outside.setdefault(name, (address, step))
            except ExpressionError as error:
                self._refuse(str(error), address, step)
        return bool(found)

    def _unknown(self, text: Expression, scope: Collection[str]) -> Iterator[str]:
        points = self._file.points
        names = () if text in points else sorted(text.names)
        return (n for n in names if not (n in scope or n in points or n in (HOME, HOLDING)))

    def _declare(self, name: str, at: Address, step: Step | None, scope: Collection[str]) -> str:
        reserved = (
            name.lower() in (*LEVELS, HOME, HOLDING) or iskeyword(name) or iskeyword(name.lower())
        )
        if reserved or name in scope or name in self._file.points:
            self._refuse(f"the name '{name}' is taken; choose another", at, step)
        self._declared.setdefault(name, (at, step))
        return name

    def _require(
        self, name: str, what: str, known: Collection[str], at: Address, step: Step
    ) -> None:
        if name not in known:
            self._refuse(f"there is no {what} '{name}'; {suggest(name, sorted(known))}", at, step)

    def _refuse_word(
        self, word: Formula, at: Address, step: Step | None, scope: Collection[str]
    ) -> NoReturn:
        keys = at[len(step.address) if step else 0 :]
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)[1:]
        hint = f". It is no variable: {suggest(word, sorted(scope))}" * bool(scope)
        self._refuse(
            f"{f'step {step.number}, ' if step else ''}{path}: {word.objection}{hint}", at, None
        )

    def _refuse(self, reason: str, address: Address, step: Step | None) -> NoReturn:
        program = self._program
        raise ProgramError(program.name, program.document.line(*address), reason, step) from None
