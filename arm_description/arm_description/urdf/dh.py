"""A Denavit-Hartenberg table as a URDF. Its ranges and bodies come later, as any arm's do."""

import math

import numpy as np
from lxml import etree

from arm_description.files.arm_file import Row, Table, TwoFingers
from arm_description.files.units import Units
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_description.urdf.elements import Element, add, add_joint
from arm_description.urdf.solids import GRAPHITE, STEEL, Solid, add_shapes, set_inertial

# ROS-Industrial's convention: outward is x of the flange and z of the tool.
TOOL_IN_FLANGE = pose_from_rpy(rpy=(math.pi, -math.pi / 2, 0))


def table_to_urdf(name: str, table: Table, units: Units) -> tuple[Element, Array]:
    """The `<robot>`, and the table's frame i in `link_i` for each joint.

    A URDF link's frame lies on the joint that moves it. So does a modified DH frame; a standard
    one lies on the next joint, and what is left of its row goes into that joint's origin.
    """
    robot = etree.Element("robot", name=name)
    add(robot, "link", name="base_link")
    frame = table.base.pose(units)  # the latest DH frame, in the latest link
    add_joint(robot, "base_link-base", "fixed", "base_link", "base", frame)

    link, frames = "base_link", list[Array]()
    for row in table.rows:
        before, after = _split(row, table.convention, units)
        if row.type == "fixed":
            frame = frame @ before @ after
            continue
        number = len(frames) + 1
        kind = row.type if row.range else "continuous"
        joint = add_joint(robot, f"joint_{number}", kind, link, f"link_{number}", frame @ before)
        add(joint, "axis", xyz=(0, 0, 1))
        link, frame = f"link_{number}", after
        frames.append(frame)

    tool = frame @ table.tool.pose(units)
    tool_in_flange = np.eye(4) if _points_along_x(tool) else TOOL_IN_FLANGE
    add_joint(robot, f"{link}-flange", "fixed", link, "flange", tool @ tool_in_flange.T)
    add_joint(robot, "flange-tool0", "fixed", "flange", "tool0", tool_in_flange)
    if table.gripper:
        _add_gripper(robot, table.gripper, units)
    return robot, np.array(frames)


def _split(row: Row, convention: str, units: Units) -> tuple[Array, Array]:
    """A row's transform, as the parts before and after the joint's own motion along z."""
    turn = pose_from_rpy(rpy=(0, 0, row.offset * units.radians))
    rise = pose_from_rpy(xyz=(0, 0, row.d * units.metres))
    across = pose_from_rpy((row.a * units.metres, 0, 0), (row.alpha * units.radians, 0, 0))
    if convention == "standard":
        return turn, rise @ across
    return across @ turn @ rise, np.eye(4)


def _points_along_x(tool: Array) -> bool:
    """Whether the last link reaches out along the tool's x, as a planar arm's does."""
    x, _, z = tool[:3, 3] @ tool[:3, :3]
    return bool(x > abs(z) + 1e-9)


def _add_gripper(robot: Element, gripper: TwoFingers, units: Units) -> None:
    length, travel = gripper.length * units.metres, gripper.stroke * units.metres / 2
    finger_width, finger_depth, palm_height = 0.1 * length, 0.2 * length, 0.45 * length

    def fill(link: str, size: tuple[float, float, float], y: float, colour: str) -> None:
        box = Solid("box", size, pose_from_rpy((0, y, size[2] / 2)), colour)
        element = robot.find(f"link[@name='{link}']")
        add_shapes(element, "visual", [box])
        add_shapes(element, "collision", [box])
        set_inertial(element, [box], gripper.mass * (0.9 if link == "gripper" else 0.05))

    add_joint(robot, "flange-gripper", "fixed", "flange", "gripper", TOOL_IN_FLANGE)
    fill("gripper", (0.36 * length, 2 * (travel + finger_width), palm_height), 0, GRAPHITE)
    add_joint(robot, "gripper-tcp", "fixed", "gripper", "tcp", pose_from_rpy((0, 0, length)))

    knuckle = pose_from_rpy((0, 0, palm_height))
    fingers = ("gripper_joint", "finger_left", 1), ("gripper_mimic_joint", "finger_right", -1)
    for name, link, side in fingers:
        joint = add_joint(robot, name, "prismatic", "gripper", link, knuckle)
        add(joint, "axis", xyz=(0, side, 0))
        add(joint, "limit", lower=0, upper=travel, velocity=2 * travel, effort=80 * gripper.mass)
        if side < 0:
            add(joint, "mimic", joint="gripper_joint")
        # Closed fingers keep a hair apart, so that no checker sees them collide.
        size = finger_depth, 0.98 * finger_width, 1.1 * length - palm_height
        fill(link, size, side * 0.51 * finger_width, STEEL)
