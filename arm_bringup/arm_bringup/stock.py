"""What the stock nodes must be told beyond their defaults. It needs no ROS, so any test can ask."""

from typing import Any

import yaml

from arm_description import ArmModel
from arm_moveit_config.camera import camera
from arm_moveit_config.srdf import ARM, ARM_POSE

#: The service that clients call, and the name that move_group's own gets when ours takes its place.
CARTESIAN_PATH = "compute_cartesian_path", "move_group/compute_cartesian_path"

# Of all the joints' travel added up. OMPL's own 0.01 is 0.7 rad for a UR5.
_CHECK_STEP = 0.0005


def state_publisher_parameters(model: ArmModel) -> dict[str, str | float]:
    """A transform for every joint state.

    By default it drops each that is stamped less than a period after the last, which at a
    `publish_frequency` equal to their rate is still one in three.
    """
    return {"robot_description": model.urdf, "ignore_timestamp": True}


def rviz_view(text: str, model: ArmModel) -> str:
    """RViz's file, with the camera on this arm."""
    config, (distance, focus) = yaml.safe_load(text), camera(model)
    view = config["Visualization Manager"]["Views"]["Current"]
    view |= {"Distance": distance, "Focal Point": focus}
    return yaml.safe_dump(config, sort_keys=False)


def planning_pipelines(defaults: dict[str, Any]) -> dict[str, Any]:
    """MoveIt's own, but able to start from an endless joint that is past half a turn.

    OMPL also checks its paths more closely. Otherwise it steps over a thin collision, which
    move_group then finds in the finished plan, and fails the request.
    """
    names = defaults.get("planning_pipelines", [])
    told = {name: defaults[name] | {"fix_start_state": True} for name in names}
    if ompl := told.get("ompl"):
        for group in ARM, ARM_POSE:
            ompl[group] = {"longest_valid_segment_fraction": _CHECK_STEP} | ompl.get(group, {})
    return defaults | told


def cartesian_path_group(kinematics: dict[str, Any]) -> str | None:
    """The group for our Cartesian path node to plan with, or None if move_group needs no help."""
    solvers = kinematics.get("robot_description_kinematics", {})
    if not solvers.get(ARM, {}).get("position_only_ik"):
        return None
    return ARM_POSE if ARM_POSE in solvers else ARM
