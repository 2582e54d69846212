"""On a singularity and beside it, IK is exact and stays with the seed."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.arms import configurations
from support.geometries import (
    FAMILIES,
    SINGULAR_JOINTS,
    pose_gap,
    singular_configurations,
)
from support.kinematics import in_range, kinematics, random_kinematics, with_ranges

KNOWN = ("industrial6", "desktop6", "simple3", "abb_irb2400", "kuka_kr6_r700", "puma560", "ur5")
ARMS = [*KNOWN, *(f"{family}-{seed}" for family in FAMILIES for seed in range(4))]
KINDS = [kinds for size in (1, 2) for kinds in combinations(SINGULAR_JOINTS, size)]
OFFSETS = (0.0, *10.0 ** np.arange(-12, -2))


def get(name):
    family, _, seed = name.partition("-")
    return random_kinematics(family, int(seed)) if seed else kinematics(name)


@cache
def singular(name, count):
    """Rows on each singularity, and each pair of them, that the arm has in range."""
    kin = get(name)
    found = {
        kinds: singular_configurations(kin, kinds, count)
        for kinds in KINDS
        if len(kin.model.home) == 6 or "wrist" not in kinds
    }
    assert any(map(len, found.values()))
    return found


def beside(name):
    """Rows at every offset from every singularity, to either side."""
    rng = np.random.default_rng(0)
    for kinds, rows in singular(name, 8).items():
        for offset in OFFSETS:
            moved, joints = rows.copy(), [SINGULAR_JOINTS[kind] for kind in kinds]
            moved[:, joints] += offset * rng.choice((-1, 1), (len(rows), len(joints)))
            yield from moved


@pytest.mark.parametrize("name", ARMS)
def test_the_joints_that_made_the_pose_come_back(name):
    kin = get(name)
    for q in beside(name):
        answer = kin.ik(kin.fk(q), q)
        assert pose_gap(kin, answer, kin.fk(q)) < 1e-9
        assert abs(answer - q).max() < 1e-4


@pytest.mark.parametrize("name", ARMS)
def test_a_seed_slightly_off_gives_an_exact_answer_on_the_same_branch(name):
    kin, rng = get(name), np.random.default_rng(1)
    for q in beside(name):
        answer = kin.ik(kin.fk(q), q + rng.choice((-1e-5, 1e-5), len(q)))
        assert pose_gap(kin, answer, kin.fk(q)) < 1e-9
        assert abs(answer - q).max() < 1e-4


@pytest.mark.parametrize("name", ARMS)
def test_a_path_through_a_singularity_does_not_jump(name):
    kin, rng, step = get(name), np.random.default_rng(2), 1e-3
    for q in np.concatenate([rows[:4] for rows in singular(name, 8).values()]):
        path = q + step * np.arange(-5, 6)[:, None] * rng.choice((-1, 1), len(q))
        here = path[0]
        for pose in kin.fk(path):
            before, here = here, kin.ik(pose, here)
            assert pose_gap(kin, here, pose) < 1e-9
            assert abs(here - before).max() < 10 * step


@pytest.mark.parametrize("name", ARMS)
def test_a_singular_pose_is_solved_from_any_seed(name):
    kin = get(name)
    rows = np.concatenate(list(singular(name, 8).values()))
    for pose, seed in zip(kin.fk(rows), configurations(kin.model, len(rows), 3), strict=True):
        answers = kin.ik_all(pose, seed)
        assert len(answers) and in_range(kin, answers)
        assert pose_gap(kin, answers, pose).max() < 1e-9


@pytest.mark.parametrize("name", ["ar4", "parol6", "xarm6", "kinova_j2n6s300", "franka_panda"])
def test_other_arms_stay_with_the_seed_where_their_wrist_is_straight(name):
    kin = kinematics(name)
    for q in configurations(kin.model, 40):
        q[4] = 0.0
        answer = kin.ik(kin.fk(q), q)
        assert pose_gap(kin, answer, kin.fk(q)) < 1e-9
        assert abs(answer - q).max() < 1e-4


@pytest.mark.parametrize("name", ARMS)
def test_the_singularity_is_named(name):
    kin = get(name)
    for kinds, rows in singular(name, 8).items():
        for q in rows:
            nearest = kin.singularity(q)
            assert nearest.kind in kinds and nearest.near and nearest.distance < 1e-6
            assert kin.manipulability(q) < 1e-9


@pytest.mark.parametrize("name", ["industrial6", "ur5", "xarm6", "scara", "franka_panda"])
def test_home_is_not_near_a_singularity(name):
    kin = kinematics(name)
    assert not kin.singularity(kin.model.home).near


def test_a_stretched_planar_arm_is_singular():
    assert kinematics("planar2").singularity([0.3, 0.0]) == ("arm", pytest.approx(0.0))


def test_a_straight_wrist_keeps_joint_4_and_solves_joint_6():
    kin = kinematics("industrial6")
    pose = kin.fk(np.radians([10, 20, 30, 40, 0, 50]))
    answer = kin.ik(pose, np.radians([12, 22, 28, 15, 3, 45]))
    assert_allclose(np.degrees(answer), [10, 20, 30, 15, 0, 75], atol=1e-7)


def test_a_turn_that_joint_6_has_no_room_for_is_shared():
    kin = with_ranges("industrial6", joint_6=(-30, 30))
    pose = kin.fk(np.radians([10, 20, 30, 80, 0, 20]))
    answer = kin.ik(pose, np.radians([10, 20, 30, 0, 0, 0]))
    assert_allclose(np.degrees(answer), [10, 20, 30, 70, 0, 30], atol=1e-3)
    assert pose_gap(kin, answer, pose) < 1e-9


def test_a_wrist_centre_on_axis_1_keeps_joint_1():
    kin = kinematics("desktop6")
    pose = kin.fk(np.radians([0, -110, -52.71, 10, 40, 20]))
    centre = pose[:3, 3] - 0.05 * pose[:3, 2]
    pose[:2, 3] -= centre[:2]
    answer = kin.ik(pose, np.radians([17, -110, -50, 10, 40, 20]))
    assert np.degrees(answer[0]) == pytest.approx(17)
    assert pose_gap(kin, answer, pose) < 1e-9


@pytest.mark.parametrize(("beyond", "reached"), [(0, True), (1e-12, True), (1e-8, False)])
def test_rounding_does_not_lose_full_stretch(beyond, reached):
    kin = kinematics("simple3", base="base")
    for q in configurations(kin.model, 100):
        pose = kin.fk([*q[:2], 0.0])
        pose[:3, 3] += beyond * (pose[:3, 3] - (0, 0, 0.065)) / 0.35
        assert bool(len(kin.ik_all(pose, tolerance=(0, 0)))) == reached
