"""Calibration finds a hidden truth, from the table that a user has to the file that they get."""

import json
import re
from dataclasses import replace

import numpy as np
import pytest
import yaml

from arm_analysis.calibration.calibrate import calibrate
from arm_analysis.calibration.linkage import Linkage
from arm_analysis.calibration.measurements import (
    CalibrationError,
    read_measurements,
    write_measurements,
)
from arm_controller import Arm
from arm_description import load_arm, load_cell
from arm_description.files.editing.deriving import derive_arm_file
from arm_description.poses import pose_from_rpy
from arm_description.truth import true_arm
from arm_kinematics import Kinematics
from arm_motion import LineMove, Planner
from support.arms import arm, configurations
from support.calibration import flawed, fresh_errors, measurements, rms, tips


def calibrated(path, data):
    result, target = calibrate(load_arm(path), data), path.with_name("calibrated.yaml")
    target.write_text(derive_arm_file(path, target, result.keys))
    return result, load_arm(target)


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3", "scara", "offset_wrist"])
def test_millimetres_of_error_come_under_a_twentieth(name, tmp_path):
    drawn = load_arm(path := flawed(name, tmp_path))
    result, model = calibrated(path, measurements(drawn))
    errors = fresh_errors(model)
    assert rms(fresh_errors(drawn)) > 1 and errors.max() < 0.05 and not result.blunders
    assert 1000 * result.expected == pytest.approx(rms(errors), rel=0.5)
    assert rms(result.after) < rms(result.held_out) == pytest.approx(3e-5 * 3**0.5, rel=0.15)

    joints = configurations(model, 20)
    assert tips(true_arm(model), joints) == pytest.approx(tips(true_arm(drawn), joints))
    seen = measurements(drawn, noise=0, joints=joints).points
    placed = seen @ result.frame[:3, :3].T + result.frame[:3, 3]
    assert placed == pytest.approx(tips(model, joints), abs=5e-5)

    kinematics = Kinematics(model)
    for q in joints:
        turns = (kinematics.ik_all(kinematics.fk(q)) - q) / (2 * np.pi)
        assert np.abs(turns - turns.round()).max(axis=1).min() < 1e-6
    start = model.home + 0.2 * ~model.prismatic
    typed = Kinematics(drawn).fk(start + 0.02)
    end = Planner(model).plan(start, [LineMove(typed)]).end
    assert kinematics.fk(end)[:3, 3] == pytest.approx(typed[:3, 3], abs=1e-6)


def test_the_jacobian_is_that_of_the_points():
    linkage = Linkage(arm("industrial6"), np.array([0.01, 0.02, 0.1]))
    values, joints = np.random.default_rng(0).normal(0, 0.1, linkage.size), linkage.everywhere[:3]
    ahead, behind = (
        np.stack([linkage.points(joints, values + h)[0] for h in step * np.eye(linkage.size)], -1)
        for step in (1e-6, -1e-6)
    )
    assert linkage.points(joints, values)[1] == pytest.approx((ahead - behind) / 2e-6, abs=1e-8)


def test_a_pose_that_is_left_out_is_missed_by_what_is_reported(tmp_path):
    data = measurements(drawn := load_arm(path := flawed("simple3", tmp_path)), count=12)
    reported = calibrate(drawn, data).held_out
    for row in (0, 5):
        result, model = calibrated(path, data.only(np.arange(12) != row))
        miss = result.frame[:3] @ (*data.points[row], 1) - tips(model, data.joints)[row]
        assert np.linalg.norm(miss) == pytest.approx(reported[row], rel=0.1)


def test_blunders_are_named_and_a_long_tool_leaves_the_hand_where_it_is(tmp_path):
    drawn = load_arm(path := flawed("industrial6", tmp_path, zero=3, tool=(30, -50, 180)))
    data = measurements(drawn)
    data.points[[3, 17, 40]] += [(0.0005, 0, 0), (0, 0.01, 0), (2, 0, 0)]
    data.joints[50, 1] *= -1
    result, model = calibrated(path, data)
    assert list(result.blunders) == [5, 19, 42, 52] and fresh_errors(model).max() < 0.06
    assert result.blunders[19] == pytest.approx(0.01, rel=0.02)
    last = model.joint("joint_6").child
    old, new = (Kinematics(each).frames(drawn.home) for each in (drawn, model))
    assert np.linalg.solve(new[last], new["tcp"]) == pytest.approx(
        np.linalg.solve(old[last], old["tcp"])
    )


