"""The `arm` command itself, and `arm exec`."""

import os
import subprocess
import sys

import pytest

from support.processes import run_arm


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "arm_bringup", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "pinocchio", "pydantic", "rclpy", "scipy"}
    assert "exec" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["upp"], "No such command"),
        (["up", "--arg", "length"], "NAME=VALUE"),
        (["up", "--namespace", "left-arm"], "letters"),
    ],
)
def test_wrong_usage_has_status_2(arguments, words):
    done = run_arm(*arguments)
    assert done.returncode == 2
    assert words in done.stderr


def test_exec_gives_a_plain_shell_the_interfaces_and_keeps_dds_on_this_machine():
    ros = {"AMENT_PREFIX_PATH", "PYTHONPATH"} if os.environ.get("ROS_DISTRO") is None else set()
    ros.add("ROS_AUTOMATIC_DISCOVERY_RANGE")
    plain = {name: value for name, value in os.environ.items() if name not in ros}
    script = """if True:
        import os, sys, control_msgs.action, arm_interfaces.srv
        print(os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"], sys.argv[1:])
        sys.exit(7)
    """
    done = run_arm("exec", "python3", "-c", script, "--help", env=plain)
    assert (done.returncode, done.stdout) == (7, "LOCALHOST ['--help']\n")


def test_exec_keeps_the_users_choice_of_discovery():
    name = "ROS_AUTOMATIC_DISCOVERY_RANGE"
    assert run_arm("exec", "printenv", name, env={**os.environ, name: "OFF"}).stdout == "OFF\n"


@pytest.mark.parametrize("name", ["FASTDDS", "FASTRTPS"])
def test_a_users_own_dds_profile_is_the_only_one(name):
    env = {key: value for key, value in os.environ.items() if "PROFILES_FILE" not in key}
    shown = run_arm("exec", "printenv", env=env | {f"{name}_DEFAULT_PROFILES_FILE": "own.xml"})
    lines = [line for line in shown.stdout.splitlines() if "PROFILES_FILE" in line]
    assert lines == [f"{name}_DEFAULT_PROFILES_FILE=own.xml"]


def test_a_refusal_is_one_line_and_status_1():
    done = run_arm("exec", "no-such-program")
    assert done.returncode == 1
    assert done.stderr == "error: cannot run no-such-program: No such file or directory\n"
