"""A program's text, from when it is opened until another takes its place."""

from collections import deque
from pathlib import Path

from arm_motion.programs import Draft, ProgramError
from arm_pendant.store import UNDOS, Condition, condition_of, revision_of


class Document:
    """The text is the one truth, and may be malformed while it is typed.

    Attributes:
        path: Its file, if it has one.
        original: The text as it was opened or last saved. None if that is kept nowhere else.
        draft: The text as a program, unless it has an `error`.
        folder: Where its drawings are.
    """

    def __init__(
        self, name: str, text: str, path: Path | None, original: str | None, folder: Path = Path()
    ) -> None:
        self.name, self.path, self.original = name, path, original
        self.folder = path.parent if path else folder
        self._past: deque[str] = deque(maxlen=UNDOS)
        self._future: list[str] = []
        #: Changes of one burst of typing are one step to undo.
        self.burst: str | None = None
        self._read(text)

    @property
    def condition(self) -> Condition:
        return condition_of(self.text, self.path, self.original)

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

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
        self.folder = path.parent
        self._read(self.text)

    def _read(self, new: str | Draft) -> None:
        self.text, self.burst = new if isinstance(new, str) else new.text, None
        self.revision = revision_of(self.text)
        self.draft: Draft | None = None
        self.error: ProgramError | None = None
        place = self.path or self.folder / self.name
        try:
            self.draft = Draft(new, self.name, place) if isinstance(new, str) else new
        except ProgramError as error:
            self.error = error
