"""Ends at the first joint state, for a launch file to start what must not come before it."""

import signal

import rclpy
from rclpy.qos import qos_profile_sensor_data
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future
from sensor_msgs.msg import JointState


def main() -> None:
    """Wait for one message on `joint_states`."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("arm_await_state")
    first: Future = Future()
    node.create_subscription(JointState, "joint_states", first.set_result, qos_profile_sensor_data)
    rclpy.spin_until_future_complete(node, first)
    node.destroy_node()
    rclpy.shutdown()
