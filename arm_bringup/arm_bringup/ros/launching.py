"""What the launch files share: the arguments that name an arm, and the nodes that show it."""

import shlex
from pathlib import Path

from ament_index_python import get_package_share_path
from launch import Action, LaunchContext
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.conditions import IfCondition
from launch.logging import launch_config
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from arm_bringup.stock import rviz_view, state_publisher_parameters
from arm_description import ArmModel, load_arm
from arm_description.errors import ArmError
from arm_description.ros.node import NO_SIM_TIME

__all__ = ["arm_arguments", "arm_parameters", "display", "essential_node", "given", "load", "typed"]


def arm_arguments() -> list[Action]:
    """The launch arguments that `load`, `arm_parameters` and `display` read."""
    arguments = [
        ("arm", "industrial6", "An arm or a cell: a bundled one, or a .urdf, .xacro or .yaml file"),
        ("base", "", "The link that poses are given in; the root if empty"),
        ("tip", "", "The link whose pose is meant; found from the URDF if empty"),
        ("prefix", "", "Put before the name of every link and joint"),
        ("args", "", "xacro arguments: 'NAME=VALUE NAME=VALUE'"),
        ("namespace", "", "The namespace of every node"),
        ("rviz", "true", "Whether to start RViz"),
    ]
    return [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in arguments
    ]


def given(context: LaunchContext, *names: str) -> dict[str, str]:
    """Those of the named launch arguments that are not empty."""
    return {name: value for name in names if (value := context.launch_configurations.get(name))}


def load(context: LaunchContext) -> ArmModel:
    """The arm that the launch arguments name."""
    if context.launch_configurations.get("use_sim_time", "").lower() in ("true", "1"):
        raise ArmError(NO_SIM_TIME)
    return load_arm(**given(context, "arm", "base", "tip", "prefix"), args=_xacro_args(context))


def arm_parameters(context: LaunchContext) -> dict[str, str]:
    """The same arm as `load`'s, as the parameters of our nodes."""
    args = {f"args.{name}": value for name, value in _xacro_args(context).items()}
    return given(context, "arm", "base", "tip", "prefix") | args


def typed(parameters: dict[str, str | float]) -> dict[str, ParameterValue]:
    """So that text stays text, however much it looks like a number."""
    return {name: ParameterValue(each, value_type=type(each)) for name, each in parameters.items()}


def essential_node(package: str, executable: str, parameters: dict[str, str | float]) -> Node:
    """A node in the arm's namespace whose end ends the launch."""
    return Node(
        package=package,
        executable=executable,
        namespace=LaunchConfiguration("namespace"),
        parameters=[typed(parameters)],
        output="screen",
        on_exit=Shutdown(reason=f"{executable} ended"),
    )


def display(model: ArmModel) -> list[Action]:
    """robot_state_publisher and, if it is wanted, RViz."""
    parameters = state_publisher_parameters(model)
    wanted = IfCondition(LaunchConfiguration("rviz"))
    rviz = OpaqueFunction(function=_rviz, args=[model], condition=wanted)
    return [essential_node("robot_state_publisher", "robot_state_publisher", parameters), rviz]


def _rviz(context: LaunchContext, model: ArmModel) -> list[Action]:
    namespace = context.launch_configurations["namespace"]
    ours = get_package_share_path("arm_description") / "rviz" / "arm.rviz"
    config = Path(launch_config.log_dir, f"{namespace.replace('/', '_')}_arm.rviz".lstrip("_"))
    config.write_text(rviz_view(ours.read_text("utf-8"), model), "utf-8")
    arguments = ["-d", str(config), "-f", model.root]
    return [Node(package="rviz2", executable="rviz2", namespace=namespace, arguments=arguments)]


def _xacro_args(context: LaunchContext) -> dict[str, str]:
    words = shlex.split(context.launch_configurations["args"])
    if not all(word.find("=") > 0 for word in words):
        raise ArmError(f"write each of args as NAME=VALUE, not {shlex.join(words)}")
    return dict(word.split("=", 1) for word in words)
