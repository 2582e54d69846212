"""Opening and saving cells. All stays in one folder, as a cell's paths start from there."""

from pathlib import Path
from typing import Any

from arm_description.errors import ArmError
from arm_pendant.cell.open_cell import OpenCell
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.store import Store, in_the_way

_MESHES = (".stl", ".obj", ".dae", ".glb", ".step", ".stp")


class CellFiles:
    def __init__(self, display: Display, cell: OpenCell, folder: Path) -> None:
        self._display, self._cell, self._folder = display, cell, folder

    @property
    def _store(self) -> Store:
        """The folder of the running cell's file, if it has one."""
        path = self._cell.path
        return Store(path.parent if path else self._folder, "cell")

    def meshes(self) -> list[str]:
        """A cell with no file has no folder to find them from."""
        return self._store.names(_MESHES) if self._cell.path else []

    @request(anyone=True)
    def cell_files(self) -> dict[str, Any]:
        store = self._store
        return {"folder": str(store.folder), "names": store.names(), "meshes": self.meshes()}

    @request()
    def open_cell(self, revision: str, name: str | None, discard: bool = False) -> None:
        """With no name, one with nothing in it."""
        draft = self._cell.seen(revision)
        if self._cell.condition == "unsaved" and not discard:
            raise ArmError(f"{Path(draft.name).name} is not saved; save it or discard it first")
        self._cell.load(None if name is None else str(self._store.path(name)))

    @request()
    def save_cell(self, revision: str, name: str | None, overwrite: bool = False) -> str | None:
        """With no name, to its own file. It answers with what that would replace, if anything."""
        cell, text = self._cell, self._cell.seen(revision).text
        path = cell.path if name is None and cell.path else self._store.path(name or "")
        own = cell.path is not None and path.resolve() == cell.path.resolve()
        if not overwrite and (loss := in_the_way(path, own, cell.original, text)):
            return loss
        self._store.write(text, path)
        if not own:
            cell.rename(path)
        cell.original = text
        cell.post()
        self._display.say(f"Saved as {path}")
        return None
