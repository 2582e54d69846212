"""A cell as MuJoCo's description of a model: the arm, its motors, and all that stands still."""

from typing import Any

import mujoco
import numpy as np
from lxml import etree
from scipy.spatial import ConvexHull

from arm_description.cell.bodies import Shape
from arm_description.cell.meshes import triangles_of
from arm_description.cell.model import FLOOR, Cell
from arm_description.cell.state import CellState
from arm_description.model import ArmModel, Array
from arm_description.poses import quaternion_from_pose
from arm_description.tree import motion
from arm_description.urdf.elements import Element, number, numbers, origin_of
from arm_description.urdf.meshes import read_mesh

Spec = Any  # MuJoCo's `MjSpec`, or one of its elements

# Two shapes touch if the `contype` of one has a bit of the other's `conaffinity`. The arm does not
# touch itself: the controller checks that on the true meshes, and their hulls would jam.
LINK = {"contype": 1, "conaffinity": 0}
GUESSED_HAND = {"contype": 2, "conaffinity": 0}
OBSTACLE = {"contype": 0, "conaffinity": 1, "rgba": (0.6, 0.6, 0.6, 1)}
PART = {"contype": 1, "conaffinity": 3, "rgba": (0.8, 0.6, 0.3, 1)}
_GHOST = {"contype": 0, "conaffinity": 0}

# MuJoCo's constraints are soft. These are its time constant and damping, and its impedance.
_CONTACT = {"solref": (0.002, 1), "solimp": (0.95, 0.99, 0.001, 0.5, 2)}
RIGID = {"solref": (0.002, 1), "solimp": (0.999, 0.999, 0.001, 0.5, 2)}
FINGER_RISE = 0.01  # s that the gripper's whole effort takes to bring it to full speed


def build_scene(cell: Cell, arm: ArmModel, period: float, friction: float) -> Spec:
    """The arm's joints, tendons and actuators come first, so their indices never change.

    Each motor is a tendon, which is a sum of joints, and has an equality by which its brake holds.
    """
    spec = mujoco.MjSpec()
    spec.modelname = arm.name
    spec.compiler.degree, spec.compiler.balanceinertia = False, True
    spec.compiler.boundmass, spec.compiler.boundinertia = 1e-6, 1e-12
    spec.option.timestep, spec.option.integrator = period, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    # With these, a part between the fingers does not creep.
    spec.option.cone, spec.option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
    spec.default.geom.friction[0] = friction
    spec.default.geom.solref, spec.default.geom.solimp = _CONTACT.values()

    _add_links(spec, arm)
    _add_motors(spec, arm)
    _add_followers(spec, arm)
    if arm.floor:
        floor = spec.worldbody.add_body(name=f"obstacle {FLOOR}")
        floor.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(2, 2, 0.1), **OBSTACLE)
    for name, body in CellState.at_start(cell).obstacles.items():
        holder = spec.worldbody.add_body(
            name=f"obstacle {name}", mocap=name in cell.doors, **placed(body.pose)
        )
        add_shape(spec, holder, body.shape, **OBSTACLE)
    return spec


def placed(pose: Array) -> dict[str, Array]:
    """A pose as MuJoCo takes it, with the quaternion's w first."""
    position, xyzw = quaternion_from_pose(pose)
    return {"pos": position, "quat": np.roll(xyzw, 1)}


def add_shape(spec: Spec, body: Spec, shape: Shape, **options: Any) -> None:
    """One of a cell's. A mesh becomes its convex hull."""
    x, y, z = np.multiply(shape.size, 0.5)
    if shape.kind == "mesh":
        name = f"{shape.mesh} {shape.scale}"
        if not spec.mesh(name):
            _add_hull(spec, name, triangles_of(shape).reshape(-1, 3))
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, **options)
    else:
        size = (x, z, 0) if shape.kind == "cylinder" else (x, y, z)
        body.add_geom(
            type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}"), size=size, **options
        )


