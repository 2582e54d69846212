"""A small input for each kind of fault that real people's files have, through the command."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from arm_controller import Arm, FaultError
from arm_description import load_arm
from arm_motion.programs import parse_program
from support.arms import real_path
from support.controller import Tape
from support.urdfs import CASES, write


def answers(result):
    """The allowed rows of `arm ik`, without their costs."""
    rows = [row.partition("within")[0] for row in result.out.splitlines()[2:] if "excl" not in row]
    return [[float(x) for x in re.findall(r"-?\d+\.\d+", row)][:-1] for row in rows]


@pytest.mark.parametrize(
    ("line", "joints"),
    [
        ("five_axis_down.urdf 200 50 50 180 0 180", [14.036, 18.555, -8.783, 80.228, 104.036]),
        ("five_axis_down.urdf 200 50 50 --direction 0,0,-1", [14.036, 18.555, -8.783, 80.228, 0]),
        ("four_axis.yaml 295.639 107.604 64.722 90 40 20", [20, 40, -50, -30]),
        ("industrial6 238.765 86.903 654.569 180 -85 20", [20, -45, 10, 0, -60, 0]),
        ("industrial6 492.404 86.824 500 -170 -90 0", [10, 0, 0, 0, 0, 0]),
    ],
)
def test_a_typed_pose_is_solved(arm, line, joints):
    assert_allclose(answers(arm(f"ik {line}"))[0], joints, atol=0.0011)


def test_the_tolerance_is_the_callers(arm):
    line = "ik four_axis.yaml 295.639 107.604 64.722 90 40"
    assert "out of reach by" in arm(f"{line} 20 --tolerance 0,0").said
    assert "out of reach by" in arm(f"{line} 21").said
    assert re.search(
        r"front up .* within 0\.\d+ mm and 0\.9\d deg", arm(f"{line} 21 --tolerance 1,1").out
    )
    assert arm(f"{line} 21 --tolerance 1").status == 2


def test_the_so101_takes_a_typed_pose(arm):
    assert len(answers(arm("ik", real_path("so101"), 200, 50, 50, 180, 0, 180))) == 1


def test_a_planar_arm_has_the_textbooks_two_elbows(arm):
    result = arm("ik two_links.yaml 1000 1000 0")
    labels = [row.split()[0] for row in result.out.splitlines()[2:]]
    assert dict(zip(labels, answers(result), strict=True)) == {"down": [0, 90], "up": [90, -90]}


SAID = {
    "check five_axis_down.yaml --arm five_axis_down.urdf": (0, "can run on five_axis_down"),
    "check retouch.yaml --arm four_axis.yaml": (0, "can run on four_axis"),
    "check on_limit.yaml": (0, "can run on industrial6"),
    "check arc_repeat.yaml": (0, "note: step 2 .* the arc starts 0.1 mm from its end"),
    "check dae_units.yaml --arm dae_units.urdf": (1, "tool0 would hit floor"),
    "check dae_units.yaml --arm dae_units_control.urdf": (1, "tool0 would hit floor"),
    "run nod.yaml --arm empty_mesh.urdf": (
        0,
        "empty_mesh.STL: no triangles.*is done.*Not ch.*tool0",
    ),
    "info weak_motor.yaml": (0, r"joint_2 5 0.3 0.42 .*joint_2 cannot hold .* least 4.0\d N m"),
    "study weak_motor.yaml": (0, "joint_2 cannot hold even the empty arm"),
    "check weak_motor_job.yaml --arm weak_motor.yaml": (1, "error: .*:6: .*joint_2 cannot hold"),
    "run weak_motor_job.yaml --arm weak_motor.yaml": (1, "error: the motor of joint_2 cannot hold"),
    "run nod.yaml --arm placeholder_inertia.urdf": (0, "is done"),
    "ik tip_no_tool.urdf 200 0 300": (1, r"j3 does not move the tip.*tcp: \{xyz: \[0, 0, 180\]"),
    "run nod.yaml --arm y_up.urdf": (1, r"lies on its side.*mount: \{rpy: \[90, 0, 0\]\}"),
    "info gripper_wide_range.urdf": (0, "open at -45 deg and closed at 0 .*too wide for a finger"),
    "info slip_degrees.urdf": (0, "j1, j2, j3 look like degrees"),
    "info slip_metres.yaml": (0, r"0.74\d* mm long. Check its units"),
    "info slip_radians.yaml": (0, "joint_3 are only a few degrees. If they are in radians"),
    "info mimic_limits_reversed.urdf": (0, "open at 20 mm and closed at 0"),
    "info float_max.urdf": (0, "Drives of j1, j2, j3"),
    "info xml_dashes.urdf": (0, "Tip tool0"),
    "info xml_latin1.urdf": (0, "Tip tool0"),
    "info xml_prefix.urdf": (0, "Tip tool0"),
    "info gazebo_find.xacro": (
        1,
        "^error: gazebo_find.xacro: xacro: package 'my_bringup' [^<]*file$",
    ),
}


@pytest.mark.parametrize("line", SAID)
def test_what_the_user_is_told(arm, line):
    result, (status, words) = arm(line), SAID[line]
    assert result.status == status and re.search(words, result.said), result.said


def test_a_study_keeps_the_stated_motor(arm):
    line = "study weak_motor.yaml --program weak_motor_job.yaml --vary joint_2.gear=3,5,10,20,30"
    rows = arm(line).out.splitlines()[1:6]
    assert [bool(re.search("no: .*joint_2", row)) for row in rows] == [True] * 3 + [False] * 2


def test_a_verdict_names_what_estimated_shapes_hit_and_what_it_left_out(arm, tmp_path):
    """This arm has no shapes at all."""
    text = """
    tool: {xyz: [0, 0, 40]}
    obstacles: {wall: {box: [200, 20, 300], xyz: [200, 0, 150]}}
    steps:
      - move_joint: {to: {xyz: [160, -100, 60], direction: [0, 0, -1]}}
      - move_line: {to: {xyz: [160, 100, -20], direction: [0, 0, -1]}}
    """
    said = arm("check --arm five_axis_down.urdf", write(tmp_path, "job.yaml", text)).said
    assert "would hit wall, going by its estimated shape" in said and "20 mm into floor" in said
    assert "can run" not in said and "Not checked: the real shapes of l1, l2, l3, l4, l5" in said


def test_so_it_does_for_a_makers_arm_without_its_meshes(arm):
    said = arm("check through_wall.yaml --arm", real_path("kuka_kr6_r700")).said
    assert re.search("would hit wall.*into floor.*may not be safe.*Not checked.*link_6", said)


def test_estimates_are_told_once_by_info_and_in_one_line_elsewhere(arm):
    told = arm("info five_axis_down.urdf")
    assert not told.warnings and told.said.count("Masses of") == 1
    (line,) = arm("fk five_axis_down.urdf").warnings
    assert re.fullmatch(r".*: these are estimates: masses, shapes, .*`arm info` tells more.", line)


def test_a_speed_limit_of_a_thousand_is_a_placeholder(arm, tmp_path):
    text = (CASES / "placeholder_inertia.urdf").read_text().replace('ty="10"', 'ty="1000"')
    assert "is done" in arm("run nod.yaml --arm", write(tmp_path, "arm.urdf", text)).said


def test_a_calibrated_offset_of_about_half_pi_degrees_is_only_doubted(arm, tmp_path):
    text = (CASES / "four_axis.yaml").read_text().replace("{a: 130}", "{a: 130, offset: 1.57}")
    result = arm("info", write(tmp_path, "arm.yaml", text))
    assert result.status == 0 and "arm.yaml:7: offset: 1.57 looks like radians" in result.said


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("y_up.urdf", '<axis xyz="0 0 1"/>', "<axis/>", ":8: joint 'j1': <axis>: it needs xyz="),
        ("y_up.urdf", "<axis", '<dynamics damping=""/><axis', ":8: .*damping must be a finite"),
        ("y_up.urdf", "<robot", "<<<<<<< HEAD\n<robot", "it has a merge conflict"),
        ("y_up.urdf", '"turret"/>', '"turret\udcb0"/>', ":5: not valid XML"),
        ("four_axis.yaml", "format: ", "format:\xa0", ":1: there is a no-break space"),
        ("four_axis.yaml", "format: ", "```yaml\nformat: ", ":1: this line is Markdown's fence"),
        ("four_axis.yaml", "{a: 125", "{a:\xa0125", ":8: there is a no-break space"),
    ],
)
def test_the_cause_is_in_the_users_words(arm, tmp_path, name, old, new, words):
    text = (CASES / name).read_text().replace(old, new, 1).encode(errors="surrogateescape")
    assert re.search(words, arm("info", write(tmp_path, name, text)).said)


def test_a_replay_goes_slowly_to_its_first_row():
    with Arm.simulated() as arm:
        tape = Tape(arm)
        arm.run(CASES / "replay_from_home.yaml")
        on_the_way = tape.ticks.command[:, 0] < np.radians(119)
        fastest = tape.ticks.command_velocity[on_the_way, 0].max()
        assert fastest == pytest.approx(0.1 * arm.model.max_velocity[0], rel=0.02)


def test_run_takes_a_bundled_programs_name():
    with Arm.simulated() as arm:
        assert arm.run("circle").wait().duration > 1


def test_the_servo_blames_a_weak_motor_and_a_block_as_what_they_are():
    with Arm.simulated(load_arm(CASES / "weak_motor.yaml")) as arm:
        with pytest.raises(FaultError, match="motor of joint_2 cannot hold") as weak:
            arm.run(parse_program("steps: [{move_joint: {to: {joints: [0, 70, -50, 0, 0, 0]}}}]"))
        assert "stronger motor" in weak.value.fault.remedy
    with Arm.simulated() as arm:
        arm.inject("block", "joint_2")
        with pytest.raises(FaultError) as blocked:
            arm.move_joint(arm.model.home + 0.3)
        assert "cannot hold" not in str(blocked.value) and "blocks" in blocked.value.fault.remedy
