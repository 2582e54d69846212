"""The controller, the kinematics node, robot_state_publisher and RViz."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction

from arm_bringup.ros.launching import (
    arm_arguments,
    arm_parameters,
    display,
    essential_node,
    given,
    load,
)

CONTROL = {
    "hardware": "A driver; the fake hardware if empty",
    "loop": "The position loop; fuzzy if empty",
    "gains": "A file with the loop's gains; the defaults if empty",
}


def nodes(context: LaunchContext) -> list[Action]:
    arm = arm_parameters(context)
    return [
        *display(load(context)),
        essential_node("arm_kinematics", "kinematics_node", arm),
        essential_node("arm_controller", "controller_node", arm | given(context, *CONTROL)),
    ]


def generate_launch_description() -> LaunchDescription:
    control = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in CONTROL.items()
    ]
    return LaunchDescription([*arm_arguments(), *control, OpaqueFunction(function=nodes)])
