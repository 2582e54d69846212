"""Straight ways out for the tool. Random samples hardly ever draw a part from a close pocket."""

from collections.abc import Iterator

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_motion.cancellation import checkpoint
from arm_motion.free.shortening import passable
from arm_motion.free.space import Space

STEP = 0.008  # of the arm's reach
STEPS = 30


def retreats(space: Space, tool: Kinematics, end: Array) -> Iterator[Array]:
    """Rows of joints, each passable from the one before: back along the tool's axis, and up."""
    back, up = -tool.fk(end)[:3, :3] @ tool.model.tool_axis, space.upright.up
    for direction in (back, up) if back @ up < 0.9999 else (back,):
        twist, way = np.append(STEP * tool.reach * direction, np.zeros(3)), [end]
        for _ in range(STEPS):
            checkpoint()
            middle = way[-1] + tool.joint_speeds(way[-1], twist) / 2
            q = way[-1] + tool.joint_speeds(middle, twist)
            in_range = ((space.lower <= q) & (q <= space.upper)).all()
            if not (in_range and passable(space, way[-1], q, np.zeros(len(q)))):
                break
            way.append(q)
        yield np.array(way[1:])
