"""Forward and inverse kinematics, differential motion and collision for any serial arm."""

from typing import TYPE_CHECKING

import lazy_loader

from arm_kinematics.errors import IKError, InputError

if TYPE_CHECKING:
    from arm_kinematics.collision import Box, Collisions, Contact
    from arm_kinematics.ik.posture import Configuration, Singularity
    from arm_kinematics.kinematics import Branch, Kinematics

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
__getattr__, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "collision": ["Box", "Collisions", "Contact"],
        "kinematics": ["Branch", "Kinematics"],
        "ik.posture": ["Configuration", "Singularity"],
    },
)
__dir__ = __all__.copy
