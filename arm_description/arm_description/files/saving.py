"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO


@contextmanager
def replacing(path: str | Path) -> Iterator[TextIO]:
    """An old file of that name stays until the new one is on the disk. Raises `OSError`."""
    target = Path(path).resolve()  # through a link, which stays one
    spare = target.parent / f".{secrets.token_hex(8)}.tmp"
    file = spare.open("x", encoding="utf-8", newline="")
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, spare)
        spare.replace(target)
    finally:
        spare.unlink(missing_ok=True)
