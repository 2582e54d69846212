"""`arm doctor`: what this machine can run, what it lacks, and how to get that. Changes nothing."""

import importlib.metadata
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

__all__ = ["Finding", "examine"]

_PACKAGES = ["arm_controller", "arm_analysis", "arm_pendant", "arm_moveit_config", "arm_bringup"]
# In a process of its own, because a library that was built for another NumPy can crash on import.
_IMPORT_EVERYTHING = """
import importlib, pkgutil, sys

def visit(name):
    try:
        module = importlib.import_module(name)
    except Exception as error:
        if getattr(error, "name", None) != "mujoco":  # an extra, which its driver asks for
            print(str(error).strip().partition("\\n")[0])
        return
    for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if inner.name not in ("ros", "__main__"):
            visit(f"{name}.{inner.name}")

for name in sys.argv[1:]:
    visit(name)
"""
_MANUAL = "docs/getting-started.md has the steps"
_ROS_TOOLS = {
    "ros2 launch": ["arm_bringup", "ros2launch", "robot_state_publisher"],
    "RViz": ["rviz2"],
    "MoveIt": ["moveit_configs_utils", "moveit_ros_move_group", "moveit_planners_ompl"],
}


@dataclass(frozen=True)
class Finding:
    """`absent` is a part that one can do without; `broken` stops what is installed from running."""

    subject: str
    state: Literal["ok", "absent", "broken"]
    detail: str


def examine() -> Iterator[Finding]:
    """Every finding, from what all commands need to what only some do."""
    yield Finding("Python", "ok", f"{sys.version.split()[0]} at {sys.executable}")
    yield (libraries := _libraries())
    if libraries.state == "ok":
        yield _cache()
        yield _priority()
        yield from _ros()


def _libraries() -> Finding:
    command = [sys.executable, "-c", _IMPORT_EVERYTHING, *_PACKAGES]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    errors = done.stdout.splitlines()
    if done.returncode < 0:
        errors.append("one crashed on import, as those built for another NumPy do")
    elif done.returncode:
        errors += done.stderr.splitlines()[-1:]
    if not errors:
        return Finding("Libraries", "ok", "all that `arm sim` and `arm run` need")
    remedy = f"With {sys.executable} -m pip install, install Arm Stack again"
    if "COLCON_PREFIX_PATH" in os.environ:
        remedy = f"In Arm Stack's folder: {sys.executable} -m pip install -r requirements-ros.txt"
    return Finding("Libraries", "broken", f"{'; '.join(dict.fromkeys(errors))}. {remedy}")


def _cache() -> Finding:
    from arm_description.files.folders import cache_folder

    cache = cache_folder()
    nearest = next(folder for folder in (cache, *cache.parents) if folder.exists())
    if nearest.is_dir() and os.access(nearest, os.W_OK):
        return Finding("Cache", "ok", f"compiled code is kept in {cache}")
    return Finding("Cache", "broken", f"cannot write to {cache}. XDG_CACHE_HOME chooses another")


def _priority() -> Finding:
    if shutil.which("chrt") and not subprocess.call(
        ["chrt", "50", "true"], stderr=subprocess.DEVNULL
    ):
        return Finding("Real time", "ok", "the servo loop gets real-time priority")
    return Finding(
        "Real time",
        "absent",
        "the servo loop has no real-time priority, which only real drives need. On Linux, add "
        "`YOUR_USER - rtprio 50` to /etc/security/limits.conf and log in again",
    )


def _ros() -> Iterator[Finding]:
    from arm_bringup.environment import installed_prefixes
    from arm_description.errors import ArmError

    try:
        prefixes = installed_prefixes()
    except ArmError as error:
        yield Finding("ROS 2", "absent", f"`arm up` needs it. {error}")
        return
    yield _rclpy(prefixes)
    yield _interfaces(prefixes)
    index = [prefix / "share/ament_index/resource_index/packages" for prefix in prefixes]
    present = {marker.name for folder in index for marker in folder.glob("*")}
    for tool, packages in _ROS_TOOLS.items():
        if lacking := [name for name in packages if name not in present]:
            detail = f"no {', '.join(lacking)}. It takes a ROS install and rosdep: {_MANUAL}"
            yield Finding(tool, "absent", detail)
        else:
            yield Finding(tool, "ok", "installed")


def _rclpy(prefixes: list[Path]) -> Finding:
    owners = {prefix for prefix in prefixes if (prefix / "share/rclpy").is_dir()}
    wheels = Path(sys.prefix) in owners and any(importlib.metadata.distributions(name="ros-rclpy"))
    if wheels and (others := owners - {Path(sys.prefix)}):
        detail = f"the ROS in {min(others)} is sourced, and this venv has the ros extra's own ROS"
        return Finding("ROS 2", "broken", f"{detail}. Use a shell or a venv without one of them")
    source = "the community wheels" if wheels else os.environ.get("ROS_DISTRO", "an install")
    domain = os.environ.get("ROS_DOMAIN_ID") or "0"
    reach = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    return Finding("ROS 2", "ok", f"from {source}; domain {domain}, discovery range {reach}")


def _interfaces(prefixes: list[Path]) -> Finding:
    from arm_bringup.interfaces import require_tools, unbuilt_interfaces
    from arm_description.errors import ArmError

    try:
        if unbuilt := unbuilt_interfaces(prefixes):
            require_tools()
            return Finding("Interfaces", "ok", f"`arm up` will first build {', '.join(unbuilt)}")
    except ArmError as error:
        return Finding("Interfaces", "broken", str(error))
    return Finding("Interfaces", "ok", "all are built")
