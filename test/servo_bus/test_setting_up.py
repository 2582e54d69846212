"""`arm bus` and `arm teach`, and the manual's page for the SO-101 as it is printed."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

from arm_controller import Arm
from arm_controller.hardware import open_hardware
from arm_controller.hardware.servo_bus import zeroing
from arm_controller.hardware.servo_bus.bus import Bus
from arm_description import load_arm
from arm_kinematics import Kinematics
from support.processes import ROOT
from support.servo_bus import off_by, on_the_desk, small_arm, store_limits, torques, true_settings

URDF = ROOT.parent / "shared/urdf/so101.urdf"
TWO_MAKERS = pytest.mark.parametrize("desk", ["sts3215", "xl430-w250"], indirect=True)


class Person:
    """Answers each prompt: the hand does its words, two seconds pass, and a word is typed."""

    def __init__(self, monkeypatch):
        self.desk = self.arm = None
        self.script, simulated = [], Arm.simulated

        def in_lockstep(*arguments, **options):
            self.arm = simulated(*arguments, **options | {"realtime": False})
            self.arm.watch(lambda ticks: self.watch(ticks))
            return self.arm

        monkeypatch.setattr(Arm, "simulated", in_lockstep)
        monkeypatch.setattr("builtins.input", self.answer)

    def watch(self, ticks):
        pass

    def answer(self, prompt):
        expected, hand, typed = self.script.pop(0)
        assert expected in prompt
        for words in filter(None, hand.split(";")):
            self.desk.obey(words)
            (self.desk if self.arm is None else self.arm).sleep(2)
        return typed


@pytest.fixture
def person(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    return Person(monkeypatch)


@pytest.mark.skipif(not URDF.exists(), reason="the maker's URDF is not here")
def test_the_so101s_page_word_for_word(person, command):
    page = (ROOT / "docs/so101.md").read_text("utf-8").split("## Next")[0]
    arm_file, addition = re.findall(r"```yaml\n(.*?)```", page, re.S)
    simulate, *lines = re.findall(
        r"^arm (.*)$", "".join(re.findall(r"```sh(.*?)```", page, re.S)), re.M
    )
    rows = [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in page.splitlines()]
    person.script = [(*row, "") for row in rows if len(row) == 2][2:]
    person.script += [(">", *row[1:]) for row in rows if len(row) == 3][2:]
    shutil.copy(URDF, "so101_new_calib.urdf")
    Path("so101.yaml").write_text(arm_file)
    model, grips = load_arm("so101.yaml"), []
    assert simulate == "bus simulate so101.yaml --port servo-port"
    with on_the_desk(model, Path("servo-port"), "sts3215") as desk:
        person.desk, fk = desk, Kinematics(model).fk

        def watch(ticks):
            for _ in [event for event in ticks.events if event.kind == "grip"]:
                grips.append((fk(desk.mechanism.joints)[:3, 3], desk.mechanism.position[-1]))

        person.watch = watch
        for line in lines:
            if line.startswith("bus release"):
                assert all(torques(desk))
            if line.startswith("check-driver"):
                desk.obey(re.search(r"To rehearse, type `(.*?)`", page)[1])
                desk.sleep(2)
            done = command(line)
            assert done.status == 0, (line, done.out, done.err)
            if line.startswith("bus zero"):
                Path("servos.yaml").write_text(Path("servos.yaml").read_text() + addition)
        assert not person.script and not any(torques(desk))
    _, (picked, _), (placed, fingers) = grips
    assert np.degrees(fingers) == pytest.approx(20)  # the block was still between them
    for reached, pan in ((picked, -30), (placed, 30)):
        assert np.linalg.norm(reached - fk(np.radians([pan, 5, 15, 70, 0]))[:3, 3]) < 0.008


@pytest.mark.parametrize(
    ("servo", "coupling"),
    [("scs0009", ""), ("xl330-m288", "coupling: {joint_3: {joint_2: -0.5, joint_3: 1}}")],
)
def test_new_servos_are_named_and_zeroed(person, command, tmp_path, servo, coupling):
    model = small_arm(tmp_path, coupling)
    with on_the_desk(model, tmp_path / "port", servo, new=True) as desk:
        person.desk, bus = desk, f"--hardware {desk.maker} --port port --last-id 7"
        assert "duplicate id" in command(f"bus scan {bus}").err
        assert "more than one servo answers" in command(f"bus set-id 2 {bus}").err
        for number, id_ in enumerate([7, 2, 5, 1], 1):
            desk.obey(f"only {number}")
            assert f"now has id {id_}" in command(f"bus set-id {id_} {bus}").out
        desk.obey("mend")
        person.script = [
            ("every joint at zero", "pose 0 0 0", ""),
            ("joint_1 about 20 degrees anticlockwise, seen from above", "turn joint_1 3", ""),
            ("Go further", "turn joint_1 15", ""),
            ("clockwise, seen from the arm's left, so that the tool goes up", "pose 0 25 0", ""),
            ("joint_3", "pose 2 22 30", ""),  # a hand is not exact
            ("Close", "turn gripper_joint -15", ""),
            ("Open", "turn gripper_joint 15", ""),
        ]
        done = command(f"bus zero {tmp_path / 'small.yaml'} {bus} --output servos.yaml")
        assert done.status == 0, done.err
        for each in desk.servos:
            each.power_up()
        assert len(re.findall(rf"1000000 +{servo.upper()}", command(f"bus scan {bus}").out)) == 4
        with Arm.simulated(model, hardware=desk.maker, hardware_settings="servos.yaml") as arm:
            arm.enable()
            for goal in np.radians([[115, 140, 60], [-115, 20, -90]]):
                arm.move_joint(goal)
                arm.sleep(0.2)
                assert off_by(desk, goal) < 2
            arm.grip(0.005)
            assert desk.mechanism.position[-1] == pytest.approx(0.005, abs=5e-4)


def test_a_joint_whose_range_ends_at_zero_is_zeroed_by_turning_it_back(person, command, tmp_path):
    model = small_arm(tmp_path, "joints: {joint_3: {range: [-130, 0]}}")
    with on_the_desk(model, tmp_path / "port", "sts3215") as desk:
        person.desk = desk
        person.script = [
            ("every joint at zero", "pose 0 0 0", ""),
            ("joint_1", "turn joint_1 20", ""),
            ("so that the tool goes up", "turn joint_2 20", ""),
            ("so that the tool goes down", "turn joint_3 -20", ""),
            ("Close", "turn gripper_joint -15", ""),
            ("Open", "turn gripper_joint 15", ""),
        ]
        line = "bus zero small.yaml --hardware feetech --port port --last-id 4 --output s.yaml"
        assert (done := command(line)).status == 0, done.err
        hardware = open_hardware("feetech", model, "s.yaml")
        hardware.close()
    assert np.degrees(hardware.locate()) == pytest.approx([20, 20, -20], abs=0.2)


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_each_pose_is_read_once_and_as_soon_as_enter_is_pressed(desk, person, command, monkeypatch):
    model, events = small_arm(Path.cwd()), []

    def noting(event, function):
        return lambda *arguments: events.append(event) or function(*arguments)

    monkeypatch.setattr(zeroing, "Kinematics", noting("slow ", Kinematics))
    monkeypatch.setattr(Bus, "read", noting("read ", Bus.read))
    monkeypatch.setattr("builtins.input", noting("ask ", person.answer))
    turns = [(name, f"turn {name} 20", "") for name in model.joint_names]
    fingers = [("Close", "turn gripper_joint -15", ""), ("Open", "turn gripper_joint 15", "")]
    person.desk, person.script = desk, [("at zero", "pose 0 0 0", ""), *turns, *fingers]
    line = "bus zero small.yaml --hardware feetech --port port --last-id 4 --output s.yaml"
    assert command(line).status == 0
    before, *between, _ = "".join(events).split("ask ")
    assert "slow" in before and between == ["read " * 4] * 5


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_a_gear_that_may_be_a_belt_is_pointed_out_until_the_settings_have_one(
    desk, person, command
):
    true_settings(desk)  # for its offsets
    gears = "joint_1: {drive: {gear: 345}}, joint_2: {drive: {gear: 2}}"  # the third is estimated
    small_arm(Path.cwd(), f"joints: {{{gears}}}")
    motor = {"drive_mode": 0, "homing_offset": 0, "range_min": 0, "range_max": 4095}
    Path("f.json").write_text(json.dumps({f"m{id_}": motor | {"id": id_} for id_ in (1, 2, 3)}))
    line = "bus zero small.yaml --hardware feetech --port port --lerobot f.json --output s.yaml"

    def warnings():
        return re.findall("warning: .*", command(line).err)

    (warning,) = warnings()
    settings = yaml.safe_load(Path("s.yaml").read_text())
    assert "`gear: 2` to joint_2 in s.yaml" in warning
    assert "gear" not in settings["servos"]["joint_2"]
    settings["servos"]["joint_2"]["gear"] = 1
    Path("s.yaml").write_text(yaml.safe_dump(settings))
    assert not warnings()


@TWO_MAKERS
def test_lerobots_calibration_gives_lerobots_angles(desk, model, person, command, tmp_path):
    """LeRobot stores an offset in each servo, and takes `(position - middle) * 360 / 4095`."""
    motors, path, feetech = {}, tmp_path / "follower.json", desk.maker == "feetech"
    for name, servo in zip(["pan", "lift", "elbow", "gripper"], desk.servos, strict=True):
        offset = (round(servo.shaft) % 4096 - 2047) * (1 if feetech else -1)
        if feetech:
            servo.set(31, offset, 11)
        else:
            servo["mode"], servo["offset"] = 4, offset
        motors[name] = {"id": servo.id, "drive_mode": 0, "homing_offset": offset}
        motors[name] |= {"range_min": 1100, "range_max": 2700}
    motors["elbow"]["drive_mode"] = 1  # which a Dynamixel has applied itself
    path.write_text(json.dumps(motors, indent=4))
    line = f"bus zero small.yaml --hardware {desk.maker} --port port --output s.yaml --lerobot"
    small_arm(tmp_path)
    assert command(line, path).status == 0
    Path("s.yaml").write_text(Path("s.yaml").read_text() + "hold_on: [exit]\n")
    assert command(line, path).status == 0
    assert yaml.safe_load(Path("s.yaml").read_text())["hold_on"] == ["exit"]
    hardware = open_hardware(desk.maker, model, "s.yaml")
    hardware.close()
    angles = np.array([1, 1, -1 if feetech else 1]) * 147 * 360 / 4095
    assert np.degrees(hardware.locate()) == pytest.approx(angles, abs=0.1)
    assert hardware.tool["gripper_position"] == pytest.approx(0.015 * 947 / 1600, abs=2e-5)
    path.write_text(path.read_text().replace("2700", "900", 1))
    assert "follower.json:2: pan: range_min must be below" in command(line, path).err


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_a_narrow_sweep_of_lerobots_gives_an_arm_that_keeps_within_it(desk, person, command):
    true_settings(desk)  # for its offsets
    motors, sweeps = {}, [*np.radians([[-110, 110], [-10, 140], [-135, 135]]), [0, 0.015]]
    for index, name in enumerate(["pan", "lift", "elbow", "gripper"]):
        store_limits(desk, index, sweeps[index])
        servo = desk.servos[index]
        motors[name] = {"id": servo.id, "drive_mode": 0, "homing_offset": servo.get(31, 11)}
        motors[name] |= {"range_min": servo.get(9), "range_max": servo.get(11)}
    Path("follower.json").write_text(json.dumps(motors))
    small_arm(Path.cwd(), "joints: {joint_1: &servo {speed: 80}, joint_2: *servo, joint_3: *servo}")
    stored = [bytes(servo.stored) for servo in desk.servos]
    line = (
        "bus zero small.yaml --hardware feetech --port port --lerobot follower.json --output s.yaml"
    )
    done = command(line)
    assert done.status == 1 and "joint_1: {range: [-1" in done.err and "--arm-output" in done.err
    assert command(line, "--arm-output", "small.yaml").status == 0
    model = load_arm("small.yaml")
    ends = np.degrees([model.lower, model.upper])
    assert ends == pytest.approx(np.array([[-110, -20, -130], [110, 75, 130]]), abs=0.2)
    assert np.degrees(model.max_velocity) == pytest.approx(80)
    open_hardware("feetech", model, "s.yaml").close()
    assert stored == [bytes(servo.stored) for servo in desk.servos]


def test_zeroing_again_reckons_with_belts_that_the_settings_have(person, command):
    belts = {"joint_1": 2, "joint_2": 1.5}
    model = small_arm(
        Path.cwd(), "joints: {joint_1: {range: [-60, 60]}, joint_2: {range: [10, 75]}}"
    )
    with on_the_desk(model, Path("port"), "sts3215", gears=belts) as desk:
        settings = true_settings(desk)
        data = yaml.safe_load(settings.read_text())
        for name, gear in belts.items():
            data["servos"][name]["gear"] = gear
        settings.write_text(yaml.safe_dump(data))
        store_limits(desk, 0, np.radians([-35, 35]))
        turns = [(name, f"turn {name} 20", "") for name in model.joint_names]
        fingers = [("Close", "turn gripper -15", ""), ("Open", "turn gripper_joint 15", "")]
        person.desk, person.script = desk, [("joint_2 at 10", "pose 0 10 0", ""), *turns, *fingers]
        done = command(
            "bus zero small.yaml --hardware feetech --port port --last-id 4 --output", settings
        )
        assert done.status == 0 and "Servo 1 was set up anew" in done.out, done.err
        with Arm.simulated(model, hardware="feetech", hardware_settings=settings) as arm:
            assert np.degrees(arm.joints) == pytest.approx([20, 30, 20], abs=0.2)
            arm.enable()
            arm.move_joint(np.radians([-55, 70, 0]))
            assert np.degrees(desk.mechanism.joints) == pytest.approx([-55, 70, 0], abs=1)


@pytest.mark.parametrize(
    ("gear", "words"),
    [("jiont_2=2", "did you mean 'joint_2'"), ("joint_2=0", "0.1 to 20"), ("joint_2=x", "number")],
)
def test_a_wrong_belt_is_not_simulated(person, command, gear, words):
    small_arm(Path.cwd())
    done = command("bus simulate small.yaml --port port --gear", gear)
    assert done.status and words in done.err and not Path("port").is_symlink()


@pytest.mark.parametrize("desk", ["xm430-w350"], indirect=True)
def test_a_path_that_is_led_by_hand_plays_as_a_program(desk, model, person, command, tmp_path):
    small_arm(tmp_path)
    person.desk, visited = desk, []
    driver = f"--arm small.yaml --hardware dynamixel --hardware-settings {true_settings(desk)}"
    person.script = [
        (">", "", "mistake"),
        (">", "", "undo"),
        (">", "", "record"),
        ("Lead", "pose 122 60 -50;turn gripper_joint -10;pose 60 90 0", ""),  # to an end stop
        (">", "", "done"),
    ]
    assert command(f"teach path.yaml {driver}").status == 0
    steps = yaml.safe_load(Path("path.yaml").read_text())["steps"]
    assert [next(iter(step)) for step in steps] == ["replay", "gripper", "replay"]
    person.watch = lambda _: visited.append(off_by(desk, np.radians([120, 60, -50])))
    done = command(f"run path.yaml --live {driver}")
    assert "the first move is slow" in done.out
    assert done.status == 0, done.err
    assert min(visited) < 2 and off_by(desk, np.radians([60, 90, 0])) < 2
    assert desk.mechanism.position[-1] < 0.001


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_an_arm_that_holds_through_a_fault_is_let_go_for_teaching(desk, model, person, command):
    small_arm(Path.cwd())
    person.desk, settings = desk, true_settings(desk, hold_on=["fault", "exit"])
    with Arm.simulated(model, hardware="feetech", hardware_settings=settings) as arm:
        arm.enable()
    person.script = [
        ("Take the arm's weight", "mute 2;mend", "above"),  # a fault, and a word too early
        ("Take the arm's weight", "", ""),
        (">", "pose 30 60 -50", "done"),
    ]
    done = command(
        "teach job.yaml --arm small.yaml --hardware feetech --hardware-settings", settings
    )
    assert done.status == 0 and off_by(desk, np.radians([30, 60, -50])) < 0.1
    desk.obey("mute 3")
    assert "no answer from id 3" in command("bus release --hardware feetech --port port").err
