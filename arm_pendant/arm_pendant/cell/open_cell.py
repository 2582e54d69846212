"""The file of the running cell. The controller has its text, so an edit is live or is refused."""

from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from arm_controller import Arm
from arm_description.cell.draft import GROUPS, CellDraft, Group
from arm_description.cell.file import open_cell
from arm_description.cell.model import Cell
from arm_description.cell.state import CellState
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_pendant.showing.display import Display, matrix, pose_numbers, units_of
from arm_pendant.store import SUFFIXES, UNDOS, Condition, condition_of, revision_of

_UNTITLED = "untitled"


class OpenCell:
    """Only the lane "work" may use it.

    Attributes:
        original: The text as it was loaded or last saved.
        on_change: Called whenever the controller has another cell.
    """

    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display
        self._past: deque[str] = deque(maxlen=UNDOS)
        self._future: list[str] = []
        self.on_change: Callable[[], None] = lambda: None
        self._take(arm.cell.state.cell)
        self.original = self._first_text()
        self.post()

    @property
    def path(self) -> Path | None:
        file = Path(self.cell.file)
        return file if file.suffix.lower() in SUFFIXES else None

    @property
    def condition(self) -> Condition:
        return condition_of(self.draft.text, self.path, self.original)

    def look(self) -> None:
        """Another client may have loaded a cell, and another editor may have changed its file."""
        before, now = self.cell, self._arm.cell.state.cell
        if (now.file, now.text) != (before.file, before.text):
            self._begin_anew()
        self.post()

    def seen(self, revision: str) -> CellDraft:
        """The draft, if it is still as a page saw it."""
        self.look()
        if revision != self.revision:
            raise ArmError("the cell has changed meanwhile; look again")
        return self.draft

    def edit(self, revision: str, change: Callable[[CellDraft], CellDraft]) -> None:
        before = self.seen(revision).text
        if (text := change(self.draft).text) != before:
            self._revise(text)
            self._past.append(before)
            self._future.clear()
            self.post()

    def travel(self, revision: str, back: bool) -> None:
        """Undo, or redo."""
        now = self.seen(revision).text
        source, sink = (self._past, self._future) if back else (self._future, self._past)
        if source:
            self._revise(source[-1])
            source.pop()
            sink.append(now)
            self.post()

    def load(self, file: str | None) -> None:
        """A file or a bundled cell; with None, a cell with nothing in it."""
        if file is None:
            self._arm.cell.revise(CellDraft.new(self.cell).text, _UNTITLED)
        else:
            self._arm.cell.load(file)
        self._begin_anew()
        self.post()

    def rename(self, path: Path) -> None:
        if path != self.path:
            self._revise(self.draft.text, str(path))

    def post(self) -> None:
        self._display.post(
            "cell",
            self._listing
            | {
                "name": Path(self.draft.name).name,
                "revision": self.revision,
                "condition": self.condition,
                "hasFile": self.path is not None,
                "undo": bool(self._past),
                "redo": bool(self._future),
            },
        )

    def _begin_anew(self) -> None:
        self._past.clear()
        self._future.clear()
        self._take(self._arm.cell.state.cell)
        self.original = self._first_text()
        self.on_change()

    def _first_text(self) -> str | None:
        """An earlier pendant may have left edits in the controller, which are kept nowhere else."""
        if self.path or not any(map(self.draft.names, GROUPS)):
            return self.draft.text
        bundled = open_cell(self.cell.file)
        return bundled.text if bundled else None

    def _revise(self, text: str, name: str | None = None) -> None:
        self._arm.cell.revise(text, name or self.draft.name)
        self._take(self._arm.cell.state.cell)
        self.on_change()

    def _take(self, cell: Cell) -> None:
        self.cell, name = cell, cell.file or _UNTITLED
        self.draft = draft = CellDraft(cell.text, name) if cell.text else CellDraft.new(cell, name)
        self.revision = revision_of(draft.text)
        self._display.planner = self._display.planner.in_cell(CellState.at_start(cell))
        self._listing: dict[str, Any] = {
            "units": units_of(draft.units),
            "text": draft.text,
            "things": [self._thing(group, each) for group in GROUPS for each in draft.names(group)],
            "frames": [{"name": name, "pose": matrix(pose)} for name, pose in cell.frames.items()],
            "sensors": [
                {"name": name, "centre": s.centre.tolist(), "radius": s.radius, "held": s.held}
                for name, signal in cell.signals.items()
                if (s := signal.sensor)
            ],
        }

    def frame_of(self, data: dict[str, Any]) -> Array:
        """What a thing is given in, in the world."""
        planner = self._display.planner
        if (name := data.get("sensor", data).get("frame")) is None:
            return np.eye(4)
        return np.linalg.inv(planner.frame_pose(planner.model.root)) @ planner.frame_pose(name)

    def _thing(self, group: Group, name: str) -> dict[str, Any]:
        """What rides on the arm has no `pose` to drag."""
        data, pose = self.draft.data(group, name), self.draft.pose(group, name)
        rides = group == "tools" or "tool" in data.get("sensor", ())
        return {
            "group": group,
            "name": name,
            "data": data,
            "frame": matrix(self.frame_of(data)),
            "pose": None if rides or pose is None else pose_numbers(pose),
        }
