"""A cell with its arm or one of its frames somewhere else, or with parts of another mass."""

import copy
import math
from dataclasses import dataclass, replace

import numpy as np
from lxml import etree

from arm_description.cell import schema
from arm_description.cell.file import CellSource
from arm_description.cell.model import Cell
from arm_description.cell.reading import read_cell
from arm_description.model import ArmModel, Array, Joint
from arm_description.poses import rpy_from_pose
from arm_description.urdf.elements import add, add_origin, to_text

MOUNT = "mount"
COORDINATES = ("x", "y", "z", "roll", "pitch", "yaw")


@dataclass(frozen=True)
class Layout:
    """A cell's file, as it would be with some numbers changed. `mount` is the arm's at first."""

    source: CellSource
    mount: Array

    @classmethod
    def bare(cls) -> "Layout":
        return cls(CellSource("arm: bare", ""), np.eye(4))

    @classmethod
    def of(cls, cell: Cell) -> "Layout":
        if not cell.text:
            return cls.bare()
        source = CellSource(cell.text, cell.file)
        return cls(source, source.pose(source.file.mount or schema.Placed()))

    def moved(self, name: str, coordinate: str, value: float) -> "Layout":
        """With a coordinate of the mount or of a frame at so many millimetres or degrees."""
        file, index = self.source.file, COORDINATES.index(coordinate)
        units, placed = file.units, file.mount if name == MOUNT else file.frames[name]
        placed = placed or schema.Placed()
        numbers = [*placed.xyz, *placed.rpy]
        if isinstance(placed, schema.Frame) and placed.origin is not None:
            xyz, rpy = rpy_from_pose(self.source.frame_pose(name))
            numbers = [*xyz / units.metres, *rpy / units.radians]
        in_si, unit = (
            (value / 1000, units.metres) if index < 3 else (math.radians(value), units.radians)
        )
        numbers[index] = in_si / unit
        place = {"xyz": tuple(numbers[:3]), "rpy": tuple(numbers[3:])}
        if name == MOUNT:
            return self._with(mount=placed.model_copy(update=place))
        return self._with(
            frames=file.frames | {name: placed.model_copy(update=place | {"origin": None})}
        )

    def with_parts_of(self, mass: float) -> "Layout":
        parts = self.source.file.parts.items()
        return self._with(parts={n: part.model_copy(update={"mass": mass}) for n, part in parts})

    def round(self, model: ArmModel) -> Cell:
        """The cell, for an arm that stands on the first mount. It keeps its drives and its home."""
        mount = self.source.pose(self.source.file.mount or schema.Placed(), MOUNT)
        if not np.array_equal(mount, self.mount):
            model = _carried(model, mount @ np.linalg.inv(self.mount))
        return read_cell(self.source, model)

    def _with(self, **sections: object) -> "Layout":
        source = copy.copy(self.source)
        source.file = source.file.model_copy(update=sections)
        return replace(self, source=source)


def _carried(model: ArmModel, by: Array) -> ArmModel:
    """Under a new root, which stays behind with the floor and with poses given in the old one."""
    root, robot = f"{model.root} of the study", etree.fromstring(model.urdf.encode())
    add(robot, "link", name=root)
    element = add(robot, "joint", name=root, type="fixed")
    add(element, "parent", link=root)
    add(element, "child", link=model.root)
    add_origin(element, by)
    joint = Joint(root, "fixed", root, model.root, by, np.array([0.0, 0.0, 1.0]))
    base = root if model.base == model.root else model.base
    return replace(model, root=root, base=base, joints=(joint, *model.joints), urdf=to_text(robot))
