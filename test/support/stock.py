"""The stock ROS tools, started as a user starts them."""

import os
import signal
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
import yaml
from ament_index_python import get_package_prefix, has_resource

from arm_controller import Arm
from arm_moveit_config import write_package
from support.arms import REAL_FOLDER, real_path
from support.processes import ROOT, START_TIMEOUT, Process
from support.ros import Client, new_namespace


def require_packages(*names):
    """Skip the test, or the module, unless these ROS packages are installed."""
    for name in "arm_bringup", "ros2launch", "robot_state_publisher", *names:
        if not has_resource("packages", name):
            hint = "build and source the workspace" if name == "arm_bringup" else "install it"
            pytest.skip(f"the sourced ROS has no {name}: {hint}", allow_module_level=True)


def source_of(name):
    """What to give as `arm`."""
    if isinstance(name, Path):
        return name
    if name == "ur5":
        path = REAL_FOLDER.parent / "planning/ur5/ur5.urdf"
        return path if path.exists() else pytest.skip(f"{path} is absent")
    if name == "kinova":
        return real_path("kinova_j2n6s300")
    return ROOT / "test/data/tables/scara.yaml" if name == "scara" else name


@contextmanager
def interrupted(command, **options):
    """A process that ends by Ctrl-C. On SIGTERM, `ros2 launch` would leave its nodes running."""
    # A shell's background job ignores SIGINT, and so would all that it starts.
    with Process(["env", "--default-signal=INT", *command], **options) as process:
        try:
            yield process
        finally:
            try:
                process.finish(signal.SIGINT, timeout=60)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def stock_node(package, program, namespace, folder, parameters, *arguments, **options):
    """One node, with these parameters."""
    file = folder / f"{program}.yaml"
    file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
    command = [f"{get_package_prefix(package)}/lib/{package}/{program}", *arguments]
    command += ["--ros-args", "-r", f"__ns:={namespace}", "--params-file", file]
    return interrupted(command, **options)


@contextmanager
def launched(package, file, *, env=None, controller=True, namespace=None, **arguments):
    """A launch file's process, with its `namespace`, a `client` and the controller as `arm`."""
    namespace = namespace or new_namespace()
    words = [f"{name}:={value}" for name, value in {"namespace": namespace, **arguments}.items()]
    with (
        interrupted(["ros2", "launch", package, file, *words], env=env) as launch,
        Client(namespace) as launch.client,
    ):
        launch.namespace = namespace
        if not controller:
            yield launch
            return
        serving = partial(launch.client.count_publishers, "arm_controller/status")
        launch.client.spin_until(lambda: serving() or launch.poll() is not None, START_TIMEOUT)
        assert launch.poll() is None
        with Arm.connect(namespace, timeout=START_TIMEOUT) as launch.arm:
            yield launch


@contextmanager
def launched_with_moveit(name, prefix, env=os.environ, **arguments):
    """Our own package for industrial6. For any other arm, a new one, installed into `prefix`."""
    package = "arm_moveit_config"
    if name != "industrial6":
        folder = prefix / "share" / f"{Path(name).stem}_moveit_config"
        package = write_package(source_of(name), folder)
        index = prefix / "share/ament_index/resource_index/packages"
        index.mkdir(parents=True)
        (index / package).touch()
        env = {**env, "AMENT_PREFIX_PATH": f"{prefix}{os.pathsep}{env['AMENT_PREFIX_PATH']}"}
    with launched(package, "moveit.launch.py", env=env, **arguments) as launch:
        launch.wait_for_output("You can start planning now!")
        yield launch
