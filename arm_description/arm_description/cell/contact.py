"""Whether two bodies touch, and how far apart they are, by Coal."""

from functools import lru_cache

import numpy as np

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.meshes import triangles_of
from arm_description.model import Array
from arm_description.urdf.geometry import Geometry, coal, transform_of

# Asked for no contact point, Coal is quicker, and misses cylinders that overlap on one axis.
_TOUCH, _DISTANCE = coal.CollisionRequest(), coal.DistanceRequest()


@lru_cache(maxsize=4096)
def geometry_of(shape: Shape) -> Geometry:
    x, y, z = shape.size
    if shape.kind == "box":
        return coal.Box(x, y, z)
    if shape.kind != "mesh":
        return coal.Sphere(x / 2) if shape.kind == "sphere" else coal.Cylinder(x / 2, z)
    corners, mesh = triangles_of(shape).reshape(-1, 3), coal.BVHModelOBBRSS()
    mesh.beginModel(0, 0)
    mesh.addVertices(corners)
    mesh.addTriangles(np.arange(len(corners)).reshape(-1, 3))
    mesh.endModel()
    return mesh


def touch(first: Geometry, at_first: Array, second: Geometry, at_second: Array) -> bool:
    placed = first, transform_of(at_first), second, transform_of(at_second)
    return coal.collide(*placed, _TOUCH, coal.CollisionResult()) > 0


def bodies_touch(first: Body, second: Body) -> bool:
    return touch(geometry_of(first.shape), first.pose, geometry_of(second.shape), second.pose)


def ball(centre: Array, radius: float) -> Body:
    pose = np.eye(4)
    pose[:3, 3] = centre
    return Body("", Shape("sphere", (2 * radius, 2 * radius, 2 * radius)), pose)


def distance(first: Body, second: Body) -> float:
    """Zero or less if they touch."""
    a, b = ((geometry_of(each.shape), transform_of(each.pose)) for each in (first, second))
    return coal.distance(*a, *b, _DISTANCE, coal.DistanceResult())


def bounds_of(bodies: list[Body]) -> tuple[Array, Array]:
    """(N, 3) each: the lowest and the highest corners of upright boxes that hold the bodies."""
    poses = np.array([body.pose for body in bodies]).reshape(-1, 4, 4)
    sizes = np.array([body.shape.size for body in bodies]).reshape(-1, 3, 1)
    half = (np.abs(poses[:, :3, :3]) @ sizes)[:, :, 0] / 2
    return poses[:, :3, 3] - half, poses[:, :3, 3] + half
