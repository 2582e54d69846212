"""Random programs on every kind of arm, judged by what the servo receives."""

import numpy as np
import pytest

from arm_description import load_arm
from arm_motion import ArcMove, JointMove, LineMove, Planner, Target
from support.arms import BUNDLED, REAL
from support.motion import (
    SCARA,
    distance_to_circle,
    distance_to_line,
    planner_for,
    random_program,
    tool_trace,
)
from support.servo import Signal, assert_within_limits, servo_signal


@pytest.fixture(params=[*BUNDLED, *REAL, "scara"])
def planner(request, tmp_path):
    if request.param != "scara":
        return planner_for(request.param)
    (tmp_path / "scara.urdf").write_text(SCARA)
    return Planner(load_arm(tmp_path / "scara.urdf"))


def test_random_programs_keep_every_limit_from_rest_to_rest(planner):
    for seed in range(3):
        moves = [move for _, move in random_program(planner, np.random.default_rng(seed), 15)]
        plan = planner.plan(planner.model.home, moves)
        signal = assert_within_limits(planner.model, plan)
        np.testing.assert_allclose(signal.positions[0], planner.model.home, atol=1e-12)
        np.testing.assert_allclose(signal.positions[-1], plan.end, atol=1e-12)
        assert np.abs(signal.velocities[[0, -1]]).max() < 1e-12
        assert (np.diff(plan.starts) >= 0).all()


def test_random_lines_and_arcs_are_within_a_hundredth_of_a_millimetre(planner):
    for start, move in random_program(planner, np.random.default_rng(9), 25, kinds=2, blends=False):
        points = tool_trace(planner, planner.plan(start, [move]))[0][:, :3, 3]
        first, last = planner.tool_pose(start)[:3, 3], move.to[:3, 3]
        if isinstance(move, ArcMove):
            errors = distance_to_circle(points, first, move.via[:3, 3], last)
        else:
            errors = distance_to_line(points, first, last)
        assert errors.max() < 1e-5
        assert np.linalg.norm(points[-1] - last) < 1e-6


def test_sampling_in_chunks_or_out_of_order_gives_the_same_motion():
    planner = planner_for("industrial6")
    moves = [move for _, move in random_program(planner, np.random.default_rng(4), 8)]
    plan = planner.plan(planner.model.home, moves)
    times = np.arange(0, plan.duration + 0.1, 0.004)
    whole = np.stack(plan.sample(times))
    chunks = [plan.sample(chunk) for chunk in np.array_split(times, 40)]
    np.testing.assert_array_equal(np.concatenate(chunks, axis=1), whole)
    np.testing.assert_array_equal(np.stack(plan.sample(times[::-1]))[:, ::-1], whole)


def test_a_long_blended_run_is_as_quick_per_lap_as_a_short_one():
    planner = planner_for("industrial6")
    sides = [(0.05, 0, 0), (0, 0.05, 0), (-0.05, 0, 0), (0, -0.05, 0)]
    lap = [LineMove(Target(position=side), 0.5, blend=0.004, relative="frame") for side in sides]
    short, long = (planner.plan(planner.model.home, lap * laps) for laps in (5, 100))
    assert_within_limits(planner.model, long)
    assert long.duration == pytest.approx(20 * short.duration, rel=0.03)


@pytest.mark.parametrize("field", ["positions", "velocities", "accelerations"])
def test_the_checker_notices_a_broken_limit(field):
    planner = planner_for("industrial6")
    model = planner.model
    signal = servo_signal(planner.plan(model.home, [JointMove([2.96, 0, 0, 0, -1, 0])]))
    broken = Signal(**{**signal._asdict(), field: 1.01 * getattr(signal, field)})
    with pytest.raises(AssertionError, match="joint_1"):
        assert_within_limits(model, broken)
