"""What an arm is: URDF, xacro and DH loading, with limits, drives and the bundled arms."""

from typing import TYPE_CHECKING

import lazy_loader

from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_description.loading import load_arm
    from arm_description.model import ArmModel, Tolerance

__all__ = ["BUNDLED", "ArmError", "ArmModel", "Tolerance", "load_arm"]

BUNDLED = ("industrial6", "desktop6", "simple3")

# Loaded on first use: a process that is only handed a model needs none of the readers.
__getattr__, _, _ = lazy_loader.attach(
    __name__, submod_attrs={"loading": ["load_arm"], "model": ["ArmModel", "Tolerance"]}
)
__dir__ = __all__.copy
