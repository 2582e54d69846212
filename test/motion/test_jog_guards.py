"""What stops a jog: ranges, singularities, obstacles and malformed commands."""

import math

import numpy as np
import pytest

from arm_description.errors import ArmError
from arm_description.poses import pose_from_rpy
from arm_kinematics import Box
from arm_motion.jog import Jogger, JointJog, ToolJog
from support.jogs import PEN, Stream, X, Y, Z
from support.motion import planner_for

TABLE = Box("table", np.array([1.0, 1.0, 0.02]), pose_from_rpy((0.75, 0, 0.19), (0, 0, 0)))
ARMS = ["industrial6", "desktop6", "simple3", "so101", "ur5", "franka_panda"]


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
    jogger = Jogger(planner_for("industrial6"))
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
        (ToolJog(X, frame="nowhere"), "'base' or 'tool'"),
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
