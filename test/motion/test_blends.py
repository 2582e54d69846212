"""Corners between moves."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from arm_kinematics import Box
from arm_motion import ArcMove, CircleMove, JointMove, LineMove, SplineMove, Target, ViaMove
from support.motion import distance_to_line, planner_for, pose, tool_trace

A, B, C = pose([350, -100, 350]), pose([450, -100, 350]), pose([450, 50, 350])


@pytest.fixture
def planner():
    return planner_for("industrial6")


@pytest.fixture
def at_a(planner):
    return planner.kinematics.ik(A)


def between(first, second):
    return pose(500 * (first + second)[:3, 3] + [0, 0, 20])


KINDS = {
    "joint": lambda start, end: JointMove(end, 0.3),
    "via": lambda start, end: ViaMove([between(start, end), end], 0.3),
    "line": lambda start, end: LineMove(end),
    "arc": lambda start, end: ArcMove(between(start, end), end),
    "circle": lambda start, end: CircleMove((start + end)[:3, 3] / 2, [0, 0, 1], np.pi),
    "spline": lambda start, end: SplineMove([between(start, end), end]),
}


@pytest.mark.parametrize(("first", "second"), list(itertools.product(KINDS, repeat=2)))
def test_any_two_moves_blend_without_a_stop(planner, at_a, first, second):
    moves = [KINDS[first](A, B), KINDS[second](B, C)]
    plan = planner.plan(at_a, [replace(moves[0], blend=0.02), moves[1]])
    poses, speeds = tool_trace(planner, plan)
    assert speeds[100:-100].min() > 0.03
    assert plan.duration < planner.plan(at_a, moves).duration
    assert np.linalg.norm(poses[:, :3, 3] - B[:3, 3], axis=1).min() < 0.02
    assert "blend" not in [note.kind for note in plan.notes]
    np.testing.assert_allclose(poses[-1], C, atol=1e-9)


def test_a_corner_stays_in_its_plane_and_radius_and_keeps_the_speed(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, 0.1, blend=0.04), LineMove(C, 0.1)])
    poses, speeds = tool_trace(planner, plan)
    points, a, b, c = (each[..., :3, 3] for each in (poses, A, B, C))
    off_lines = np.minimum(distance_to_line(points, a, b), distance_to_line(points, b, c))
    assert off_lines[np.linalg.norm(points - b, axis=1) > 0.04].max() < 1e-5
    assert off_lines.max() > 0.003
    assert np.ptp(points[:, 2]) < 1e-5
    np.testing.assert_allclose(speeds[200:-200], 0.1, rtol=0.01)


def test_each_move_keeps_its_own_speed(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, 0.3, blend=0.01), LineMove(C, 0.02)])
    _, speeds = tool_trace(planner, plan)
    change = round(1000 * plan.starts[1])
    assert speeds[:change].max() == pytest.approx(0.3, rel=0.01)
    np.testing.assert_allclose(speeds[change + 4 : -200], 0.02, rtol=0.01)


def test_the_plan_knows_which_move_is_active(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, blend=0.02), LineMove(C), LineMove(C), JointMove(A)])
    places = planner.tool_pose(plan.sample(plan.starts)[0])[:, :3, 3]
    assert np.linalg.norm(places[1] - B[:3, 3]) < 0.01
    np.testing.assert_allclose(places[[0, 3]], [A[:3, 3], C[:3, 3]], atol=1e-9)
    times = [0, plan.starts[1] - 0.01, plan.starts[1], plan.starts[3], plan.duration + 1]
    assert [plan.move_at(time) for time in times] == [0, 0, 1, 3, 3]


def test_too_large_a_blend_shrinks_and_says_so(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, 0.1, blend=0.3), LineMove(C, 0.1, blend=0.3)])
    [note] = plan.notes
    assert (note.index, note.kind) == (0, "blend")
    assert "from 300 to 50.0 mm" in note.text
    assert tool_trace(planner, plan)[1][200:-200].min() > 0.099


def test_a_blend_shrinks_to_clear_an_obstacle_inside_the_corner(planner):
    corners = [pose([300, -200, 300]), pose([500, -200, 300]), pose([500, 0, 300])]
    moves = [LineMove(corners[1], blend=0.1), LineMove(corners[2])]
    start = planner.kinematics.ik(corners[0])
    # The gripper passes this pin on both lines, and hits it only in a wide corner.
    pinned = planner.with_obstacles([Box("pin", [0.002] * 3, pose([455, -155, 260]))])
    wide = planner.plan(start, moves)
    assert pinned.collisions.first_contact(wide.sample(np.arange(0, wide.duration, 0.02))[0])
    plan = pinned.plan(start, moves)
    assert any(note.kind == "blend" and "would hit pin" in note.text for note in plan.notes)
    assert not pinned.collisions.first_contact(plan.sample(np.arange(0, plan.duration, 0.02))[0])


def test_a_blend_into_the_way_back_turns_round_on_the_line(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, blend=0.02), LineMove(A)])
    points = tool_trace(planner, plan)[0][:, :3, 3]
    assert distance_to_line(points, A[:3, 3], B[:3, 3]).max() < 1e-5
    assert 0.43 < points[:, 0].max() < 0.45


def test_a_tight_corner_costs_little_more_than_a_stop(planner, at_a):
    stop = planner.plan(at_a, [LineMove(B), LineMove(C)]).duration
    for radius in np.geomspace(2e-5, 5e-3, 8):
        plan = planner.plan(at_a, [LineMove(B, blend=radius), LineMove(C)])
        tool_trace(planner, plan)
        assert plan.duration < stop + 0.05


def test_many_short_lines_in_a_row_run_at_full_speed(planner, at_a):
    step = LineMove(Target(position=[0, 0.002, 0]), 0.2, blend=0.001, relative="frame")
    plan = planner.plan(at_a, [step] * 100)
    np.testing.assert_allclose(tool_trace(planner, plan)[1][200:-200], 0.2, rtol=0.01)


def test_a_move_of_no_length_passes_a_blend_on_or_stops_it(planner, at_a):
    def slowest(blend):
        moves = [LineMove(B, blend=0.02), LineMove(B, blend=blend), LineMove(C)]
        return tool_trace(planner, planner.plan(at_a, moves))[1][200:-200].min()

    assert slowest(0.02) > 0.1
    assert slowest(0) < 1e-4


def test_moves_of_different_tools_blend(planner, at_a):
    plan = planner.plan(at_a, [LineMove(B, blend=0.02), LineMove(C, tool="tcp")])
    poses, speeds = tool_trace(planner, plan, "tcp")
    assert 0.1 < speeds[200:-200].min() <= speeds.max() < 0.2525
    np.testing.assert_allclose(poses[-1], C, atol=1e-9)
