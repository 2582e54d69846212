"""Between the cell's bodies and the objects of MoveIt's scene."""

import array
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from geometry_msgs.msg import Point, Pose
from moveit_msgs.msg import CollisionObject
from shape_msgs.msg import Mesh, MeshTriangle, SolidPrimitive

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.meshes import store_mesh, triangles_of
from arm_description.errors import DescriptionError
from arm_description.model import Array
from arm_description.poses import pose_from_rpy, turned_to
from arm_description.ros import from_pose, pose_message

_PLANE = Shape("box", (100.0, 100.0, 0.001))


def collision_object(name: str, frame: str, bodies: Sequence[Body]) -> CollisionObject:
    message = CollisionObject(id=name)
    message.header.frame_id = frame
    for body in bodies:
        if body.shape.kind == "mesh":
            message.meshes.append(_mesh(body.shape))
            message.mesh_poses.append(pose_message(body.pose))
        else:
            message.primitives.append(_primitive(body.shape))
            message.primitive_poses.append(pose_message(body.pose))
    return message


def bodies_of(message: CollisionObject, frame: Array, held: bool) -> list[Body]:
    """`frame` is the object's in the world, or in the tip if it is `held`."""
    origin = frame @ from_pose(message.pose)
    return [Body(message.id, shape, origin @ pose, held) for shape, pose in _shapes(message)]


def _primitive(shape: Shape) -> SolidPrimitive:
    x, y, z = shape.size
    kind, dimensions = {
        "box": (SolidPrimitive.BOX, [x, y, z]),
        "cylinder": (SolidPrimitive.CYLINDER, [z, x / 2]),
        "sphere": (SolidPrimitive.SPHERE, [x / 2]),
    }[shape.kind]
    return SolidPrimitive(type=kind, dimensions=array.array("d", dimensions))


@lru_cache(maxsize=16)
def _mesh(shape: Shape) -> Mesh:
    corners, faces = np.unique(triangles_of(shape).reshape(-1, 3), axis=0, return_inverse=True)
    return Mesh(
        vertices=[Point(x=x, y=y, z=z) for x, y, z in corners.tolist()],
        triangles=[MeshTriangle(vertex_indices=row) for row in faces.reshape(-1, 3).astype("u4")],
    )


def _shapes(message: CollisionObject) -> Iterator[tuple[Shape, Array]]:
    """Each with its centre in the object."""

    def placed(shapes: Sequence, poses: Sequence[Pose]) -> Iterator:
        return zip(shapes, map(from_pose, poses), strict=False)

    for primitive, pose in placed(message.primitives, message.primitive_poses):
        yield _from_primitive(primitive), pose
    for mesh, pose in placed(message.meshes, message.mesh_poses):
        corners = np.array([(each.x, each.y, each.z) for each in mesh.vertices]).reshape(-1, 3)
        faces = np.array([each.vertex_indices for each in mesh.triangles], int).reshape(-1, 3)
        if faces.max(initial=-1) >= len(corners):
            raise DescriptionError("a triangle of its mesh has a corner that is not there")
        shape, centre = store_mesh(corners[faces], message.id)
        yield shape, pose @ pose_from_rpy(centre)
    for plane, pose in placed(message.planes, message.plane_poses):
        normal, offset = np.array(plane.coef[:3]), plane.coef[3]
        sheet = turned_to(np.eye(4), (0, 0, 1), normal)
        sheet[:3, 3] = -offset * normal / (normal @ normal)
        yield _PLANE, pose @ sheet


def _from_primitive(primitive: SolidPrimitive) -> Shape:
    """A cone is taken as the cylinder round it."""
    match primitive.type, [max(each, 1e-6) for each in primitive.dimensions]:
        case SolidPrimitive.BOX, [x, y, z]:
            return Shape("box", (x, y, z))
        case SolidPrimitive.SPHERE, [radius, *_]:
            return Shape("sphere", (2 * radius, 2 * radius, 2 * radius))
        case SolidPrimitive.CYLINDER | SolidPrimitive.CONE, [height, radius, *_]:
            return Shape("cylinder", (2 * radius, 2 * radius, height))
    raise DescriptionError(f"its shape, of type {primitive.type}, is not one that we know")
