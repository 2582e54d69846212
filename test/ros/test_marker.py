"""Dragging the tool, as RViz does it."""

import numpy as np
import pytest

from arm_description.ros import from_pose
from arm_kinematics import Box
from support.controller import Tape, tool_points
from support.marker import Viewer
from support.ros import start_node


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
