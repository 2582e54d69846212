"""A cell at one moment, and what the arm must keep out of in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from arm_description.cell.bodies import Body
from arm_description.cell.model import Cell, Part


@dataclass(frozen=True, eq=False)
class CellState:
    """It never changes, so it can be handed to another thread.

    Attributes:
        signals: The value of each, by name.
        forced: The inputs whose values were set by hand.
        lanes: The stretches of conveyor that moving parts are about to fill.
        added: What is in MoveIt's scene and not in the cell's file.
    """

    cell: Cell
    parts: Mapping[str, Part]
    signals: Mapping[str, bool] = field(default_factory=dict)
    forced: frozenset[str] = frozenset()
    lanes: tuple[Body, ...] = ()
    added: tuple[Body, ...] = ()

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
        parts = (part.core for part in self.parts.values())
        return *self.obstacles.values(), *self.added, *parts, *self.lanes
