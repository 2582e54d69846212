"""Whatever `arm fk` prints is taken back, by IK and by programs, and exact poses stay exact."""

import os

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from arm_description import Tolerance, load_arm
from arm_description.poses import pose_from_rpy, rpy_from_pose
from arm_kinematics import InputError, Kinematics
from arm_kinematics.errors import OutOfRange, OutOfReach
from arm_motion import JointMove, LineMove, MoveError, Planner, Target
from arm_motion.programs import ProgramError, parse_program, plan_program
from support.arms import arm, configurations
from support.geometries import singular_configurations
from support.oracle import Oracle
from support.urdfs import CASES, TABLES

COUNT = int(os.environ.get("TYPED_POSES", 25))
ARMS = {
    "two": CASES / "two_links.yaml",
    "three": "simple3",
    "gantry": TABLES["gantry"],
    "four": CASES / "four_axis.yaml",
    "scara": TABLES["scara"],
    "five": CASES / "five_axis_down.urdf",
    "so101": "so101",
    "six": "industrial6",
    "rounded six": "ar4",
    "parallel six": "ur5",
    "numerical six": TABLES["offset_wrist"],
    "seven": TABLES["seven"],
}


def printed(pose, decimals=3):
    xyz, rpy = rpy_from_pose(pose)
    return pose_from_rpy(xyz.round(decimals + 3), np.radians(np.degrees(rpy).round(decimals)))


def misses(kin, q, pose):
    tip = Oracle(kin.model).pose(q)
    angle = Rotation.from_matrix(tip[:3, :3].T @ pose[:3, :3]).magnitude()
    return np.linalg.norm(tip[:3, 3] - pose[:3, 3]), 0.0 if kin.position_only else angle


def awkward(kin, count):
    """Anywhere; on and near limits; in line, as at full stretch; and on each singularity."""
    model, rng = kin.model, np.random.default_rng(1)
    anywhere, limited, straight = (configurations(model, count, seed) for seed in range(3))
    ends = np.where(rng.random(limited.shape) < 0.5, model.lower, model.upper)
    ends -= np.sign(ends - limited) * rng.choice([0, 0, 1e-6, 1e-4], limited.shape)
    limited = np.where(np.isfinite(ends) & (rng.random(ends.shape) < 0.3), ends, limited)
    straight = np.where(
        rng.random(ends.shape) < 0.5, np.clip(0, model.lower, model.upper), straight
    )
    rows = [anywhere, limited, straight]
    if kin.solver.closed_form and np.isfinite(model.lower).all():
        kinds = ("wrist", "elbow", "shoulder")[len(model.joint_names) < 6 :]
        rows += [singular_configurations(kin, [kind], count) for kind in kinds]
    return np.vstack(rows)


@pytest.mark.parametrize("name", ARMS)
def test_a_printed_pose_is_taken_back(name):
    kin = Kinematics(arm(ARMS[name]))
    model = kin.model
    for i, q in enumerate(awkward(kin, COUNT)):
        pose = printed(kin.fk(q), 3 - i % 2)
        answers = kin.ik(pose), kin.ik(pose, q), kin.ik_all(pose)[0], kin.branches(pose)[0].q
        for answer in answers:
            assert (np.array(misses(kin, answer, pose)) <= model.tolerance).all(), q
            assert (model.lower <= answer).all() and (answer <= model.upper).all()
        if i % 2 == 0:  # no joint swings for the sake of the third decimal
            assert np.abs(answers[1] - q).max() < 0.5, q


@pytest.mark.parametrize("name", ["three", "five", "six", "rounded six", "parallel six"])
def test_an_exact_pose_keeps_its_exact_answers(name):
    kin = Kinematics(arm(ARMS[name]))
    for q in configurations(kin.model, 4 * COUNT, 7):
        pose = kin.fk(q)
        rows = kin.ik_all(pose)
        assert (rows == kin.ik_all(pose, tolerance=(0, 0))).all()
        assert max(*misses(kin, kin.ik(pose), pose), *misses(kin, rows[-1], pose)) < 1e-8


