"""The environment in which rclpy finds every interface that the nodes use."""

import importlib.util
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from arm_bringup.interfaces import build_missing_interfaces
from arm_description.errors import ArmError

__all__ = ["installed_prefixes", "ros_environment", "use_ros"]

_DDS_PROFILE = Path(__file__).resolve().with_name("fastdds.xml")


def installed_prefixes() -> list[Path]:
    """Where ROS packages are installed: what was sourced, then this venv's wheels."""
    if importlib.util.find_spec("rclpy") is None:
        raise ArmError(
            "ROS 2 was not found. Source your ROS install or, on Linux without one, install this "
            "package with its ros extra: pip install '.[ros]' in its folder, or 'WHEEL[ros]'"
        )
    wheels = [sys.prefix] if Path(sys.prefix, "share", "ament_index").is_dir() else []
    return [Path(path) for path in [*_split(os.environ, "AMENT_PREFIX_PATH"), *wheels]]


def ros_environment() -> dict[str, str]:
    """This process's environment, completed for ROS. Builds missing interfaces on first use."""
    installed = installed_prefixes()
    env = {**os.environ, "AMENT_PREFIX_PATH": _joined(installed)}
    # DDS would otherwise offer the arm to the whole network.
    env.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    if "FASTRTPS_DEFAULT_PROFILES_FILE" not in env:  # its older name
        env.setdefault("FASTDDS_DEFAULT_PROFILES_FILE", str(_DDS_PROFILE))
    _prepend(env, "PATH", [Path(sys.executable).parent])
    built = build_missing_interfaces(installed)
    _prepend(env, "AMENT_PREFIX_PATH", built)
    _prepend(env, "PYTHONPATH", [prefix / "python" for prefix in built])
    return env


def use_ros() -> None:
    """Enter `ros_environment`, for this process's imports and for its children."""
    os.environ.update(ros_environment())
    sys.path[:0] = [path for path in _split(os.environ, "PYTHONPATH") if path not in sys.path]


def _split(env: Mapping[str, str], name: str) -> list[str]:
    return [path for path in env.get(name, "").split(os.pathsep) if path]


def _joined(paths: Iterable[str | Path]) -> str:
    return os.pathsep.join(dict.fromkeys(map(str, paths)))


def _prepend(env: dict[str, str], name: str, paths: list[Path]) -> None:
    if paths:
        env[name] = _joined([*paths, *_split(env, name)])
