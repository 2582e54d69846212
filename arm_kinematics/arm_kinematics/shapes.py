"""An arm's collision shapes, and the rigid bodies that carry them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from arm_description.cell.model import FLOOR
from arm_description.model import ArmModel, Array
from arm_description.urdf.geometry import Geometry, Transform, coal, floor_geometry, geometries
from arm_kinematics.broad_phase import BODY, BOUND
from arm_kinematics.compiled import Records, record
from arm_kinematics.tree import coupling, frame_along, link_poses

_FLOOR_SIZE = 1e3  # m: half the edge of the box that stands for the floor in the broad phase


@dataclass(frozen=True, eq=False)
class Shape:
    """A geometry of Coal's, and a box or a cylinder around it."""

    owner: str  # a link, a box or the floor
    geometry: Geometry
    bound: Records
    centre: Array  # (3,): of the bound, in the geometry's frame

    @property
    def body(self) -> int:
        return int(self.bound["body"][0])

    @cached_property
    def solid(self) -> Geometry:
        """What the depth of an overlap is measured on. A mesh has no inside, so it is its hull."""
        if not isinstance(self.geometry, coal.BVHModelBase):
            return self.geometry
        points = self.geometry.vertices()
        if np.linalg.matrix_rank(points - points[0], tol=1e-6) < 3:
            return self.geometry
        try:
            if self.geometry.convex is None:  # the mesh may be another world's too
                self.geometry.buildConvexHull(False, "Qt")
        except RuntimeError:  # this Coal was built without Qhull
            return self.geometry
        return self.geometry.convex

    def transform(self, bound_pose: Array) -> Any:
        """Where the geometry is, given where its bound is."""
        rotation = bound_pose[:3, :3]
        return Transform(rotation, bound_pose[:3, 3] - rotation.dot(self.centre))


def make_shape(owner: str, geometry: Geometry, body: int, pose: Array) -> Shape:
    """The shape of a geometry that is at `pose` in a body."""
    if isinstance(geometry, coal.Halfspace):
        low, high = _FLOOR_SIZE * np.array([(-1, -1, -2), (1, 1, 0)])
    else:
        geometry.computeLocalAABB()
        low, high = geometry.aabb_local.min_, geometry.aabb_local.max_
    centre, half_size = (high + low) / 2, (high - low) / 2
    bound = record(
        BOUND,
        body=body,
        placement=np.column_stack([pose[:3, :3], pose[:3] @ (*centre, 1)]),
        half_size=half_size,
        radius=np.linalg.norm(half_size),
        round=isinstance(geometry, coal.Cylinder | coal.Sphere),
    )
    return Shape(owner, geometry, bound, centre)


def read_shapes(
    model: ArmModel, floor: bool, estimated: bool
) -> tuple[Records, list[Shape], list[tuple[int, Array]]]:
    """The bodies, and their real shapes or else their estimated ones. The gripper is open."""
    positions = dict.fromkeys(model.joint_names, 0.0)
    if model.gripper:
        positions[model.gripper.joint] = model.gripper.open
    at_zero = link_poses(model, positions)

    frames, body_of = [np.eye(4)], {model.root: 0}
    bodies = [record(BODY, origin=frames[0][:3])]
    for joint in model.joints:
        body_of[joint.child] = parent = body_of[joint.parent]
        if driven := coupling(model, joint):
            body_of[joint.child] = len(bodies)
            frames.append(at_zero[joint.child] @ frame_along(joint.axis, np.zeros(3)))
            origin = (np.linalg.inv(frames[parent]) @ frames[-1])[:3]
            motion = {"slide" if joint.kind == "prismatic" else "turn": driven[1]}
            bodies.append(record(BODY, parent=parent, origin=origin, driver=driven[0], **motion))

    shapes = []
    for link, geometry, in_link in geometries(model, estimated):
        in_body = np.linalg.inv(frames[body_of[link]]) @ at_zero[link] @ in_link
        shapes.append(make_shape(link, geometry, body_of[link], in_body))
    if floor:
        shapes.append(make_shape(FLOOR, floor_geometry(), 0, at_zero[model.root]))
    anchors = [
        (body_of[link], np.linalg.inv(frames[body_of[link]]) @ at_zero[link])
        for link in (model.root, model.tip)
    ]
    return np.concatenate(bodies), shapes, anchors
