"""The repository in a workspace's src/, after one plain `colcon build`."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from moveit_msgs.srv import GetPositionFK
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from arm_description.ros import LATCHED
from support.processes import ROOT, START_TIMEOUT, Process, require_tool
from support.ros import Client, new_namespace

PACKAGES = [path.parent.name for path in ROOT.glob("arm_*/package.xml")]

DOWNSTREAM = {
    "package.xml": """<package format="3">
      <name>my_cell</name> <version>1.0.0</version> <description>A user's package</description>
      <maintainer email="user@example.org">user</maintainer> <license>MIT</license>
      <buildtool_depend>ament_cmake</buildtool_depend> <depend>arm_stack</depend>
      <export><build_type>ament_cmake</build_type></export>
    </package>""",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
      project(my_cell)
      find_package(ament_cmake REQUIRED)
      find_package(arm_stack REQUIRED)
      find_package(arm_description REQUIRED)
      add_executable(cell cell.c)
      target_link_libraries(cell arm_interfaces::arm_interfaces__rosidl_generator_c)
      install(TARGETS cell DESTINATION bin)
      ament_package()
    """,
    "cell.c": """#include <arm_interfaces/msg/ik_branch.h>
      int main(void) { return !arm_interfaces__msg__IKBranch__create(); }
    """,
}


def environment():
    """Without the cache's interfaces, which a workspace's own must be able to replace."""
    env = dict(os.environ)
    for name in "AMENT_PREFIX_PATH", "PYTHONPATH":
        paths = env.get(name, "").split(os.pathsep)
        env[name] = os.pathsep.join(path for path in paths if "arm-stack/interfaces" not in path)
    return {**env, "CMAKE_PREFIX_PATH": env["AMENT_PREFIX_PATH"]}


def sourced(workspace, *command):
    return ["bash", "-c", 'source "$0/install/local_setup.bash" && exec "$@"', workspace, *command]


def run(workspace, command, **variables):
    done = subprocess.run(
        command, cwd=workspace, env=environment() | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    colcon = require_tool("colcon")
    require_tool("cmake")
    workspace = tmp_path_factory.mktemp("workspace")
    skipped = shutil.ignore_patterns(
        ".git",
        ".venv",
        ".*cache",
        "__pycache__",
        "build",
        "install",
        "log",
        "node_modules",
        "static",
    )
    shutil.copytree(ROOT, workspace / "src/arm_stack", ignore=skipped)
    (workspace / "src/my_cell").mkdir()
    for name, text in DOWNSTREAM.items():
        (workspace / "src/my_cell" / name).write_text(text)
    run(workspace, [colcon, "build"])
    return workspace


def test_every_package_is_in_the_ament_index_and_imports_from_the_install_space(workspace):
    script = """if True:
        import importlib, sys, ament_index_python
        for name in sys.argv[1:]:
            print(ament_index_python.get_package_prefix(name))
            print(importlib.import_module(name).__file__)
    """
    paths = run(workspace, sourced(workspace, sys.executable, "-c", script, *PACKAGES)).split()
    assert len(paths) == 2 * len(PACKAGES) >= 12
    assert all(Path(path).is_relative_to(workspace / "install/arm_stack") for path in paths)


@pytest.mark.parametrize(
    "path",
    [
        "arm_bringup/launch/arm.launch.py",
        "arm_bringup/launch/view.launch.py",
        "arm_description/rviz/arm.rviz",
        "arm_description/urdf/industrial6.urdf",
    ],
)
def test_what_ros_tools_read_is_in_share(workspace, path):
    assert (workspace / "install/arm_stack/share" / path).read_text() == (ROOT / path).read_text()


def test_the_pages_are_bundled_into_the_install_space_and_not_the_sources(workspace):
    script = """if True:
        from importlib.resources import files
        print(files("arm_pendant") / "static/index.html")
        print(files("arm_analysis.report") / "static/report.js")
    """
    paths = run(workspace, sourced(workspace, sys.executable, "-c", script)).split()
    assert [Path(path).is_file() for path in paths] == [True, True]
    assert not [*(workspace / "src").rglob("node_modules"), *(workspace / "src").rglob("static")]


def test_a_package_that_depends_on_arm_stack_links_and_runs(workspace):
    assert run(workspace, sourced(workspace, "cell")) == ""


def test_arm_and_each_node_start_from_the_install_space(workspace):
    prefix, namespace = workspace / "install/arm_stack", new_namespace()
    assert run(workspace, sourced(workspace, "which", "arm")).strip() == str(prefix / "bin/arm")

    def start(program):
        command = [
            "arm",
            "exec",
            prefix / "lib" / program,
            "--ros-args",
            "-r",
            f"__ns:={namespace}",
        ]
        return Process(sourced(workspace, *command), env=environment(), cwd=workspace)

    with (
        start("arm_controller/controller_node") as controller,
        start("arm_kinematics/kinematics_node") as kinematics,
        start("arm_bringup/state_publisher") as publisher,
        Client(namespace) as client,
    ):
        nodes = controller, kinematics, publisher
        states = client.listen(JointState, "joint_states")
        descriptions = client.listen(String, "robot_description", LATCHED)
        service = client.create_client(GetPositionFK, "arm_kinematics/compute_fk")

        def all_serve():
            assert all(node.poll() is None for node in nodes)
            return states and descriptions and service.service_is_ready()

        client.spin_until(all_serve, START_TIMEOUT)
        assert client.call(GetPositionFK, "arm_kinematics/compute_fk").error_code.val == 1
        assert [node.finish(signal.SIGINT) for node in nodes] == [0, 0, 0]


def test_colcon_test_runs_the_tests(workspace):
    # One quick test stands for all.
    command = ["colcon", "test", "--ctest-args", "-R", "bringup"]
    run(workspace, command, PYTEST_ADDOPTS="-k test_a_refusal_is_one_line")
    results = run(workspace, ["colcon", "test-result", "--all"])
    assert "bringup.xml: 1 test, 0 errors, 0 failures, 0 skipped" in results
