"""An arm in RViz with a slider for each joint, and no controller."""

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import OpaqueFunction

from arm_bringup.ros.launching import arm_arguments, display, essential_node, load


def nodes(context: LaunchContext) -> list[Action]:
    model = load(context)
    home = {f"zeros.{n}": q for n, q in zip(model.joint_names, model.home.tolist(), strict=True)}
    sliders = essential_node("joint_state_publisher_gui", "joint_state_publisher_gui", home)
    return [*display(model), sliders]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription([*arm_arguments(), OpaqueFunction(function=nodes)])
