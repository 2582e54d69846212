"""What the DSP drives: the interface, and the hardware that comes with Arm Stack."""

from arm_controller.hardware.interface import Hardware, HardwareError
from arm_controller.plugins import load_plugin

__all__ = ["Hardware", "HardwareError", "find_hardware"]

_BUILT_IN = {"fake": "arm_controller.hardware.fake:FakeHardware"}


def find_hardware(name: str) -> type[Hardware]:
    """A built-in driver, or one from the entry point group `arm_stack.hardware`."""
    return load_plugin("hardware", name, _BUILT_IN)
