"""A program's text, from when it is opened until another takes its place."""

import hashlib
from collections import deque
from pathlib import Path
from typing import Literal

from arm_description.errors import ArmError
from arm_motion.programs import Draft, ProgramError
from arm_pendant.programs.store import read_text

_UNDOS = 100

Condition = Literal["saved", "unsaved", "untouched"]


class Document:
    """The text is the one truth, and may be malformed while it is typed.

    Attributes:
        path: Its file, if it has one.
        original: The text as it was opened or last saved. None if that is kept nowhere else.
        draft: The text as a program, unless it has an `error`.
        folder: Where its drawings are, while it has no file.
    """

    def __init__(
        self, name: str, text: str, path: Path | None, original: str | None, folder: Path = Path()
    ) -> None:
        self.name, self.path, self.original = name, path, original
        self.folder = folder
        self._past: deque[str] = deque(maxlen=_UNDOS)
        self._future: list[str] = []
        #: Changes of one burst of typing are one step to undo.
        self.burst: str | None = None
        self._read(text)

    @property
    def condition(self) -> Condition:
        """Saved means equal to the file, now. An untouched text can be had again."""
        if self.path is None:
            return "untouched" if self.text == self.original else "unsaved"
        return "saved" if self.text == self.on_disk() else "unsaved"

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def on_disk(self) -> str | None:
        try:
            return read_text(self.path) if self.path else None
        except ArmError:
            return None

    def change(self, new: str | Draft, burst: str | None = None) -> None:
        before, text = self.text, new if isinstance(new, str) else new.text
        if text != before:
            if burst is None or burst != self.burst:
                self._past.append(before)
            self._read(new)
            self._future.clear()
            self.burst = burst

    def undo(self) -> None:
        if self._past:
            self._future.append(self.text)
            self._read(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self.text)
            self._read(self._future.pop())

    def note_saved(self, path: Path) -> None:
        self.name, self.path, self.original = path.name, path, self.text
        self._read(self.text)

    def _read(self, new: str | Draft) -> None:
        self.text, self.burst = new if isinstance(new, str) else new.text, None
        #: A page quotes it, to say which text it means.
        self.revision = hashlib.sha256(self.text.encode(errors="replace")).hexdigest()[:16]
        self.draft: Draft | None = None
        self.error: ProgramError | None = None
        place = self.path or self.folder / self.name
        try:
            self.draft = Draft(new, self.name, place) if isinstance(new, str) else new
        except ProgramError as error:
            self.error = error
