"""Dragging the tool, as RViz does it."""

import numpy as np
import pytest

from arm_controller import Arm
from arm_description.ros import from_pose
from arm_kinematics import Box
from support.controller import Tape, tool_points
from support.marker import Viewer
from support.rigs import frozen
from support.ros import Client, new_namespace, start_node


@pytest.fixture(scope="module")
def opened(namespace, client):
    with start_node("arm_controller.ros.dragging.node", namespace) as node:
        yield Viewer(client)
    assert node.returncode == 0 and "Traceback" not in node.output


@pytest.fixture
def viewer(opened, client, arm):
    opened.choose("Back to the tool")
    client.spin_until(lambda: not opened.ghost and np.allclose(opened.pose, arm.pose, atol=1e-3))
    return opened


def moved(pose, *by):
    pose = pose.copy()
    pose[:3, 3] += by
    return pose


def test_the_handle_rides_on_the_tool_in_numbered_updates(viewer, client, arm):
    arm.move_joint(arm.model.home + 0.2)
    client.spin_until(lambda: np.allclose(viewer.pose, arm.pose, atol=1e-3))
    assert len(viewer.marker.controls) == 7
    client.spin_until(lambda: len(viewer.updates) > 1)
    assert set(np.diff([update.seq_num for update in viewer.updates])) == {1}


@pytest.mark.parametrize("way", ["joint", "line"])
def test_a_drag_shows_the_ghost_and_the_menu_moves_the_arm_there(viewer, client, arm, way):
    start = arm.pose
    target = moved(start, 0, 0.15, 0)
    viewer.drag(target)
    places = [from_pose(each.pose)[:3, 3] for each in client.spin_until(lambda: viewer.ghost)]
    assert np.linalg.norm(places - target[:3, 3], axis=1).min() < 0.03
    assert not viewer.problem and np.allclose(arm.pose, start, atol=1e-3)
    tape = Tape(arm)
    viewer.choose(f"Move here by {way}")
    client.spin_until(lambda: not viewer.ghost)
    tape.stop()
    assert np.allclose(arm.pose, target, atol=1e-3)
    aside = abs(tool_points(arm, tape.ticks.command)[:, 0] - start[0, 3]).max()
    assert (aside < 1e-3) == (way == "line")


def test_a_target_that_cannot_be_reached_says_why_and_moves_nothing(viewer, client, arm):
    start = arm.pose
    viewer.drag(moved(start, 2, 0, 0))
    viewer.choose("Move here by joint")
    client.spin_until(lambda: "out of reach" in viewer.problem)
    assert not viewer.ghost
    arm.set_obstacles([Box("crate", np.full(3, 0.05), moved(start, 0, 0.2, 0))])
    viewer.drag(moved(start, 0, 0.2, 0))
    viewer.choose("Move here by joint")
    client.spin_until(lambda: "would collide with crate" in viewer.problem)
    assert viewer.ghost[0].color.r == 1.0
    arm.disable()
    viewer.drag(moved(start, 0, -0.1, 0))
    viewer.choose("Move here by line")
    client.spin_until(lambda: "disabled" in viewer.problem)
    assert np.allclose(arm.pose, start, atol=2e-3)


def test_the_menu_stops_a_move(viewer, client, arm):
    arm.set_override(0.05)
    viewer.drag(moved(arm.pose, 0, 0.2, 0))
    viewer.choose("Move here by line")
    client.spin_until(lambda: arm.status.state == "moving")
    viewer.choose("Stop")
    client.spin_until(lambda: "stopped" in viewer.problem)
    assert arm.status.state == "ready" and viewer.ghost


def test_a_move_that_is_not_yet_planned_holds_up_neither_a_drag_nor_a_stop():
    namespace = new_namespace()
    with (
        start_node("arm_controller.ros.node", namespace) as controller,
        start_node("arm_controller.ros.dragging.node", namespace),
        Client(namespace) as client,
        Arm.connect(namespace, timeout=30) as arm,
    ):
        viewer, start = Viewer(client), arm.pose
        viewer.drag(moved(start, 0, 0.2, 0))
        client.spin_until(lambda: viewer.ghost)
        with frozen(controller.pid):
            viewer.choose("Move here by line")
            viewer.choose("Stop")
            viewer.drag(moved(start, 2, 0, 0))
            # Well before the marker's client would give a silent controller up.
            client.spin_until(lambda: "out of reach" in viewer.problem, 3)
        # A move that had outlived the stop would have this one refused, or the arm elsewhere.
        client.spin_until(lambda: arm.status.state == "ready")
        viewer.drag(moved(start, 0, 0, -0.01))
        client.spin_until(lambda: viewer.ghost)
        tape = Tape(arm)
        viewer.choose("Move here by line")
        client.spin_until(lambda: not viewer.ghost)
        assert abs(tool_points(arm, tape.ticks.command)[:, 1] - start[1, 3]).max() < 0.01
