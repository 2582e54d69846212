"""Opening and saving. Nothing replaces unsaved work, or another file, unless that is asked for."""

from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import Base64Bytes

from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES
from arm_motion.drawings.reading import FORMATS
from arm_motion.programs import Draft, example_programs
from arm_motion.programs.program import cell_programs
from arm_pendant.programs.document import Document
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.store import (
    MAX_NAME,
    TOO_LARGE,
    Store,
    condition_of,
    exact_text,
    in_the_way,
    read_text,
)

_DRAWINGS = tuple(chain(*FORMATS.values()))


class Files:
    def __init__(self, display: Display, program: OpenProgram, store: Store) -> None:
        self._display, self._program, self._store = display, program, store

    @request(anyone=True)
    def files(self) -> dict[str, Any]:
        return {
            "folder": str(self._store.folder),
            "names": self._store.names(),
            "examples": list(self._examples()),
            "drawings": Store(self._program.document.folder).names(_DRAWINGS),
        }

    @request()
    def new(self, revision: str, discard: bool = False) -> None:
        self._program.replace(self._program.blank(), revision, discard)

    @request()
    def open(self, revision: str, name: str, example: bool = False, discard: bool = False) -> None:
        path = self._examples().get(name) if example else self._store.path(name)
        if path is None:
            raise ArmError(f"there is no example {name!r:.60}")
        text = read_text(path)
        name, file = (name, None) if example else (path.name, path)
        self._open(Document(name, text, file, text, path.parent), revision, discard)

    @request()
    def upload(self, revision: str, name: str, data: Base64Bytes, discard: bool = False) -> None:
        """It is opened, and no file is touched until it is saved."""
        if len(data) > MAX_BYTES:
            raise ArmError(TOO_LARGE)
        name = Path(name).name[:MAX_NAME] or "uploaded"
        document = Document(name, exact_text(data, name), None, None, self._store.folder)
        self._open(document, revision, discard)

    @request()
    def save(self, revision: str, name: str, overwrite: bool = False) -> str | None:
        """Unless it may `overwrite`, it answers with what saving would replace, if anything."""
        document, path = self._program.seen(revision), self._store.path(name)
        drawings = self._drawings_to_bring(document)
        losses = [
            in_the_way(path, path == document.path, document.original, document.text),
            *(in_the_way(each, own=False) for each in drawings),
        ]
        if any(losses) and not overwrite:
            return " ".join(filter(None, losses))
        for each, text in drawings.items():
            self._store.write(text, each)
        self._store.write(document.text, path)
        document.note_saved(path)
        self._program.changed()
        self._display.say(f"Saved as {path}" + "".join(f", with {d.name}" for d in drawings))
        return None

    def _drawings_to_bring(self, document: Document) -> dict[Path, str]:
        """Those of an example that the store lacks: the text of each, by its new path."""
        if document.folder == self._store.folder:
            return {}
        texts = {
            self._store.folder / each.name: read_text(each)
            for each in document.folder.iterdir()
            if each.suffix in _DRAWINGS and each.name in document.text
        }
        return {to: text for to, text in texts.items() if condition_of(text, to, None) != "saved"}

    def _examples(self) -> dict[str, Path]:
        """Those for this arm, and a bundled cell's own."""
        arm, cell = self._display.model.name, self._display.planner.state.cell.file
        bare = example_programs().items()
        fitting = {name: path for name, path in bare if Draft.open(path).program.arm == arm}
        return fitting | {name: path for name, path in cell_programs().items() if name == cell}

    def _open(self, document: Document, revision: str, discard: bool) -> None:
        self._program.replace(document, revision, discard)
        if document.error:
            self._display.say(str(document.error), "bad")
