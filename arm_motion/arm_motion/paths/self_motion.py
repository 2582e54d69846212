"""Turn the joints while the tool stays put, as an arm can at a singularity.

On a spherical wrist, joints 4 and 6 turn against each other: a straight line in joint space. Where
three axes are parallel, as on a UR arm, joint 6 lines up with them and all four move on a curve.
"""

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_motion.moves import JointMove, ViaMove
from arm_motion.paths import shapes
from arm_motion.paths.continuation import Tracker
from arm_motion.paths.joint_space import through_joints
from arm_motion.paths.placements import MoveContext
from arm_motion.paths.segment import Segment

SPEED_SHARE = 0.25  # of the joints' speed limits
KNOT_STEP = 0.01  # rad or m of any joint, on a curve
POSITION_DRIFT = 5e-6  # m
ANGLE_DRIFT = 5e-4  # rad


def self_motion(context: MoveContext, start: Array, end: Array) -> Segment | None:
    """The way between two sets of joints on which the tool stays put, if there is one."""
    tool, acceleration = context.tool, context.move.acceleration
    if _stays_put(tool, np.linspace(start, end, 12)):
        straight = JointMove(end, SPEED_SHARE, acceleration=acceleration)
        return through_joints(straight, tool, np.array([start, end]))
    if not tool.singularity(start).near:
        return None

    points = np.linspace(start, end, 3 + int(np.abs(end - start).max() / KNOT_STEP))
    goals = np.tile(shapes.as_point(tool.fk(start)), (len(points) - 2, 1))
    if (inner := Tracker(tool).settle(goals, points[1:-1])) is None:
        return None
    points[1:-1] = inner
    curved = through_joints(ViaMove((), SPEED_SHARE, acceleration=acceleration), tool, points)
    return curved if _stays_put(tool, curved.path.values(curved.path.knots)) else None


def _stays_put(tool: Kinematics, joints: Array) -> bool:
    poses = tool.fk(joints)
    drift = np.abs(poses - poses[0]).max(axis=0)
    turned = not tool.position_only and drift[:3, :3].max() > ANGLE_DRIFT
    return drift[:3, 3].max() < POSITION_DRIFT and not turned
