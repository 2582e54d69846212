"""Opening and saving. Nothing replaces unsaved work, or another file, unless that is asked for."""

from pathlib import Path
from typing import Any

from pydantic import Base64Bytes

from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_motion.programs import Draft, example_programs
from arm_pendant.programs.document import Document
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.programs.store import MAX_NAME, TOO_LARGE, ProgramStore, decoded, read_text
from arm_pendant.requests import request
from arm_pendant.showing.display import Display


class Files:
    def __init__(self, display: Display, program: OpenProgram, store: ProgramStore) -> None:
        self._display, self._program, self._store = display, program, store

    @request(anyone=True)
    def files(self) -> dict[str, Any]:
        examples = {name: Draft.open(path).program.arm for name, path in example_programs().items()}
        return {
            "folder": str(self._store.folder),
            "names": self._store.names(),
            "examples": [name for name, arm in examples.items() if arm == self._display.model.name],
        }

    @request()
    def new(self, revision: str, discard: bool = False) -> None:
        self._program.replace(self._program.blank(), revision, discard)

    @request()
    def open(self, revision: str, name: str, example: bool = False, discard: bool = False) -> None:
        path = example_programs().get(name) if example else self._store.path(name)
        if path is None:
            raise ArmError(f"there is no example {name!r:.60}")
        text = read_text(path)
        document = Document(name if example else path.name, text, None if example else path, text)
        self._open(document, revision, discard)

    @request()
    def upload(self, revision: str, name: str, data: Base64Bytes, discard: bool = False) -> None:
        """It is opened, and no file is touched until it is saved."""
        if len(data) > MAX_BYTES:
            raise ArmError(TOO_LARGE)
        name = Path(name).name[:MAX_NAME] or "uploaded"
        self._open(Document(name, decoded(data, name), None, None), revision, discard)

    @request()
    def save(self, revision: str, name: str, overwrite: bool = False) -> str | None:
        """Unless it may `overwrite`, it answers with what saving would replace, if anything."""
        document, path = self._program.seen(revision), self._store.path(name)
        if path.exists() and not overwrite:
            if path != document.path:
                return f"There is already a program named {path.name}."
            if document.on_disk() not in (document.original, document.text):
                return f"{path.name} has been changed by something else since it was opened."
        self._store.write(document.text, path)
        document.note_saved(path)
        self._program.changed()
        self._display.say(f"Saved as {path}")
        return None

    def _open(self, document: Document, revision: str, discard: bool) -> None:
        self._program.replace(document, revision, discard)
        if document.error:
            self._display.say(str(document.error), "bad")
