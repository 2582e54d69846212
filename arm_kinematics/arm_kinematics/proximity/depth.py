"""How deep two solids overlap, by Coal. It is asked only of an arm that is already in collision."""

import numpy as np

from arm_description.model import Array
from arm_description.urdf.geometry import Geometry, coal, transform_of
from arm_kinematics.proximity.solids import Solid

_DISTANCE, _CONTACTS = coal.DistanceRequest(), coal.CollisionRequest()
_CONTACTS.num_max_contacts = 10_000


def overlap(a: Solid, b: Solid, frames: Array, hollow: bool) -> float:
    """Their distance, which is not positive, with the links at `frames`.

    A mesh has no inside, so its hull is measured. If b is `hollow`, as a machine that the arm
    reaches into may be, it is the deepest of its triangles.
    """
    at_a, at_b = (transform_of(frames[each.link] @ each.pose) for each in (a, b))
    first = _hull(a.geometry())
    if hollow and b.hierarchy:
        result = coal.CollisionResult()
        coal.collide(first, at_a, b.geometry(), at_b, _CONTACTS, result)
        return -max((abs(each.penetration_depth) for each in result.getContacts()), default=0.0)
    second = _hull(b.geometry())
    return min(coal.distance(first, at_a, second, at_b, _DISTANCE, coal.DistanceResult()), 0.0)


def _hull(geometry: Geometry) -> Geometry:
    if not isinstance(geometry, coal.BVHModelBase):
        return geometry
    if geometry.convex is None:  # the mesh may be another world's too
        points = geometry.vertices()
        if np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3:
            return geometry
        try:
            geometry.buildConvexHull(False, "Qt")
        except RuntimeError:  # this Coal was built without Qhull
            return geometry
    return geometry.convex
