"""compute_ik over DDS, against a plain rclpy service of the same type that does nothing.

Run it with `make bench`, or: arm exec python benchmarks/ik_service.py
"""

import os
import subprocess
import sys
import time

import numpy as np
import rclpy
from moveit_msgs.srv import GetPositionIK
from rclpy.client import Client
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from arm_bringup.supervisor import end_with_parent
from arm_description import load_arm
from arm_description.ros import pose_message
from arm_kinematics import Collisions, Kinematics

CALLS = 2000
NAMESPACE = f"/benchmark_{os.getpid()}"
DO_NOTHING = f"""
import contextlib, rclpy
from moveit_msgs.srv import GetPositionIK
rclpy.init()
node = rclpy.create_node("do_nothing", namespace="{NAMESPACE}")
node.create_service(GetPositionIK, "do_nothing", lambda request, response: response)
with contextlib.suppress(rclpy.executors.ExternalShutdownException):
    rclpy.spin(node)
"""


def requests(avoid_collisions: bool) -> list[GetPositionIK.Request]:
    """Random reachable poses near home, each with a whole seed state, as MoveIt sends them."""
    model = load_arm("industrial6")
    world, near = Collisions(model), np.random.default_rng(0).uniform(-0.5, 0.5, (2 * CALLS, 6))
    qs = np.array([q for q in model.home + near if world.contact(q) is None][:CALLS])
    made = [GetPositionIK.Request() for _ in qs]
    for request, pose in zip(made, Kinematics(model).fk(qs), strict=True):
        request.ik_request.group_name = "arm"
        request.ik_request.avoid_collisions = avoid_collisions
        request.ik_request.pose_stamped.pose = pose_message(pose)
        request.ik_request.robot_state.joint_state.name = list(model.joint_names)
        request.ik_request.robot_state.joint_state.position = model.home.tolist()
    return made


def measure(node: Node) -> dict[str, float]:
    """Median round trips in seconds. The cases take turns, so that all see the same load."""
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    nothing = node.create_client(GetPositionIK, "do_nothing")
    ours = node.create_client(GetPositionIK, "arm_kinematics/compute_ik")
    if not (nothing.wait_for_service(180.0) and ours.wait_for_service(180.0)):
        sys.exit("a server did not start")

    def round_trip(client: Client, request: GetPositionIK.Request) -> float:
        start = time.perf_counter()
        future = client.call_async(request)
        executor.spin_until_future_complete(future, timeout_sec=60.0)
        elapsed = time.perf_counter() - start
        if client is ours and future.result().error_code.val != 1:
            sys.exit(future.result().error_code.message)
        return elapsed

    cases = {
        "do-nothing service": (nothing, requests(avoid_collisions=False)),
        "compute_ik": (ours, requests(avoid_collisions=False)),
        "compute_ik, avoid_collisions": (ours, requests(avoid_collisions=True)),
    }
    times = [[round_trip(client, made[i]) for client, made in cases.values()] for i in range(CALLS)]
    return dict(zip(cases, np.median(times, axis=0), strict=True))


def main() -> None:
    servers = [
        subprocess.Popen(
            [sys.executable, "-c", code, "--ros-args", "-r", f"__ns:={NAMESPACE}"],
            preexec_fn=end_with_parent,
        )
        for code in (DO_NOTHING, "from arm_kinematics.ros.node import main; main()")
    ]
    rclpy.init()
    medians = measure(Node("benchmark", namespace=NAMESPACE))
    for server in servers:
        server.terminate()
        server.wait()
    print(f"{'Median of ' + str(CALLS) + ' round trips':32}{'us':>8}{'ratio':>8}")
    for name, median in medians.items():
        print(f"{name:32}{median * 1e6:8.0f}{median / medians['do-nothing service']:8.2f}")
    print("Target: compute_ik within 1.5 times the do-nothing service.")


if __name__ == "__main__":
    main()
