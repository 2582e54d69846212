"""Jogs, spliced as the controller splices them, and checked as the servo receives them."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from arm_description.errors import ArmError
from arm_description.poses import pose_from_rpy
from arm_kinematics import Box
from arm_motion import Planner
from arm_motion.jog import HOLD_TIME, Jogger, JointJog, ToolJog
from arm_motion.trajectory import SETPOINT_PERIOD
from support.arms import arm, configurations
from support.servo import assert_within_limits

X, Y, Z = np.eye(3)
PEN = pose_from_rpy((0.02, 0, 0.15), (0, 0.3, 0))
TABLE = Box("table", np.array([1.0, 1.0, 0.02]), pose_from_rpy((0.75, 0, 0.19), (0, 0, 0)))
ARMS = ["industrial6", "desktop6", "simple3", "so101", "ur5", "franka_panda"]


@cache
def planner_of(name):
    return Planner(arm(name))


class Stream:
    """The setpoints that the DSP gets while commands keep replacing the last jog."""

    def __init__(self, name="industrial6", start=None, obstacles=()):
        self.planner = planner_of(name).with_obstacles(obstacles)
        self.model, self.jogger = self.planner.model, Jogger(self.planner)
        joints = np.array(self.model.home if start is None else start, dtype=float)
        self.positions, self.velocities = [joints], [np.zeros(len(joints))]
        self.jog, self.at = None, 0.0

    def send(self, command, periods=3):
        """One command, and then silence for some setpoints; for None, until the arm is at rest."""
        state = self.positions[-1], self.velocities[-1]
        self.jog = self.jogger.plan(command, state, self.jog, self.at)
        if periods is None:
            periods = round(self.jog.duration / SETPOINT_PERIOD)
        positions, velocities = self.jog.sample(SETPOINT_PERIOD * np.arange(periods + 1))
        assert np.abs(np.array([positions[0], velocities[0]]) - state).max() < 1e-8
        self.positions += list(positions[1:])
        self.velocities += list(velocities[1:])
        self.at = periods * SETPOINT_PERIOD
        return self.jog

    def hold(self, command, seconds, periods=10):
        for _ in range(round(seconds / (periods * SETPOINT_PERIOD))):
            self.send(command, periods)
        return self.jog

    def push(self, command):
        """Hold a command until the arm stands still against something. Returns what."""
        for _ in range(1000):
            jog = self.send(command, 10)
            if jog.blocked and np.abs(jog.end - self.positions[-11]).max() < 1e-5:
                return jog.blocked
        raise AssertionError("nothing stopped the jog")

    def finish(self):
        self.send(None, None)
        assert not self.velocities[-1].any()
        return assert_within_limits(self.model, self)

    def poses(self, tool=None):
        return self.planner.kinematics.fk(self.finish().positions) @ self.planner.tool_offset(tool)

    @property
    def duration(self):
        return (len(self.positions) - 1) * SETPOINT_PERIOD

    def sample(self, times):
        rows = np.minimum(np.rint(times / SETPOINT_PERIOD).astype(int), len(self.positions) - 1)
        return np.array(self.positions)[rows], np.array(self.velocities)[rows]


def turn(poses):
    """The rotation vector, in the base, from the first pose to the last."""
    return Rotation.from_matrix(poses[-1, :3, :3] @ poses[0, :3, :3].T).as_rotvec()


def shift(poses):
    return poses[-1, :3, 3] - poses[0, :3, 3]


def wander(poses):
    """How far the tool's point ever is from where it began."""
    return np.linalg.norm(poses[:, :3, 3] - poses[0, :3, 3], axis=1).max()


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
    axes = planner_of(name).tool_pose(start, PEN)[:3, :3] if frame == "tool" else np.eye(3)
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
    planner, rng = planner_of(name), np.random.default_rng(0)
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


@pytest.mark.parametrize("speed", [0.5, -10])
def test_a_joint_stops_just_short_of_its_limit_and_can_leave(speed):
    stream = Stream()
    blocked = stream.push(JointJog({"joint_4": speed}))
    assert (blocked.cause, blocked.subject) == ("range", "joint_4")
    assert f"limit of {math.copysign(180, speed)} deg" in str(blocked)
    assert 0.05 < 180 - abs(math.degrees(stream.positions[-1][3])) < 0.2
    assert stream.send(JointJog({"joint_1": 0.1}), None).blocked is None
    assert stream.send(JointJog({"joint_4": -speed}), None).blocked is None
    stream.finish()


def test_a_joint_that_starts_outside_its_range_can_only_come_back():
    start = np.radians([172, 0, 0, 0, -90, 0]), np.zeros(6)
    jogger = Jogger(planner_of("industrial6"))
    assert jogger.plan(JointJog({"joint_1": 0.1}), start).duration == 0
    assert jogger.plan(JointJog({"joint_1": -0.1}), start).end[0] < start[0][0] - 0.01


