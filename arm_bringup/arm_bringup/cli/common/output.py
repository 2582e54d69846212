"""Progress and questions on the terminal, and files that are written whole or not at all."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from arm_bringup.cli.common.options import by_name
from arm_description.errors import ArmError
from arm_description.files.saving import replacing

if TYPE_CHECKING:
    from arm_description.files.arm_file import ArmFile
    from arm_description.files.editing.deriving import Keys


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def ask(text: str) -> None:
    """Wait for a person to do something."""
    try:
        while input(f"{text} Then press Enter. ").strip():
            print("That word was not taken: press Enter alone first.")
    except EOFError:
        raise ArmError("the input ended before the last step") from None


@contextmanager
def progress_bar(text: str) -> Iterator[Callable[..., None]]:
    """Gives a function of the parts done, of how many, and a new text. Silent in a pipe."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    label = TextColumn("{task.description}", markup=False)
    columns = label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(text, total=None)
        yield lambda done, total, text=text: bar.update(
            task, completed=done, total=total, description=text
        )


@contextmanager
def writing(path: str) -> Iterator[TextIO]:
    """A file that appears once it is complete, or else a pipe or a device."""
    given = Path(path)
    try:
        special = given.exists() and not given.is_file()
        with given.open("w", encoding="utf-8", newline="") if special else replacing(path) as file:
            yield file
    except OSError as error:
        raise ArmError(f"cannot write {path}: {error.strerror}") from None


def write_arm_file(
    arm: str,
    output: str,
    keys: "Callable[[ArmFile], Keys]",
    base: str | None,
    tip: str | None,
    args: list[str] | None,
) -> None:
    """The file of the arm that these arguments name, with `keys` added or replaced."""
    from arm_description.files.editing.deriving import derive_arm_file

    text = derive_arm_file(arm, output, keys, base=base, tip=tip, args=by_name(args))
    with writing(output) as file:
        file.write(text)
