"""Edit a cell's file, and teach its frames and tools."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from arm_description.cell.file import CellSource
from arm_description.cell.model import Cell
from arm_description.cell.schema import FORMAT
from arm_description.errors import DescriptionError, suggest
from arm_description.files.editing import rewriting
from arm_description.files.editing.outline import in_flow
from arm_description.files.editing.rewriting import Borrowed, Exact
from arm_description.files.editing.text import RESOLUTION, edited, plain, written
from arm_description.model import Array
from arm_description.poses import pose_from_points, pose_from_rpy, rpy_from_pose

Group = Literal["tools", "frames", "obstacles", "parts", "conveyors", "signals"]
GROUPS: tuple[Group, ...] = get_args(Group)

_THREE_POINTS = ("origin", "x", "y")
_ENDS = ("from", "to")


class CellDraft:
    """The text of a well-formed cell file. Whether its things fit together is for `read_cell`.

    A draft never changes. Each edit gives a new one or raises `DescriptionError`, and keeps the
    comments and the layout of all that it does not touch. A thing is one entry of a group, given
    as plain data in the file's units. Poses and points are in metres.
    """

    def __init__(self, text: str | bytes, name: str = "cell") -> None:
        self._source = source = CellSource(text, name)
        self.name, self.text, self.units = name, source.text, source.file.units

    @classmethod
    def new(cls, cell: Cell, name: str = "cell") -> "CellDraft":
        """A file with nothing round this cell's arm."""
        arm = in_flow("arm", cell.arm_file or cell.arm.name)
        return cls(f"format: {FORMAT}\nunits: {{length: mm, angle: deg}}\n{arm}\n", name)

    def names(self, group: Group) -> list[str]:
        return list(getattr(self._source.file, group))

    def data(self, group: Group, name: str) -> dict[str, Any]:
        """A thing as it is written: `{"box": [80, 60, 50], "mass": 0.8}`."""
        things = getattr(self._source.file, group)
        if name not in things:
            cause = f"there is no {group[:-1]} '{name}'; {suggest(name, things)}"
            raise DescriptionError(f"{self.name}: {cause}")
        return dict(plain(things[name].model_dump(mode="json", by_alias=True, exclude_unset=True)))

    def pose(self, group: Group, name: str) -> Array | None:
        """Where a thing stands in its own frame, if anywhere. A conveyor stands at its start."""
        data, metres = self.data(group, name), self.units.metres
        if "origin" in data:
            return pose_from_points(*(np.multiply(data[key], metres) for key in _THREE_POINTS))
        if group == "conveyors":
            x, y, _ = np.subtract(data["to"], data["from"])
            return pose_from_rpy(np.multiply(data["from"], metres), (0, 0, np.arctan2(y, x)))
        placed = data.get("sensor") if group == "signals" else data
        if placed is None or (group == "parts" and "xyz" not in data):
            return None
        xyz, rpy = (np.array(placed.get(key, (0, 0, 0))) for key in ("xyz", "rpy"))
        return pose_from_rpy(xyz * metres, rpy * self.units.radians)

    def put(self, group: Group, name: str, data: Mapping[str, Any]) -> "CellDraft":
        """Add a thing, or put this in the place of the one of that name."""
        new = plain(data)
        if name in self.names(group):
            old = self.data(group, name)
            return self._edit(lambda text: rewriting.update(text, (group, Exact(name)), old, new))

        def add(text: str) -> str:
            return rewriting.insert(rewriting.provide(text, (), group), (group,), new, key=name)

        return self._edit(add)

    def delete(self, group: Group, name: str) -> "CellDraft":
        self.data(group, name)
        return self._edit(lambda text: rewriting.remove(text, (group, Exact(name))))

    def place(self, group: Group, name: str, pose: Array) -> "CellDraft":
        """Move a thing to a `pose` in its own frame. One that is given by points stays so."""
        data, before = self.data(group, name), self.pose(group, name)
        if before is None:
            raise self._source.error(f"{name} has no place of its own", group, name)
        if keys := [key for key in (*_THREE_POINTS, *_ENDS) if key in data]:
            motion, metres = pose @ np.linalg.inv(before), self.units.metres
            for key in keys:
                data[key] = self.lengths(motion[:3] @ (*np.multiply(data[key], metres), 1))
        elif group == "signals":
            data["sensor"]["xyz"] = self.lengths(pose[:3, 3])
        else:
            xyz, rpy = rpy_from_pose(pose)
            data["xyz"] = self.lengths(xyz)
            if np.abs(pose - before)[:3, :3].max() > RESOLUTION:
                data["rpy"] = [written(angle, self.units.radians) for angle in rpy]
        return self.put(group, name, data)

    def teach_frame(self, name: str, points: ArrayLike, cell: Cell) -> "CellDraft":
        """Add or move a frame: by its origin, a point on its x axis and one on its y side.

        The points are in the world. A frame of `cell` that is given in another one stays so.
        """
        pose_from_points(*(rows := np.asarray(points, float)))
        old = self.data("frames", name) if name in self.names("frames") else {}
        data = {"frame": old["frame"]} if old.get("frame") in cell.frames else {}
        world_to_parent = np.linalg.inv(cell.frames[data["frame"]]) if data else np.eye(4)
        for key, row in zip(_THREE_POINTS, rows, strict=True):
            data[key] = self.lengths(world_to_parent[:3] @ (*row, 1))
        return self.put("frames", name, data)

    def teach_tool(self, name: str, point: ArrayLike) -> "CellDraft":
        """Add a tool whose working point is there in the tip, or move that point of one."""
        old = self.data("tools", name) if name in self.names("tools") else {}
        return self.put("tools", name, old | {"xyz": self.lengths(point)})

    def lengths(self, metres: ArrayLike) -> list[float]:
        """As the file writes them."""
        return [written(value, self.units.metres) for value in np.asarray(metres, float)]

    def _edit(self, change: Callable[[str], str]) -> "CellDraft":
        try:
            return CellDraft(edited(self.text, change), self.name)
        except Borrowed:
            cause = "that comes from a YAML alias; edit its anchor instead"
            raise DescriptionError(f"{self.name}: {cause}") from None
