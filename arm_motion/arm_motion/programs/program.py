"""Read a program, and check all that can be checked without an arm."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.resources import files
from os import PathLike
from pathlib import Path

from arm_description.errors import DescriptionError, suggest
from arm_description.files.documents import MAX_BYTES, parse_document, read_bytes
from arm_description.files.folders import programs_folder
from arm_description.model import Array
from arm_kinematics import Box
from arm_motion.planner import Planner
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.schema import FORMAT, Instruction, Point, ProgramFile
from arm_motion.programs.step import Address, Step
from arm_motion.programs.translation import HOME, Translator

MAX_STEPS = 100_000  # with repeats unrolled; each point of a spline, via move or replay counts
MAX_NESTING = 8  # repeats inside each other
_STEP_PATH = re.compile(r"^steps\[\d+\](\.repeat\.steps\[\d+\])*\.?", re.IGNORECASE)


class Program:
    """A well-formed program. Whether an arm can run it is for `plan_program` to say.

    Attributes:
        name: What errors call it.
        text: Its YAML.
        arm: The name of the arm that it is for, if it says.
        steps: Every step as written, a repeat before its body.
        point_names: In the order of the file. `home` is also known, if no point has that name.
    """

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self.text = text
        with _as_program_error(name):
            self.document = parse_document(text, ProgramFile, name=name, newest_format=FORMAT)
        file = self.document.value
        self.arm = file.arm
        self.point_names = tuple(file.points)
        self._top = self._number(file.steps, ("steps",), prefix="")
        self.steps = tuple(_as_written(self._top))
        self._check_size(self._top)
        for step in self.steps:
            self._check_points(step)

    def step(self, number: str | int) -> Step:
        """The step with this number, such as 4 or "6.2"."""
        for step in self.steps:
            if step.number == str(number).strip():
                return step
        reason = f"there is no step {number}; the program has {len(self._top)}"
        raise ProgramError(self.name, None, reason)

    def unrolled(self) -> list[Step]:
        """The steps in the order in which they run, with each repeat replaced by its passes."""
        return _unrolled(self._top)

    def ending(self, count: int) -> "Program":
        """The same program, of which only the last `count` unrolled steps run."""
        rest = copy.copy(self)
        rest._top = tuple(self.unrolled()[-count:] if count else ())
        return rest

    def obstacles(self, planner: Planner) -> tuple[Box, ...]:
        """The program's obstacles, in the arm's base."""
        return Translator(self.document, planner).obstacles()

    def point_poses(self, planner: Planner) -> dict[str, Array]:
        """The (4, 4) pose of the program's tool at each point, in the arm's base."""
        translator = Translator(self.document, planner)
        return {name: translator.pose(name) for name in self.point_names}

    def _number(
        self, instructions: Sequence[Instruction], address: Address, prefix: str
    ) -> tuple[Step, ...]:
        steps = []
        for index, instruction in enumerate(instructions):
            number, own = f"{prefix}{index + 1}", (*address, index)
            line, (kind,) = self.document.line(*own), instruction.model_fields_set
            body: tuple[Step, ...] = ()
            if instruction.repeat is not None:
                if prefix.count(".") == MAX_NESTING:
                    reason = f"repeats are nested deeper than the limit of {MAX_NESTING}"
                    raise ProgramError(self.name, line, reason)
                body = self._number(instruction.repeat.steps, (*own, kind, "steps"), f"{number}.")
            steps.append(Step(number, line, kind, own, instruction, body))
        return tuple(steps)

    def _check_size(self, steps: Sequence[Step]) -> int:
        """The unrolled size of these steps, found without unrolling them."""
        size = 0
        for step in steps:
            if step.kind == "repeat":
                size += step.value.times * max(self._check_size(step.body), 1)
            else:
                size += len(getattr(step.value, "points", getattr(step.value, "joints", [step])))
            if size > MAX_STEPS:
                reason = f"with repeats unrolled, this passes the limit of {MAX_STEPS:,} steps"
                raise ProgramError(self.name, step.line, reason, step)
        return size

    def _check_points(self, step: Step) -> None:
        points = self.document.value.points
        for keys, where in step.targets():
            point = points.get(where) if isinstance(where, str) else where
            if point is None and where != HOME:
                reason = f"unknown point '{where}'; {suggest(str(where), [*points, HOME])}"
            elif _only_turns(point) and not step.value.relative:
                reason = "a point with rpy needs xyz too, unless the move is relative"
            elif point is None and step.value.relative:
                reason = f"{HOME} is a place, and a relative move needs a displacement"
            else:
                continue
            line = self.document.line(*step.address, step.kind, *keys)
            raise ProgramError(self.name, line, reason, step)


def parse_program(text: str | bytes, name: str = "program") -> Program:
    """The program in some YAML, which errors will call `name`."""
    try:
        return Program(text if isinstance(text, str) else text.decode("utf-8-sig"), name)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ProgramError(name, line, "not UTF-8 text; save the file as UTF-8") from None


def load_program(path: str | Path) -> Program:
    """The program in a YAML file."""
    with _as_program_error(str(path)):
        return parse_program(read_bytes(Path(path), MAX_BYTES), str(path))


def find_program(name: str | PathLike[str]) -> Program:
    """A file, or else the bundled program of that name, or else one that the pendant saved."""
    path = Path(name)
    if isinstance(name, str) and not path.is_file():
        if example := example_programs().get(name):
            return parse_program(example.read_bytes(), name)
        saved = programs_folder() / f"{name.removesuffix('.yaml')}.yaml"
        if saved.is_file() and not path.exists():
            return load_program(saved)
    return load_program(name if isinstance(name, str) else path)


def example_programs() -> dict[str, Path]:
    """The bundled programs for industrial6, by name."""
    folder = Path(str(files("arm_motion.programs") / "examples"))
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
    number = ".".join(str(int(index) + 1) for index in re.findall(r"\d+", path[0]))
    return f"step {number}" + ", " * path[0].endswith(".")


def _only_turns(point: Point | None) -> bool:
    return point is not None and point.rpy is not None and point.xyz is None


def _as_written(steps: Sequence[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from _as_written(step.body)


def _unrolled(steps: Sequence[Step]) -> list[Step]:
    order = []
    for step in steps:
        if step.kind != "repeat":
            order.append(step)
        elif step.value.times:
            order += _unrolled(step.body) * step.value.times
    return order
