"""Which branch is chosen, and what is said when none is left."""

import pickle
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_description.poses import pose_from_rpy
from arm_kinematics import Box, Collisions, Configuration
from arm_kinematics.errors import InCollision, InputError, OutOfRange, OutOfReach, StepTooLarge
from support.arms import configurations
from support.geometries import FAMILIES, angle_gap, pose_gap
from support.kinematics import in_range, kinematics, random_kinematics, with_ranges


def by_the_rules(kin, pose, seed, weights, max_step):
    """The allowed branches in order, by trying every turn of every joint."""
    model, allowed = kin.model, []
    for row in kin.ik_batch(pose[None])[0]:
        turns = row + 2 * np.pi * np.arange(-3, 4)[:, None]
        steps = np.where((model.lower <= turns) & (turns <= model.upper), abs(turns - seed), np.inf)
        if (steps.min(axis=0) <= max_step).all():
            allowed.append(turns[steps.argmin(axis=0), np.arange(len(row))])
    allowed.sort(key=lambda q: ((weights * (q - seed)) ** 2).sum())
    return np.reshape(allowed, (-1, len(seed)))


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3", "abb_irb2400", "ur5"])
def test_turns_steps_and_order_follow_the_rules(name):
    kin, rng = kinematics(name), np.random.default_rng(0)
    poses, seeds = kin.fk(configurations(kin.model, 100)), configurations(kin.model, 100, 1)
    for pose, seed in zip(poses, seeds, strict=True):
        expected = by_the_rules(kin, pose, seed, kin.weights, 100)
        assert_allclose(kin.ik_all(pose, seed), expected, atol=1e-9)
        assert_allclose(kin.ik(pose, seed), expected[0], atol=1e-9)

        weights, max_step = rng.uniform(0.1, 1, len(seed)), rng.uniform(2, 5, len(seed))
        rows = kin.ik_all(pose, seed, weights=weights, max_step=max_step)
        assert_allclose(rows, by_the_rules(kin, pose, seed, weights, max_step), atol=1e-9)


def test_the_seed_is_home_if_left_out():
    kin = kinematics("ur5")
    pose = kin.fk(configurations(kin.model, 1)[0])
    assert np.array_equal(kin.ik_all(pose), kin.ik_all(pose, kin.model.home))


def test_without_limits_every_branch_is_within_half_a_turn_of_the_seed():
    kin, seed = kinematics("desktop6"), np.array([9.0, -7, 0, 20, 3, -3])
    rows = kin.ik_all(kin.fk(kin.model.home + 0.1), seed, limits=False)
    assert len(rows) == 8 and abs(rows - seed).max() <= np.pi
    assert (np.diff(((kin.weights * (rows - seed)) ** 2).sum(axis=1)) >= 0).all()


def test_a_joint_that_moves_the_tool_more_weighs_more():
    weights = kinematics("industrial6").weights
    assert weights[:2].min() > weights[2] > weights[3:5].max() > weights[5] > 0


@pytest.mark.parametrize("name", ["industrial6", "ur5", "ar4", "xarm6", "scara"])
def test_joints_exactly_at_their_limits_are_in_range(name):
    kin, rng = kinematics(name), np.random.default_rng(0)
    for q in configurations(kin.model, 100):
        ends = np.where(rng.random(len(q)) < 0.5, kin.model.lower, kin.model.upper)
        q = np.where((rng.random(len(q)) < 0.3) & np.isfinite(ends), ends, q)
        answer = kin.ik(kin.fk(q), q)
        assert in_range(kin, answer) and abs(answer - q).max() < 1e-6


@pytest.mark.parametrize("family", FAMILIES)
def test_every_branch_has_flags_of_its_own(family):
    for kin in (random_kinematics(family, seed) for seed in range(4)):
        for pose in kin.fk(configurations(kin.model, 20)):
            flags = [branch.configuration for branch in kin.branches(pose)]
            assert len(set(flags)) == len(flags) > 0


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "abb_irb2400", "kuka_kr6_r700", "ur5"])
def test_elbow_up_is_the_higher_one(name):
    kin = kinematics(name)
    elbow = kin.model.joint(kin.model.joint_names[2]).child
    up = kin.frames(kin.model.home)[kin.model.root][:3, 2]
    heights = {
        branch.configuration: kin.frames(branch.q)[elbow][:3, 3] @ up
        for branch in kin.branches(kin.fk(kin.model.home))
    }
    pairs = [(flags, flags._replace(elbow=-1)) for flags in heights if flags.elbow > 0]
    assert pairs and all(heights[high] > heights[low] for high, low in pairs)


def test_the_default_arm_stands_front_up_noflip():
    kin = kinematics("industrial6")
    assert str(kin.configuration(kin.model.home)) == "front up noflip"
    assert kinematics("xarm6").configuration(np.zeros(6)) == (0, 0, 0)


