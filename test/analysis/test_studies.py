"""Holding torques and sweeps."""

import numpy as np
import pytest
from lxml import etree

from arm_analysis.study import Variable, holding_torques, sweep
from arm_analysis.study.layout import Layout
from arm_analysis.study.variables import Design
from arm_description import ArmError, load_cell
from arm_kinematics import Kinematics
from arm_motion.programs import parse_program
from support.arms import arm as model_of
from support.oracle import Oracle
from support.urdfs import write

LIFT = """
format: 1
units: {length: mm, angle: deg}
steps: [{move_joint: {to: {joints: [0, 40, 40, 0, -60, 0]}, speed: 50}}]
"""


def test_simple3_holds_what_a_lever_calculation_gives():
    model = model_of("simple3")
    robot = etree.fromstring(model.urdf)

    def body(link):
        inertial = robot.find(f"link[@name='{link}']/inertial")
        return float(inertial.find("mass").get("value")), float(
            inertial.find("origin").get("xyz").split()[0]
        )

    # The worst pose is level and stretched out: links of 0.2 and 0.15 m, and the load at their end.
    (upper, upper_at), (fore, fore_at) = body("link_2"), body("link_3")
    load_at = 0.15 + np.linalg.norm(model.payload_offset)
    empty = 9.81 * np.array([0, upper * upper_at + fore * (0.2 + fore_at), fore * fore_at])
    per_kilogram = 9.81 * np.array([0, 0.2 + load_at, load_at])
    holding = holding_torques(model)
    assert holding.empty == pytest.approx(empty, abs=1e-6)
    assert holding.loaded == pytest.approx(empty + model.max_payload * per_kilogram, abs=1e-6)
    assert holding.payload[1:] == pytest.approx((holding.rated - empty)[1:] / per_kilogram[1:])
    assert holding.payload[0] == np.inf


def test_a_longer_link_reaches_further_and_weighs_more():
    model = model_of("simple3")
    longer = Design(model, parse_program(LIFT)).changed("joint_2.length", 300).model
    assert Kinematics(longer).fk(np.zeros(3))[:3, 3] == pytest.approx([0, 0.45, 0.065])
    assert holding_torques(longer).empty[1] > 1.4 * holding_torques(model).empty[1]


def test_a_sweep_tells_the_designs_that_can_do_the_job_from_those_that_cannot(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)  # the sweep of a cell, below, has workers
    variables = [Variable.parse("joint_2.gear=4,50,100"), Variable.parse("speed=50:100:2")]
    result = sweep(model_of("industrial6"), parse_program(LIFT), variables)
    trials = {trial.values: trial for trial in result.trials}
    assert "joint_2" in trials[4, 100].failure and not trials[50, 50].failure
    assert trials[100, 50].cycle_time > 1.6 * trials[100, 100].cycle_time
    assert trials[50, 50].load[1] > trials[100, 50].load[1]
    assert result.best.values == (100, 100) and "4 of 6" in result.verdict()


CELL = """
units: {length: m, angle: rad}
arm: industrial6
frames:
  pallet: {origin: [0.4, 0, 0.1], x: [0.4, 1, 0.1], y: [0, 0, 0.1]}
  corner: {frame: pallet, xyz: [0.1, 0, 0]}
obstacles:
  deck: {box: [0.1, 0.1, 0.1], frame: pallet, xyz: [0, 0, -0.05]}
  post: {sphere: 0.05, xyz: [-0.6, 0, 0.1]}
parts:
  carton: {box: [0.05, 0.05, 0.05], mass: 1, frame: pallet, xyz: [0, 0, 0.025]}
signals:
  ask: {output: 0}
  answer: {input: 0, follows: ask, after: 0.5}
"""
BELT = """
units: {length: mm, angle: deg}
arm: industrial6
parts: {cube: {box: [40, 40, 40], mass: 0.1}}
conveyors: {belt: {from: [400, 700, 100], to: [400, 500, 100], speed: 100, feeds: cube, every: 9}}
signals: {there: {input: 0, sensor: {xyz: [400, 500, 120], radius: 10}}}
"""
VISIT = """
frame: pallet
steps:
  - set_output: {number: 0, value: on}
  - wait_input: {number: 0}
  - move_joint: {to: {xyz: [0, 0, 200], rpy: [180, 0, 90]}}
"""


