"""Moves and their planning: pure functions of an arm, with no clock."""

from typing import TYPE_CHECKING

import lazy_loader

from arm_motion.errors import MoveError
from arm_motion.moves import (
    ArcMove,
    CircleMove,
    FreeMove,
    JointJog,
    JointMove,
    LineMove,
    Move,
    SplineMove,
    Switch,
    Target,
    ToolJog,
    ViaMove,
)
from arm_motion.recording import smooth_recording

if TYPE_CHECKING:
    from arm_motion.plan import Note, Plan
    from arm_motion.planner import Planner

__all__ = [
    "ArcMove",
    "CircleMove",
    "FreeMove",
    "JointJog",
    "JointMove",
    "LineMove",
    "Move",
    "MoveError",
    "Note",
    "Plan",
    "Planner",
    "SplineMove",
    "Switch",
    "Target",
    "ToolJog",
    "ViaMove",
    "smooth_recording",
]

# These load numba and Pinocchio, which a client that only sends moves and jogs does not need.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"plan": ["Note", "Plan"], "planner": ["Planner"]}
)
__dir__ = __all__.copy
