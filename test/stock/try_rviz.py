"""The real RViz and rqt on a virtual screen, worked with the mouse and the keyboard."""

import os
import subprocess
import sys

import numpy as np
import pytest
import yaml
from ament_index_python import get_package_share_path

from arm_description import load_arm
from arm_description.files.folders import cache_folder
from arm_kinematics import Kinematics
from support.cells_in_ros import down_at, pick_plank, write_cell
from support.marker import Viewer
from support.processes import ROOT, START_TIMEOUT, Process, require_tool, wait_until
from support.ros import Transforms
from support.stock import (
    launched,
    launched_with_moveit,
    require_packages,
    source_of,
    stock_node,
)

require_packages("rviz2", "rviz_default_plugins")

WIDTH, HEIGHT = 1000, 800


@pytest.fixture
def screen(tmp_path):
    """The environment of a new X server, which only this machine can reach."""
    require_tool("xdotool")
    size = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-fbdir", tmp_path]
    with Process([require_tool("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", *size]) as server:
        number = wait_until(lambda: [word for word in server.output.split() if word.isdigit()])[0]
        yield {
            **os.environ,
            "DISPLAY": f":{number}",
            "QT_QPA_PLATFORM": "xcb",
            "HOME": str(tmp_path),  # RViz keeps its recent files there
            "XDG_CACHE_HOME": str(cache_folder().parent),
        }


def xdotool(screen, *words):
    subprocess.run(["xdotool", *map(str, words)], env=screen, check=True, capture_output=True)


def rviz_uses(client, topic):
    topic = client.resolve_topic_name(topic)
    ends = client.get_subscriptions_info_by_topic(topic)
    return any("rviz" in each.node_name for each in ends)


def test_the_sliders_place_every_link_of_the_view(screen):
    require_packages("joint_state_publisher_gui")
    path = source_of("kinova")
    model = load_arm(path)
    with launched(
        "arm_bringup", "view.launch.py", env=screen, controller=False, arm=path
    ) as launch:
        client, transforms = launch.client, Transforms(launch.client)
        client.spin_until(lambda: transforms.newest.keys() >= set(model.links[1:]), START_TIMEOUT)
        client.spin_until(lambda: rviz_uses(client, "robot_description"), START_TIMEOUT)
        assert np.allclose(transforms.pose(model.tip), Kinematics(model).fk(model.home), atol=5e-3)


def test_the_arms_own_view_connects_to_the_marker(screen):
    with launched("arm_bringup", "arm.launch.py", env=screen) as launch:
        client = launch.client
        for topic in "robot_description", "arm_marker/update", "arm_marker/ghost":
            client.spin_until(lambda topic=topic: rviz_uses(client, topic), START_TIMEOUT)
        assert np.allclose(Viewer(client).pose, launch.arm.pose, atol=1e-3)


def test_rviz_shows_the_cell_and_the_part_that_is_carried(screen, tmp_path):
    def middle_of_the_parts():
        """The mean row of the pixels that have their colour, or None if too few do."""
        file = tmp_path / "Xvfb_screen0"
        pixels = np.frombuffer(file.read_bytes()[-4 * WIDTH * HEIGHT :], "u1").reshape(-1, WIDTH, 4)
        blue, green, red = (pixels[..., i].astype(float) for i in range(3))
        ours = (red > 60) & (abs(green - 0.706 * red) < 3) & (abs(blue - 0.294 * red) < 3)
        return np.nonzero(ours)[0].mean() if ours.sum() > 500 else None

    with launched("arm_bringup", "arm.launch.py", env=screen, arm=write_cell(tmp_path)) as launch:
        arm, row = launch.arm, wait_until(middle_of_the_parts, START_TIMEOUT)
        pick_plank(arm)
        arm.move_line(down_at(0.41, 0, 0.45), tool="cup")
        wait_until(lambda: (middle_of_the_parts() or row) < row - 50, START_TIMEOUT)
    assert "Could not load" not in launch.output


def test_the_marker_is_dragged_with_the_mouse_and_its_menu_moves_the_arm(screen, tmp_path):
    with launched("arm_bringup", "arm.launch.py", rviz=False) as launch:
        client, arm, start = launch.client, launch.arm, launch.arm.pose
        # Our view, but with no panels and the tool in the middle, so that the mouse finds it.
        view = yaml.safe_load((ROOT / "arm_description/rviz/arm.rviz").read_bytes())
        focus = dict(zip("XYZ", start[:3, 3].tolist(), strict=True))
        view["Visualization Manager"]["Views"]["Current"] |= {"Focal Point": focus, "Distance": 1.0}
        view["Panels"], view["Window Geometry"] = (
            [],
            {"Width": WIDTH, "Height": HEIGHT, "X": 0, "Y": 0},
        )
        (file := tmp_path / "close.rviz").write_text(yaml.safe_dump(view))
        with (
            stock_node("arm_controller", "marker_node", launch.namespace, tmp_path, {}),
            stock_node("rviz2", "rviz2", launch.namespace, tmp_path, {}, "-d", file, env=screen),
        ):
            viewer, (x, y) = Viewer(client), (WIDTH // 2, HEIGHT // 2 + 20)
            client.spin_until(lambda: rviz_uses(client, "arm_marker/ghost"), START_TIMEOUT)

            def attempt(outcome, *steps):
                """RViz picks what is under the mouse only once it has drawn it."""
                for step in steps:
                    xdotool(screen, *step, "sleep", 0.5)
                return viewer.pose is not None and outcome()

            drag = ("mousemove", x, y), ("mousemove", x + 1, y), ("mousedown", 1)
            drag += ("mousemove", x + 40, y), ("mousemove", x + 80, y), ("mouseup", 1)
            wait_until(lambda: attempt(lambda: viewer.ghost, *drag), START_TIMEOUT)
            target = viewer.pose
            assert 0.02 < np.linalg.norm((target - start)[:3, 3]) < 0.2
            menu = ("mousemove", x + 81, y), ("click", 3), ("key", "Down", "Down", "Return")
            wait_until(
                lambda: attempt(lambda: not np.allclose(arm.pose, start, atol=1e-3), *menu), 60
            )
            client.spin_until(lambda: not viewer.ghost)
            assert np.allclose(arm.pose, target, atol=1e-3)


def test_the_planning_panel_opens_at_our_scaling(screen, tmp_path):
    """RViz saves what the panel's boxes show."""
    require_packages("moveit_ros_visualization", "moveit_ros_move_group")
    ours = get_package_share_path("arm_moveit_config") / "config/moveit.rviz"
    (file := tmp_path / "moveit.rviz").write_text(ours.read_text())
    options = {"env": screen, "rviz_config": file, "namespace": "/"}
    with launched_with_moveit("industrial6", tmp_path, **options) as launch:
        launch.wait_for_output("Ready to take commands for planning group arm")

        def saved():
            # By the File menu: with no window manager, only a menu gets the keys.
            xdotool(screen, "mousemove", 20, 10, "click", 1, "sleep", 1, "key", "s", "sleep", 1)
            return "QMainWindow State" in (text := file.read_text()) and yaml.safe_load(text)

        displays = wait_until(saved, START_TIMEOUT)["Visualization Manager"]["Displays"]
    (panel,) = (each for each in displays if each["Name"] == "MotionPlanning")
    assert panel["Velocity_Scaling_Factor"] == panel["Acceleration_Scaling_Factor"] == 0.25


def test_the_planning_panels_first_plan_starts_where_the_arm_is(screen, tmp_path):
    require_packages("moveit_ros_visualization", "moveit_ros_move_group")
    with launched_with_moveit("industrial6", tmp_path, env=screen) as launch:
        launch.wait_for_output("Ready to take commands for planning group arm")

        def press(height, answer):
            def answered():
                xdotool(screen, "mousemove", 100, height, "click", 1, "sleep", 2)
                return answer in launch.output

            wait_until(answered, 60)

        press(175, "Planning request complete")
        press(204, "Execution completed")
        assert "Execution completed: SUCCEEDED" in launch.output


def test_rqt_finds_the_arm_and_its_sliders_move_it(screen):
    require_packages("rqt_joint_trajectory_controller")
    with launched("arm_bringup", "arm.launch.py", rviz=False) as launch:
        script = [sys.executable, ROOT / "test/support/rqt_user.py", launch.namespace, "0.5"]
        with Process(script, env=screen) as rqt:
            rqt.wait_for_output("moved the slider")
            wait_until(lambda: abs(launch.arm.joints[0] - 0.5) < 0.01, 60)
        assert launch.arm.status.fault is None
