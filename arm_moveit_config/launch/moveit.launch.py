"""The arm's nodes, move_group, and RViz with the planning panel."""

from launch import LaunchDescription
from moveit_configs_utils import MoveItConfigsBuilder

from arm_bringup.ros.moveit import moveit_launch

# The arm that config/ was written for. If it changes, run `arm moveit-config --force` again.
ARM = {
    "arm": "industrial6",
    "tip": "tool0",
    "prefix": "",
    "args": "",
}


def generate_launch_description() -> LaunchDescription:
    builder = MoveItConfigsBuilder("industrial6", package_name="arm_moveit_config")
    builder.planning_pipelines(pipelines=["ompl", "pilz_industrial_motion_planner"])
    return moveit_launch(builder.to_moveit_configs(), ARM)
