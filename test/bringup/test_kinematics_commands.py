import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.arms import arm, real_path
from support.oracle import Oracle
from support.processes import ROOT, run_arm
from support.urdfs import TABLES


def numbers(text):
    return np.array(re.findall(r"(?<![\w.])-?\d+(?:\.\d+)?", text), dtype=float)


def pose_in(output):
    pose = numbers(output.partition("matrix")[2])[:16].reshape(4, 4)
    pose[:3, 3] /= 1000
    return pose


def allowed(output):
    return [numbers(row)[:-1] for row in output.splitlines()[2:] if "excluded" not in row]


def test_fk_gives_the_reference_poses_from_negative_degrees(command):
    for case in json.loads((ROOT / "test/data/reference-poses.json").read_text())["desktop6"][:5]:
        result = command("fk desktop6 --base base", *case["q"])
        assert_allclose(pose_in(result.out)[:3], case["pose"], atol=1e-6)


@pytest.mark.parametrize(
    "line", ["fk", "fk 0 0 0 0 -90 0", "fk Industrial6 0,0,0,0,-9e1,0", "fk -0 0 0 0 \u221290 0"]
)
def test_fk_defaults_to_industrial6_at_home_and_takes_numbers_as_typed(command, line):
    assert numbers(command(line).out.splitlines()[1]).tolist() == [410, 0, 410]


def test_fk_takes_a_slide_in_millimetres_and_warns_outside_its_range(command):
    result = command("fk", TABLES["scara"], 0, 0, 250, 0)
    assert_allclose(pose_in(result.out)[:3, 3], [0.6, 0, 0.38 - 0.05 - 0.25 - 0.04])
    assert "joint_3 is outside its range of 0 to 200 mm" in result.err


def test_frames_are_the_textbooks_matrices_and_multiply_to_the_pose(command):
    *blocks, answer = command("fk simple3 20 30 -40 --frames").out.split("\n\n")
    product = np.eye(4)
    for block in blocks:
        step, so_far = np.hsplit(numbers(block.split("\n", 1)[1]).reshape(4, 8), 2)
        product = product @ step
        assert_allclose(so_far, product, atol=2e-3)
        if block.startswith("joint_2: frame 2 in frame 1"):
            elbow = step
    assert_allclose(elbow[:2], [[0.866025, -0.5, 0, 173.205], [0.5, 0.866025, 0, 100]])
    assert_allclose(product[:3, 3] / 1000, pose_in(answer)[:3, 3], atol=2e-6)


def test_frames_of_a_urdf_are_its_links(command):
    output = command("fk --frames", real_path("ur5")).out
    assert "elbow_joint: forearm_link in upper_arm_link" in output
    assert "tool0 in wrist_3_link" in output


@pytest.mark.parametrize("rotation", ["180 0 -90", "0.707 -0.707 0 0"])
def test_ik_lists_branches_that_reach_the_pose_and_says_why_others_do_not(command, rotation):
    result = command(f"ik 400 -100 350 {rotation}")
    assert result.status == 0
    assert "excluded: joint_5 would need" in result.out
    assert len(allowed(result.out)) == 2
    for q in allowed(result.out):
        wanted = [[0, -1, 0, 0.4], [-1, 0, 0, -0.1], [0, 0, -1, 0.35]]
        assert_allclose(Oracle(arm("industrial6")).pose(np.radians(q))[:3], wanted, atol=5e-5)


def test_a_seed_chooses_the_first_branch(command):
    line = "ik 400 -100 350 180 0 0"
    assert allowed(command(line).out)[0][4] < 0
    assert allowed(command(line, "--seed", "-14,5,-8,-170,80,-160").out)[0][4] > 0


@pytest.mark.parametrize("name", ["simple3", "desktop6"])
def test_ik_solves_a_position_alone(command, name):
    q = allowed(command(f"ik {name} -50 150 200").out)[0]
    assert_allclose(Oracle(arm(name)).pose(np.radians(q))[:3, 3], [-0.05, 0.15, 0.2], atol=1e-5)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fk simple3 1 2", 2, "takes 3 joint positions, not 2"),
        ("fk simple3 1 2 x", 2, "'x' is not a number"),
        ("fk simple3 1 2 nan", 2, "'nan' is not a finite number"),
        ("fk simple3 --frame", 2, "did you mean '--frames'"),
        ("fk simpel3", 1, "did you mean 'simple3'"),
        ("ik 1 2 3 4", 2, "3, 6 or 7 numbers, not 4"),
        ("ik 400 0 350 0 0 0 0", 1, "is zero"),
        ("ik 4000 0 350 180 0 0", 1, "out of reach"),
        ("ik 400 0 50 180 0 0 --avoid-collisions", 1, "floor"),
    ],
)
def test_a_refusal_and_wrong_usage_have_their_own_status(command, line, status, message):
    result = command(line)
    assert result.status == status
    assert message in result.err


def test_info_shows_what_was_understood_in_degrees(command):
    output = command("info").out
    row = next(line for line in output.splitlines() if line.startswith("joint_5"))
    assert numbers(row).tolist() == [-135, 135, -90, 270, 1200, 12000]
    assert "spherical wrist" in output
    assert "open at 30 mm" in output
    assert output.endswith("Nothing was estimated.\n")


def test_info_lists_the_estimates_in_place_of_the_warning(command, caplog):
    output = command("info", TABLES["scara"]).out
    assert "- Masses of link_1" in output
    assert "mm/turn" in output
    assert not caplog.records


def test_urdf_writes_only_the_urdf_and_warns_apart():
    result = run_arm("urdf", TABLES["planar2"], "--prefix", "a_")
    assert result.stdout == arm(TABLES["planar2"], prefix="a_").urdf
    assert result.stderr.count("these are estimates") == 1


def test_the_commands_in_the_manual_run(command):
    lines = re.findall(r"^arm (.*)", (ROOT / "docs/your-own-arm.md").read_text(), re.M)
    assert [command(line).status for line in lines] == [0] * 5