@pytest.mark.parametrize("speed", [1, 20])
@pytest.mark.parametrize(
    ("start", "linear", "angular", "cause", "subject"),
    [
        ([0, 0, 0, 0, -90, 0], 0.1 * X, 0 * X, "reach", "elbow"),
        ([0, 0, 0, 0, -30, 0], 0 * X, -0.3 * Y, "singularity", "wrist"),
        ([0, -20, 60, 0, 60, 0], -0.1 * X, 0 * X, "singularity", "shoulder"),
        ([0, 0, 0, 0, -90, 300], 0 * X, 0.5 * Z, "range", "joint_6"),
    ],
)
def test_the_tool_stops_before_what_is_in_its_way_and_can_go_back(
    start, linear, angular, cause, subject, speed
):
    stream = Stream(start=np.radians(start))
    blocked = stream.push(ToolJog(speed * linear, speed * angular))
    assert (blocked.cause, blocked.subject) == (cause, subject)
    stopped, kinematics = stream.positions[-1], stream.planner.kinematics
    assert kinematics.configuration(stopped) == kinematics.configuration(np.radians(start))
    assert cause == "range" or 0.005 < kinematics.singularity(stopped).distance < 0.2
    assert stream.hold(ToolJog(-linear, -angular), 0.4).blocked is None
    assert np.abs(stream.finish().positions[-1] - stopped).max() > 0.05


def test_an_arm_that_is_exactly_singular_can_leave_and_never_whirls():
    for axis in np.vstack([np.eye(6), -np.eye(6)]):
        stream = Stream(start=np.zeros(6))
        jog = stream.hold(ToolJog(0.05 * axis[:3], 0.2 * axis[3:]), 0.4)
        moved = np.abs(stream.finish().positions).max()
        assert moved < 0.3
        assert moved > 0.01 or jog.blocked.subject == "wrist"
    assert Stream(start=np.zeros(6)).hold(ToolJog(0.05 * Z), 0.4).blocked is None
    assert Stream(start=np.zeros(6)).hold(JointJog({"joint_5": 0.2}), 0.4).blocked is None


@pytest.mark.parametrize("command", [ToolJog(-0.05 * Z), ToolJog(-2 * Z), ToolJog(-Z, step=0.3)])
def test_the_arm_stops_above_a_table_slides_along_it_and_lifts_off(command):
    stream = Stream(obstacles=[TABLE])
    blocked = stream.push(command)
    assert (blocked.cause, blocked.subject) == ("collision", "table")
    world = stream.planner.collisions
    assert world.clearance(stream.positions[-1]).distance == pytest.approx(0.002, abs=3e-4)
    assert stream.hold(ToolJog(0.1 * Y), 0.4).blocked is None
    assert stream.hold(ToolJog(0.1 * Z), 0.4).blocked is None
    assert world.first_contact(stream.finish().positions[::10]) is None


def test_pushing_again_and_again_never_creeps_into_an_obstacle():
    stream = Stream(obstacles=[TABLE])
    stream.push(ToolJog(-0.2 * Z))
    for _ in range(100):
        stream.jog = None
        stream.send(ToolJog(-0.2 * Z), None)
    assert stream.planner.collisions.clearance(stream.positions[-1]).distance > 0.0017


def test_a_fast_joint_does_not_jump_a_thin_wall():
    wall = Box("wall", np.array([0.002, 0.6, 1.0]), pose_from_rpy((0, 0.65, 0.5), (0, 0, 0)))
    stream = Stream(obstacles=[wall])
    assert stream.push(JointJog({"joint_1": 10})).subject == "wall"
    assert stream.planner.collisions.first_contact(stream.finish().positions) is None


def test_a_motion_that_no_jog_began_is_taken_over_within_the_limits():
    for command in (None, JointJog({"joint_2": 0.2}), ToolJog(0.1 * Z)):
        stream = Stream()
        stream.velocities[0] = 0.5 * stream.model.max_velocity * [1, 0, 0, -1, 0, 1]
        stream.hold(command, 0.8)
        assert stream.finish().velocities[-1] == pytest.approx(0)


@pytest.mark.parametrize("name", ARMS)
def test_any_stream_of_commands_keeps_every_limit_and_hits_nothing(name):
    stream, rng = Stream(name), np.random.default_rng(1)
    joints = len(stream.model.home)
    for _ in range(60):
        size, step = rng.choice([0.1, 1, 30]), rng.choice([None, None, 0.002, 0.1])
        command = [
            None,
            JointJog(size * rng.normal(size=joints) * rng.integers(2, size=joints), step),
            ToolJog(0.2 * size * rng.normal(size=3), frame="base", step=step),
            ToolJog(angular=size * rng.normal(size=3), frame="tool", tool=PEN, step=step),
            ToolJog(0.2 * size * rng.normal(size=3), size * rng.normal(size=3), "tool", step=step),
        ][rng.integers(5)]
        for _ in range(rng.integers(1, 12)):
            stream.send(command, int(rng.choice([1, 2, 3, 45])))
    positions = stream.finish().positions
    assert stream.planner.collisions.first_contact(positions[::20]) is None
    assert np.ptp(positions, axis=0).max() > 0.5


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (JointJog([0.1, 0.2]), "6"),
        (JointJog({"joint1": 0.1}), "did you mean 'joint_1'"),
        (JointJog({"joint_1": math.nan}), "joint_1"),
        (ToolJog((math.inf, 0, 0)), "linear"),
        (ToolJog(X, frame="world"), "'base' or 'tool'"),
        (ToolJog(X, tool="link_1"), "link_1"),
        (ToolJog(X, step=-1), "step"),
        (ToolJog(X, step=math.nan), "step"),
        (ToolJog(1e-6 * X, step=1), "600 s"),
        ("left", "neither"),
    ],
)
def test_a_malformed_command_is_refused(command, words):
    with pytest.raises(ArmError, match=words):
        Stream().send(command)
