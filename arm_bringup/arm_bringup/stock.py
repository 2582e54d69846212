"""What the stock nodes must be told beyond their defaults. It needs no ROS, so any test can ask."""

from typing import Any

from arm_description import ArmModel
from arm_moveit_config.srdf import ARM, ARM_POSE

#: The service that clients call, and the name that move_group's own gets when ours takes its place.
CARTESIAN_PATH = "compute_cartesian_path", "move_group/compute_cartesian_path"


def state_publisher_parameters(model: ArmModel) -> dict[str, str | float]:
    """A transform for every joint state.

    By default it drops each that is stamped less than a period after the last, which at a
    `publish_frequency` equal to their rate is still one in three.
    """
    return {"robot_description": model.urdf, "ignore_timestamp": True}


def planning_pipelines(defaults: dict[str, Any]) -> dict[str, Any]:
    """MoveIt's own, but able to start from an endless joint that is past half a turn."""
    names = defaults.get("planning_pipelines", [])
    return defaults | {name: defaults[name] | {"fix_start_state": True} for name in names}


def cartesian_path_group(kinematics: dict[str, Any]) -> str | None:
    """The group for our Cartesian path node to plan with, or None if move_group needs no help."""
    solvers = kinematics.get("robot_description_kinematics", {})
    if not solvers.get(ARM, {}).get("position_only_ik"):
        return None
    return ARM_POSE if ARM_POSE in solvers else ARM
