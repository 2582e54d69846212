"""Real nodes and a plain rclpy client, over real DDS."""

import itertools
import os
import sys

import numpy as np
import rclpy
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

from support.processes import START_TIMEOUT, Process, wait_until

_numbers = itertools.count()


def new_namespace():
    """A namespace that no other test uses, so that nothing of an earlier node is still seen."""
    return f"/test_{next(_numbers)}"


def node_command(module, namespace="/", *remaps, **parameters):
    """The command line that runs a module's `main`. ROS reads each parameter's value as YAML."""
    command = [sys.executable, "-c", f"from {module} import main; main()"]
    command += ["--ros-args", "-r", f"__ns:={namespace}"]
    for remap in remaps:
        command += ["-r", remap]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={value}"]
    return command


def start_node(module, namespace="/", *remaps, **parameters):
    """Start a node and wait until it serves. Use the Process in a `with` block."""
    reading, writing = os.pipe()
    env = {**os.environ, "ARM_READY_FD": str(writing)}
    command = node_command(module, namespace, *remaps, **parameters)
    process = Process(command, env=env, pass_fds=[writing])
    os.close(writing)
    with os.fdopen(reading) as pipe:
        answer = pipe.readline()
    if answer != '"ready"\n':
        process.finish()
        raise AssertionError(f"{module} did not start: {answer}\n{process.output}")
    return process


class Client(Node):
    """A node that spins only while one of its methods waits. Use it in a `with` block."""

    def __init__(self, namespace="/"):
        context = rclpy.Context()
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        super().__init__(f"client_{next(_numbers)}", namespace=namespace, context=context)
        self._spinner = SingleThreadedExecutor(context=context)
        self._spinner.add_node(self)
        self._by_name = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._spinner.shutdown()
        self.destroy_node()
        self.context.try_shutdown()

    def spin_until(self, condition, timeout=20.0):
        """Spin until `condition()` is true and return its value, or fail."""
        return wait_until(condition, timeout, lambda: self._spinner.spin_once(timeout_sec=0.01))

    def result(self, future, timeout=20.0):
        self.spin_until(future.done, timeout)
        return future.result()

    def call(self, service_type, name, request=None):
        """The response of a service."""
        if name not in self._by_name:
            self._by_name[name] = self.create_client(service_type, name)
        client = self._by_name[name]
        self.spin_until(client.service_is_ready, START_TIMEOUT)
        return self.result(client.call_async(request or service_type.Request()))

    def send_goal(self, action_type, name, goal, on_feedback=None):
        """The goal's handle, accepted or not. Then: `client.result(handle.get_result_async())`."""
        if name not in self._by_name:
            self._by_name[name] = ActionClient(self, action_type, name)
        client = self._by_name[name]
        self.spin_until(client.server_is_ready, START_TIMEOUT)
        return self.result(client.send_goal_async(goal, feedback_callback=on_feedback))

    def named(self, name):
        """The client of a service or an action that has been used before."""
        return self._by_name[name]

    def listen(self, message_type, topic, qos=100):
        """A list that gains each message of a topic while the client spins."""
        messages = []
        self.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def publisher(self, message_type, topic, qos=10):
        """A publisher, once a subscriber has been found for it."""
        publisher = self.create_publisher(message_type, topic, qos)
        self.spin_until(publisher.get_subscription_count, START_TIMEOUT)
        return publisher


class Transforms:
    """Follows TF while a client spins. `newest` has the last transform of each child frame."""

    def __init__(self, client):
        self.newest = {}
        from_every_publisher = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        client.create_subscription(TFMessage, "/tf", self._keep, 10)
        client.create_subscription(TFMessage, "/tf_static", self._keep, from_every_publisher)

    def _keep(self, message):
        self.newest.update((each.child_frame_id, each) for each in message.transforms)

    def pose(self, link):
        """The (4, 4) pose of a link in the root of its tree."""
        pose = np.eye(4)
        if stamped := self.newest.get(link):
            at, turn = stamped.transform.translation, stamped.transform.rotation
            pose[:3, :3] = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix()
            pose[:3, 3] = at.x, at.y, at.z
            return self.pose(stamped.header.frame_id) @ pose
        return pose
