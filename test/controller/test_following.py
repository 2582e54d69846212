"""Other planners' trajectories, in lockstep. test/ros sends them over DDS."""

import numpy as np
import pytest
from scipy.interpolate import BPoly

from arm_controller import Arm, RefusedError
from arm_controller.ipc.following import Goal, Point, Tolerance, ToleranceError
from support.controller import Tape, host_of, simulated, until
from support.processes import ROOT
from support.servo import signal_from_commands

FIRST = np.eye(6)[0]


def follow(arm, points, **options):
    return host_of(arm).follow(Goal(arm.model.joint_names, points, **options))


def taped(arm):
    tape = Tape(arm)
    arm.sleep(0.01)  # differences need some rest before the motion
    return tape


def shares_of_the_limits(arm, tape):
    signal, model = signal_from_commands(tape.ticks.command), arm.model
    speed = np.abs(signal.velocities / model.max_velocity).max()
    return speed, np.abs(signal.accelerations / model.max_acceleration).max()


@pytest.mark.parametrize("orders", [1, 2, 3], ids=["linear", "cubic", "quintic"])
def test_each_segment_is_the_polynomial_that_its_points_give(arm, orders):
    home = arm.status.command
    states = np.array([[0, 0, 0], [0.3, 0.4, -0.5], [0.5, 0, 0]])[:, :orders]
    points = [Point(t, home + s[0] * FIRST, *np.outer(s[1:], FIRST)) for t, s in enumerate(states)]
    tape = Tape(arm)
    follow(arm, points).wait()
    commands = tape.ticks.command[:, 0] - home[0]
    times = 0.001 * np.arange(1, len(commands) + 1)
    smooth = (abs(times - np.rint(times)) > 0.15) & (times < 2)  # corners are rounded
    expected = BPoly.from_derivatives([0, 1, 2], states)(times[smooth])
    assert np.abs(commands[smooth] - expected).max() < 1e-5


@pytest.mark.parametrize("seed", range(6))
def test_positions_alone_are_followed_at_any_legal_speed_and_never_overshoot(arm, seed):
    rng, model = np.random.default_rng(seed), arm.model
    corners = model.home + rng.uniform(-0.5, 0.5, (5, 6))
    legs = np.abs(np.diff(corners, axis=0, prepend=[model.home])) / model.max_velocity
    times = np.cumsum(legs.max(axis=1) / (0.3, 1.0)[seed % 2])
    tape = taped(arm)
    follow(arm, list(map(Point, times, corners))).wait()
    speed, acceleration = shares_of_the_limits(arm, tape)
    assert speed <= 1.051 and acceleration <= 1.601
    assert np.abs(arm.joints - corners[-1]).max() < 1e-4
    span = np.vstack([corners, model.home])
    assert (tape.ticks.command <= span.max(axis=0) + 1e-3).all()
    assert (tape.ticks.command >= span.min(axis=0) - 1e-3).all()


@pytest.mark.parametrize("payload", [0.0, 3.0])
def test_a_plan_at_full_speed_and_1_4_times_the_acceleration_is_followed(arm, payload):
    """With points 0.1 s apart and a start 0.01 off, as MoveIt sends it."""
    model = arm.model
    arm.set_payload(payload)
    top, rate = model.max_velocity[0], 1.4 * model.max_acceleration[0]
    ramp, total = top / rate, 0.85
    times = np.append(np.arange(0, total, 0.1), total)
    rising, falling = times.clip(0, ramp), (times - total + ramp).clip(0, ramp)
    positions = rate * (rising**2 - falling**2) / 2 + top * (times - rising)
    speeds = rate * (rising - falling) + 1e-4
    rates = rate * ((times < ramp) * 1.0 - (times > total - ramp))
    points = [
        Point(t, model.home + 0.01 + p * FIRST, v * FIRST, a * FIRST)
        for t, p, v, a in zip(times, positions, speeds, rates, strict=True)
    ]
    began = arm.status.time
    follow(arm, points).wait()
    assert arm.status.time - began < 1.1 * total + 0.5
    assert np.abs(arm.joints - points[-1].positions).max() < 1e-4


def test_a_future_stamp_heads_for_the_first_point_at_once(arm):
    home = arm.model.home
    follow(arm, [Point(0, home + 0.4 * FIRST), Point(1, home + 0.4 * FIRST)], elapsed=-2.0)
    arm.sleep(1.0)
    assert arm.status.command[0] == pytest.approx(0.2, abs=1e-3)


def test_a_past_stamp_joins_part_way(arm):
    home = arm.model.home
    job = follow(arm, [Point(0, home), Point(4, home + 0.8 * FIRST)], elapsed=1.0)
    arm.sleep(1.0)
    assert arm.status.command[0] == pytest.approx(0.4, abs=1e-3)
    arm.sleep(2.02)
    assert arm.status.command[0] == pytest.approx(0.8, abs=1e-9)
    job.wait()


@pytest.mark.parametrize("scale", [0.5, 0.25])
def test_speed_scaling_multiplies_the_time(arm, scale):
    arm.set_override(scale)
    arm.sleep(0.01)
    job = follow(arm, [Point(1, arm.model.home + 0.2, np.zeros(6))], goal_time_tolerance=0.2)
    assert job.wait().duration == pytest.approx(1 / scale, abs=0.1)


def stream(arm, speed, messages):
    """Windows around now, 100 a second, that end in motion."""
    home, jobs = arm.status.command, set()
    for k in range(messages):
        times = np.arange(-2, 6) * 0.01
        window = [
            Point(t + 0.02, home + speed * max(t + 0.01 * k, 0) * FIRST, speed * FIRST)
            for t in times
        ]
        jobs.add(follow(arm, window, elapsed=0.02, streamed=True))
        arm.sleep(0.01)
    return jobs


