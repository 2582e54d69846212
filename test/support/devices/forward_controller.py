"""What a ros2_control driver shows on ROS: a forward controller and a joint state broadcaster.

    python forward_controller.py NAMESPACE position|velocity array|joint_state

Its joints are in an order of their own and start away from home. The topic `trouble` takes
"alarm", "nan", "mute" or "" for none. It prints each change of the `power` topic.
"""

import math
import sys
import time

import numpy as np
import rclpy
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, Int32MultiArray, String, UInt32

from arm_description.ros import LATCHED, Inbox

ORDER = [2, 0, 1, 5, 4, 3]
NAMES = [f"joint_{j + 1}" for j in ORDER]
START = np.array([0.3, 0.2, 0.1, -0.4, 0.5 - math.pi / 2, 1.0])
PERIOD, LAG = 0.01, 0.02


def serve(namespace, mode, message):
    rclpy.init()
    node = rclpy.create_node("forward_controller", namespace=namespace)
    kind = JointState if message == "joint_state" else Float64MultiArray
    commands, grips = Inbox(node, kind, "commands", 1), Inbox(node, Float64MultiArray, "grip", 1)
    troubles, power = Inbox(node, String, "trouble", 1), Inbox(node, Bool, "power", 8)
    outputs = Inbox(node, UInt32, "outputs", 1)
    states = node.create_publisher(JointState, "states", 1)
    alarms = node.create_publisher(Int32MultiArray, "alarms", 1)
    inputs = node.create_publisher(UInt32, "inputs", LATCHED)
    position, finger, trouble = START[ORDER], 0.01, ""
    command = position.copy() if mode == "position" else np.zeros(6)
    print("ready", flush=True)
    then = time.time()
    while rclpy.ok():
        time.sleep(PERIOD - time.time() % PERIOD)
        elapsed, then = time.time() - then, time.time()
        if mode == "position":
            position += (command - position) * -math.expm1(-elapsed / LAG)
        else:
            position += command * elapsed
        for each in commands.take():
            assert kind is not JointState or each.name == NAMES
            command = np.array(getattr(each, mode) if kind is JointState else each.data)
        finger = next((each.data[0] for each in grips.take()), finger)
        trouble = next((each.data for each in troubles.take()), trouble)
        for each in power.take():
            print("motors", "on" if each.data else "off", flush=True)
        for each in outputs.take():
            inputs.publish(each)
        alarms.publish(Int32MultiArray(data=[0x2310 * (trouble == "alarm"), 0, 0, 0, 0, 0]))
        state = JointState(name=[*NAMES, "gripper_joint"], position=[*position, finger])
        state.header.stamp.sec, state.header.stamp.nanosec = int(then), int(then % 1 * 1e9)
        if trouble == "nan":
            state.position[1] = math.nan
        if trouble != "mute":
            states.publish(state)


if __name__ == "__main__":
    serve(*sys.argv[1:])
