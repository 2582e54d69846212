"""The path of a free move."""

import numpy as np

from arm_description.model import Array
from arm_motion.cancellation import checkpoint
from arm_motion.errors import MoveError
from arm_motion.moves import FreeMove
from arm_motion.paths.checks import check_collision, check_range
from arm_motion.paths.joint_space import NO_MOTION, through_joints
from arm_motion.paths.placements import MoveContext
from arm_motion.paths.segment import Segment

EFFORT = 3000  # curves tried


def free_segments(context: MoveContext) -> list[Segment]:
    """The first free curve through random via points; empty if the move goes nowhere."""
    move, start, model = context.move, context.start, context.model
    assert isinstance(move, FreeMove)
    goal = context.joints(move.to, start)
    for name, q, fraction in (("start", start, 0.0), ("goal", goal, 1.0)):
        if contact := context.world.contact(q):
            raise MoveError("collision", f"at the {name}, {contact}", fraction)
    if np.abs(goal - start).max() <= NO_MOTION:
        return []
    straight = through_joints(move, context.tool, np.array([start, goal]))
    check_range(model, straight.path, straight.path.length)
    rng = np.random.default_rng(0)
    for attempt in range(EFFORT):
        checkpoint()
        points: Array = np.linspace(start, goal, 3 + attempt % 2)
        points[1:-1] += rng.normal(0, min(attempt / 100, 1.0), points[1:-1].shape)
        segment = through_joints(move, context.tool, points)
        try:
            check_range(model, segment.path, segment.path.length)
            check_collision(context.world, segment)
        except MoveError:
            continue
        return [segment]
    raise MoveError("collision", f"no way was found in {EFFORT} tries, though one may exist")
