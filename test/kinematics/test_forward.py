"""Poses and Jacobians, against the reference poses, Pinocchio and finite differences."""

import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from arm_description import load_arm
from arm_kinematics import Kinematics
from support.arms import BUNDLED, REAL, configurations, real_path
from support.geometries import dh, table_arm
from support.kinematics import EVERY_ARM, kinematics
from support.oracle import Oracle
from support.processes import ROOT
from support.urdfs import LIMIT, fixed, joint, robot, write

REFERENCE = json.loads((ROOT / "test/data/reference-poses.json").read_text())


def assert_same(actual, expected, tolerance=1e-12):
    assert_allclose(actual, expected, rtol=0, atol=tolerance)


def differenced_jacobian(kin, q, step=1e-6):
    ahead, behind = (kin.fk(q + sign * step * np.eye(len(q))) for sign in (1, -1))
    turns = Rotation.from_matrix(ahead[:, :3, :3] @ behind[:, :3, :3].transpose(0, 2, 1))
    return np.hstack([(ahead - behind)[:, :3, 3], turns.as_rotvec()]).T / (2 * step)


@pytest.mark.parametrize("name", BUNDLED)
def test_the_reference_poses_are_met(name):
    kin = kinematics(name, base="base")
    for case in REFERENCE[name]:
        assert_same(kin.fk(np.radians(case["q"])), [*case["pose"], (0, 0, 0, 1)])


@pytest.mark.parametrize("name", EVERY_ARM)
def test_the_tip_and_every_link_are_where_pinocchio_puts_them(name):
    kin = kinematics(name)
    oracle = Oracle(kin.model, real_path(name).read_text() if name in REAL else None)
    rows = configurations(kin.model, 20)
    assert_same([kin.fk(q) for q in rows], [oracle.pose(q) for q in rows])
    frames = kin.frames(rows[0])
    assert tuple(frames) == kin.model.links
    for link, pose in frames.items():
        assert_same(pose, oracle.pose(rows[0], link))


@pytest.mark.parametrize("name", EVERY_ARM)
def test_the_jacobian_is_the_derivative_of_the_pose(name):
    kin = kinematics(name)
    for q in configurations(kin.model, 5):
        assert_same(kin.jacobian(q), differenced_jacobian(kin, q), 1e-8)


@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 200])
@pytest.mark.parametrize("name", ["industrial6", "scara", "seven"])
def test_a_batch_gives_what_single_calls_give(name, count):
    kin = kinematics(name)
    rows = configurations(kin.model, count)
    assert_same(kin.fk(rows), np.reshape([kin.fk(q) for q in rows], (count, 4, 4)), 1e-14)
    singles = np.reshape([kin.jacobian(q) for q in rows], (count, 6, rows.shape[1]))
    assert_same(kin.jacobian(rows), singles, 1e-14)


@pytest.mark.parametrize("count", range(1, 8))
def test_any_table_gives_the_product_of_its_rows(count):
    rng = np.random.default_rng(count)
    rows, q = rng.uniform(-1, 1, (count, 4)), rng.uniform(-50, 50, count)
    expected = np.eye(4)
    for i, (theta, d, a, alpha) in enumerate(rows):
        expected @= dh(theta, d + q[i], a, alpha) if i == 2 else dh(theta + q[i], d, a, alpha)
    assert_same(Kinematics(table_arm(rows, sliding=(2,))).fk(q), expected)


def test_a_mimic_joint_in_the_chain_follows_its_leader(tmp_path):
    follows = LIMIT + '<mimic joint="lift" multiplier="-0.5" offset="0.2"/>'
    text = robot(
        joint("turn", "base", "l1", axis="0 0 1"),
        joint("lift", "l1", "l2"),
        joint("level", "l2", "l3", axis="0.6 0.8 0", more=follows),
        joint("reach", "l3", "l4", "prismatic", axis="-1 0 0"),
        fixed("l4", "tool0"),
    )
    kin = Kinematics(load_arm(write(tmp_path, "arm.urdf", text)))
    assert kin.model.joint_names == ("turn", "lift", "reach")
    for q in configurations(kin.model, 10):
        pose = kin.fk(q)
        assert_same(pose, Oracle(kin.model, text).pose(q))
        assert_same(kin.jacobian(q), differenced_jacobian(kin, q), 1e-8)
        assert_same(kin.ik(pose, q + 0.01), q, 1e-7)


def test_fingers_are_placed_by_name():
    kin = kinematics("industrial6")
    gripper, home = kin.model.gripper, kin.model.home
    finger = kin.model.joint(gripper.joint).child
    wide, shut = (kin.frames(home, {gripper.joint: x}) for x in (gripper.open, gripper.closed))
    travel = np.linalg.norm(wide[finger] - shut[finger])
    assert travel == pytest.approx(abs(gripper.open - gripper.closed))
    assert_same(wide["tool0"], shut["tool0"])


@pytest.mark.parametrize("name", EVERY_ARM)
def test_the_tip_stays_within_the_reach(name):
    kin = kinematics(name)
    first = kin.model.joint(kin.model.joint_names[0]).child
    centre = kin.frames(np.zeros(len(kin.model.home)))[first][:3, 3]
    tips = kin.fk(configurations(kin.model, 1000))[:, :3, 3]
    assert np.linalg.norm(tips - centre, axis=1).max() <= kin.reach + 1e-12


def test_it_can_be_sent_to_another_process():
    kin = kinematics("industrial6")
    copy, pose = pickle.loads(pickle.dumps(kin)), kin.fk(kin.model.home + 0.1)
    assert_same(copy.ik_all(pose), kin.ik_all(pose))
