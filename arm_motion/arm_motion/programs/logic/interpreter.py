"""Walks a program. Whoever drives it does each step, and reads the signals."""

from collections.abc import Callable, Generator, Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from arm_description.files.expressions import ExpressionError, kind_of
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.logic.values import SignalsNeeded, Value, Values, Variables
from arm_motion.programs.schema import Point
from arm_motion.programs.step import Step

if TYPE_CHECKING:
    from arm_motion.programs.program import Program

MAX_DEPTH = 100  # of calls, loops and branches inside each other
LOGIC = ("set", "if", "while", "for_each", "call", "leave", "repeat")


class Turn(NamedTuple):
    """A step comes up, with its values worked out. Logic has none, and is done here.

    A wait with a way out is answered with whether its input came. A guarded move is answered with
    the `Point` at which it came, or None.
    """

    step: Step
    value: Any = None


class Question(NamedTuple):
    """A step needs the signals. It is answered with their values, by name."""

    step: Step | None


Result = TypeVar("Result")
Walk = Generator[Turn | Question, Any, Result]


class _Leave(Exception):
    """Of the loop, the routine or the program."""


class Interpreter:
    """`variables` is replaced and never changed, so whoever runs ahead can keep each state."""

    def __init__(self, program: "Program", home: Point) -> None:
        self._program, self._file, self._home = program, program.document.value, home
        self.variables: Variables = {}
        self._local: frozenset[str] = frozenset()
        self._depth = 0

    def run(self) -> Walk[None]:
        for name, given in self._file.variables.items():
            value = yield from self._work(None, Values.of, given, at=("variables", name))
            self.variables = {**self.variables, name: value}
        yield from self._until("program", self._block(self._program.main))

    def _block(self, steps: Sequence[Step]) -> Walk[None]:
        self._depth += 1
        try:
            for step in steps:
                if self._depth > MAX_DEPTH:
                    reason = (
                        f"this is {MAX_DEPTH} calls and blocks deep: a routine may never return"
                    )
                    raise ProgramError(self._program.name, step.line, reason, step)
                walk = getattr(self, f"_{step.kind}") if step.kind in LOGIC else self._act
                yield from walk(step)
        finally:
            self._depth -= 1

    def _act(self, step: Step) -> Walk[None]:
        value = yield from self._settled(step)
        if step.kind in ("message", "fail"):
            value = yield from self._work(step, Values.text, value)
        answer = yield Turn(step, value)
        if step.kind == "fail":
            raise _Leave("program")
        if step.kind == "wait_input" and value.on_timeout is not None and not answer:
            yield from self._block(step.blocks["on_timeout"])
        elif step.kind == "move_line" and value.until:
            if answer is None:
                yield from self._block(step.blocks["on_miss"])
            elif value.keep:
                self._assign(step, {value.keep: answer})

    def _set(self, step: Step) -> Walk[None]:
        yield Turn(step)
        self._assign(step, (yield from self._work(step, _each, step.value)))

    def _if(self, step: Step) -> Walk[None]:
        yield Turn(step)
        holds = yield from self._work(step, Values.holds, step.value.when)
        yield from self._block(step.blocks["then" if holds else "else"])

    def _while(self, step: Step) -> Walk[None]:
        def passes() -> Walk[None]:
            while True:
                yield Turn(step)
                if not (yield from self._work(step, Values.holds, step.value.when)):
                    return
                yield from self._block(step.body)

        return self._until("loop", passes())

    def _repeat(self, step: Step) -> Walk[None]:
        def passes() -> Walk[None]:
            for _ in range((yield from self._settled(step)).times):
                yield Turn(step)
                yield from self._block(step.body)

        return self._until("loop", passes())

    def _for_each(self, step: Step) -> Walk[None]:
        def passes() -> Walk[None]:
            source = step.value.in_
            values: Iterable[Value]
            if isinstance(source, str):
                values = yield from self._work(step, Values.places, source)
            else:
                values = (yield from self._work(step, _each, dict(enumerate(source)))).values()
            for value, index in zip(values, count(0.0)):
                yield Turn(step)
                names = {step.value.name: value} | (
                    {step.value.index: index} if step.value.index else {}
                )
                yield from self._with(names, step.body, hiding=frozenset())

        return self._until("loop", passes())

    def _call(self, step: Step) -> Walk[None]:
        yield Turn(step)
        arguments = yield from self._work(step, _each, step.value.with_)
        body = self._program.routines[step.value.routine]
        yield from self._until("routine", self._with(arguments, body, hiding=self._local))

    def _leave(self, step: Step) -> Walk[None]:
        yield Turn(step)
        raise _Leave(step.value)

    def _until(self, what: str, walk: Walk[None]) -> Walk[None]:
        try:
            yield from walk
        except _Leave as leave:
            if leave.args != (what,):
                raise

    def _with(self, names: Variables, steps: Sequence[Step], hiding: frozenset[str]) -> Walk[None]:
        """Run steps with local variables of their own, and without some that the caller has."""
        local, hidden = self._local, {name: self.variables[name] for name in hiding}
        self.variables = {n: v for n, v in self.variables.items() if n not in hiding} | dict(names)
        self._local = local - hiding | names.keys()
        try:
            yield from self._block(steps)
        finally:
            self.variables = {n: v for n, v in self.variables.items() if n not in names} | hidden
            self._local = local

    def _assign(self, step: Step, values: Variables) -> None:
        for name, value in values.items():
            if type(old := self.variables.get(name, value)) is not type(value):
                reason = f"{name} is {kind_of(old)}, and cannot become {kind_of(value)}"
                raise ProgramError(self._program.name, step.line, reason, step)
        self.variables = {**self.variables, **values}

    def _settled(self, step: Step) -> Walk[Any]:
        if step not in self._program.names.varying:
            return step.value
        return (yield from self._work(step, Values.settled, step))

    def _work(
        self,
        step: Step | None,
        how: Callable[[Values, Any], Result],
        given: Any,
        at: tuple[str, ...] = (),
    ) -> Walk[Result]:
        """The signals are asked for only if they decide, as the arm has to stop for that."""
        try:
            try:
                return how(Values(self._file, self._home, self.variables), given)
            except SignalsNeeded:
                signals = yield Question(step)
            return how(Values(self._file, self._home, self.variables, signals), given)
        except ExpressionError as error:
            line = step.line if step else self._program.document.line(*at)
            raise ProgramError(self._program.name, line, str(error), step) from None


def _each(values: Values, given: dict[Any, Any]) -> dict[Any, Value]:
    return {key: values.of(each) for key, each in given.items()}