def test_a_cells_tool_goes_with_a_tip_that_was_a_moving_link(tmp_path):
    units = "units: {length: mm, angle: deg}\n"
    link = arm("simple3").joint("joint_3").child
    keys = {("calibration",): {"tip": {"xyz": [1, 0, 0]}, "point": [0, 20, 0]}}
    text = derive_arm_file("simple3", tmp_path / "arm.yaml", lambda _: keys, tip=link)
    (tmp_path / "arm.yaml").write_text(text)
    (tmp_path / "cell.yaml").write_text(units + "arm: arm.yaml\ntools: {pen: {xyz: [0, 0, 50]}}")
    model = load_arm(tmp_path / "cell.yaml")
    frames = Kinematics(model).frames(model.home)
    for name, place in ((model.tip, (1, 20, 0)), ("pen", (1, 20, 50))):
        assert 1000 * np.linalg.solve(frames[link], frames[name])[:3, 3] == pytest.approx(place)


def test_zeros_alone_are_found_as_zeros_and_a_second_calibration_adds_to_the_first(tmp_path):
    zeros = {"joint_1": 1.5, "joint_2": -90, "joint_3": 2, "joint_4": -0.5, "joint_5": 1}
    truth = {("truth", "joints", name, "zero"): zero for name, zero in zeros.items()}
    (path := tmp_path / "arm.yaml").write_text(derive_arm_file("desktop6", path, lambda _: truth))
    drawn, target = load_arm(path), tmp_path / "calibrated.yaml"
    for source, noise in ((path, 1e-3), (target, 3e-5)):
        result, model = calibrated(source, measurements(drawn, noise=noise, frame=np.eye(4)))
        assert result.in_base and (noise < 1e-3 or not result.fitted[1:, 3:6].any())
    found = yaml.safe_load(target.read_text())["calibration"]["joints"]
    assert {name: found[name]["zero"] for name in zeros} == pytest.approx(zeros, abs=0.1)
    joints = configurations(model, 100)
    assert tips(model, joints) == pytest.approx(tips(true_arm(drawn), joints), abs=5e-5)


def test_a_cells_arm_is_calibrated_by_its_tool_and_then_does_its_job(
    tmp_path, command, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    text = load_cell("palletising").text
    flawed("industrial6", tmp_path, zero=0.1)
    for cell, name in (("before", "industrial6.yaml"), ("after", "new/arm.yaml")):
        (tmp_path / f"{cell}.yaml").write_text(text.replace("arm: industrial6", f"arm: {name}"))
    (tmp_path / "new").mkdir()
    for line in (
        "propose-poses before.yaml --tool cup --count 20 --output p.csv --program visit.yaml",
        "check visit.yaml --arm before.yaml",
        "measure before.yaml p.csv --tool cup --output m.csv",
        "calibrate before.yaml m.csv --tool cup --output new/arm.yaml",
        "moveit-config after.yaml config",
    ):
        assert (done := command(line)).status == 0, done.err
    (tmp_path / "exported.urdf").write_text(command("urdf new/arm.yaml").out)
    model = load_arm("new/arm.yaml")
    joints, exported = configurations(model, 5), load_arm("exported.urdf", tip=model.tip)
    assert tips(exported, joints) == pytest.approx(tips(model, joints))

    def true_miss(cell):
        with Arm.simulated(cell) as robot:
            robot.move_line(pose_from_rpy((0.4, 0, 0.3), (np.pi, 0, np.pi)), tool="cup")
            cup = Kinematics(true_arm(robot.model)).fk(robot.joints)[:3] @ (0, 0, 0.14, 1)
        return 1000 * np.linalg.norm(cup - (0.4, 0, 0.3))

    assert true_miss("before.yaml") > 1 and true_miss("after.yaml") < 0.1


@pytest.mark.parametrize(
    ("holes", "within"),
    [(["450,0,100"], 1.0), (["300,-400,100", "300,400,100", "500,0,400", "-300,300,100"], 0.25)],
)
def test_touches_do_without_an_instrument(holes, within, tmp_path, command, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = flawed("industrial6", tmp_path, seed=2, shift=0.2, tilt=0.02, zero=1)
    command(f"propose-poses {path} --count 30 --output p.csv", *(f"--touch={h}" for h in holes))
    command(f"measure {path} p.csv --touch --output m.csv")
    table = tmp_path / "m.csv"
    command(f"calibrate {path} m.csv --output new.yaml")
    assert (
        rms(fresh_errors(load_arm(path))) > 5 and rms(fresh_errors(load_arm("new.yaml"))) < within
    )
    if len(holes) == 1:
        for text in table.read_text(), re.sub(r"(?m)(,[^,\n]*){3}$", "", table.read_text()):
            table.write_text(text)
            out = command(f"calibrate {path} m.csv --output again.yaml").out
            assert rms(fresh_errors(load_arm("again.yaml"))) < within
            place = json.loads(re.search(r"touched point in base_link: {xyz: (.*)}", out)[1])
            assert [np.hypot(*place[:2]), place[2]] == pytest.approx([450, 100], abs=3)


def test_a_point_that_cannot_be_touched_is_named(tmp_path, command):
    line = f"propose-poses industrial6 --count 14 --output {tmp_path}/p.csv --touch 450,0,-100"
    alone, with_another = command(line), command(line, "--touch=450,0,100")
    assert (alone.status, with_another.status) == (1, 0)
    assert all("no pose is above 450,0,-100. " in each.err for each in (alone, with_another))


def near_home(model, data):
    joints = model.home + np.random.default_rng(0).uniform(-0.05, 0.05, data.joints.shape)
    return measurements(model, joints=joints)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda m, d: d.only(np.arange(5)), "too few poses: there are 5, and simple3 needs 8"),
        (lambda m, d: d.only(np.arange(30) % 3), "too alike: only 3 of them differ"),
        (near_home, "too alike: joint_. moves by only [56] degrees"),
        (lambda m, d: measurements(m, joints=d.joints * (0, 1, 1)), "joint_1 moves by only 0"),
        (lambda m, d: replace(d, joints=np.radians(d.joints)), "look like radians"),
        (lambda m, d: replace(d, points=d.points / 1000), "look like metres"),
        (lambda m, d: replace(d, joints=d.joints * (1, 1, -1)), "joint_3 seems to count the other"),
        (lambda m, d: replace(d, points=d.points[::-1]), "not measurements of simple3"),
        (lambda m, d: replace(d, points=d.points * np.nan), "x, y and z are empty"),
    ],
)
def test_measurements_that_cannot_serve_are_refused_with_the_cause(spoil, cause):
    model = arm("simple3")
    with pytest.raises(CalibrationError, match=cause):
        calibrate(model, spoil(model, measurements(model, 30)))


