"""Random cells, and Coal's own verdict on an arm in one, placed by Pinocchio."""

import numpy as np
import pinocchio as pin
import trimesh
from scipy.interpolate import CubicHermiteSpline

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.meshes import store_mesh, triangles_of
from arm_description.model import SETPOINT_PERIOD
from arm_description.urdf.geometry import coal
from support.geometries import random_pose
from support.servo import TICK


def ticks(plan):
    """The servo's commands: the cubics through the setpoints."""
    times = SETPOINT_PERIOD * np.arange(int(plan.duration / SETPOINT_PERIOD) + 2)
    return CubicHermiteSpline(times, *plan.sample(times)[:2])(np.arange(0, times[-1], TICK))


def cabinet(size):
    """A box of sheets with no thickness, open towards -x."""
    box = trimesh.creation.box(size).subdivide().subdivide()
    return store_mesh(box.triangles[box.face_normals[:, 0] > -0.5], "cabinet")[0]


def random_shape(rng, size):
    x, y, z = (size * rng.uniform(0.2, 1, 3)).tolist()
    match rng.integers(7):
        case 0:
            return Shape("box", (x, y, z))
        case 1:
            return Shape("box", (2 * x, 2 * y, 1e-4))
        case 2:
            return Shape("cylinder", (x, x, z))
        case 3:
            return Shape("cylinder", (5e-4, 5e-4, 3 * z))
        case 4:
            return Shape("sphere", (x, x, x))
        case 5:
            return store_mesh(trimesh.creation.torus(x, x / 5, 12, 6).triangles, "ring")[0]
    return cabinet((2 * x, 2 * y, 2 * z))


def random_bodies(rng, kinematics, count, held=True):
    """Solids, plates, wires and hollow meshes within the arm's reach, and one in its hand."""
    model, size, bodies = kinematics.model, 0.2 * kinematics.reach, []
    for i in range(count):
        pose = random_pose(rng, 0.3 * size)
        near = np.clip(model.home + rng.normal(0, 0.7, len(model.home)), model.lower, model.upper)
        pose[:3, 3] += kinematics.fk(near)[:3, 3]
        bodies.append(Body(f"thing_{i}", random_shape(rng, size), pose))
    pose = random_pose(rng, 0.0)
    pose[:3, 3] = size * np.array(model.tool_axis)
    return bodies + [Body("load", random_shape(rng, 0.4 * size), pose, held=True)] * held


def _geometry(shape):
    x, y, z = shape.size
    if shape.kind != "mesh":
        forms = {"box": (x, y, z), "cylinder": (x / 2, z), "sphere": (x / 2,)}
        return getattr(coal, shape.kind.capitalize())(*forms[shape.kind])
    corners, mesh = triangles_of(shape).reshape(-1, 3), coal.BVHModelOBBRSS()
    mesh.beginModel(0, 0)
    mesh.addVertices(corners)
    mesh.addTriangles(np.arange(len(corners)).reshape(-1, 3))
    mesh.endModel()
    return mesh


class Judge:
    """It takes from `collisions` only the things, and the pairs that may touch."""

    def __init__(self, collisions):
        self.model = model = collisions.model
        self.tree = tree = pin.buildModelFromXML(model.urdf)
        self.shapes = pin.buildGeomFromUrdfString(tree, model.urdf, pin.GeometryType.COLLISION)
        self.names = [tree.frames[each.parentFrame].name for each in self.shapes.geometryObjects]
        tip = tree.frames[tree.getFrameId(model.tip, pin.FrameType.BODY)]
        for body in collisions.bodies:
            joint, origin = (tip.parentJoint, tip.placement) if body.held else (0, pin.SE3(1))
            self._add(body.name, joint, origin * pin.SE3(body.pose), _geometry(body.shape))
        if collisions.floor:
            self._add("floor", 0, pin.SE3(1), coal.Halfspace(np.array([0.0, 0, 1]), 0))
        moved_by = [
            sum(tree.names[k] in model.joint_names for k in tree.supports[each.parentJoint])
            for each in self.shapes.geometryObjects
        ]
        self.pairs = []
        for a, b in zip(*np.triu_indices(len(self.names), 1), strict=True):
            names = frozenset((self.names[a], self.names[b]))
            if moved_by[a] != moved_by[b] and len(names) > 1 and names not in collisions.ignored:
                self.shapes.addCollisionPair(pin.CollisionPair(int(a), int(b)))
                self.pairs.append(names)
        self.data, self.results = tree.createData(), self.shapes.createData()
        for request in self.results.collisionRequests:
            request.enable_contact = True  # without it, Coal 3.0 misses some coaxial cylinders
        self._broad = pin.BroadPhaseManager_DynamicAABBTreeCollisionManager(
            tree, self.shapes, self.results
        )

    def _add(self, name, joint, placement, geometry):
        self.shapes.addGeometryObject(pin.GeometryObject(name, joint, placement, geometry))
        self.names.append(name)

    def _coordinates(self, q):
        positions = self.model.positions(q, self.model.gripper and self.model.gripper.open)
        tangent = np.array([positions[name] for name in self.tree.names[1:]])
        return pin.integrate(self.tree, pin.neutral(self.tree), tangent)

    def touches(self, q):
        return pin.computeCollisions(self.tree, self.data, self._broad, self._coordinates(q), True)

    def distances(self, q):
        """Of each pair of names."""
        pin.computeDistances(self.tree, self.data, self.shapes, self.results, self._coordinates(q))
        least = {}
        for names, result in zip(self.pairs, self.results.distanceResults, strict=True):
            least[names] = min(result.min_distance, least.get(names, np.inf))
        return least