def _add_links(spec: Spec, arm: ArmModel) -> None:
    links = {link.get("name"): link for link in etree.fromstring(arm.urdf).findall("link")}
    driven = {*arm.joint_names, arm.gripper and arm.gripper.joint}
    rest, last = arm.positions(arm.home), arm.joint(arm.joint_names[-1])
    bodies = {arm.root: spec.worldbody.add_body(name=f"link {arm.root}")}
    for joint in arm.joints:
        moves = joint.leader in driven
        pose = joint.origin
        if not moves and joint.kind != "fixed":
            pose = pose @ motion(joint, rest[joint.name])
        body = bodies[joint.parent].add_body(name=f"link {joint.child}", **placed(pose))
        bodies[joint.child] = body
        if moves:
            kinds = mujoco.mjtJoint
            kind = kinds.mjJNT_SLIDE if joint.kind == "prismatic" else kinds.mjJNT_HINGE
            body.add_joint(name=joint.name, type=kind, axis=joint.axis)
    for name, body in bodies.items():
        if (inertial := links[name].find("inertial")) is not None:
            _set_inertia(body, inertial)
        guessed = GUESSED_HAND if last in arm.chain(name) else _GHOST
        for element in links[name].findall("collision"):
            _add_collision(spec, body, element, guessed if name in arm.estimated_shapes else LINK)


def _set_inertia(body: Spec, inertial: Element) -> None:
    tensor, frame = inertial.find("inertia"), origin_of(inertial)
    entries = [[number(tensor, "i" + "".join(sorted(a + b))) for a in "xyz"] for b in "xyz"]
    moments, axes = np.linalg.eigh(entries)
    frame[:3, :3] = frame[:3, :3] @ axes * np.linalg.det(axes)
    body.ipos, body.iquat = placed(frame).values()
    body.mass, body.inertia = number(inertial.find("mass"), "value"), moments.clip(0)
    body.explicitinertial = True


def _add_collision(spec: Spec, body: Spec, element: Element, touches: dict[str, int]) -> None:
    form, options = element.find("geometry/*"), {"mass": 0, **touches, **placed(origin_of(element))}
    if form.tag == "mesh":
        name = f"{body.name} {len(body.geoms)}"
        _add_hull(spec, name, np.vstack([part.vertices for part in read_mesh(form)]))
        body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=name, **options)
    else:
        across = 2 * number(form, "radius")
        x, y, z = numbers(form, "size", f"{across} {across} {number(form, 'length', across)}")
        add_shape(spec, body, Shape(form.tag, (x, y, z)), **options)


def _add_hull(spec: Spec, name: str, points: Array) -> None:
    """Only its corners are kept, as the scene is compiled again whenever a part comes or goes."""
    points = np.vstack([points, points + 1e-5 * np.array([1.0, 1.3, 1.7])])  # a flat one has none
    corners = points[ConvexHull(points).vertices]
    spec.add_mesh(name=name, uservert=corners.ravel(), maxhullvert=200)


def _add_motors(spec: Spec, arm: ArmModel) -> None:
    figures = arm.joint_names, arm.to_motors, arm.rotor_inertia, arm.friction.T
    for name, row, rotor, (dry, viscous) in zip(*figures, strict=True):
        motor = spec.add_tendon(name=name, armature=rotor, frictionloss=dry)
        motor.damping[0] = viscous
        motor.solref_friction, motor.solimp_friction = RIGID.values()
        for joint, share in zip(arm.joint_names, row, strict=True):
            if share:
                motor.wrap_joint(joint, share)
        spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_TENDON, target=name)
        spec.add_equality(type=mujoco.mjtEq.mjEQ_TENDON, name1=name, active=False, **RIGID)
    if gripper := arm.gripper:
        spec.add_actuator(trntype=mujoco.mjtTrn.mjTRN_JOINT, target=gripper.joint)


def _add_followers(spec: Spec, arm: ArmModel) -> None:
    """Tie each mimic joint to its leader. Fingers share the inertia of the gripper's motor."""
    followers = [(j.name, j.mimic) for j in arm.joints if j.mimic and spec.joint(j.name)]
    for name, mimic in followers:
        tie = spec.add_equality(
            type=mujoco.mjtEq.mjEQ_JOINT, name1=name, name2=mimic.leader, **RIGID
        )
        tie.data[:5] = mimic.offset, mimic.multiplier, 0, 0, 0
    if gripper := arm.gripper:
        rates = {
            n: m.multiplier for n, m in followers if m.leader == gripper.joint and m.multiplier
        }
        rates[gripper.joint] = 1.0
        inertia = FINGER_RISE * gripper.max_effort / gripper.max_velocity
        for name, rate in rates.items():
            spec.joint(name).armature = inertia / len(rates) / rate**2
