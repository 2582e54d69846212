"""What a ros2_control driver shows on ROS: a forward controller and a joint state broadcaster.

    python forward_controller.py NAMESPACE position|velocity array|joint_state

Its joints are in an order of their own and start away from home. The topic `trouble` takes
"alarm", "nan", "mute", "inactive", "wrapped" or "" for none. It prints each change of the `power`
topic, and of its trouble.

As in ros2_control, the controller is named by its namespace, and the manager is beside that. While
inactive it stays subscribed, and drops what it is sent. "wrapped" wraps at 180 degrees.
"""

import math
import sys
import threading
import time

import numpy as np
import rclpy
from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64MultiArray, Int32MultiArray, String, UInt32

from arm_description.ros import LATCHED, Inbox

ORDER = [2, 0, 1, 5, 4, 3]
NAMES = [f"joint_{j + 1}" for j in ORDER]
START = np.array([0.3, 0.2, 0.1, -0.4, 0.5 - math.pi / 2, 1.0])
PERIOD, LAG = 0.01, 0.02


def manage(namespace, is_active):
    parent, _, name = namespace.rpartition("/")
    manager = rclpy.create_node("controller_manager", namespace=parent)

    def listing(_, response):
        state = "active" if is_active() else "inactive"
        response.controller = [ControllerState(name=name, state=state)]
        return response

    manager.create_service(ListControllers, "~/list_controllers", listing)
    threading.Thread(target=rclpy.spin, args=[manager], daemon=True).start()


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
    if message == "array":
        manage(namespace, lambda: trouble != "inactive")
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
            if trouble != "inactive":
                command = np.array(getattr(each, mode) if kind is JointState else each.data)
        finger = next((each.data[0] for each in grips.take()), finger)
        for each in troubles.take():
            trouble = each.data
            print("trouble:", trouble or "none", flush=True)
        for each in power.take():
            print("motors", "on" if each.data else "off", flush=True)
        for each in outputs.take():
            inputs.publish(each)
        alarms.publish(Int32MultiArray(data=[0x2310 * (trouble == "alarm"), 0, 0, 0, 0, 0]))
        seen = np.angle(np.exp(1j * position)) if trouble == "wrapped" else position
        state = JointState(name=[*NAMES, "gripper_joint"], position=[*seen, finger])
        state.header.stamp.sec, state.header.stamp.nanosec = int(then), int(then % 1 * 1e9)
        if trouble == "nan":
            state.position[1] = math.nan
        if trouble != "mute":
            states.publish(state)


if __name__ == "__main__":
    serve(*sys.argv[1:])
