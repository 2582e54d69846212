"""The feetech and dynamixel drivers: moving, stopping, holding, and what goes wrong on a bus."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest
import yaml

from arm_controller import Arm, FaultError, RefusedError
from arm_controller.conformance import check_driver
from arm_controller.hardware import HardwareError, open_hardware
from arm_controller.hardware.servo_bus.simulated.desk import MODELS
from arm_controller.hardware.servo_bus.simulated.mechanism import DeskMechanism
from support.drivers import settings_file
from support.servo_bus import (
    SMALL_ARM,
    arm_on,
    off_by,
    small_arm,
    store_limits,
    torques,
    true_settings,
)
from support.truths import described

TWO_MAKERS = pytest.mark.parametrize("desk", ["sts3215", "xl430-w250"], indirect=True)
ALL_ON, ALL_OFF = [True] * 4, [False] * 4


def test_each_driver_conforms(desk, model):
    verdicts = list(check_driver(model, desk.maker, true_settings(desk), move="joint_3"))
    assert all(verdict.passed for verdict in verdicts), verdicts
    assert {"health", "motion", "disable"} <= {verdict.subject for verdict in verdicts}
    assert torques(desk) == ALL_OFF


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_an_scs_may_share_the_bus_of_sts_servos(desk, model):
    kind, rating = MODELS["scs0009"]
    desk.servos[-1] = kind(rating, 4)
    desk.mechanism = DeskMechanism(model, desk.servos)
    with arm_on(desk) as arm:
        arm.enable()
        arm.grip(0.005)
        arm.move_joint(model.home + 0.2)
        arm.sleep(0.2)
        assert off_by(desk, model.home + 0.2) < 1
        assert desk.mechanism.position[-1] == pytest.approx(0.005, abs=3e-4)


def test_a_missing_sdk_says_how_to_get_it(desk, model, monkeypatch):
    for module in ("scservo_sdk", "dynamixel_sdk"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(HardwareError, match=f"the {desk.maker} extra: pip install"):
        open_hardware(desk.maker, model, true_settings(desk))


def test_it_starts_where_a_hand_left_it_and_goes_where_it_is_sent(desk, model):
    with arm_on(desk) as arm:
        arm.enable()
        arm.disable()  # the servos now remember a goal
        desk.obey("pose 100 20 -100")
        desk.obey("turn gripper_joint -8")
        arm.sleep(2)
        left, fingers = desk.mechanism.joints, desk.mechanism.position[-1]
        assert torques(desk) == ALL_OFF and off_by(desk, arm.joints) < 0.4
        seen, shafts = [], [servo.shaft for servo in desk.servos]
        unwatch = arm.watch(lambda _: seen.append(off_by(desk, left)))
        arm.enable()
        arm.sleep(0.3)
        unwatch()
        assert torques(desk) == ALL_ON and max(seen) < 1.5  # it droops as the hand lets go
        assert [servo.goal for servo in desk.servos] == pytest.approx(shafts, abs=1.5)
        assert desk.mechanism.position[-1] == pytest.approx(fingers, abs=2e-4)
        desk.obey("noise 3")
        arm.move_joint(goal := np.radians([-110, 120, 110]))
        arm.sleep(0.2)
        assert off_by(desk, goal) < 1.5
        names, rating = [*model.joint_names, "gripper_joint"], desk.servos[0].rating
        assert [drive.joint for drive in arm.status.health] == names
        for drive in arm.status.health:
            assert drive.powered and drive.voltage == rating.voltage and drive.temperature == 25


@TWO_MAKERS
def test_a_quick_hand_is_followed_and_a_higher_gain_droops_less(desk, model):
    slow, droops = replace(model, max_velocity=model.max_velocity / 20), []
    settings = yaml.safe_load(true_settings(desk).read_text())
    for factor in (0.25, 2):
        settings["servos"]["joint_2"]["gain"] = round(factor * desk.servos[1].rating.gain)
        file = settings_file(desk.line.path.parent, **settings)
        with Arm.simulated(slow, hardware=desk.maker, hardware_settings=file) as arm:
            desk.obey("pose 0 10 0")  # far faster than the joints may be driven
            arm.sleep(1)
            arm.enable()
            desk.mechanism.dynamics.set_payload(0.1)
            arm.sleep(0.4)
            droops.append(off_by(desk, np.radians([0, 10, 0])))
    assert droops[0] > 3 * droops[1] > 0


def test_load_has_the_joints_sign_and_a_part_stays_held_gently(desk):
    with arm_on(desk) as arm:
        arm.enable()
        desk.obey("part 6")
        assert arm.grip("close").wait().stalled
        assert arm.status.gripper_position == pytest.approx(0.006, abs=2e-4)
        arm.estop()
        arm.sleep(2.5)  # longer than a servo bears its full torque
        assert torques(desk) == [False, False, False, True]
        assert abs(desk.servos[-1].duty) == pytest.approx(0.25, abs=0.01)
        arm.reset()
        arm.enable()
        assert desk.mechanism.position[-1] == pytest.approx(0.006)
        assert not arm.grip("open").wait().stalled
        desk.obey("block joint_1")
        desk.obey("block joint_3")  # whose servo is reversed
        with pytest.raises(FaultError, match=r"joint_[13] is .* from its command"):
            job = arm.move_joint(arm.joints + np.array([0.8, 0, 0.8]), 0.2, wait=False)
            arm.sleep(0.6)
            assert arm.status.health[0].load > 0.1 and arm.status.health[2].load > 0.1
            job.wait()


@TWO_MAKERS
def test_a_part_that_shifts_stays_held_through_every_stop_and_a_reset(desk):
    with arm_on(desk) as arm:
        arm.enable()
        desk.obey("part 6")
        assert arm.grip("close").wait().stalled
        place = 6.0
        for stop in (arm.estop, arm.disable, lambda: desk.obey("mute 1")):
            arm.enable()
            for tick in range(25):  # it gives way before the stop, in it, and after it
                desk.obey(f"part {(place := place - 0.05)}")
                arm.sleep(0.02)
                if tick == 3:
                    stop()
            desk.obey("mend")
            arm.reset()
            arm.sleep(0.2)
            assert torques(desk) == [False, False, False, True]
            assert abs(desk.servos[-1].duty) == pytest.approx(0.25, abs=0.01)
        arm.enable()
        arm.grip("open")
        arm.disable()
        arm.sleep(0.1)
        assert torques(desk) == ALL_OFF


def test_the_next_start_keeps_hold_of_a_part_until_the_first_grip(desk, model):
    with arm_on(desk, hold_on=["exit"]) as arm:
        arm.enable()
        desk.obey("part 6")
        arm.grip("close", effort=0.6 * model.gripper.max_effort)
    with arm_on(desk) as arm:
        for order in (arm.estop, arm.reset, arm.enable, arm.disable, arm.enable):
            order()
            arm.sleep(0.2)
            assert abs(desk.servos[-1].duty) == pytest.approx(0.6 * 0.25, abs=0.01)
        assert not arm.grip("open").wait().stalled
        assert desk.mechanism.position[-1] == pytest.approx(0.015, abs=3e-4)


@TWO_MAKERS
def test_only_the_stops_that_the_user_names_hold_the_arm(desk, model):
    with arm_on(desk, hold_on=["Fault", "exit"]) as arm:
        arm.enable()
        arm.move_joint(model.home + 0.6, wait=False)
        arm.sleep(0.3)
        desk.obey("mute 1")
        arm.sleep(1.5)
        held = desk.mechanism.joints
        assert arm.status.state == "fault" and torques(desk) == ALL_ON
        desk.obey("mend")
        for _ in range(3):  # it does not creep down
            arm.reset()
            assert arm.status.state == "disabled" and torques(desk) == ALL_ON
            arm.enable()
            desk.obey("noise 100")
            arm.sleep(0.3)
            desk.obey("mend")
        assert off_by(desk, held) < 0.3
        for stop in (arm.disable, arm.estop):
            arm.reset()
            arm.enable()
            stop()
            arm.sleep(0.1)
            assert torques(desk) == ALL_OFF
        arm.reset()
        arm.enable()
    assert torques(desk) == ALL_ON
    with arm_on(desk) as arm:  # the next start does not drop it either
        arm.sleep(0.2)
        assert all(drive.powered for drive in arm.status.health)
        arm.enable()
    assert torques(desk) == ALL_OFF


def test_each_trouble_in_motion_is_a_named_fault_that_a_reset_clears(desk, model):
    troubles = [
        ("mute 1", "servo_silent", "joint_1", r"no answer from id 1 \(joint_1\); on a busy"),
        ("mute 4", "servo_silent", None, r"no answer from id 4 \(gripper_joint\); on a busy"),
        ("noise 100", "bad_checksum", "joint_1", "no sound reply from id 1"),
        ("heat 2 90", "servo_alarm", "joint_2", r"id 2 \(joint_2\) reports heat, at 90 °C"),
        ("mute 1;mute 2;mute 3;mute 4", "cable_unplugged", None, "no servo answers"),
        ("unplug", "cable_unplugged", None, "port is gone"),
    ]
    with arm_on(desk) as arm:
        for trouble, code, joint, words in troubles:
            arm.enable()
            job = arm.move_joint(np.radians([100, 40, -50]), 0.2, wait=False)
            arm.sleep(0.1)
            for word in trouble.split(";"):
                desk.obey(word)
            with pytest.raises(FaultError, match=words) as raised:
                job.wait()
            assert (raised.value.fault.code, raised.value.fault.joint) == (code, joint)
            with pytest.raises(RefusedError, match=code.replace("_", " ")):
                arm.reset()
            desk.obey("mend")
            desk.obey("heat 2 30")
            arm.reset()
            arm.sleep(0.1)
            assert arm.status.state == "disabled" and torques(desk) == ALL_OFF


@TWO_MAKERS
def test_a_cable_that_spoils_only_long_replies_is_named_too(desk, monkeypatch):
    def spoil(reply):
        return reply[:-1] + bytes([reply[-1] ^ (len(reply) > 24)])

    with arm_on(desk) as arm:
        arm.enable()
        job = arm.move_joint(np.radians([100, 40, -50]), 0.2, wait=False)
        monkeypatch.setattr(desk.line, "_disturbed", spoil)
        with pytest.raises(FaultError, match="no sound reply from id"):
            job.wait()


def test_each_trouble_at_the_start_is_named_and_nothing_comes_on(desk, model):
    settings, (first, second, third, _) = true_settings(desk), desk.servos
    id_at, rate_at, slower = (5, 6, 4) if desk.maker == "feetech" else (7, 8, 2)

    def refusal():
        with pytest.raises(HardwareError) as raised:
            open_hardware(desk.maker, model, settings)
        assert not any(torques(desk))
        desk.obey("mend")
        for servo in desk.servos:
            servo.power_up()
        return str(raised.value)

    third.table[id_at] = 2
    assert refusal().startswith("duplicate id: more than one servo answers to id 2 (joint_2), and")
    desk.servos.append(type(first)(first.rating, 2, 1_000_000))  # a spare, so that none is missing
    desk.mechanism.servos = desk.servos[:-1]
    assert refusal().startswith("duplicate id: more than one servo answers to id 2 (joint_2);")
    desk.servos.pop()
    second.table[rate_at] = slower
    assert refusal().startswith("wrong baud rate: id 2 (joint_2) answers at 115200, and not at 1")
    desk.obey("only 1")
    assert refusal().startswith("servo silent: no answer from id 2 (joint_2), id 3")
    for servo in desk.servos:
        servo.mute = True
    assert refusal().startswith("cable unplugged: no servo answers")
    desk.obey("unplug")
    assert refusal().startswith("cable unplugged: there is no ")
    desk.obey("noise 100")
    assert refusal().startswith("bad checksum")
    hardware = open_hardware(desk.maker, model, settings)
    assert refusal().endswith("is in use by another program")
    hardware.close()


def test_no_move_that_is_accepted_ends_at_a_limit_stored_in_a_servo(desk, model, tmp_path):
    desk.mechanism.zeros[0] = desk.servos[0].counts / 2  # so that one turn of a Dynamixel will do
    desk.sleep(0.01)
    settings = true_settings(desk)
    store_limits(desk, 0, np.radians([-100, 110]))
    store_limits(desk, 2, np.radians([-90, 140]))
    with pytest.raises(HardwareError, match="limits stored in") as raised:
        open_hardware(desk.maker, model, settings)
    narrowed = small_arm(tmp_path, re.search("`(joints: .*?)`", str(raised.value))[1])
    ends = np.degrees([narrowed.lower, narrowed.upper])
    assert ends == pytest.approx(np.array([[-100, -20, -90], [110, 150, 130]]), abs=0.4)
    with Arm.simulated(narrowed, hardware=desk.maker, hardware_settings=settings) as arm:
        desk.obey("pose 112 40 -50")
        arm.sleep(2)
        with pytest.raises(FaultError, match=r"joint_1 stands beyond .* id 1"):
            arm.enable()  # which would pull it in at full speed
        assert torques(desk) == ALL_OFF and off_by(desk, np.radians([112, 40, -50])) < 0.01
        desk.obey("pose 106 40 -50")
        arm.sleep(0.2)
        arm.reset()
        arm.enable()
        arm.move_joint(goal := np.array([narrowed.upper[0], 0.5, narrowed.lower[2]]))
        arm.sleep(0.2)
        assert torques(desk) == ALL_ON and off_by(desk, goal) < 1.5


@pytest.mark.parametrize("desk", ["sts3215"], indirect=True)
def test_other_ranges_that_a_servo_cannot_cover_are_refused_too(desk, model, tmp_path):
    settings = true_settings(desk)

    def refusal(model):
        with pytest.raises(HardwareError) as raised:
            open_hardware(desk.maker, model, settings)
        return str(raised.value)

    endless = described(SMALL_ARM.replace("range: [-120, 120], ", ""), None)
    assert re.search(r"joint_1: \{range: \[-1(80|79.9), 179.9\]\}", refusal(endless))
    store_limits(desk, 2, np.radians([-130, 130]))
    coupled = small_arm(tmp_path, "coupling: {joint_3: {joint_2: 0.1, joint_3: 1}}")
    assert "narrow the `range` of joint_2 or joint_3" in refusal(coupled)
    store_limits(desk, 3, [0.005, 0.015])
    assert "`open` and `closed`" in refusal(model)


@TWO_MAKERS
def test_a_slow_adapter_is_waited_for_and_a_slow_bus_refused(desk, model):
    desk.line.latency = 0.016  # an FTDI's own
    with arm_on(desk) as arm:
        arm.enable()
        arm.move_joint(model.home + 0.5)
        arm.sleep(0.2)
        assert off_by(desk, model.home + 0.5) < 1.5
    with pytest.raises(HardwareError, match="give a longer `period`"):
        arm_on(desk, period=0.002)