@pytest.fixture
def cell(tmp_path):
    return load_cell(write(tmp_path, "cell.yaml", CELL))


def test_a_frame_takes_what_is_in_it_along_and_the_arm_leaves_the_rest_behind(cell):
    design = Design(cell.arm, parse_program(LIFT), layout=Layout.of(cell))
    for change in ("pallet.yaw", 180), ("pallet.y", 50), ("mount.z", 200), ("payload", 2):
        design = design.changed(*change)
    moved, home = design.cell, cell.arm.home
    assert moved.frames["corner"][:3, 3] == pytest.approx([0.3, 0.05, 0.1])
    assert moved.obstacles["deck"].pose[:3, 3] == pytest.approx([0.4, 0.05, 0.05])
    assert moved.obstacles["post"].pose[:3, 3] == pytest.approx([-0.6, 0, 0.1])
    assert (moved.parts["carton"].mass, design.payload) == (2, 0)
    assert Oracle(moved.arm).pose(home)[:3, 3] == pytest.approx([0.41, 0, 0.61])
    assert moved.arm.drives == cell.arm.drives


def test_a_sweep_finds_where_a_job_is_in_reach_and_quickest(cell):
    variables = [Variable.parse("pallet.x=410,800"), Variable.parse("mount.x=0,390")]
    trials = {each.values: each for each in sweep(cell, parse_program(VISIT), variables).trials}
    assert "reach" in trials[800, 0].failure and "outside its range" in trials[410, 390].failure
    assert not trials[410, 0].failure and trials[410, 0].cycle_time > 0.5
    assert trials[800, 390].cycle_time == pytest.approx(trials[410, 0].cycle_time, abs=0.02)


def test_a_belt_has_no_head_start_and_a_programs_variables_are_set_and_varied(tmp_path, command):
    write(tmp_path, "belt.yaml", BELT)
    steps = "steps: [wait_input: {signal: there}, wait: x + length]"
    job = write(tmp_path, "job.yaml", f"cell: belt.yaml\nvariables: {{x: 0, length: 0}}\n{steps}")
    out = command("study --set x=1 --vary length=-0.5,2 --program", job).out
    times = [float(row.split()[1]) for row in out.splitlines()[1:3]]
    assert times == pytest.approx([1.7 + 0.5, 1.7 + 3], abs=0.04)  # 170 mm at 100 mm/s


@pytest.mark.parametrize("step", ["while: {when: 1 > 0, steps: [{wait: 1}]}", "wait: 5"])
def test_a_program_that_does_not_end_fails_at_the_time_limit(cell, step):
    program = parse_program(f"steps: [{{{step}}}]")
    result = sweep(cell, program, [Variable.parse("mount.yaw=-10")], time_limit=2)
    assert result.best is None and "not ended after 2 s" in result.trials[0].failure


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("joint_2.gaer=1,2", "did you mean 'joint_2.gear'"),
        ("speed=0,50", "from 1 to 100"),
        ("payload=1:2:5000", "1 to 50 values"),
        ("payload=heavy", "NAME=A,B,C"),
        ("pallet.x=1", "no variable 'pallet.x'"),
        ("mount.x=inf", "must be from"),
        ("payload=nan", "must be from"),
    ],
)
def test_a_bad_variable_is_refused(text, cause):
    with pytest.raises(ArmError, match=cause):
        sweep(model_of("industrial6"), parse_program(LIFT), [Variable.parse(text)])


def test_a_stronger_motor_has_its_peak_in_proportion_and_runs_cooler(monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    model, program = model_of("industrial6"), parse_program(LIFT)
    own = model.drives[2].rated_torque
    doubled = Design(model, program).changed("joint_3.rated_torque", 2 * own).model
    assert doubled.peak_torque / model.peak_torque == pytest.approx([1, 1, 2, 1, 1, 1])
    result = sweep(model, program, [Variable("joint_3.rated_torque", (own, 2 * own))])
    assert result.joint_of_interest == 2 and result.best.values == (2 * own,)


def test_a_design_that_strays_is_told_which_option_allows_it():
    variables = [Variable.parse("speed=100")]
    (trial,) = sweep(model_of("industrial6"), parse_program(LIFT), variables, tolerance=1e-9).trials
    assert "strays" in trial.failure and "--tolerance" in trial.failure