CLEAN = "joint_1,joint_2,joint_3,x,y,z\n10,-20.5,30,1234.5,0,-6\n1,2,3,4,5.25,6\n"


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy arm;;\r\n\r\nJoint 1;JOINT_2;joint_3;X;Y;Z\r\ndeg;-;;mm;mm;mm\r\n"
        "10;-20,5;30;1.234,5;0;-6\r\n;;;;;\r\n1;2;3;4;5,25;6\r\n",
        'z,note,joint_3 [°],joint_2,joint_1,x,y,\r\u22126,"a, b",30°,-20.5,10,"1,234.5",0,\r'
        "# again\r6 mm,,3,2,+1,4E0,5.25,\r",
        "joint_1\tjoint_2\tjoint_3\tx (m)\ty (cm)\tz\n10\t-20.5\t30\t1.2345\t0\t-6\n"
        "1\t2\t3\t.004\t0.525\t6",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_spreadsheets_table_reads_as_a_clean_one(text, encoding, tmp_path):
    saved = text if encoding == "utf-8" else text.removeprefix("\ufeff")  # UTF-16 adds its own
    (tmp_path / "saved.csv").write_bytes(saved.encode(encoding))
    data = read_measurements(tmp_path / "saved.csv", arm("simple3"))
    with (tmp_path / "clean.csv").open("w") as file:
        write_measurements(file, arm("simple3"), data.joints, data.points)
    assert (tmp_path / "clean.csv").read_text() == CLEAN


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("5.25", "5,25", ":3: 7 values stand under 6 headings"),
        ("5.25", '"5,25"', ":3: y: expected a number such as 12.5, not '5,25'"),
        ("5.25", "5.25 in", ":3: y: expected a number"),
        ("5.25", "nan", ":3: y: expected a number"),
        ("\n10,", "\n#VALUE!,", ":2: joint_1: expected a number"),
        ("5.25", "", ":3: y: it is empty"),
        ("joint_2", "elbow", ":1: no column is called joint_2"),
        ("x,y,z", "px,py,pz", ":1: no column is called x"),
        ("x,", "x (deg),", ":1: the unit of x is mm, cm, m or in"),
        ("joint", "q", ": no row names the columns: joint_1"),
        ("-6\n", "-6\n" + "1,2,3,4,5,6\n" * 2000, ": 2002 poses are more than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_table_is_refused_with_its_line(old, new, cause, tmp_path, command):
    (tmp_path / "bad.csv").write_text(CLEAN.replace(old, new))
    done = command("calibrate simple3", tmp_path / "bad.csv", "--output", tmp_path / "new.yaml")
    assert done.status == 1 and f"bad.csv{cause}" in done.err
    assert not (tmp_path / "new.yaml").exists()
