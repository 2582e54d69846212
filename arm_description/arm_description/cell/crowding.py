"""Refuses a part that would be born inside something."""

import numpy as np

from arm_description.cell.bodies import Body
from arm_description.cell.contact import bodies_touch, bounds_of
from arm_description.cell.file import CellSource
from arm_description.cell.meshes import encloses
from arm_description.cell.model import FLOOR, Cell


def refuse_crowding(source: CellSource, cell: Cell) -> None:
    fixed = [*cell.obstacles.values(), *(each.belt for each in cell.conveyors.values())]
    bodies = fixed + [part.core for part in cell.parts.values()]
    low, high = bounds_of(bodies)

    def check(core: Body, among: int, *address: str) -> None:
        (bottom,), (top,) = bounds_of([core])
        near = np.flatnonzero(((low[:among] < top) & (high[:among] > bottom)).all(axis=1))
        hit = [bodies[i].name for i in near if _overlap(core, bodies[i])]
        depth = core.shape.extent(core.pose, np.eye(3)[2]) - core.pose[2, 3]
        hit += [f"the {FLOOR}"] * bool(cell.arm.floor and depth > 0)
        if hit:
            cause = f"{core.name} would be inside {hit[0]}; a part is placed by its centre"
            raise source.error(cause, *address)

    for i, part in enumerate(cell.parts.values(), len(fixed)):
        check(bodies[i], i, "parts", part.kind)
    for name, conveyor in cell.conveyors.items():
        if fed := conveyor.feeds:
            check(fed.core, len(cell.obstacles), "conveyors", name)


def _overlap(part: Body, other: Body) -> bool:
    if bodies_touch(part, other):
        return True
    centre = (part.pose - other.pose)[:3, 3] @ other.pose[:3, :3]
    return other.shape.kind == "mesh" and encloses(other.shape, centre)
