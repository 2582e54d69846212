"""One step of a program, as it was written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from keyword import iskeyword
from typing import Any

from arm_description.files.documents import Address
from arm_motion.programs.schema import Instruction, Point

BLOCKS = {
    **dict.fromkeys(("repeat", "while", "for_each"), ("steps",)),
    "if": ("then", "else"),
    "wait_input": ("on_timeout",),
    "move_line": ("on_miss",),
}
LOOPS = ("repeat", "while", "for_each")


def field_of(section: Any, key: str) -> Any:
    return getattr(section, key + "_" * iskeyword(key))


@dataclass(frozen=True)
class Step:
    """A step, and where it stands.

    Attributes:
        number: From 1. "6.2" is the second step in the repeat that is step 6, "6.else.1" the
            first of an `else`, and "put.1" the first of the routine put.
        line: In the file, from 1.
        kind: Its key, such as "move_line".
        body: The steps inside it.
    """

    number: str
    line: int
    kind: str
    address: Address = field(repr=False, compare=False)
    instruction: Instruction = field(repr=False, compare=False)
    body: tuple["Step", ...] = field(repr=False, compare=False)

    @property
    def depth(self) -> int:
        """How many steps it is inside."""
        return (len(self.address) - (2 if self.routine is None else 4)) // 3

    @property
    def routine(self) -> str | None:
        """The one that it is in, if any."""
        return str(self.address[1]) if self.address[0] == "routines" else None

    @cached_property
    def blocks(self) -> dict[str, tuple["Step", ...]]:
        """Its body, by each key that may hold steps."""
        keys = (
            () if self.kind == "move_line" and not self.value.until else BLOCKS.get(self.kind, ())
        )
        return {key: tuple(step for step in self.body if step.address[-2] == key) for key in keys}

    def prefix(self, block: str) -> str:
        """What the numbers of the steps in one of its blocks begin with, short of the dot."""
        return f"{self.number}.else" if block == "else" else self.number

    @property
    def value(self) -> Any:
        """What follows its key."""
        return field_of(self.instruction, self.kind)

    @property
    def data(self) -> dict[str, Any]:
        """As written, in the file's units: `{"move_line": {"to": "a", "speed": 250.0}}`."""
        return self.instruction.model_dump(mode="json", exclude_unset=True, by_alias=True)

    def targets(self) -> Iterator[tuple[Address, str | Point]]:
        """The points that it names or gives, each with its keys inside the step."""
        for key in ("via", "to", "centre"):
            if isinstance(where := getattr(self.value, key, None), str | Point):
                yield (key,), where
        for index, where in enumerate(getattr(self.value, "points", ())):
            yield ("points", index), where

    def __str__(self) -> str:
        return f"step {self.number} ({self.kind})"
