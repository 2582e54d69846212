"""A cell at one moment, and what the arm must keep out of in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from arm_description.cell.bodies import Body
from arm_description.cell.model import Cell, Part


@dataclass(frozen=True, eq=False)
class CellState:
    """It never changes, so it can be handed to another thread.

    Attributes:
        signals: The value of each, by name.
        forced: The inputs whose values were set by hand.
        lanes: The stretches of conveyor that moving parts are about to fill, and where doors
            are about to be.
        moving: The parts that are on their way there.
        added: What is in MoveIt's scene and not in the cell's file.
    """

    cell: Cell
    parts: Mapping[str, Part]
    signals: Mapping[str, bool] = field(default_factory=dict)
    forced: frozenset[str] = frozenset()
    lanes: tuple[Body, ...] = ()
    added: tuple[Body, ...] = ()
    moving: frozenset[str] = frozenset()

    @classmethod
    def at_start(cls, cell: Cell) -> "CellState":
        return cls(cell, cell.parts, dict.fromkeys(cell.signals, False))

    @cached_property
    def obstacles(self) -> dict[str, Body]:
        """All that is no part: the file's obstacles with each door in its place, and the belts."""
        bodies = dict(self.cell.obstacles)
        for name, door in self.cell.doors.items():
            if self.signals.get(door.when):
                pose = bodies[name].pose.copy()
                pose[:3, 3] += door.by
                bodies[name] = replace(bodies[name], pose=pose)
        return bodies | {name: each.belt for name, each in self.cell.conveyors.items()}

    @cached_property
    def bodies(self) -> tuple[Body, ...]:
        """What collision checks see. A part is smaller by its skin."""
        parts = (part.core for part in self.parts.values() if part.name not in self.moving)
        return *self.obstacles.values(), *self.added, *parts, *self.lanes

    def is_like(self, other: "CellState", within: float = 1e-9) -> bool:
        """Whether a move that is free in one is so in the other, give or take `within` metres."""
        if self is other:
            return True
        if self.cell is not other.cell or len(self.bodies) != len(other.bodies):
            return False
        pairs = zip(self.bodies, other.bodies, strict=True)
        return all(mine is theirs or _alike(mine, theirs, within) for mine, theirs in pairs)


def _alike(a: Body, b: Body, within: float) -> bool:
    if (a.name, a.held, a.shape.kind, a.shape.mesh) != (b.name, b.held, b.shape.kind, b.shape.mesh):
        return False
    change = np.abs(a.pose - b.pose)
    shift = change[:3, 3].max() + a.shape.radius * change[:3, :3].max()
    return bool(shift + np.abs(np.subtract(a.shape.size, b.shape.size)).max() <= within)
