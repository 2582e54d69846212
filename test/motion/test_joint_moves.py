"""Joint moves and via points."""

from dataclasses import replace

import numpy as np
import pytest
import ruckig

from arm_motion import JointMove, MoveError, Planner, Target, ViaMove, smooth_recording
from support.arms import configurations
from support.motion import distance_to_line, planner_for, pose
from support.servo import assert_within_limits

PROFILES = ["jerk_limited", "parabolic", "cubic", "quintic"]
GOAL = np.radians([120, 20, 30, -60, -45, 200])
VIAS = np.radians([[40, 10, 20, 0, -60, 0], [0, 25, 50, 40, -40, 90], [-50, 5, 10, 0, -80, 0]])


@pytest.fixture
def planner():
    return planner_for("industrial6")


def from_home(planner, move):
    plan = planner.plan(planner.model.home, [move])
    return plan, assert_within_limits(planner.model, plan)


def ruckig_duration(model, step):
    """Ruckig's optimum for the one degree of freedom along a straight step."""
    problem = ruckig.InputParameter(1)
    problem.current_position, problem.target_position = [0.0], [1.0]
    problem.max_velocity = [(model.max_velocity / np.abs(step)).min()]
    problem.max_acceleration = [(model.max_acceleration / np.abs(step)).min()]
    problem.max_jerk = [(model.max_jerk / np.abs(step)).min()]
    answer = ruckig.Trajectory(1)
    assert ruckig.Ruckig(1).calculate(problem, answer) == ruckig.Result.Working
    return answer.duration


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3"])
def test_the_default_move_is_straight_and_within_one_per_cent_of_ruckig(name):
    planner = planner_for(name)
    model, compared = planner.model, 0
    for goal, size in zip(configurations(model, 60), np.geomspace(1e-4, 1, 60), strict=True):
        step = size * (goal - model.home)
        try:
            plan, signal = from_home(planner, JointMove(model.home + step))
        except MoveError:
            continue
        compared += 1
        assert 1 - 1e-9 <= plan.duration / ruckig_duration(model, step) <= 1.01
        assert distance_to_line(signal.positions, model.home, model.home + step).max() < 1e-6
        setpoints = plan.sample(np.arange(0, plan.duration, 0.004))[1]
        assert (np.abs(np.diff(setpoints, 2, axis=0)) <= 1.001 * model.max_jerk * 0.004**2).all()
    assert compared > 50


@pytest.mark.parametrize("profile", PROFILES)
def test_a_move_takes_the_time_that_it_is_given(planner, profile):
    plan, signal = from_home(planner, JointMove(GOAL, profile=profile, duration=2.5))
    assert plan.duration == pytest.approx(2.5)
    assert not plan.notes
    np.testing.assert_allclose(plan.sample([1.25])[0][0], (planner.model.home + GOAL) / 2)
    np.testing.assert_allclose(signal.positions[-1], GOAL, atol=1e-12)


@pytest.mark.parametrize(
    ("profile", "shape"),
    [
        ("cubic", lambda x: 3 * x**2 - 2 * x**3),
        ("quintic", lambda x: 10 * x**3 - 15 * x**4 + 6 * x**5),
        ("parabolic", lambda x: np.where(x < 1 / 3, 2.25 * x**2, 1.5 * x - 0.25)),
    ],
)
def test_profiles_have_their_textbook_shapes(planner, profile, shape):
    plan, _ = from_home(planner, JointMove(GOAL, profile=profile, duration=3))
    x = np.linspace(0, 0.5, 20)
    np.testing.assert_allclose(plan.sample(3 * x)[0][:, 0], GOAL[0] * shape(x), atol=1e-12)


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("speed", [0.1, 0.5, 1.0])
def test_the_leading_joint_peaks_at_its_share_of_the_speed_limit(planner, profile, speed):
    start, goal = np.radians([[-165, 0, 0, 0, -90, 0], [165, 0, 0, 0, -80, 0]])
    plan = planner.plan(start, [JointMove(goal, speed, profile)])
    signal = assert_within_limits(planner.model, plan)
    peak = (np.abs(signal.velocities) / planner.model.max_velocity).max()
    assert peak == pytest.approx(speed, rel=0.01)


@pytest.mark.parametrize("profile", PROFILES)
def test_too_short_a_time_is_lengthened_and_the_joint_is_named(planner, profile):
    plan, _ = from_home(planner, JointMove(GOAL, profile=profile, duration=0.1))
    [note] = plan.notes
    assert (note.kind, note.joint) == ("slowed", "joint_1")
    assert f"{plan.duration:.3f} s, not 0.100 s" in note.text


def test_a_lower_acceleration_is_kept(planner):
    _, signal = from_home(planner, JointMove(GOAL, acceleration=0.25))
    peak = (np.abs(signal.accelerations) / planner.model.max_acceleration).max()
    assert 0.24 < peak <= 0.25