def test_flags_are_read_as_they_are_written():
    for flags in map(Configuration._make, product((-1, 0, 1), repeat=3)):
        assert Configuration.parse(str(flags)) == flags
    assert Configuration.parse(" FLIP\tBack ") == (-1, 0, -1)
    for text in ("up down", "lefty"):
        with pytest.raises(InputError, match=r"front\|back, up\|down, noflip\|flip"):
            Configuration.parse(text)


@pytest.mark.parametrize(
    ("name", "xyz", "rpy", "distance"),
    [
        ("simple3", (0.4, 0, 0.065), (0, 0, 0), 0.05),
        ("simple3", (0.02, 0, 0.065), (0, 0, 0), 0.03),
        ("desktop6", (0.3, 0, 0.05), (0, 0, 0), 0.3 - 0.106 - 0.122),
        ("planar2", (0, 0.8, 0), (0, 0, 0), 0.1),
    ],
)
def test_a_pose_out_of_reach_says_by_how_far(name, xyz, rpy, distance):
    kin, pose = kinematics(name, base="base"), pose_from_rpy(xyz, rpy)
    assert kin.ik_all(pose).shape == (0, len(kin.model.home))
    assert kin.branches(pose) == []
    with pytest.raises(OutOfReach, match=f"out of reach by {1000 * distance:.1f} mm$") as caught:
        kin.ik(pose)
    assert caught.value.distance == pytest.approx(distance, abs=1e-5)


def test_an_orientation_that_the_arm_cannot_take_is_out_of_reach_by_an_angle():
    kin = kinematics("scara")
    tilted = kin.fk(kin.model.home) @ pose_from_rpy([0, 0, 0], np.radians([10, 0, 0]))
    with pytest.raises(OutOfReach, match=r"10\.0 deg"):
        kin.ik(tilted)


def test_a_pose_out_of_range_names_the_joint_and_its_angle():
    kin = kinematics("industrial6")
    pose = kin.fk(np.radians([0, 10, 0, 0, -140, 0]))
    message = "joint_5 would need -140.0 deg, outside its range of -135.0 deg to 135.0 deg"
    with pytest.raises(OutOfRange, match=message) as caught:
        kin.ik(pose)
    assert (caught.value.joint, caught.value.rule) == ("joint_5", "range")
    assert not len(kin.ik_all(pose)) and len(kin.ik_all(pose, limits=False))


def test_a_slide_out_of_range_is_told_in_millimetres():
    kin = kinematics("scara")
    with pytest.raises(OutOfRange, match=r"joint_3 would need 250\.0 mm, outside .* 200\.0 mm"):
        kin.ik(kin.fk([0.2, 1.0, 0.25, 0.0]))


def test_a_redundant_arm_goes_round_a_narrow_range():
    kin = with_ranges("franka_panda", panda_joint1=(-1, 1))
    pose = kin.fk(kin.model.home + np.array([0.5, 0, 0, 0, 0, 0, 0]))
    answer = kin.ik(pose)
    assert in_range(kin, answer) and pose_gap(kin, answer, pose) < 1e-9


def test_a_step_too_large_names_the_joint_and_the_step():
    kin = kinematics("industrial6")
    pose = kin.fk(kin.model.home + np.radians([30, 0, 0, 0, 0, 0]))
    assert len(kin.ik_all(pose, max_step=np.radians(31))) == 1
    with pytest.raises(StepTooLarge, match=r"joint_1 would move 30\.0 deg, .* of 20\.0 deg"):
        kin.ik(pose, max_step=np.radians(20))


def test_a_branch_that_collides_gives_way_to_the_next():
    kin = kinematics("industrial6")
    q = np.radians([0, 40, 60, 0, -60, 0])
    pose, free = kin.fk(q), Collisions(kin.model)
    elbow = kin.frames(q)["link_3"]
    world = free.with_boxes([Box("lamp", [0.02] * 3, elbow)])
    assert angle_gap(kin.ik(pose, q, collisions=free), q) < 1e-9

    answer = kin.ik(pose, q, collisions=world)
    assert angle_gap(answer, q) > 0.1 and world.contact(answer) is None
    assert_allclose(kin.ik_all(pose, q, collisions=world)[0], answer)

    with pytest.raises(InCollision, match="would collide with crate"):
        kin.ik(pose, q, collisions=free.with_boxes([Box("crate", [0.1] * 3, pose)]))


def test_branches_lists_the_allowed_first_and_says_why_others_are_not():
    kin = kinematics("industrial6")
    pose = kin.fk(kin.model.home + 0.1)
    branches = kin.branches(pose, max_step=1.0)
    rules = [branch.excluded and branch.excluded.rule for branch in branches]
    assert rules == sorted(rules, key=[None, "step", "range"].index)
    assert set(rules) == {None, "step", "range"}
    assert_allclose([b.q for b in branches if not b.excluded], kin.ik_all(pose, max_step=1.0))


def test_a_refusal_can_be_sent_to_another_process():
    error = OutOfRange("joint_2", 3.0, -1.0, 1.0)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
