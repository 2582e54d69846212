"""What cannot refuse a move and still deserves a word: estimated shapes, and a bare tool."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.contact import bounds_of
from arm_description.cell.model import FLOOR
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_kinematics import Collisions, Kinematics
from arm_kinematics.collision import scene_of
from arm_motion.paths.checks import close_intervals
from arm_motion.paths.segment import Segment

_LOOKS = 20  # at most, along one segment, for everything that is hit
_GRAZE = 1e-3  # m that the tool's point may dip into what it works on


def likely_hits(
    estimated: Collisions | None,
    world: Collisions,
    state: CellState,
    segment: Segment,
    offset: Array,
) -> Iterator[str]:
    """A sentence for each thing that is hit, by the first link to do so or by the tool's point.

    `offset` is the tool's pose in the tip.
    """
    tool, named = segment.move.tool, state.cell.tools
    bare = tool is not None and not (isinstance(tool, str) and tool in named and named[tool].shapes)
    if estimated is None and not bare:
        return
    joints = segment.path.values(close_intervals(segment))
    hits = _by_estimated_shapes(estimated, joints) if estimated else {}
    for other, link in hits.items():
        yield f"{link} would hit {other}, going by its estimated shape"
    if bare:  # it is meant to touch the parts
        obstacles = _obstacles_among((*state.obstacles.values(), *state.added))
        for other, depth in _by_point(world, obstacles, segment, joints):
            yield f"the tool, which has no shape, would go {1000 * depth:.0f} mm into {other}"
        if obstacles.meshes and (mesh := _mesh_pierced(world, obstacles.meshes, segment, offset)):
            yield f"the tool, which has no shape, would go into {mesh}"


def _by_estimated_shapes(world: Collisions, joints: Array) -> dict[str, str]:
    hits: dict[str, str] = {}
    row = 0
    while row < len(joints) and (found := world.first_contact(joints[row:])):
        row += found[0]
        for contact in (found[1], *world.clearances(joints[row], 0.0)):
            hits.setdefault(contact.second, contact.first)
        row += max(len(joints) // _LOOKS, 1)
    return hits


def _by_point(
    world: Collisions, obstacles: "_Obstacles", segment: Segment, joints: Array
) -> Iterator[tuple[str, float]]:
    points = segment.tool.fk(joints)[:, :, 3]
    depths = {
        box.name: _depth(Shape("box", tuple(box.size)), box.pose, points) for box in world.boxes
    }
    points = points @ np.linalg.inv(_root(segment.tool, joints[0])).T
    near = (obstacles.low < points[:, :3].max(axis=0)) & (
        obstacles.high > points[:, :3].min(axis=0)
    )
    for body in compress(obstacles.solid, near.all(axis=1)):
        depths[body.name] = _depth(body.shape, body.pose, points)
    if world.floor:
        depths[FLOOR] = -points[:, 2].min()
    return ((name, depth) for name, depth in depths.items() if depth > _GRAZE)


def _root(tool: Kinematics, joints: Array) -> Array:
    model = tool.model
    return np.eye(4) if model.base == model.root else tool.frames(joints)[model.root]


def _depth(shape: Shape, pose: Array, points: Array) -> float:
    """Of the deepest of some homogeneous points."""
    inside, half = np.abs(points @ np.linalg.inv(pose)[:3].T), np.divide(shape.size, 2)
    if round_axes := {"cylinder": 2, "sphere": 3}.get(shape.kind):
        inside[:, 0] = np.linalg.norm(inside[:, :round_axes], axis=1)
    return float((half - inside).min(axis=1).max())


def _mesh_pierced(
    world: Collisions, meshes: tuple[Body, ...], segment: Segment, offset: Array
) -> str | None:
    """A mesh has no inside. So a bead, just behind the tool's point, must not touch its surface."""
    behind = offset[:3] @ (*np.multiply(segment.tool.model.tool_axis, -_GRAZE), 1.0)
    scene = scene_of(world.among((), (_bead(*behind.tolist()), *meshes)))
    margins = np.full(scene.unchecked.shape, -np.inf)
    margins[[solid.owner for solid in scene.solids].index(""), len(margins) :] = 0.0
    hit = scene.first_hit(*segment.path, scene.margins()._replace(least=margins, most=margins))
    return hit.second if hit else None


@lru_cache(maxsize=8)
def _bead(x: float, y: float, z: float) -> Body:
    return Body("", Shape("sphere", (1e-4, 1e-4, 1e-4)), pose_from_rpy((x, y, z)), held=True)


class _Obstacles(NamedTuple):
    meshes: tuple[Body, ...]
    solid: list[Body]
    low: Array  # the corners of a box round each solid one
    high: Array


@lru_cache(maxsize=4)
def _obstacles_among(bodies: tuple[Body, ...]) -> _Obstacles:
    standing = [body for body in bodies if not body.held]
    solid = [body for body in standing if body.shape.kind != "mesh"]
    meshes = tuple(body for body in standing if body.shape.kind == "mesh")
    return _Obstacles(meshes, solid, *bounds_of(solid))