def test_an_arm_with_almost_no_jerk_limit_still_keeps_its_acceleration(planner):
    model = replace(planner.model, max_jerk=1e4 * planner.model.max_jerk)
    for size in np.linspace(0.1, 1, 8):
        plan, _ = from_home(Planner(model), JointMove(model.home + size * (GOAL - model.home)))
        assert plan.duration < 1.1 * ruckig_duration(model, size * (GOAL - model.home) + 1e-12)


def test_a_move_may_end_on_the_end_of_a_range(planner):
    goal = planner.model.home.copy()
    goal[0] = planner.model.upper[0]
    for profile in PROFILES:
        plan, _ = from_home(planner, JointMove(goal, profile=profile))
        assert plan.end == pytest.approx(goal)


def test_a_pose_is_reached_on_the_nearest_branch_or_else_the_taught_one(planner):
    target = pose([400, 50, 400], [180, 0, 30])
    nearest, _ = from_home(planner, JointMove(target))
    flipped = nearest.end * [1, 1, 1, 1, -1, 1] + np.radians([0, 0, 0, 179, 0, -180])
    taught, _ = from_home(planner, JointMove(Target(pose=target, joints=flipped)))
    assert nearest.end[4] < 0 < taught.end[4]
    assert taught.end[5] == pytest.approx(nearest.end[5] - np.pi)
    np.testing.assert_allclose(
        planner.tool_pose([nearest.end, taught.end]), [target] * 2, atol=1e-9
    )


def test_a_cubic_spline_passes_through_its_points_without_stopping(planner):
    _, signal = from_home(planner, ViaMove(VIAS, 0.3))
    for via in VIAS[:-1]:
        tick = np.abs(signal.positions - via).max(axis=1).argmin()
        assert np.abs(signal.positions[tick] - via).max() < 1e-3
        assert np.abs(signal.velocities[tick]).max() > 0.3


@pytest.mark.parametrize("profile", ["parabolic", "bspline"])
def test_parabolas_and_bsplines_never_overshoot_their_points(planner, profile):
    plan, signal = from_home(planner, ViaMove(VIAS, 0.3, profile))
    hull = np.vstack([planner.model.home, VIAS])
    assert (signal.positions <= hull.max(axis=0) + 1e-7).all()
    assert (signal.positions >= hull.min(axis=0) - 1e-7).all()
    assert np.abs(signal.velocities[200:-200]).max(axis=1).min() > 0.1
    assert plan.end == pytest.approx(VIAS[-1])


def test_parabolic_blends_leave_straight_legs_at_a_steady_speed(planner):
    _, signal = from_home(planner, ViaMove(VIAS, 0.2, "parabolic"))
    on_leg = distance_to_line(signal.positions, VIAS[0], VIAS[1]) < 1e-9
    shares = (np.abs(signal.velocities[on_leg]) / planner.model.max_velocity).max(axis=1)
    assert on_leg.sum() > 900
    assert np.median(shares) == pytest.approx(0.2, rel=0.01)


@pytest.mark.parametrize("profile", ["cubic", "parabolic", "bspline"])
def test_via_points_in_a_given_time(planner, profile):
    plan, _ = from_home(planner, ViaMove(VIAS, profile=profile, duration=4))
    assert plan.duration == pytest.approx(4)


def test_a_recorded_jog_is_replayed_smoothly_without_its_pauses(planner):
    home, times = planner.model.home, np.arange(0, 8, 0.01)
    recorded = np.tile(home, (len(times), 1))
    recorded[:, 0] += 0.3 * np.clip(times - 1, 0, 2)
    recorded[:, 2] += 0.3 * np.clip(times - 5, 0, 1)
    recorded += np.random.default_rng(0).normal(0, 1e-4, recorded.shape)

    move = smooth_recording(planner.model, times, recorded)
    plan = planner.plan(move.points[0], [move])
    positions = assert_within_limits(planner.model, plan).positions[::10]
    assert 3 < plan.duration < 3.5
    assert np.abs(positions[:, None] - recorded).max(axis=2).min(axis=1).max() < 0.005
    assert plan.end == pytest.approx(recorded[-1])


def test_a_recording_of_rest_replays_as_nothing(planner):
    move = smooth_recording(planner.model, [0, 1], [planner.model.home] * 2)
    assert planner.plan(planner.model.home, [move]).duration == 0


@pytest.mark.parametrize(
    ("times", "positions"),
    [([], []), ([0, 0], [GOAL, GOAL]), ([0], [[1, 2]]), ([0], [GOAL * np.nan]), ("ab", None)],
)
def test_a_malformed_recording_is_refused(planner, times, positions):
    with pytest.raises(MoveError, match="increasing times, and 6 finite positions"):
        smooth_recording(planner.model, times, positions)
