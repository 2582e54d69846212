"""Moves and their planning: pure functions of an arm, with no clock."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arm_motion.errors import MoveError
from arm_motion.moves import (
    ArcMove,
    CircleMove,
    JointJog,
    JointMove,
    LineMove,
    Move,
    SplineMove,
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
    "JointJog",
    "JointMove",
    "LineMove",
    "Move",
    "MoveError",
    "Note",
    "Plan",
    "Planner",
    "SplineMove",
    "Target",
    "ToolJog",
    "ViaMove",
    "smooth_recording",
]

# These load numba and Pinocchio, which a client that only sends moves and jogs does not need.
_ON_DEMAND = {"Note": "plan", "Plan": "plan", "Planner": "planner"}


def __getattr__(name: str) -> Any:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_ON_DEMAND[name]}"), name)
