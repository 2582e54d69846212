"""What cannot refuse a move and still deserves a word: estimated shapes, and a bare tool."""

from collections.abc import Iterator

import numpy as np

from arm_description.cell.model import FLOOR
from arm_description.model import Array
from arm_kinematics import Collisions
from arm_motion.paths.checks import close_intervals
from arm_motion.paths.segment import Segment

_LOOKS = 20  # at most, along one segment, for everything that is hit
_GRAZE = 1e-3  # m that the tool's point may dip into what it works on


def likely_hits(estimated: Collisions | None, world: Collisions, segment: Segment) -> Iterator[str]:
    """A sentence for each thing that is hit, by the first link to do so or by the tool's point."""
    if estimated is None and segment.move.tool is None:
        return
    joints = segment.path.values(close_intervals(segment))
    hits = _by_estimated_shapes(estimated, joints) if estimated else {}
    for other, link in hits.items():
        yield f"{link} would hit {other}, going by its estimated shape"
    if segment.move.tool is not None:
        for other, depth in _by_point(world, segment, joints):
            yield f"the tool, which has no shape, would go {1000 * depth:.0f} mm into {other}"


def _by_estimated_shapes(world: Collisions, joints: Array) -> dict[str, str]:
    hits: dict[str, str] = {}
    row = 0
    while row < len(joints) and (found := world.first_contact(joints[row:])):
        row += found[0]
        for contact in (found[1], *world.clearances(joints[row], 0.0)):
            hits.setdefault(contact.second, contact.first)
        row += max(len(joints) // _LOOKS, 1)
    return hits


def _by_point(world: Collisions, segment: Segment, joints: Array) -> Iterator[tuple[str, float]]:
    tool, model = segment.tool, segment.tool.model
    points = tool.fk(joints)[:, :, 3]
    depths = {
        box.name: (box.size / 2 - np.abs(points @ np.linalg.inv(box.pose)[:3].T)).min(axis=1).max()
        for box in world.boxes
    }
    if world.floor:
        root = np.eye(4) if model.base == model.root else tool.frames(joints[0])[model.root]
        depths[FLOOR] = -(points @ np.linalg.inv(root)[2]).min()
    return ((name, depth) for name, depth in depths.items() if depth > _GRAZE)
