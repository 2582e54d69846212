"""What loads, and is likely not what its author meant. Each doubt ends with its remedy."""

import math

import numpy as np

from arm_description.estimation.estimates import Estimates
from arm_description.estimation.shapes import reach
from arm_description.model import Array, Joint
from arm_description.poses import pose_from_rpy
from arm_description.tree import Tree
from arm_description.urdf.elements import number, numbers
from arm_description.urdf.meshes import mesh_path
from arm_description.urdf.reader import Urdf
from arm_description.urdf.solids import box_around

SMALLEST_ARM, LARGEST_ARM = 0.02, 15.0  # m
HEAVIEST = 1000.0  # kg for each cubic metre of an arm's length cubed; real ones have under 200
# The roll, pitch and yaw in degrees that turn each of x, y, z, -x, -y and -z upwards.
_UPRIGHTING = [(0, -90, 0), (90, 0, 0), (0, 0, 0), (0, 90, 0), (-90, 0, 0), (180, 0, 0)]


def doubt_units(urdf: Urdf, joints: list[Joint], tip: str, estimates: Estimates) -> None:
    size = reach(urdf.tree, tip)
    if not SMALLEST_ARM < size < LARGEST_ARM:
        estimates.doubt(f"The arm is {1000 * size:.6g} mm long. Check its units of length.")
    carried = [link for name, link in urdf.link_elements.items() if urdf.tree.chain(name)]
    turning = [joint for joint in joints if joint.kind == "revolute"]
    for joint in turning:
        if 15 <= max(-joint.lower, joint.upper) <= 360 and joint.upper % 1 == joint.lower % 1 == 0:
            estimates.doubt(
                "The ranges of {} look like degrees, and are read as radians. Check the units.",
                joint.name,
            )
    ends = {joint.name: math.degrees(max(-joint.lower, joint.upper)) for joint in turning}
    for name, end in ends.items():
        if max(ends.values()) < 6.3 or min(abs(end - k * math.pi / 2) for k in (1, 2, 4)) < 0.01:
            estimates.doubt(
                "The ranges of {} are only a few degrees. If they are in radians, type them in "
                "degrees, or state the units so: `units: {angle: rad}`",
                name,
            )
    mass = sum(number(link.find("inertial/mass"), "value") for link in carried)
    if size > SMALLEST_ARM and mass > HEAVIEST * size**3:
        estimates.doubt(
            f"The links weigh {mass:.3g} kg, on an arm of {size:.2f} m. Give their masses in kg."
        )
    for name, element in urdf.joint_elements.items():
        angles = np.abs(numbers(element.find("origin"), "rpy", "0 0 0"))
        if ((angles > 7) & (angles % 15 == 0)).any():
            estimates.doubt(
                "The rpy of {} looks like degrees, and is read as radians. Check the units.",
                name,
            )


def doubt_meshes(urdf: Urdf, tip: str, estimates: Estimates) -> None:
    """A table or a wall may be far larger than the arm, and nothing that the arm carries is."""
    size = reach(urdf.tree, tip)
    for name, link in urdf.link_elements.items():
        for shape in link.xpath("*[geometry/mesh]"):
            if max(box_around(shape).size) > size * (3 if urdf.tree.chain(name) else 20):
                estimates.doubt(
                    f"Meshes are far larger than the arm of {size:.2f} m: {{}}. If they are in "
                    'millimetres, give each <mesh> a scale="0.001 0.001 0.001"',
                    f"{mesh_path(shape.find('geometry/mesh')).name} of {name} is "
                    f"{max(box_around(shape).size):.3g} m",
                )
                break


def doubt_tip(urdf: Urdf, tip: str, drawn: frozenset[str], estimates: Estimates) -> None:
    """A file with no link at the end of its last one leaves the tip on the last joint's axis."""
    tree, poses = urdf.tree, urdf.tree.poses()
    last, size = tree.chain(tip)[-1], reach(tree, tip)
    axis = poses[last.child][:3, :3] @ last.axis @ poses[tip][:3, :3]
    to_joint = (poses[last.child][:3, 3] - poses[tip][:3, 3]) @ poses[tip][:3, :3]
    if last.kind == "prismatic" or np.linalg.norm(np.cross(axis, to_joint)) > 0.01 * size:
        return
    boxes = [
        box_around(shape).seen_from(np.linalg.inv(poses[link]) @ poses[tip])
        for link in (last.child, *(joint.child for joint in tree.below(last.child)))
        for shape in urdf.link_elements[link].findall("collision")
        if link not in drawn
    ]
    middle, end = np.zeros(3), "X, Y, Z"
    if boxes:
        middle = np.average([box.pose[:3, 3] for box in boxes], 0, [box.volume for box in boxes])
        i = np.abs(middle - middle @ axis * axis).argmax()
        sense = np.sign(middle[i])
        far = max(sense * b.pose[i, 3] + np.abs(b.pose[i, :3]) @ b.size / 2 for b in boxes)
        end = ", ".join(f"{each:.0f}" for each in 1000 * far * sense * np.eye(3)[i] + 0.0)
    aside = float(np.linalg.norm(np.cross(axis, middle - to_joint)))
    hinges = aside > max(0.05 * size, abs(float((middle - to_joint) @ axis)))
    if len(tree.chain(tip)) <= 3 or (hinges and len(tree.chain(tip)) <= 5):
        estimates.doubt(
            f"{last.name} does not move the tip, {tip}, which lies on its axis. If the tool is "
            f"further out, say where in an arm file, in mm: `tcp: {{xyz: [{end}]}}`"
        )


def rise_of(tree: Tree, tip: str) -> Array:
    """The foot in the root, turned so that z is the way in which the arm rises from it."""
    poses, chain, size = tree.poses(), tree.chain(tip), reach(tree, tip)
    foot, up = poses[chain[0].parent][:3, 3], 2
    if chain[0].kind != "prismatic" and len(chain) > 1:
        axis = poses[chain[0].child][:3, :3] @ chain[0].axis
        rise = (poses[chain[1].child][:3, 3] - foot) @ axis * axis
        turret = abs(axis @ poses[chain[1].child][:3, :3] @ chain[1].axis) < 0.5
        if turret and np.linalg.norm(rise) > 0.02 * size:
            up = int(np.concatenate([rise, -rise]).argmax())
    stance = pose_from_rpy(rpy=np.radians(_UPRIGHTING[up])).round().T
    stance[:3, 3] = foot
    return stance


def doubt_stance(tree: Tree, tip: str, mounted: bool, estimates: Estimates) -> bool:
    """Whether the arm lies on the floor, as from a CAD model with y up, or hangs into it."""
    stance = rise_of(tree, tip)
    up = stance[:3, 2]
    if up[2] == 1 or stance[2, 3] > 0.25 * reach(tree, tip):
        return False
    rpy = list(_UPRIGHTING[np.concatenate([up, -up]).argmax()])
    hang = "give `mount` the `xyz` of its place, or say `floor: false`"
    stand = f"Stand it up in an arm file, with `mount: {{rpy: {rpy}}}`; or if it hangs so, {hang}"
    estimates.doubt(
        f"The arm {'is upside down' if up[2] else 'lies on its side'}, at the height of the floor. "
        + (f"If it hangs so, {hang}" if mounted else stand)
    )
    return True
