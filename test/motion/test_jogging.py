"""Jogs go where they are told, as the servo receives them."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arm_description.model import SETPOINT_PERIOD
from arm_motion.jog import HOLD_TIME, Jogger, JointJog, ToolJog
from support.arms import arm, configurations
from support.jogs import PEN, Stream, X, Y, Z, shift, turn, wander
from support.motion import planner_for


def test_one_command_is_held_for_the_hold_time_and_then_braked():
    stream = Stream()
    jog = stream.send(JointJog({"joint_1": 0.3, "joint_5": -0.2}), None)
    signal = stream.finish()
    cruising = signal.velocities[(signal.times > 0.1) & (signal.times <= HOLD_TIME)]
    assert np.abs(cruising - [0.3, 0, 0, 0, -0.2, 0]).max() < 1e-9
    assert signal.velocities[210, 0] < 0.29
    assert jog.duration < HOLD_TIME + 0.06
    assert jog.blocked is None
    assert jog.end == pytest.approx(signal.positions[-1])


@pytest.mark.parametrize("zero", [None, JointJog(np.zeros(6)), ToolJog(), ToolJog(X, step=0)])
def test_a_zero_command_brakes_at_once_and_on_the_line(zero):
    stream = Stream()
    assert stream.send(zero).duration == 0
    stream.hold(ToolJog(0.25 * Y), 0.4)
    jog = stream.send(zero, None)
    assert 0 < jog.duration < 0.12
    speeds = np.abs(jog.sample(np.array([0, SETPOINT_PERIOD]))[1]).max(axis=1)
    assert speeds[1] < 0.98 * speeds[0]
    points = stream.poses()[:, :3, 3]
    assert np.abs(points - points[0])[:, [0, 2]].max() < 1e-6


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "ur5", "franka_panda"])
@pytest.mark.parametrize("frame", ["base", "tool"])
def test_the_tool_moves_along_and_about_each_axis_at_the_speed_asked(name, frame):
    start = arm(name).home + 0.1
    axes = planner_for(name).tool_pose(start, PEN)[:3, :3] if frame == "tool" else np.eye(3)
    for axis, expected in zip((X, Y, Z), axes.T, strict=True):
        for linear, angular in ((0.02, 0.0), (0.0, 0.1)):
            stream = Stream(name, start)
            stream.hold(ToolJog(linear * axis, angular * axis, frame, PEN), 0.4)
            cruise = stream.poses(PEN)[200:401]
            assert shift(cruise) == pytest.approx(0.2 * linear * expected, abs=1e-7)
            assert turn(cruise) == pytest.approx(0.2 * angular * expected, abs=1e-6)


def test_after_a_minute_of_turning_the_tool_point_has_not_moved():
    stream, rng = Stream(), np.random.default_rng(0)
    for _ in range(30):
        angular, frame = rng.normal(0, 0.4, 3), rng.choice(["base", "tool"])
        for sign in (1, -1):
            stream.hold(ToolJog(angular=sign * angular, frame=frame, tool=PEN), 1.0, periods=10)
    poses = stream.poses(PEN)
    assert stream.duration >= 60
    assert np.abs(np.diff(stream.positions, axis=0)).max(axis=1).sum() > 20
    assert wander(poses) < 1e-6


@pytest.mark.parametrize("name", ["simple3", "so101"])
def test_an_arm_of_few_joints_moves_its_tool_point_exactly(name):
    for axis in (X, Y, Z):
        stream = Stream(name)
        assert stream.send(ToolJog(-0.05 * axis, step=0.01), None).blocked is None
        assert shift(stream.poses()) == pytest.approx(-0.01 * axis, abs=1e-7)


def test_an_arm_of_few_joints_turns_its_tool_only_as_it_can():
    jog = Stream("simple3").send(ToolJog(angular=Z))
    assert (jog.duration, jog.blocked.cause) == (0, "reach")
    assert "3 joints" in str(jog.blocked)

    stream = Stream("so101")
    pitch = stream.planner.kinematics.jacobian(stream.model.home)[3:, 3]
    stream.send(ToolJog(angular=0.3 * pitch, step=0.1), None)
    poses = stream.poses()
    assert turn(poses) == pytest.approx(0.1 * pitch, abs=1e-4)
    assert wander(poses) < 1e-6


@pytest.mark.parametrize(("speed", "step"), [(0.25, 1e-6), (0.25, 1e-4), (0.002, 0.01), (9, 0.1)])
def test_a_step_covers_its_distance_exactly(speed, step):
    stream = Stream()
    assert stream.send(ToolJog(speed * Y, step=step), None).blocked is None
    assert shift(stream.poses()) == pytest.approx(step * Y, abs=1e-7 * step + 1e-9)

    stream = Stream()
    stream.send(ToolJog(angular=-speed * X, step=step), None)
    assert turn(stream.poses()) == pytest.approx(-step * X, abs=1e-8)

    stream = Stream()
    stream.send(JointJog([speed / 2, 0, 0, -speed, 0, 0], step=step), None)
    moved = stream.finish().positions[-1] - stream.model.home
    assert moved == pytest.approx([step / 2, 0, 0, -step, 0, 0], abs=1e-12)


@pytest.mark.parametrize("periods", [1, 10, 25, 40, 100])
def test_quick_steps_add_up(periods):
    stream, command = Stream(), ToolJog(0.1 * X, step=0.01)
    for _ in range(4):
        stream.send(command, periods)
    stream.send(command, None)
    assert shift(stream.poses()) == pytest.approx(0.05 * X, abs=1e-7)


def test_a_speed_beyond_the_limits_is_scaled_down_on_the_same_line():
    stream = Stream(start=np.radians([-100, 0, 0, 0, -90, 0]))
    stream.hold(JointJog([100, 0, 0, 50, 0, 0]), 1.0)
    velocities = stream.finish().velocities
    assert velocities[:, 0].max() > 0.98 * stream.model.max_velocity[0]
    assert velocities[:, 3] == pytest.approx(velocities[:, 0] / 2)


@pytest.mark.parametrize("name", ["industrial6", "ur5", "franka_panda"])
def test_a_step_at_any_speed_ends_short_only_if_something_is_in_its_way(name):
    planner, rng = planner_for(name), np.random.default_rng(0)
    jogger, whole = Jogger(planner), 0
    for start in configurations(planner.model, 100):
        direction = Rotation.random(random_state=rng).apply(X)
        jog = jogger.plan(ToolJog(5 * direction, step=0.3), (start, 0 * start))
        if jog.blocked is None:
            whole += 1
            poses = planner.kinematics.fk(np.array([start, jog.end]))
            assert shift(poses) == pytest.approx(0.3 * direction, abs=1e-6)
        elif jog.blocked.cause in ("singularity", "reach"):
            assert np.linalg.svd(planner.kinematics.jacobian(jog.end))[1][5] < 0.03
    assert whole > 10


SCARA = "{a: 300}, {a: 250, alpha: 180, home: 90}, {type: prismatic, range: [0, 200], home: 50}, {}"
PLANAR = "{a: 300}, {a: 250, home: 90}"


def described(rows, folder):
    path = folder / "arm.yaml"
    table = f"{{convention: standard, rows: [{{type: fixed, d: 500}}, {rows}]}}"
    path.write_text(f"units: {{length: mm, angle: deg}}\ndh: {table}")
    return str(path)


def test_a_scara_slides_turns_and_says_what_it_cannot_do(tmp_path):
    stream = Stream(described(SCARA, tmp_path))
    stream.send(ToolJog(0.1 * X, step=0.05), None)
    stream.send(ToolJog(angular=Z, step=0.5), None)
    assert stream.send(ToolJog(angular=X)).blocked.cause == "reach"
    assert "lower limit of 0.0 mm" in str(stream.push(ToolJog(0.1 * Z)))
    poses = stream.poses()
    assert shift(poses) == pytest.approx([0.05, 0, 0.0495], abs=1e-5)
    assert turn(poses) == pytest.approx(0.5 * Z, abs=1e-3)


def test_a_planar_arm_stays_in_its_plane_and_stops_at_full_stretch(tmp_path):
    stream = Stream(described(PLANAR, tmp_path))
    assert stream.send(ToolJog(0.1 * Z)).blocked.cause == "reach"
    assert stream.push(ToolJog(0.2 * X)).cause in ("reach", "singularity")
    assert np.linalg.norm(stream.poses()[-1, :2, 3]) == pytest.approx(0.55, abs=0.002)
    assert stream.send(ToolJog(-0.2 * X)).blocked is None
