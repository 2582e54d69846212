"""The solids of an arm and of its surroundings, as the kernels and Coal each take them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from arm_description.cell.bodies import Shape
from arm_description.cell.contact import geometry_of
from arm_description.cell.meshes import triangles_of
from arm_description.cell.model import FLOOR
from arm_description.errors import DescriptionError
from arm_description.model import ArmModel, Array
from arm_description.urdf.geometry import Geometry, coal, floor_geometry, geometries
from arm_kinematics.kernels.compiled import Records, record
from arm_kinematics.proximity.convex import BOX, CYLINDER, HALF_SPACE, SPHERE
from arm_kinematics.proximity.hierarchy import Hierarchy, hierarchy_of
from arm_kinematics.proximity.links import LINK, MAX_LINKS
from arm_kinematics.proximity.separation import SOLID
from arm_kinematics.tree import driven_by, frame_along, link_poses

_FLOOR_SIZE = 1e3  # m: the floor is passed over by what is further than this from the root
_KINDS = {"box": BOX, "cylinder": CYLINDER, "sphere": SPHERE}


@dataclass(frozen=True, eq=False)
class Solid:
    """One shape, fixed to a link."""

    owner: str  # a link of the URDF, an obstacle, a part or the floor
    link: int
    pose: Array  # (4, 4): of its geometry, in the link
    geometry: Callable[[], Geometry]  # Coal's, which for a large mesh is slow to make
    hierarchy: Hierarchy | None
    packed: bytes  # a `SOLID`


def solid_of_shape(owner: str, shape: Shape, link: int, pose: Array) -> Solid:
    form = _cell_mesh(shape) if shape.kind == "mesh" else (_KINDS[shape.kind], shape.size)
    return _solid(owner, link, pose, lambda: geometry_of(shape), form)


def read_arm(
    model: ArmModel, floor: bool, kinds: Collection[bool]
) -> tuple[Records, list[Solid], list[tuple[int, Array]]]:
    """The links; their solids; and the root and the tip, each in a link. The gripper is open.

    `kinds` has False for the real solids, and True for the estimated ones.
    """
    positions = dict.fromkeys(model.joint_names, 0.0)
    if model.gripper:
        positions[model.gripper.joint] = model.gripper.open
    at_zero = link_poses(model, positions)

    frames, link_of = [np.eye(4)], {model.root: 0}
    links = [record(LINK, origin=frames[0][:3])]
    for joint in model.joints:
        link_of[joint.child] = parent = link_of[joint.parent]
        if driven := driven_by(model, joint):
            link_of[joint.child] = len(links)
            frames.append(at_zero[joint.child] @ frame_along(joint.axis, np.zeros(3)))
            origin = (np.linalg.inv(frames[parent]) @ frames[-1])[:3]
            links.append(_link(model, parent, origin, *driven, joint.kind == "prismatic"))
    if len(links) > MAX_LINKS:
        cause = f"has {len(links) - 1} moving links; collision checks take {MAX_LINKS - 1}"
        raise DescriptionError(f"{model.name} {cause}")

    def anchor(name: str) -> tuple[int, Array]:
        return link_of[name], np.linalg.inv(frames[link_of[name]]) @ at_zero[name]

    solids = []
    for name, geometry, in_link in (each for kind in kinds for each in geometries(model, kind)):
        link, pose = anchor(name)
        solids.append(_solid_of_geometry(name, geometry, link, pose @ in_link))
    if floor:
        solids.append(_solid_of_geometry(FLOOR, floor_geometry(), *anchor(model.root)))
    return np.concatenate(links), solids, [anchor(model.root), anchor(model.tip)]


def _link(
    model: ArmModel, parent: int, origin: Array, driver: int, rate: float, sliding: bool
) -> Records:
    travel = abs(rate) * max(-model.lower[driver], model.upper[driver]) if sliding else 0.0
    return record(
        LINK,
        parent=parent,
        origin=origin,
        driver=driver,
        offset=np.linalg.norm(origin[:, 3]) + travel,
        sideways=np.linalg.norm(origin[:2, 3]) + travel,
        **{"slide" if sliding else "turn": rate},
    )


def _solid_of_geometry(owner: str, geometry: Geometry, link: int, pose: Array) -> Solid:
    form: Hierarchy | tuple[int, Array]
    if isinstance(geometry, coal.BVHModelBase):
        form = _arm_mesh(geometry)
    elif isinstance(geometry, coal.Halfspace):
        form = HALF_SPACE, np.full(3, 2 * _FLOOR_SIZE)
    else:
        geometry.computeLocalAABB()
        form = _KINDS[type(geometry).__name__.lower()], 2 * geometry.aabb_local.max_
    return _solid(owner, link, pose, lambda: geometry, form)


def _solid(
    owner: str,
    link: int,
    pose: Array,
    geometry: Callable[[], Geometry],
    form: Hierarchy | tuple[int, Array | tuple[float, ...]],
) -> Solid:
    if isinstance(form, Hierarchy):
        hierarchy, kind, half, box = form, BOX, form.half_size, pose @ form.pose
    else:
        hierarchy, kind, half, box = None, form[0], np.multiply(form[1], 0.5), pose
    x, y, z = half.tolist()
    radius = x if kind == SPHERE else (x * x + (kind != CYLINDER) * y * y + z * z) ** 0.5
    extent, centre = np.abs(box[:3, :3]) @ half, box[:3, 3]
    mesh = hierarchy.serial if hierarchy else 0
    fields = box[:3], half, centre - extent, centre + extent, radius, kind, link, mesh, 0
    return Solid(owner, link, pose, geometry, hierarchy, np.array(fields, SOLID).tobytes())


@lru_cache(maxsize=256)
def _cell_mesh(shape: Shape) -> Hierarchy:
    return hierarchy_of(triangles_of(shape), hull_levels=0)  # it may be large, and hollow


@lru_cache(maxsize=64)
def _arm_mesh(mesh: Geometry) -> Hierarchy:
    faces = [(each[0], each[1], each[2]) for each in map(mesh.tri_indices, range(mesh.num_tris))]
    return hierarchy_of(mesh.vertices()[np.array(faces)], hull_levels=6)
