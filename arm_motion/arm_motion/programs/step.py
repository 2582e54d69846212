"""One step of a program, as it was written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from arm_description.files.documents import Address
from arm_motion.programs.schema import Instruction, Point


@dataclass(frozen=True)
class Step:
    """A step, and where it stands.

    Attributes:
        number: From 1. "6.2" is the second step in the repeat that is step 6.
        line: In the file, from 1.
        kind: Its key, such as "move_line".
        body: A repeat's own steps.
    """

    number: str
    line: int
    kind: str
    address: Address = field(repr=False, compare=False)
    instruction: Instruction = field(repr=False, compare=False)
    body: tuple["Step", ...] = field(repr=False, compare=False)

    @property
    def depth(self) -> int:
        """How many repeats it is inside."""
        return self.number.count(".")

    @property
    def value(self) -> Any:
        """What follows its key."""
        return getattr(self.instruction, self.kind)

    @property
    def data(self) -> dict[str, Any]:
        """As written, in the file's units: `{"move_line": {"to": "a", "speed": 250.0}}`."""
        return self.instruction.model_dump(mode="json", exclude_unset=True)

    def targets(self) -> Iterator[tuple[Address, str | Point]]:
        """The points that it names or gives, each with its keys inside the step."""
        for key in ("via", "to", "centre"):
            if isinstance(where := getattr(self.value, key, None), str | Point):
                yield (key,), where
        for index, where in enumerate(getattr(self.value, "points", ())):
            yield ("points", index), where

    def __str__(self) -> str:
        return f"step {self.number} ({self.kind})"