def test_a_stream_is_one_motion_that_brakes_when_it_stops(arm):
    tape = taped(arm)
    (job,) = stream(arm, 0.4, 100)
    assert arm.status.command[0] == pytest.approx(0.4, abs=1e-3)
    job.wait(0.5)
    assert arm.status.command[0] == pytest.approx(0.4 + 0.4 * 0.04 + 0.4**2 / 2 / 10.47, abs=2e-3)
    assert shares_of_the_limits(arm, tape)[1] <= 1.601
    assert arm.status.state == "ready"


def test_a_stream_that_ends_at_speed_beside_a_limit_stays_in_range(arm):
    upper = arm.model.upper[0]
    arm.move_joint(arm.model.home + (upper - 0.5) * FIRST)
    tape = Tape(arm)
    end = Point(0.3, arm.model.home + upper * FIRST, 2 * FIRST)
    follow(arm, [end], streamed=True).wait()
    assert upper - 1e-4 < tape.ticks.command[:, 0].max() <= upper + 1e-9


def test_a_new_goal_takes_over_in_flight(arm):
    home, rest, tape = arm.model.home, np.zeros(6), Tape(arm)
    first = follow(arm, [Point(1, home + 0.8, rest)])
    arm.sleep(0.5)
    follow(arm, [Point(1, home, rest)]).wait()
    assert "replaced" in str(first.future.exception())
    assert shares_of_the_limits(arm, tape)[1] <= 1.0


def test_the_default_goal_tolerance_ends_a_goal_that_falls_short(arm):
    arm.inject("block", "joint_1")
    with pytest.raises(ToleranceError, match=r"0\.5\d\d s after .* joint_1 .* 0\.020.* 0\.01$"):
        follow(arm, [Point(0.2, arm.model.home + 0.02 * FIRST)]).wait()


def test_a_tolerance_of_minus_one_is_unchecked(arm):
    arm.inject("block", "joint_1")
    points = [Point(0.2, arm.model.home + 0.02 * FIRST)]
    assert follow(arm, points, goal_tolerance=[Tolerance("joint_1", -1)]).wait().duration < 0.6


def test_a_velocity_tolerance_is_checked(arm):
    arm.inject("block", "joint_1")
    points = [Point(1, arm.model.home + 0.3 * FIRST, np.zeros(6))]
    with pytest.raises(ToleranceError, match="joint_1 has a velocity error"):
        follow(arm, points, path_tolerance=[Tolerance("joint_1", velocity=0.1)]).wait()


def test_a_curve_that_swings_out_of_range_between_its_points_is_refused(arm):
    home = arm.model.home
    with pytest.raises(RefusedError, match=r"joint_1 would be at 2\.9"):
        follow(arm, [Point(2, home + 2.9 * FIRST, FIRST), Point(4, home + 2.9 * FIRST, -FIRST)])


@pytest.mark.parametrize("name", ["simple3", "kinova_j2n6s300", "franka_panda"])
def test_other_arms_follow(name):
    with simulated(name) as arm:
        goal = arm.model.home + 0.1
        follow(arm, [Point(0.5, goal)]).wait()
        assert np.abs(arm.joints - goal).max() < 2e-4


@pytest.mark.parametrize("streamed", [False, True], ids=["action", "topic"])
@pytest.mark.parametrize("speed", [0.5, 2.0, 3.4])
def test_a_goal_that_ends_in_motion_ends_on_its_last_point(arm, speed, streamed):
    home, tape = arm.model.home, taped(arm)
    follow(arm, [Point(1.0, home + speed / 2 * FIRST, speed * FIRST)], streamed=streamed).wait()
    assert tape.ticks.command[:, 0].max() <= speed / 2 + 1e-4
    assert arm.status.command[0] == pytest.approx(speed / 2, abs=1e-5)
    assert shares_of_the_limits(arm, tape)[1] <= 1.601


def test_an_endless_joint_takes_the_turn_that_is_nearest_and_then_its_points_as_they_are():
    with Arm.simulated(ROOT / "test/data/tables/scara.yaml") as arm:
        last = np.eye(4)[3]
        start = arm.model.home * (1 - last)
        for angles, reached in [([3.0, 4.0], 4.0), ([-2.083], 4.2002), ([-2.0, 3.0], 9.2832)]:
            tape, before = Tape(arm), arm.status.command[3]
            follow(arm, [Point(4 * k + 4, start + a * last) for k, a in enumerate(angles)]).wait()
            assert arm.status.command[3] == pytest.approx(reached, abs=1e-4)
            assert tape.ticks.command[:, 3].min() >= before - 1e-4


@pytest.mark.parametrize("realtime", [False, True], ids=["lockstep", "live"])
def test_a_very_long_goal_takes_over_in_flight_with_no_bump(realtime):
    with simulated(realtime=realtime) as arm:
        home, rest = arm.model.home, np.zeros(6)
        first = follow(arm, [Point(30, home + 2.5 * FIRST)])
        until(arm, lambda: arm.status.command_velocity[0] > 0.05)
        tape = Tape(arm)
        follow(arm, [Point(20 + t, home - FIRST, rest) for t in np.linspace(0, 500, 20_000)])
        until(arm, lambda: arm.status.command_velocity[0] < -0.01)
        assert "replaced" in str(first.future.exception()) and arm.status.state == "moving"
        speeds = tape.ticks.command_velocity[:, 0]
        assert np.abs(np.diff(speeds)).max() <= 1.601 * 0.001 * arm.model.max_acceleration[0]
