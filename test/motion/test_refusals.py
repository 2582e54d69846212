"""A move that cannot be made is refused with its index, the place along it and the cause."""

import pickle
import threading
from concurrent.futures import CancelledError

import numpy as np
import pytest

from arm_description.errors import ArmError
from arm_kinematics import Box
from arm_motion import (
    ArcMove,
    CircleMove,
    JointMove,
    LineMove,
    MoveError,
    SplineMove,
    Target,
    ViaMove,
)
from arm_motion.cancellation import unless_cancelled
from support.motion import planner_for, pose

A, B, C = pose([400, -150, 350]), pose([400, 0, 350]), pose([400, 150, 350])


@pytest.fixture
def planner():
    return planner_for("industrial6")


def refusal(planner, move):
    """The error for a move that comes second, after one to A."""
    with pytest.raises(MoveError) as caught:
        planner.plan(planner.model.home, [JointMove(A), move])
    assert caught.value.index == 1
    assert str(caught.value).startswith("move 2 (")
    return caught.value


def test_a_line_out_of_reach_names_the_last_place_that_can_be_reached(planner):
    far = pose([900, -150, 350])
    error = refusal(planner, LineMove(far))
    assert error.cause == "reach"
    assert f"(line), {100 * error.fraction:.0f} % along: the path leaves" in str(error)
    for offset, branches in ((-0.002, True), (0.002, False)):
        place = A + (error.fraction + offset) * (far - A)
        assert bool(len(planner.kinematics.ik_all(place, limits=False))) == branches


def test_a_joint_move_to_a_pose_out_of_reach(planner):
    assert refusal(planner, JointMove(pose([2000, 0, 0]))).cause == "reach"


def test_a_joint_out_of_range_is_named_with_the_angle_that_it_needs(planner):
    start = planner.kinematics.ik(A)
    error = refusal(planner, JointMove([np.radians(200), *start[1:]]))
    assert error.cause == "range"
    assert (
        error.reason == "joint_1 would need 200.0 deg, outside its range of -170.0 deg to 170.0 deg"
    )
    expected = (np.radians(170) - start[0]) / (np.radians(200) - start[0])
    assert error.fraction == pytest.approx(expected, abs=1e-3)


def test_a_circle_that_winds_a_joint_past_its_range(planner):
    error = refusal(planner, CircleMove([0.4, -0.13, 0], [0, 0, 1], 4 * np.pi, turn_tool=True))
    assert error.cause == "range"
    assert "joint_6" in error.reason
    assert 0.4 < error.fraction < 0.6


def test_a_spline_that_overshoots_a_range_between_its_points(planner):
    points = np.radians([[169.9, 0, 0, 0, -90, 0], [169.9, 0, 40, 0, -90, 0], [0, 0, 0, 0, -90, 0]])
    assert refusal(planner, ViaMove(points)).cause == "range"
    assert planner.plan(planner.model.home, [ViaMove(points, profile="bspline")]).duration > 0


def test_a_joint_that_starts_out_of_range_may_only_come_back(planner):
    start = planner.model.home.copy()
    start[0] = planner.model.upper[0] + 0.002
    assert planner.plan(start, [JointMove(planner.model.home)]).duration > 0
    with pytest.raises(MoveError, match="joint_1"):
        planner.plan(start, [JointMove([0.001, 0, 0, 0, 0, 0], relative="frame")])


@pytest.mark.parametrize("kind", [LineMove, JointMove])
def test_a_thin_wall_on_the_way_is_named(planner, kind):
    wall = Box("wall", [0.2, 0.001, 0.1], pose([430, 40, 300]))
    error = refusal(planner.with_obstacles([wall]), kind(C))
    assert error.cause == "collision"
    assert "wall" in error.reason
    assert 0.3 < error.fraction < 0.65


def test_the_floor_is_an_obstacle(planner):
    error = refusal(planner, LineMove(pose([300, -150, 20])))
    assert (error.cause, "floor" in error.reason) == ("collision", True)


@pytest.mark.parametrize(
    ("move", "words"),
    [
        (LineMove(C, 0), "speed must be above zero"),
        (LineMove(C, -1), "speed must be above zero"),
        (LineMove(C, np.nan), "speed must be a number"),
        (LineMove(C, "fast"), "speed must be a number"),
        (LineMove(C, 1e-9), "more than 24 hours"),
        (JointMove(C, 1e-300), "more than 24 hours"),
        (JointMove(C, 50), "the most is 100 %"),
        (JointMove(C, acceleration=0), "acceleration must be above zero"),
        (JointMove(C, duration=np.inf), "duration must be at most"),
        (JointMove(C, profile="bspline"), "'jerk_limited', 'parabolic', 'cubic', 'quintic'"),
        (JointMove([0, 0, 0]), "6"),
        (JointMove([0, 0, 0, 0, 0, np.nan]), "joint_6"),
        (JointMove([1e6, 0, 0, 0, 0, 0]), "turns"),
        (JointMove("ready"), "the target"),
        (LineMove(C, blend=-0.01), "blend must not be negative"),
        (LineMove(C, relative=True), "'frame', 'tool'"),
        (LineMove(C, angular_speed=0), "angular_speed must be above zero"),
        (LineMove(2 * C), "the target"),
        (LineMove(Target()), "needs joints, a pose or a position"),
        (LineMove(Target(pose=C, position=[0, 0, 0])), "both a pose and a position"),
        (LineMove(Target(position=[1, 2])), "3 numbers"),
        (LineMove(Target(position=[1e6, 0, 0])), "m away"),
        (LineMove(C, tool="link_3"), "not a link fixed to tool0"),
        (LineMove(C, tool="tpc"), "tcp"),
        (LineMove(C, frame="tool0"), "not a link fixed to base_link"),
        (ArcMove(B, C), "collinear"),
        (ArcMove(C, B), "collinear"),
        (ArcMove(A, C), "collinear"),
        (ArcMove(C, A), "ends where it starts"),
        (CircleMove([0, 0, 0], [0, 0, 0], 1), "axis has no direction"),
        (CircleMove([0, 0, 0], [0, 0, 1], np.inf), "at most 1000 turns"),
        (SplineMove([]), "points must be a list"),
        (SplineMove([B, pose([400, 0, 350], [180, 0, 9])]), "point 2 only turns the tool"),
        (ViaMove(None), "points must be a list"),
        (ViaMove([C, None]), "point 2"),
        ("move_line", "not a move"),
    ],
)
def test_a_malformed_move_is_refused_with_its_cause(planner, move, words):
    error = refusal(planner, move)
    assert error.cause == "invalid"
    assert words in error.reason


def test_every_move_is_checked_before_the_first_is_planned(planner):
    with pytest.raises(MoveError, match=r"move 2 .*speed"):
        planner.plan(planner.model.home, [LineMove(pose([2000, 0, 0])), LineMove(A, 0)])


def test_a_malformed_start_is_refused(planner):
    with pytest.raises(ArmError, match="start"):
        planner.plan([0, 0], [])


def test_a_refusal_can_cross_to_another_process(planner):
    error = refusal(planner, LineMove(pose([900, 0, 350])))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_planning_that_is_called_off_ends_at_the_next_move():
    planner, cancelled, taken = planner_for("industrial6"), threading.Event(), []

    def moves():
        for k in range(100):
            taken.append(k)
            if k == 3:
                cancelled.set()
            yield JointMove(planner.model.home + 0.001 * k)

    with pytest.raises(CancelledError):
        unless_cancelled(lambda: planner.plan(planner.model.home, moves()), cancelled)
    assert taken == [0, 1, 2, 3] and planner.plan(planner.model.home, moves()).duration > 0
