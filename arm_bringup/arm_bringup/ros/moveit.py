"""What every generated `moveit.launch.py` starts."""

import json
from dataclasses import replace
from pathlib import Path

from ament_index_python import get_package_share_path
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetLaunchConfiguration,
)
from launch.conditions import IfCondition
from launch.events.process import ProcessExited
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node, PushRosNamespace, SetRemap
from moveit_configs_utils import MoveItConfigs
from moveit_configs_utils.launches import generate_move_group_launch, generate_moveit_rviz_launch

from arm_bringup.ros.launching import arm_parameters, typed
from arm_bringup.stock import CARTESIAN_PATH, cartesian_path_group, planning_pipelines

__all__ = ["moveit_launch"]


def moveit_launch(config: MoveItConfigs, arm: dict[str, str]) -> LaunchDescription:
    """`arm.launch.py` with the fixed arguments `arm`, then move_group and RViz."""
    # Without a URDF of its own, move_group reads the topic: the one that the controller has.
    pipelines = planning_pipelines(config.planning_pipelines)
    config = replace(config, robot_description={}, planning_pipelines=pipelines)
    arguments = [
        DeclareLaunchArgument(name, default_value=value, choices=[value], description="Fixed")
        for name, value in arm.items()
    ]
    stack = get_package_share_path("arm_bringup") / "launch" / "arm.launch.py"
    rviz = [OpaqueFunction(function=_aim_panel, args=[config]), generate_moveit_rviz_launch(config)]
    moveit = [
        PushRosNamespace(LaunchConfiguration("namespace")),
        *_move_group(config),
        Node(
            package="arm_bringup",
            executable="planning_scene_node",
            output="screen",
            condition=IfCondition(LaunchConfiguration("scene")),
        ),
        OpaqueFunction(
            function=_at_first_state,
            args=[rviz],
            condition=IfCondition(LaunchConfiguration("rviz")),
        ),
    ]
    return LaunchDescription(
        [
            *arguments,
            DeclareLaunchArgument("namespace", default_value="", description="That of every node"),
            DeclareLaunchArgument("rviz", default_value="true", description="Whether to start it"),
            DeclareLaunchArgument(
                "scene",
                default_value="true",
                description="Whether MoveIt's scene and the controller's cell are kept alike",
            ),
            GroupAction(
                [IncludeLaunchDescription(str(stack), launch_arguments=[("rviz", "false")])]
            ),
            GroupAction(moveit),
        ]
    )


def _move_group(config: MoveItConfigs) -> list[Action]:
    """For an arm with fewer than six joints, a node of ours stands before one of its services."""
    move_group = generate_move_group_launch(config)
    group = cartesian_path_group(config.robot_description_kinematics)
    if group is None:
        return [move_group]
    return [
        GroupAction([SetRemap(*CARTESIAN_PATH), move_group]),
        OpaqueFunction(function=_cartesian_path_node, args=[group]),
    ]


def _cartesian_path_node(context: LaunchContext, group: str) -> list[Action]:
    parameters = typed({**arm_parameters(context), "group": group})
    return [Node(package="arm_bringup", executable="cartesian_path_node", parameters=[parameters])]


def _at_first_state(context: LaunchContext, actions: list[Action]) -> list[Action]:
    """The planning panel reads the arm's state once, as it opens, and plans from that."""
    scope = dict(context.launch_configurations)  # by then, the group with the namespace has ended

    def start(exited: ProcessExited, later: LaunchContext) -> list[Action]:
        if exited.returncode or later.is_shutdown:
            return []
        restore = OpaqueFunction(function=lambda inner: inner.launch_configurations.update(scope))
        return [GroupAction([restore, *actions])]

    return [Node(package="arm_bringup", executable="await_state", on_exit=start)]


def _aim_panel(context: LaunchContext, config: MoveItConfigs) -> list[Action]:
    """The planning panel ignores its node's namespace, and reads one from RViz's file."""
    namespace = context.launch_configurations["namespace"].strip("/")
    if not namespace or "rviz_config" in context.launch_configurations:
        return []
    key, text = "Move Group Namespace: ", (config.package_path / "config/moveit.rviz").read_text()
    path = Path(launch_config.log_dir, f"{namespace.replace('/', '_')}.rviz")
    path.write_text(text.replace(f'{key}""', key + json.dumps(f"/{namespace}")))
    return [SetLaunchConfiguration("rviz_config", str(path))]
