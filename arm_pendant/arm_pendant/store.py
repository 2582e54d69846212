"""The files of programs and of cells, and how a text that is being edited stands to its own."""

import hashlib
import os
from json import detect_encoding
from pathlib import Path
from typing import Literal

from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES, read_bytes
from arm_description.files.saving import replacing

MAX_NAME = 100  # bytes
UNDOS = 100
SUFFIXES = (".yaml", ".yml")
TOO_LARGE = f"a program may have {MAX_BYTES // 10**6} MB at most"

Condition = Literal["saved", "unsaved", "untouched"]


class Store:
    """A folder. No name that a page sends leads out of it."""

    def __init__(self, folder: Path, of: str = "program") -> None:
        self.folder, self._of = folder.resolve(), of

    def names(self, suffixes: tuple[str, ...] = SUFFIXES) -> list[str]:
        return sorted(
            path.name
            for path in self.folder.glob("[!.]*")
            if path.suffix.lower() in suffixes and self._holds(path)
        )

    def path(self, name: str) -> Path:
        name = name.strip()
        plain = name.isprintable() and not set(name) & set("/\\:") and not name.startswith(".")
        if not (plain and 0 < len(name.encode()) <= MAX_NAME):
            raise ArmError(
                f"a {self._of}'s name needs 1 to {MAX_NAME} characters, "
                "with no slash or colon, and no dot at its start"
            )
        path = self.folder / (name if name.lower().endswith(SUFFIXES) else f"{name}.yaml")
        if not self._holds(path):
            raise ArmError(f"{path.name} is a link that leads out of the {self._of}s folder")
        return path

    def write(self, text: str, path: Path) -> None:
        """Whole or not at all."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(text)
        except OSError as error:
            raise ArmError(f"{path} cannot be written: {error.strerror}") from None

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).parent == self.folder


def revision_of(text: str) -> str:
    """A page quotes it, to say which text it means."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def condition_of(text: str, path: Path | None, original: str | None) -> Condition:
    """Saved means equal to the file, now. An untouched text can be had again."""
    if path is None:
        return "untouched" if text == original else "unsaved"
    return "saved" if text == _on_disk(path) else "unsaved"


def in_the_way(path: Path, own: bool, *known: str | None) -> str:
    """What writing there would destroy, if anything. An `own` file may have a `known` text."""
    if not path.exists():
        return ""
    if not own:
        return f"There is already a file named {path.name}."
    if _on_disk(path) in known:
        return ""
    return f"{path.name} has been changed by something else since it was opened."


def _on_disk(path: Path) -> str | None:
    try:
        return read_text(path)
    except ArmError:
        return None


def read_text(path: Path) -> str:
    return exact_text(read_bytes(path, MAX_BYTES), path.name)


def exact_text(content: bytes, name: str) -> str:
    """No byte is replaced, as saving would then lose it."""
    try:
        return content.decode(detect_encoding(content))
    except UnicodeDecodeError:
        raise ArmError(f"{name} is not UTF-8 text; save the file as UTF-8") from None
