"""Drivers in tests: their entry points, their settings and the devices behind them."""

import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import yaml

from arm_controller import RefusedError
from support.processes import ROOT, Process

# The devices are Python programs that share two busy cores with the DSP.
PATIENT = {"lateness": 2.0, "hardware_silence": 1.0, "following_error": 30}
OURS = {
    "can_live": "support.devices.can_rig:LiveRig",
    "can_lockstep": "support.devices.can_rig:LockstepRig",
    "faulty": "support.devices.faulty:Faulty",
}


def install_plugins(folder):
    """Install the example driver into `folder` with pip, and declare the tests' own drivers."""
    source = shutil.copytree(ROOT / "examples" / "stepper_driver", folder / "source")
    options = ["--quiet", "--no-index", "--no-build-isolation", "--target", folder / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    declare_plugins(folder / "site", "hardware", OURS)
    return [str(folder / "site"), str(ROOT / "test")]


def declare_plugins(site, kind, plugins):
    info = site / f"test_{kind}-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Name: test-{kind}\nVersion: 1\n")
    lines = [f"[arm_stack.{kind}]", *(f"{name} = {place}" for name, place in plugins.items())]
    (info / "entry_points.txt").write_text("\n".join(lines))


def settings_file(folder, **settings):
    path = folder / "settings.yaml"
    path.write_text(yaml.safe_dump({"format": 1, **settings}, sort_keys=False))
    return path


def can_settings(folder, drive=(), **changes):
    drives = {f"joint_{n}": {"node": 10 + n, **dict(drive)} for n in range(1, 7)}
    drives["joint_2"] |= {"reverse": True, "offset": 30}
    drives["joint_5"] |= {"counts_per_turn": 131072, "velocity_unit": 10, "offset": -90}
    settings = {"bus": {"interface": "virtual", "channel": str(folder)}, "drives": drives}
    return settings_file(folder, **settings | {"io": {"node": 30, "gripper_output": 7}} | changes)


@contextmanager
def stepper_board(folder):
    """The board's process, and the driver's settings."""
    with Process([sys.executable, "-m", "stepper_driver.board", 0]) as board:
        board.wait_for_output("listens")
        settings = yaml.safe_load((ROOT / "examples/stepper_driver/settings.yaml").read_text())
        settings |= {"port": int(re.search(r"port (\d+)", board.output)[1]), "limits": PATIENT}
        yield board, settings_file(folder, **settings)


@contextmanager
def forward_controller(folder, namespace, mode="position", message="array"):
    """The device's process, and the driver's settings."""
    from support.devices.forward_controller import NAMES

    script = Path(__file__).parent / "devices" / "forward_controller.py"
    keys = ["commands", "states", "power", "alarms", "inputs", "outputs"]
    settings = {key: f"{namespace}/{key}" for key in keys} | {"gripper": f"{namespace}/grip"}
    settings |= {"mode": mode, "message": message, "joints": NAMES, "connect_timeout": 60}
    with Process([sys.executable, script, namespace, mode, message]) as device:
        device.wait_for_output("ready")
        yield device, settings_file(folder, **settings, limits=PATIENT)


def recovered(arm):
    try:
        arm.reset()
    except RefusedError:
        return False
    return arm.status.state == "disabled"


def motors(device):
    """The last that a device has printed of its motors."""
    return ["off", *re.findall(r"motors (\w+)", device.output)][-1]
