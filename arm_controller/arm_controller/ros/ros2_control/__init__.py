"""The driver for an arm that ros2_control runs."""

from arm_controller.ros.ros2_control.driver import Ros2ControlHardware

__all__ = ["Ros2ControlHardware"]
