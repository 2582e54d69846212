"""What a user is told of an estimate or a limit names its cause, and the key that mends it."""

import re

import pytest

from arm_analysis.study import holding_torques
from arm_description import load_cell
from arm_motion import Planner
from arm_motion.programs import ProgramError, parse_program, plan_program
from support.urdfs import CASES, write

PLAIN = "xml_prefix.urdf"
TURN = "steps: [{move_joint: {to: {joints: [20, 0, 0]}}}]"
CUP = """
arm: arm.yaml
floor: false
tools: {cup: {xyz: [0, 0, 0], grips: vacuum}}
parts: {brick: {box: [20, 20, 20], mass: 50, xyz: PLACE}}
signals: {vacuum: {output: 0}}
"""


def each_joint(settings):
    return f"joints: {{j1: &each {{{settings}}}, j2: *each, j3: *each}}"


def test_a_cycle_time_that_rests_on_estimated_accelerations_says_so(arm_file):
    def said(program, *lines):
        return plan_program(parse_program(program), Planner(arm_file(PLAIN, *lines))).not_checked

    assert re.match("The cycle time rests on estimated acc.*`acceleration`", said(TURN))
    assert "cycle time" not in said(TURN, each_joint("acceleration: 100"))
    assert "cycle time" not in said("steps: [{wait: 1}]")


@pytest.mark.parametrize("stated", ["", "payload: {mass: 0.1}"])
def test_a_part_that_is_too_heavy_for_an_estimated_payload_is_told_so(arm_file, tmp_path, stated):
    model = arm_file(PLAIN, stated)
    place = 1000 * Planner(model).tool_pose(model.home)[:3, 3]
    cell = load_cell(write(tmp_path, "cell.yaml", CUP.replace("PLACE", str(place.tolist()))))
    program = parse_program("steps: [{set_output: {signal: vacuum, value: on}}]")
    with pytest.raises(ProgramError, match="brick weighs 50 kg") as refusal:
        plan_program(program, Planner(cell))
    assert ("an estimate, which `payload: {mass: KG}`" in str(refusal.value)) == (not stated)


def test_a_weak_motors_need_is_given_as_a_lower_bound():
    model = load_cell(CASES / "weak_motor.yaml").arm
    least = re.search(r"joint_2 cannot hold .* needs at least (\S+) N m", " ".join(model.doubts))
    assert float(least[1]) <= round(holding_torques(model).loaded[1], 2)


def test_an_estimated_drive_names_the_keys_that_it_lacks(arm_file):
    model = arm_file(PLAIN, "joints: {j2: {drive: {gear: 50, rated_torque: 1}}}")
    assert model.estimates[-2:] == (
        "Drives of j1, j3: `gear`, `rated_torque`, `rotor_inertia` sized for the load.",
        "Drives of j2: `rotor_inertia` sized for the load.",
    )


def test_accelerations_that_are_too_brisk_come_with_figures_that_would_do(arm_file):
    def doubts(speed, acceleration):
        joints = each_joint(f"effort: 8, speed: {speed}, acceleration: {acceleration}")
        return " ".join(arm_file(PLAIN, "payload: {mass: 0.2}", joints).doubts)

    said = doubts(600, 6000)
    assert "times their `effort`" in said and "stronger motor" not in said
    speed, acceleration = map(float, re.findall(r"(\S+) % of each", said))
    assert "cannot give" not in doubts(6 * speed, 60 * acceleration)
    assert "cannot give" in doubts(9 * speed, 135 * acceleration)


def test_a_blend_that_is_not_used_names_the_step_that_stops_the_arm(arm_file):
    text = """
    steps:
      - move_joint: {to: {joints: [20, 0, 0]}, blend: 5}
      - message: the blend outlasts this
      - move_joint: {to: {joints: [20, 20, 0]}, blend: 5}
      - message: and this
      - wait: 1
    """
    notes = plan_program(parse_program(text), Planner(arm_file(PLAIN))).notes
    (note,) = (each for each in notes if "not used" in each.text)
    assert note.step.number == "3" and note.text.startswith("step 5 (wait) comes next")
