"""Jogging: each command gives a trajectory that obeys it for a moment and then stops by itself."""

from arm_motion.jog.guards import Blocked
from arm_motion.jog.jogger import Jog, Jogger
from arm_motion.jog.request import HOLD_TIME
from arm_motion.moves import JointJog, ToolJog

__all__ = ["HOLD_TIME", "Blocked", "Jog", "Jogger", "JointJog", "ToolJog"]
