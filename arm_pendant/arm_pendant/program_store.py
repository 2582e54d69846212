"""The programs folder. No name that a page sends leads out of it."""

import hashlib
import os
from pathlib import Path

from arm_description.errors import ArmError
from arm_motion.programs import Draft

MAX_NAME = 100  # bytes
_SUFFIXES = (".yaml", ".yml")


class ProgramStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()

    def names(self) -> list[str]:
        return sorted(
            path.name
            for path in self.folder.glob("[!.]*")
            if path.suffix.lower() in _SUFFIXES and self._holds(path)
        )

    def path(self, name: str) -> Path:
        name = name.strip()
        plain = name.isprintable() and not set(name) & set("/\\:") and not name.startswith(".")
        if not (plain and 0 < len(name.encode()) <= MAX_NAME):
            raise ArmError(
                f"a program's name needs 1 to {MAX_NAME} characters, "
                "with no slash or colon, and no dot at its start"
            )
        path = self.folder / (name if name.lower().endswith(_SUFFIXES) else f"{name}.yaml")
        if not self._holds(path):
            raise ArmError(f"{path.name} is a link that leads out of the programs folder")
        return path

    def recovery_file(self, arm: str) -> Path:
        """Where an arm's unsaved program is kept from one start to the next."""
        return self.folder / f".unsaved-{hashlib.sha256(arm.encode()).hexdigest()[:12]}.yaml"

    def write(self, draft: Draft, path: Path) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ArmError(f"cannot make {self.folder}: {error.strerror}") from None
        draft.save(path)

    def _holds(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).parent == self.folder
