"""Lines through, near, from and into singularities."""

import numpy as np
import pytest

from arm_motion import LineMove, MoveError, Target
from support.motion import angle_between, distance_to_line, planner_for, pose, tool_trace
from support.servo import servo_signal


@pytest.fixture
def planner():
    return planner_for("industrial6")


def shifted(planner, joints, offset):
    place = planner.tool_pose(joints)
    place[:3, 3] += offset
    return place


def follow(planner, start, target, speed=0.1):
    """Plan a line that keeps the tool's orientation, and check that it is one."""
    plan = planner.plan(start, [LineMove(target, speed)])
    poses, speeds = tool_trace(planner, plan)
    assert distance_to_line(poses[:, :3, 3], poses[0, :3, 3], poses[-1, :3, 3]).max() < 1e-5
    assert angle_between(poses, poses[0]).max() < 5e-4
    return plan, speeds


def past_the_wrist(planner, miss):
    """A vertical line that passes this far to the side of where joint 5 is zero."""
    above, below = (shifted(planner, np.zeros(6), [0, miss, z]) for z in (0.06, -0.05))
    return planner.kinematics.ik(above, np.zeros(6)), below


@pytest.mark.parametrize("miss", [0, 1e-12, 1e-9, 1e-7, 1e-6])
def test_a_line_goes_straight_through_the_wrist_singularity(planner, miss):
    start, goal = past_the_wrist(planner, miss)
    plan, speeds = follow(planner, start, goal)
    assert start[4] * plan.end[4] < 0
    assert np.abs(servo_signal(plan).positions[:, 3]).max() < 0.01
    np.testing.assert_allclose(speeds[200:-200], 0.1, rtol=0.01)


@pytest.mark.parametrize("miss", [1e-4, 1e-3, 1e-2])
def test_a_near_miss_slows_while_the_wrist_swings_and_stays_on_its_branch(planner, miss):
    start, goal = past_the_wrist(planner, miss)
    plan, _ = follow(planner, start, goal, 0.25)
    assert start[4] * plan.end[4] > 0
    assert abs(plan.end[3] - start[3]) > 2
    assert plan.notes[0].joint in ("joint_4", "joint_6")
    assert plan.duration < 2.2


@pytest.mark.parametrize("miss", np.geomspace(2e-6, 8e-5, 9))
def test_no_distance_from_the_wrist_singularity_is_refused(planner, miss):
    plan, _ = follow(planner, *past_the_wrist(planner, miss))
    assert plan.duration < 3


def test_leaving_the_wrist_singularity_sideways_first_turns_the_wrist_in_place(planner):
    plan, _ = follow(planner, np.zeros(6), shifted(planner, np.zeros(6), [0, 0.08, 0]))
    assert abs(plan.end[3]) == pytest.approx(np.pi / 2, abs=0.1)
    assert plan.notes[0].kind == "singularity"


@pytest.mark.parametrize("name", ["desktop6", "abb_irb2400", "parol6", "ur5"])
def test_other_wrists_leave_their_singularity_sideways_and_come_back_to_it(name):
    planner = planner_for(name)
    singular = planner.model.home * [1, 1, 1, 1, 0, 1]
    kinds = set()
    for offset in 0.03 * np.eye(3):
        away, _ = follow(planner, singular, shifted(planner, singular, offset))
        back, _ = follow(planner, away.end, Target(joints=singular))
        np.testing.assert_allclose(back.end, singular, atol=0.01)
        kinds |= {note.kind for note in away.notes}
    assert "singularity" in kinds


def test_a_line_into_the_wrist_singularity_ends_with_the_wrist_as_taught(planner):
    start = planner.kinematics.ik(shifted(planner, np.zeros(6), [0, 0.08, 0.02]), np.zeros(6))
    plan, _ = follow(planner, start, Target(joints=np.zeros(6)))
    np.testing.assert_allclose(plan.end, 0, atol=1e-9)


def test_the_tool_can_spin_while_the_wrist_is_singular(planner):
    plan = planner.plan(np.zeros(6), [LineMove(pose([0, 0, 0], [0, 0, 60]), relative="tool")])
    poses, _ = tool_trace(planner, plan)
    assert np.ptp(poses[:, :3, 3], axis=0).max() < 1e-5
    assert angle_between(poses[0], poses[-1]) == pytest.approx(np.radians(60))


def test_a_line_can_reach_full_stretch_and_leave_it():
    planner = planner_for("simple3")
    stretched = planner.tool_pose(np.radians([10, 40, 0]))
    joints = planner.model.home
    for goal in (stretched, planner.tool_pose(joints)):
        plan = planner.plan(joints, [LineMove(goal)])
        points, joints = tool_trace(planner, plan)[0][:, :3, 3], plan.end
        assert distance_to_line(points, points[0], goal[:3, 3]).max() < 1e-5
        assert np.linalg.norm(points[-1] - goal[:3, 3]) < 1e-5


def test_a_line_never_changes_branch_to_reach_a_taught_point(planner):
    other_wrist = np.radians([10, 0, 0, 170, 80, 170])
    with pytest.raises(MoveError, match="only a joint move can change branch") as refusal:
        planner.plan(planner.model.home, [LineMove(other_wrist)])
    assert refusal.value.cause == "branch"