@pytest.mark.parametrize("name", ["two", "four", "scara", "five", "six", "parallel six"])
def test_a_line_ends_on_a_printed_pose_wherever_it_would_on_the_exact_one(name):
    model = arm(ARMS[name])
    planner, lines = Planner(model), 0
    kin = planner.kinematics
    for q in awkward(kin, COUNT // 3):
        start = np.clip(q + 0.08 * np.sign(model.home + 0.01 - q), model.lower, model.upper)
        try:
            planner.plan(start, [LineMove(kin.fk(q))])
        except MoveError:
            continue
        pose, lines = printed(kin.fk(q)), lines + 1
        for move in (LineMove, JointMove):
            end = planner.plan(start, [move(pose)]).end
            assert (np.array(misses(kin, end, pose)) <= model.tolerance).all(), q
    assert lines >= COUNT // 3


def test_beyond_the_tolerance_a_pose_is_refused_for_its_true_cause():
    kin = Kinematics(arm(ARMS["five"]))
    pose = kin.fk([0.3, 0.4, 0.5, 0.6, 0.7])
    tilted = pose @ pose_from_rpy(rpy=(0.01, 0.01, 0))
    with pytest.raises(OutOfReach):
        kin.ik(tilted)
    (branch, *_) = kin.branches(tilted, tolerance=Tolerance(1e-4, 0.02))
    assert branch.miss == pytest.approx(misses(kin, branch.q, tilted), abs=1e-9)
    with pytest.raises(OutOfRange, match="j5 would need 174"):
        kin.ik(printed(kin.fk([0.3, 0.4, 0.5, 0.6, 3.04])))
    for wrong in [(-1, 0), 0.001, (np.nan, 0)]:
        with pytest.raises(InputError, match="tolerance"):
            kin.ik(pose, tolerance=wrong)


def test_an_arm_file_and_a_program_set_the_tolerance(tmp_path):
    steps = "steps: [{move_joint: {to: {xyz: [295.6, 107.6, 64.7], rpy: [90, 40, 20.5]}}}]\n"
    loose, file = "tolerance: {angle: 1}\n", tmp_path / "arm.yaml"
    file.write_text(ARMS["four"].read_text() + loose)
    strict = Planner(arm(ARMS["four"]))
    with pytest.raises(ProgramError, match="out of reach"):
        plan_program(parse_program(steps), strict)
    for text, planner in [(loose + steps, strict), (steps, Planner(load_arm(file)))]:
        end = plan_program(parse_program(text), planner).end
        assert_allclose(np.degrees(end), (20, 40, -50, -30), atol=0.1)
    assert strict.tolerance == Tolerance()


@pytest.mark.parametrize("name", ["four", "scara", "five", "so101", "six", "seven"])
def test_a_position_and_a_direction_are_enough(name):
    kin = Kinematics(arm(ARMS[name]))
    axis, oracle = np.array(kin.model.tool_axis), Oracle(kin.model)
    for q in configurations(kin.model, COUNT, 3):
        pose = kin.fk(q)
        pose[:3, :3] = pose[:3, :3] @ Rotation.from_rotvec(2.0 * axis).as_matrix()
        tip = oracle.pose(kin.ik(pose, direction_only=True))
        assert_allclose(tip[:3, 3], pose[:3, 3], atol=1e-4)
        assert_allclose(tip[:3, :3] @ axis, pose[:3, :3] @ axis, atol=2e-3)


@pytest.mark.parametrize("name", ["four", "five", "six"])
def test_a_program_keeps_the_tool_pointing_down_along_a_line(name):
    model, down = arm(ARMS[name]), "direction: [0, 0, -2]"
    x, z = (400, 250) if name == "six" else (190, 60)
    program = parse_program(
        f"steps:\n- move_joint: {{to: {{xyz: [{x}, 50, {z}], {down}}}}}\n"
        f"- move_line: {{to: {{xyz: [{x}, -50, {z - 20}], {down}}}}}"
    )
    (motion,) = plan_program(program, Planner(model)).items
    rows = motion.trajectory.sample(np.linspace(motion.starts[1], motion.duration, 20))[0]
    tips = np.array([Oracle(model).pose(q) for q in rows])
    assert_allclose(tips[:, :3, :3] @ model.tool_axis, [(0, 0, -1)] * 20, atol=2e-3)
    assert_allclose(tips[-1, :2, 3], (x / 1000, -0.05), atol=1e-5)
    with pytest.raises(MoveError, match="needs a position beside it"):
        Planner(model).plan(model.home, [JointMove(Target(model.home, direction=(0, 0, 1)))])
