"""Forward and inverse kinematics, differential motion and collision for any serial arm."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from arm_kinematics.errors import IKError, InputError

if TYPE_CHECKING:
    from arm_kinematics.collision import Box, Collisions, Contact
    from arm_kinematics.kinematics import Branch, Kinematics
    from arm_kinematics.posture import Configuration, Singularity

__all__ = [
    "Box",
    "Branch",
    "Collisions",
    "Configuration",
    "Contact",
    "IKError",
    "InputError",
    "Kinematics",
    "Singularity",
]

# Loaded on first use: the servo process needs only `jit`, and plain kinematics no Pinocchio.
_MODULES = {
    "collision": ("Box", "Collisions", "Contact"),
    "kinematics": ("Branch", "Kinematics"),
    "posture": ("Configuration", "Singularity"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
