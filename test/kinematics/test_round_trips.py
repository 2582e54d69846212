"""IK finds the joints that made a pose, and returns nothing that FK does not confirm."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_kinematics import Kinematics
from support.arms import configurations
from support.geometries import FAMILIES, angle_gap, pose_gap, random_pose, table_arm
from support.kinematics import EVERY_ARM, in_range, kinematics, random_kinematics

SOLVERS = {
    "industrial6": ("spherical_wrist", "exact"),
    "desktop6": ("spherical_wrist", "exact"),
    "simple3": ("three_joints", "exact"),
    "abb_irb2400": ("spherical_wrist", "exact"),
    "kuka_kr6_r700": ("spherical_wrist", "exact"),
    "fanuc_lrmate200ib": ("spherical_wrist", "exact"),
    "puma560": ("spherical_wrist", "exact"),
    "ur5": ("parallel_axes", "exact"),
    "parol6": ("spherical_wrist", "refined"),
    "ar4": ("spherical_wrist", "refined"),
    "xarm6": ("numerical", "numerical"),
    "kinova_j2n6s300": ("numerical", "numerical"),
}
SHARE = {"exact": 1.0, "refined": 0.999, "numerical": 0.995}


def share_found(kin, count):
    """Of random joints, how many are among the answers to their pose. Checks every answer."""
    q = configurations(kin.model, count)
    poses = kin.fk(q)
    rows = kin.ik_batch(poses)
    exists = ~np.isnan(rows).all(axis=2)
    assert pose_gap(kin, rows[exists], poses.repeat(exists.sum(axis=1), axis=0)).max() < 1e-9
    return (angle_gap(rows, q[:, None]) < 1e-6).any(axis=1).mean()


@pytest.mark.parametrize("name", SOLVERS)
def test_a_known_arm_gets_its_solver_and_its_joints_back(name):
    kin = kinematics(name)
    assert (kin.solver.name, kin.solver.method) == SOLVERS[name]
    count = 10_000 if kin.solver.closed_form else 400
    assert share_found(kin, count) >= SHARE[kin.solver.method]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_is_recognised_wherever_its_frames_are(family, seed):
    kin = random_kinematics(family, seed)
    assert (kin.solver.name, kin.solver.method) == (family, "exact")
    assert share_found(kin, 10_000) == 1.0


@pytest.mark.parametrize(("seed", "error"), [(0, 1e-7), (1, 1e-5), (2, 2e-4), (3, 1e-3)])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_calibrated_arm_is_refined_from_its_ideal(family, seed, error):
    kin = random_kinematics(family, seed, error)
    assert (kin.solver.name, kin.solver.method) == (family, "refined")
    assert share_found(kin, 2000) >= SHARE["refined"]


def test_a_right_angle_typed_to_three_decimals_is_taken_as_typed():
    rows = [(0, 0.3, 0.1, -1.571), (0, 0, 0.4, 3.142), (0, 0, 0.05, -1.571), (0, 0.4, 0, 1.571)]
    kin = Kinematics(table_arm([*rows, (0, 0, 0, -1.571), (0, 0.1, 0, 0)]))
    assert (kin.solver.name, kin.solver.method) == ("spherical_wrist", "refined")
    assert share_found(kin, 2000) >= SHARE["refined"]


@pytest.mark.parametrize("count", range(1, 7))
def test_a_chain_of_no_family_is_searched(count):
    rng = np.random.default_rng(count)
    rows = rng.uniform(-1, 1, (count, 4)) * (3, 0.3, 0.3, 3)
    kin = Kinematics(table_arm(rows, rng, tool=random_pose(rng)))
    assert not kin.solver.closed_form
    assert share_found(kin, 200) >= SHARE["numerical"]


@pytest.mark.parametrize("name", ["franka_panda", "so101", "seven", "scara", "stanford", "gantry"])
def test_a_reachable_pose_is_solved_in_range_from_home(name):
    kin = kinematics(name)
    poses = kin.fk(configurations(kin.model, 200))
    answers = np.array([kin.ik(pose) for pose in poses])
    assert in_range(kin, answers)
    assert pose_gap(kin, answers, poses).max() < 1e-9


@pytest.mark.parametrize("name", EVERY_ARM)
def test_a_near_seed_gives_a_near_answer(name):
    kin = kinematics(name)
    for q in configurations(kin.model, 50):
        seed = np.clip(q + 1e-3, kin.model.lower, kin.model.upper)
        answer = kin.ik(kin.fk(q), seed)
        assert pose_gap(kin, answer, kin.fk(q)) < 1e-9
        assert abs(answer - q).max() < 0.02


@pytest.mark.parametrize("name", ["industrial6", "ur5", "so101", "franka_panda"])
def test_a_position_alone_can_be_asked_for(name):
    kin = kinematics(name)
    for q in configurations(kin.model, 30):
        goal = np.eye(4)
        goal[:3, 3] = kin.fk(q)[:3, 3]
        answer = kin.ik(goal, position_only=True)
        assert in_range(kin, answer)
        assert_allclose(kin.fk(answer)[:3, 3], goal[:3, 3], rtol=0, atol=1e-9)


@pytest.mark.parametrize("name", ["industrial6", "simple3", "ur5", "ar4", "xarm6", "planar2"])
def test_a_batch_has_the_rows_of_single_calls_for_reachable_poses_and_others(name):
    kin = kinematics(name)
    poses = kin.fk(configurations(kin.model, 70))
    poses[::2, :3, 3] *= 1.5
    counts = set()
    for pose, batch in zip(poses, kin.ik_batch(poses), strict=True):
        rows, found = kin.ik_all(pose, limits=False), batch[~np.isnan(batch[:, 0])]
        same = angle_gap(rows[:, None], found) < 1e-8
        assert len(rows) == len(found) == same.sum()
        assert (pose_gap(kin, rows, pose) < 1e-9).all()
        counts.add(len(rows))
    assert min(counts) == 0 < max(counts)
    assert kin.ik_batch(poses[:0]).shape == (0, *batch.shape)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_search_finds_no_branch_that_the_closed_form_lacks(family):
    kin = random_kinematics(family, 0)
    rng = np.random.default_rng(0)
    for pose in kin.fk(configurations(kin.model, 3)):
        q = rng.uniform(-np.pi, np.pi, (100, len(kin.model.home)))
        for _ in range(30):  # Newton's method, in NumPy
            tips = kin.fk(q)
            turn = np.cross(tips[:, :3, :3], pose[None, :3, :3], axis=1).sum(axis=2) / 2
            error = np.hstack([pose[:3, 3] - tips[:, :3, 3], turn])[:, : q.shape[1], None]
            q += np.clip(np.linalg.solve(kin.jacobian(q)[:, : q.shape[1]], error)[..., 0], -1, 1)
        same = angle_gap(q[pose_gap(kin, q, pose) < 1e-10, None], kin.ik_all(pose)) < 1e-6
        assert len(same) > 10
        assert (same.sum(axis=1) == 1).all()


def test_threads_can_share_an_arm():
    kin = kinematics("ur5")
    poses = kin.fk(configurations(kin.model, 2000))
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(lambda part: [kin.ik(pose) for pose in part], np.split(poses, 4)))
    assert np.array_equal(np.concatenate(shared), [kin.ik(pose) for pose in poses])
