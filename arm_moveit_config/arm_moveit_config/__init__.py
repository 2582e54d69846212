"""Writes a MoveIt 2 configuration package for any arm."""

from arm_moveit_config.package import write_package

__all__ = ["write_package"]
