"""Progress on the terminal, and files that are written whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from arm_description.errors import ArmError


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
    """An old file of that name stays until the new one is complete."""
    given = Path(path)
    special = given.exists() and not given.is_file()  # a pipe or a device cannot be replaced
    target = given if special else given.resolve()
    spare = target if special else target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        with spare.open("w", encoding="utf-8", newline="") as file:
            yield file
        if not special:
            spare.replace(target)
    except OSError as error:
        raise ArmError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if not special and os.path.lexists(spare):
            spare.unlink()
