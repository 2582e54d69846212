"""Read a program, and check all that can be checked without an arm."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib.resources import files
from itertools import chain
from os import PathLike
from pathlib import Path

from arm_description.errors import DescriptionError
from arm_description.files.documents import MAX_BYTES, parse_document, read_bytes
from arm_description.files.editing.rewriting import Exact
from arm_description.files.expressions import ExpressionError
from arm_description.files.folders import programs_folder
from arm_description.model import Array
from arm_kinematics import Box
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.logic.names import Names
from arm_motion.programs.logic.values import SignalsNeeded, Values
from arm_motion.programs.schema import FORMAT, Instruction, ProgramFile
from arm_motion.programs.step import BLOCKS, Address, Step, field_of
from arm_motion.programs.translation import Translator

MAX_STEPS = 100_000  # with repeats unrolled; each point of a spline, via move or replay counts
MAX_NESTING = 8  # steps inside each other
_STEP_PATH = re.compile(
    r"^(?:routines\.(\w+)\.)?steps\[\d+\](?:\.\w+\.(?:steps|then|else|on_\w+)\[\d+\])*\.?",
    re.IGNORECASE,
)


class Program:
    """A well-formed program. Whether an arm can run it is for `plan_program` to say.

    Attributes:
        name: What errors call it.
        text: Its YAML.
        arm: The name of the arm that it is for, if it says.
        path: Its file, if it has one. Its drawings and its cell are found from there.
        steps: Every step as written, each before those inside it. The routines' come last.
        main: The outermost steps, which `routines` has for each routine.
        point_names: In the order of the file. `home` is also known, if no point has that name.
    """

    def __init__(self, text: str, name: str, path: str | Path | None = None) -> None:
        self.name = name
        self.text = text
        self.path = Path(path).absolute() if path else None
        with _as_program_error(name):
            self.document = parse_document(text, ProgramFile, name=name, newest_format=FORMAT)
        file = self.document.value
        self.arm = file.arm
        self.point_names = tuple(file.points)
        self.main = self._number(file.steps, ("steps",), "", depth=0)
        self.routines = {
            name: self._number(routine.steps, ("routines", Exact(name), "steps"), f"{name}.", 0)
            for name, routine in file.routines.items()
        }
        outermost = [*self.main, *chain(*self.routines.values())]
        self.steps = tuple(_as_written(outermost))
        self._check_size(outermost)
        self.names = Names(self)

    @property
    def may_not_end(self) -> bool:
        return any(step.kind == "while" for step in self.steps)

    @property
    def folder(self) -> Path:
        """What the paths in it start from."""
        return self.path.parent if self.path else Path()

    @property
    def cell(self) -> str | Path | None:
        """The cell that it says it is for, as `load_cell` takes it."""
        name = self.document.value.cell
        return self.folder / name if name and Path(name).suffix else name

    def step(self, number: str | int) -> Step:
        """The step with this number, such as 4 or "6.2"."""
        for step in self.steps:
            if step.number == str(number).strip():
                return step
        reason = f"there is no step {number}; the program has {len(self.main)}"
        raise ProgramError(self.name, None, reason)

    def unrolled(self) -> list[Step]:
        """The steps in the order in which they run, with each repeat replaced by its passes.

        Other logic stays as it is, since only a run can tell what it does.
        """
        return _unrolled(self.main)

    def ending(self, count: int) -> "Program":
        """The same program, of which only the last `count` unrolled steps run."""
        rest = copy.copy(self)
        rest.main = tuple(self.unrolled()[-count:] if count else ())
        return rest

    def obstacles(self, planner: Planner) -> tuple[Box, ...]:
        """The program's obstacles, in the arm's base."""
        return Translator(self.document, planner).obstacles()

    def point_poses(self, planner: Planner) -> dict[str, Array]:
        """The (4, 4) pose of the program's tool at each point, in the arm's base.

        Variables count as they start. A point that cannot be worked out so is left out.
        """
        translator = Translator(self.document, planner)
        values, poses = Values.at_start(self.document.value, translator.home), {}
        for name in self.point_names:
            with suppress(SignalsNeeded, ExpressionError):
                poses[name] = translator.pose(values.place(name), "points", name)
        return poses

    def pattern_poses(self, planner: Planner) -> dict[str, list[Array]]:
        """As `point_poses`, for each place of each pattern."""
        translator = Translator(self.document, planner)
        values, poses = Values.at_start(self.document.value, translator.home), {}
        for name in self.document.value.patterns:
            with suppress(SignalsNeeded, ExpressionError):
                poses[name] = [translator.pose(p, "patterns", name) for p in values.places(name)]
        return poses

    def drawings(self, planner: Planner) -> dict[str, list[Array]]:
        """By the number of each `follow` step: its strokes, as (N, 3) points in the arm's base."""
        translator = Translator(self.document, planner)
        values, strokes = Values.at_start(self.document.value, translator.home), {}
        for step in (step for step in self.steps if step.kind == "follow"):
            with suppress(SignalsNeeded, ExpressionError):
                strokes[step.number] = translator.strokes(step, values.settled(step), self.folder)
        return strokes

    def _number(
        self, instructions: Sequence[Instruction], address: Address, prefix: str, depth: int
    ) -> tuple[Step, ...]:
        steps = []
        for index, instruction in enumerate(instructions):
            number, own = f"{prefix}{index + 1}", (*address, index)
            (field,) = instruction.model_fields_set
            step = Step(
                number, self.document.line(*own), field.removesuffix("_"), own, instruction, ()
            )
            body: tuple[Step, ...] = ()
            for key in BLOCKS.get(step.kind, ()):
                if (block := field_of(step.value, key)) is not None:
                    if depth == MAX_NESTING:
                        reason = f"steps are nested deeper than the limit of {MAX_NESTING}"
                        raise ProgramError(self.name, step.line, reason)
                    inside = *own, step.kind, key
                    body += self._number(block, inside, f"{step.prefix(key)}.", depth + 1)
            steps.append(replace(step, body=body) if body else step)
        return tuple(steps)

    def _check_size(self, steps: Sequence[Step]) -> int:
        """The unrolled size of these steps, found without unrolling them."""
        size = 0
        for step in steps:
            if _unrolls(step):
                size += step.value.times * max(self._check_size(step.body), 1)
            else:
                size += len(getattr(step.value, "points", getattr(step.value, "joints", [step])))
                size += self._check_size(step.body)
            if size > MAX_STEPS:
                reason = f"with repeats unrolled, this passes the limit of {MAX_STEPS:,} steps"
                raise ProgramError(self.name, step.line, reason, step)
        return size


