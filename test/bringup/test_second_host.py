"""A script on another machine drives the arm. Both machines are network namespaces of our own."""

import os
import subprocess
import sys

import pytest

from support.processes import ARM, START_TIMEOUT, Process, require_tool

SCRIPT = """
from arm_controller import Arm
with Arm.connect(timeout=120) as arm:
    arm.move_joint(arm.model.home + 0.1)
    print(f"joint_1 is at {arm.joints[0]:.3f}")
"""


@pytest.fixture
def hosts():
    """The command that runs another on each. They are joined by one cable, and to nothing else."""
    ip, names = require_tool("ip"), [f"arm-test-{os.getpid()}-{side}" for side in "ab"]
    if subprocess.call([ip, "netns", "add", names[0]]):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("network namespaces need root")
    try:
        steps = [
            f"netns add {names[1]}",
            f"-n {names[0]} link add wire type veth peer name wire netns {names[1]}",
        ]
        for number, name in enumerate(names, 1):
            steps += [f"-n {name} address add 10.77.0.{number}/24 dev wire"]
            steps += [f"-n {name} link set {device} up" for device in ("lo", "wire")]
            steps += [f"-n {name} route add 224.0.0.0/4 dev wire"]
        for step in steps:
            subprocess.run([ip, *step.split()], check=True)
        # With a /dev/shm of its own, DDS cannot take the short cut through memory.
        apart = ["sh", "-c", 'mount -t tmpfs none /dev/shm && exec "$@"', "sh"]
        yield [[ip, "netns", "exec", name, *apart] for name in names]
    finally:
        for name in names:
            subprocess.call([ip, "netns", "delete", name])


def test_a_script_on_another_host_moves_the_arm(hosts):
    env = {**os.environ, "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}
    with (
        Process([*hosts[0], *ARM, "up", "--no-pendant"], env=env) as up,
        Process([*hosts[1], *ARM, "exec", sys.executable, "-c", SCRIPT], env=env) as script,
    ):
        assert script.finish(timeout=START_TIMEOUT) == 0
        assert "joint_1 is at 0.100" in script.output
        up.wait_for_output("discovery range SUBNET")  # which waits for the other nodes too
