"""`arm up`: how soon it is up and gone, what it costs when idle, and how late its ticks are.

Run it with `make bench`, or: arm exec python benchmarks/bringup.py
"""

import os
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from live import ARM, NAMESPACE, arm_up
from moveit_msgs.srv import GetPositionIK
from rclpy.executors import SingleThreadedExecutor

FLOOD = 12.0  # s; the diagnostics cover the last ten
# With the priority that the DSP would get.
BARE_LOOP = f"""
import contextlib, os, time
with contextlib.suppress(PermissionError):
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(50))
deadline, late = time.monotonic(), []
for _ in range({round(1000 * FLOOD)}):
    deadline += 0.001
    time.sleep(max(deadline - time.monotonic(), 0))
    late.append(time.monotonic() - deadline)
print(1000 * sorted(late[-10000:])[9900])
"""


def seconds_of(command: list[str]) -> float:
    began = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - began


def lateness_under_a_flood() -> None:
    rclpy.init()
    node, timings = rclpy.create_node("flood", namespace=NAMESPACE), []
    node.create_subscription(DiagnosticArray, "/diagnostics", timings.append, 10)
    client = node.create_client(GetPositionIK, "arm_kinematics/compute_ik")
    client.wait_for_service(30.0)
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    request, calls = GetPositionIK.Request(), 0
    request.ik_request.group_name = "arm"
    request.ik_request.pose_stamped.pose.position.x = 0.4
    request.ik_request.pose_stamped.pose.position.z = 0.6
    with subprocess.Popen([sys.executable, "-c", BARE_LOOP], stdout=subprocess.PIPE) as bare:
        while bare.poll() is None:
            executor.spin_until_future_complete(client.call_async(request), timeout_sec=5.0)
            calls += 1
        theirs = float(bare.stdout.read())
    ours = next(
        float(value.value)
        for message in reversed(timings)
        for status in message.status
        for value in status.values
        if NAMESPACE[1:] in status.name and value.key.startswith("99th")
    )
    print(
        f"Under {calls / FLOOD:.0f} IK calls a second, 99 % of ticks are under {ours:.3f} ms late, "
        f"and of a bare loop {theirs:.3f} ms: {ours / theirs:.2f} times. Target: 2."
    )


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def main() -> None:
    # As from a user's shell, where the ROS wheels restart Python once.
    os.environ.pop("_ROS_WHEELS_BOOTSTRAP_COMPLETE", None)
    print(f"arm --help: {min(seconds_of([*ARM, '--help']) for _ in range(5)):.2f} s. Target: 0.5.")
    starts = []
    for _ in range(3):
        with arm_up() as stack:
            starts.append(stack.start_time)
    print(f"arm up is up in {np.median(starts):.1f} s. Target: 5.")
    with arm_up() as stack:
        time.sleep(10)
        for process in stack.processes:
            process.cpu_percent()
        time.sleep(10)
        load = sum(process.cpu_percent() for process in stack.processes)
        print(f"Idle: {load:.0f} % of a core and {stack.megabytes:.0f} MB. Targets: 40 and 1000.")
        lateness_under_a_flood()
        stack.processes[0].kill()
        began = time.monotonic()
        while any(map(is_alive, stack.processes)):
            time.sleep(0.01)
        print(f"After SIGKILL all is gone in {time.monotonic() - began:.1f} s. Target: 3.")


if __name__ == "__main__":
    main()