def parse_program(
    text: str | bytes, name: str = "program", path: str | Path | None = None
) -> Program:
    """The program in some YAML, which errors will call `name`."""
    try:
        return Program(text if isinstance(text, str) else text.decode("utf-8-sig"), name, path)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProgramError(name, line, "not UTF-8 text; save the file as UTF-8") from None


def load_program(path: str | Path) -> Program:
    """The program in a YAML file."""
    with _as_program_error(str(path)):
        return parse_program(read_bytes(Path(path), MAX_BYTES), str(path), path)


def find_program(name: str | PathLike[str]) -> Program:
    """A file, or else the bundled program of that name, or else one that the pendant saved."""
    path = Path(name)
    if isinstance(name, str) and not path.is_file():
        if example := (example_programs() | cell_programs()).get(name):
            return parse_program(example.read_bytes(), name, example)
        saved = programs_folder() / f"{name.removesuffix('.yaml')}.yaml"
        if saved.is_file() and not path.exists():
            return load_program(saved)
    return load_program(name if isinstance(name, str) else path)


def example_programs() -> dict[str, Path]:
    """The bundled programs for industrial6, by name."""
    return _bundled("examples")


def cell_programs() -> dict[str, Path]:
    """The program of each bundled cell, by the name of both."""
    return _bundled("examples/cells")


def _bundled(inside: str) -> dict[str, Path]:
    folder = Path(str(files("arm_motion.programs") / inside))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


@contextmanager
def _as_program_error(name: str) -> Iterator[None]:
    try:
        yield
    except DescriptionError as error:
        line, _, reason = str(error).removeprefix(name).partition(": ")
        number = int(line[1:]) if re.fullmatch(r":\d+", line) else None
        raise ProgramError(name, number, _STEP_PATH.sub(_as_numbered, reason)) from None


def _as_numbered(path: re.Match[str]) -> str:
    """`steps[1].repeat.steps[0].wait` is in the step that everything else calls 2.1."""
    parts = [path[1]] if path[1] else []
    for key, index in re.findall(r"(\w+)\[(\d+)\]", path[0]):
        parts += [*["else"] * (key.lower() == "else"), str(int(index) + 1)]
    return f"step {'.'.join(parts)}" + ", " * path[0].endswith(".")


def _unrolls(step: Step) -> bool:
    return step.kind == "repeat" and isinstance(step.value.times, int)


def _as_written(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _as_written(step.body)


def _unrolled(steps: Sequence[Step]) -> list[Step]:
    order = []
    for step in steps:
        if not _unrolls(step):
            order.append(step)
        elif step.value.times:
            order += _unrolled(step.body) * step.value.times
    return order
