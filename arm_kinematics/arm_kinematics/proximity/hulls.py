"""Convex hulls of the pieces of a mesh. They fit an arm's links far more closely than boxes do."""

import numpy as np

from arm_description.model import Array
from arm_kinematics.kernels.compiled import Records, record
from arm_kinematics.proximity.convex import HULL, HULL_CORNERS, LANES

_THINNEST = 1e-5  # m: a flatter piece is left to its box
_ROUNDING = 1e-5  # of the size: it covers what single precision loses
_PROBES = 400  # triangles, to estimate how hollow a piece is


def fit_hull(triangles: Array, box: Array) -> tuple[Records, float] | None:
    """A `HULL` round the triangles, and an estimate of how far it stands off them in metres.

    `box` is the (3, 4) frame of their node. If they have too many corners, the hull of those that
    matter most is enlarged until it holds the others.
    """
    from scipy.spatial import ConvexHull, QhullError  # slow to import, and many arms have no mesh

    half = np.linalg.norm(box[:, :3], axis=0)
    if half.min() < _THINNEST:
        return None
    in_box = (triangles - box[:, 3]) @ (box[:, :3] / half**2)
    try:
        hull = ConvexHull(in_box.reshape(-1, 3))
        points = hull.points[hull.vertices]
        centre, planes = points.mean(axis=0), hull.equations
        chosen = np.arange(len(points))
        if len(points) > HULL_CORNERS:
            directions = np.random.default_rng(0).normal(size=(3, 64))
            chosen = np.unique((points @ directions).argmax(axis=0))
            centre = points[chosen].mean(axis=0)
        growth = 1.0
        while len(chosen) < len(points):
            faces = ConvexHull(points[chosen] - centre).equations
            outside = (points - centre) @ faces[:, :3].T / -faces[:, 3]
            growth = outside.max()
            worst = outside.argmax(axis=0)[(-outside.max(axis=0)).argsort()[:16]]
            more = np.setdiff1d(worst, chosen)[: HULL_CORNERS - len(chosen)]
            if not len(more):
                break
            chosen, growth = np.append(chosen, more), 1.0
    except QhullError:  # it is flat, but askew in its box
        return None
    corners = centre + (points[chosen] - centre) * (growth + _ROUNDING)
    count = -(-len(corners) // LANES) * LANES
    x, y, z = np.resize(corners, (count, 3)).T
    error = _hollowness(in_box, half, planes) + (growth + _ROUNDING - 1) * half.max()
    return record(HULL, x=x, y=y, z=z, count=count), error


def _hollowness(in_box: Array, half: Array, planes: Array) -> float:
    """The longest way from a triangle out to the hull, along its normal."""
    probes = in_box[:: len(in_box) // _PROBES + 1]
    normals = np.cross((probes[:, 1] - probes[:, 0]) * half, (probes[:, 2] - probes[:, 0]) * half)
    areas = np.linalg.norm(normals, axis=1)
    probes, normals = probes[areas > 1e-12], normals[areas > 1e-12] / areas[areas > 1e-12, None]
    depths = -(probes.mean(axis=1) @ planes[:, :3].T + planes[:, 3])
    rates = (normals / half) @ planes[:, :3].T
    ways = np.where(rates > 1e-9, depths / rates.clip(1e-9), np.inf).min(axis=1)
    return float(ways.max()) if len(ways) else float(half.max())
