"""Keeps the open program from one start of the pendant to the next."""

import hashlib
import itertools
from contextlib import suppress
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from arm_description.errors import ArmError
from arm_motion.programs.program import cell_programs
from arm_pendant.programs.document import Document
from arm_pendant.store import Store, read_text


class _Record(BaseModel):
    format: Literal[1] = 1
    name: str
    has_file: bool
    text: str | None  # None if it is the file's
    original: str | None


class Recovery:
    """Each arm has a hidden file in the programs folder, and each further pendant of it another."""

    def __init__(self, store: Store, arm: str) -> None:
        self.store = store
        stem = f".unsaved-{hashlib.sha256(arm.encode()).hexdigest()[:12]}"
        for slot in itertools.count():
            self._file = store.folder / f"{stem}{f'-{slot}' if slot else ''}.json"
            self._claim = FileLock(self._file.with_suffix(".lock"), thread_local=False)
            try:
                self._claim.acquire(timeout=0)
            except Timeout:
                continue
            except OSError:
                pass  # each edit will say that it cannot be kept
            break
        self._bare = self._file.with_suffix(".yaml")  # as release 0.1 wrote it: the text alone
        self._kept: _Record | None = None

    def close(self) -> None:
        self._claim.release()

    def recall(self) -> Document | None:
        with suppress(ArmError):
            return Document("recovered", read_text(self._bare), None, None, self.store.folder)
        with suppress(OSError, ValidationError, ArmError):
            self._kept = kept = _Record.model_validate_json(self._file.read_bytes())
            path = self.store.path(kept.name) if kept.has_file else None
            if kept.text is not None:
                example = cell_programs().get(kept.name)  # whose drawings stand beside it
                folder = example.parent if example else self.store.folder
                return Document(kept.name, kept.text, path, kept.original, folder)
            if path:
                text = read_text(path)
                return Document(kept.name, text, path, text)
        return None

    def keep(self, document: Document) -> None:
        """Unsaved work whole, and of a saved program its name. Raises `ArmError`."""
        condition, record = document.condition, None
        if condition != "untouched":
            unsaved = condition == "unsaved"
            record = _Record(
                name=document.name,
                has_file=document.path is not None,
                text=document.text if unsaved else None,
                original=document.original if unsaved else None,
            )
        if record == self._kept and not self._bare.exists():
            return
        if record:
            self.store.write(record.model_dump_json(), self._file)
        for stale in [self._bare] if record else [self._bare, self._file]:
            with suppress(OSError):
                stale.unlink()
        self._kept = record
