"""What the DSP drives: the interface, and the hardware that comes with Arm Stack."""

from os import PathLike

from arm_controller.hardware.interface import Hardware, HardwareError
from arm_controller.plugins import load_plugin
from arm_description.model import ArmModel

__all__ = ["Hardware", "HardwareError", "open_hardware"]

_BUILT_IN = {"fake": "arm_controller.hardware.fake:FakeHardware"}


def open_hardware(name: str, model: ArmModel, settings: str | PathLike[str] | None) -> Hardware:
    """A built-in driver, or one from the entry point group `arm_stack.hardware`."""
    return load_plugin("hardware", name, _BUILT_IN)(model)
