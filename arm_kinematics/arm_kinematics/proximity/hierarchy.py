"""A mesh as a tree of oriented boxes and convex hulls, with its triangles at the bottom."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from arm_description.files.folders import cache_folder
from arm_description.files.saving import replacing
from arm_description.model import Array
from arm_kinematics.kernels.compiled import Records
from arm_kinematics.proximity.convex import BOX, HULL, TRIANGLE
from arm_kinematics.proximity.hulls import fit_hull

NODE = np.dtype(
    [
        ("frame", "f8", (3, 4)),  # with the next three, a `Convex`
        ("kind", "i8"),
        ("radius", "f8"),
        ("hull", "i8"),
        ("error", "f8"),  # m: about how far it stands off its triangles
        ("child", "i8"),  # the first
        ("children", "i8"),
    ]
)
_VERSION = 1  # of what is cached: raise it with any change to how that is built
_LEAF = 4  # triangles at most, in a box of the last level
_ROUNDING = 1e-9  # m added to each box
_serials = count(1)


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """The nodes are given in the frame of the first, which is the box round the whole mesh."""

    nodes: Records
    hulls: Records  # the nodes count them from 1
    pose: Array  # (4, 4): of that box, in the mesh's frame
    half_size: Array
    serial: int = field(default_factory=lambda: next(_serials))


def hierarchy_of(triangles: Array, hull_levels: int) -> Hierarchy:
    """`build_hierarchy`, by way of the cache, as every node of a stack needs the same ones."""
    digest = hashlib.sha256(np.ascontiguousarray(triangles).data)
    digest.update(f"{_VERSION} {hull_levels}".encode())
    kept = cache_folder() / "meshes" / f"{digest.hexdigest()[:24]}.npy"
    with suppress(OSError, ValueError, EOFError), kept.open("rb") as file:
        return Hierarchy(*(np.load(file) for _ in range(4)))
    built = build_hierarchy(triangles, hull_levels)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        with replacing(kept) as text:
            for array in (built.nodes, built.hulls, built.pose, built.half_size):
                np.save(text.buffer, array)
    return built


def build_hierarchy(triangles: Array, hull_levels: int) -> Hierarchy:
    """Halve the (N, 3, 3) triangles along each box's longest edge, a whole level at a time."""
    depth = max(int(np.ceil(np.log2(len(triangles) / _LEAF))), 0)
    per_leaf = -(-len(triangles) // 2**depth)
    # Some are taken twice, so that all boxes of a level hold the same number.
    triangles = triangles[np.arange(per_leaf << depth) * len(triangles) // (per_leaf << depth)]
    (axes,), (centre,), (half_size,) = _boxes(triangles.reshape(1, -1, 3))
    pose = np.eye(4)
    pose[:3] = np.column_stack([axes.T, centre])
    triangles = (triangles - centre) @ axes.T

    boxes = 2 ** (depth + 1) - 1
    nodes, hulls = np.zeros(boxes + len(triangles), NODE), [np.zeros(1, HULL)]
    for level in range(depth + 1):
        width = 2**level
        groups = triangles.reshape(width, -1, 3, 3)
        axes, centre, half = _boxes(groups.reshape(width, -1, 3))
        row = nodes[width - 1 : 2 * width - 1]
        row["frame"][:, :, :3] = axes.transpose(0, 2, 1) * half[:, None]
        row["frame"][:, :, 3], row["kind"] = centre, BOX
        row["radius"] = row["error"] = np.linalg.norm(half, axis=1)
        row["children"] = per_leaf if level == depth else 2
        row["child"] = 2 * width - 1 + row["children"] * np.arange(width)
        if level < hull_levels and groups.shape[1] > 2 * _LEAF:
            for node, group in zip(row, groups, strict=True):
                if fitted := fit_hull(group, node["frame"]):
                    hulls.append(fitted[0])
                    node["hull"], node["error"] = len(hulls) - 1, min(fitted[1], node["error"])
        longest = axes[np.arange(width), half.argmax(axis=1)]
        places = (groups.reshape(width, -1, 9) @ np.tile(longest, 3)[:, :, None])[:, :, 0]
        order = places.argsort(axis=1, kind="stable") + groups.shape[1] * np.arange(width)[:, None]
        triangles = triangles[order.ravel()]

    leaves, middles = nodes[boxes:], triangles.mean(axis=1)
    corners = triangles - middles[:, None]
    leaves["frame"][:, :, :3], leaves["frame"][:, :, 3] = corners.transpose(0, 2, 1), middles
    leaves["kind"], leaves["radius"] = TRIANGLE, np.linalg.norm(corners, axis=2).max(axis=1)
    return Hierarchy(nodes, np.concatenate(hulls)[1:], pose, half_size)


def _boxes(points: Array) -> tuple[Array, Array, Array]:
    """The axes as rows, centre and half size of a box round each group of points.

    It lies along the points' principal axes, or along the frame's if that is smaller, as for CAD.
    """
    columns = np.ascontiguousarray(points.transpose(0, 2, 1))
    offsets = columns - columns.mean(axis=2, keepdims=True)
    principal = np.linalg.eigh(offsets @ offsets.transpose(0, 2, 1))[1].transpose(0, 2, 1)
    principal[:, 2] = np.cross(principal[:, 0], principal[:, 1])
    along = np.stack([columns, principal @ columns])
    low, high = along.min(axis=3), along.max(axis=3)
    half = (high - low) / 2 + _ROUNDING
    areas = (half * np.roll(half, 1, axis=2)).sum(axis=2)
    turned = areas[1] < 0.99 * areas[0]
    chosen = turned.astype(int), np.arange(len(points))
    axes = np.where(turned[:, None, None], principal, np.eye(3))
    return axes, (((low + high) / 2)[chosen][:, None] @ axes)[:, 0], half[chosen]
