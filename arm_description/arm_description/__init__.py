"""What an arm is: URDF, xacro and DH loading, with limits, drives and the bundled arms."""

from typing import TYPE_CHECKING, Any

from arm_description.errors import ArmError

if TYPE_CHECKING:
    from arm_description.loading import load_arm
    from arm_description.model import ArmModel

__all__ = ["BUNDLED", "ArmError", "ArmModel", "load_arm"]

BUNDLED = ("industrial6", "desktop6", "simple3")


def __getattr__(name: str) -> Any:
    # Imported on first use: a process that is only handed a model needs none of the readers.
    if name == "load_arm":
        from arm_description.loading import load_arm

        return load_arm
    if name == "ArmModel":
        from arm_description.model import ArmModel

        return ArmModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
