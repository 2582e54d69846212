"""The cia402 driver in lockstep, against simulated drives on a virtual bus."""

import json
import os
from contextlib import contextmanager

import numpy as np
import pytest

from arm_controller import FaultError, RefusedError
from arm_controller.hardware import open_hardware
from arm_description import ArmError
from arm_description.dynamics import Dynamics
from support.arms import arm as model_of
from support.controller import Tape, dsp_of, simulated
from support.devices.can_nodes import DISABLED, ENABLED, FAULT, QUICK_STOP, Drive, IoModule
from support.devices.can_rig import AWAY
from support.drivers import can_settings, recovered
from support.processes import wait_until

MODES = pytest.mark.parametrize("mode", ["position", "velocity"])


@contextmanager
def rig(folder, **settings):
    with simulated(
        hardware="can_lockstep", hardware_settings=can_settings(folder, **settings)
    ) as arm:
        hardware = dsp_of(arm).hardware
        yield arm, hardware
    assert [node.mistakes for node in hardware.rack.nodes] == [[]] * 7
    assert ENABLED not in states(hardware)


def states(hardware):
    return [drive.state for drive in hardware.devices]


def in_mid_move(arm):
    arm.enable()
    job = arm.move_joint(arm.model.home, 0.2, wait=False)
    arm.sleep(0.3)
    return job


@MODES
def test_it_starts_where_the_drives_are_and_moves_them_in_their_own_units(tmp_path, mode):
    with rig(tmp_path, mode=mode) as (arm, hardware):
        assert arm.status.state == "disabled"
        assert arm.joints == pytest.approx(arm.model.home + AWAY, abs=2e-5)
        arm.enable()
        assert states(hardware) == [ENABLED] * 6
        assert max(drive.largest_step for drive in hardware.devices) <= 1
        tape = Tape(arm)
        arm.move_joint(np.radians([18, 48, 0, 0, -60, 0]))
        arm.sleep(0.2)
        # 18° is a twentieth of a turn, through gears of 80 and 100; 30° a twelfth, through 60.
        counts = [hardware.devices[j].position for j in (0, 1, 4)]
        assert counts == pytest.approx([4 * 8192, -5 * 8192, 5 * 131072], abs=3)
        assert arm.status.torque[:2] == pytest.approx([1.27 * 80 / 4, -1.27 * 100 / 4])
        assert abs(tape.ticks.error).max() < (0.001 if mode == "velocity" else 0.06)
        arm.disable()
        arm.sleep(0.05)
        assert states(hardware) == [DISABLED] * 6


@MODES
@pytest.mark.parametrize("holds", [False, True])
def test_an_emergency_stop_runs_the_drives_own_ramps_and_ends_with_them_off(tmp_path, mode, holds):
    with rig(tmp_path, mode=mode) as (arm, hardware):
        in_mid_move(arm)
        drive, began = hardware.devices[5], arm.status.time
        for each in hardware.devices:
            each.holds_after_ramp, each.dither, each.hardest_braking = holds, 1, 0.0
        speed = abs(drive.step)
        arm.estop()
        assert speed > 50 and drive.hardest_braking < speed / 10
        assert arm.status.time - began < Drive.ramp + 0.08
        arm.sleep(0.02)
        assert states(hardware) == [DISABLED] * 6
        arm.reset()
        arm.enable()
        arm.move_joint(arm.model.home)


def test_a_blocked_joint_is_not_pushed_after_it_has_tripped(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        in_mid_move(arm)
        drive = hardware.devices[5]
        drive.blocked, drive.dither = True, 1
        while not dsp_of(arm).sequencer.fault:
            arm.sleep(0.004)
        drive.pushed = 0.0
        arm.sleep(1.2)
        assert arm.status.fault.code == "following_error" and drive.pushed == 0


def test_closing_the_driver_in_motion_is_a_quick_stop(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        in_mid_move(arm)
        drive = hardware.devices[5]
        speed, drive.hardest_braking, close = abs(drive.step), 0.0, hardware.close
        close()
        hardware.close = hardware.read = hardware.write = lambda: None
        assert drive.step == 0 and drive.hardest_braking < speed / 10
        assert drive.values[0x1006, 0] == 0


def test_a_drive_fault_stops_the_others_and_gives_its_emergency_code(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        job = in_mid_move(arm)
        hardware.devices[2].fail(0x2310)
        with pytest.raises(FaultError, match=r"joint_3 has an alarm.*0x2310"):
            job.wait()
        arm.sleep(0.5)
        assert states(hardware) == [DISABLED, DISABLED, FAULT, DISABLED, DISABLED, DISABLED]
        arm.reset()
        arm.enable()
        arm.move_joint(arm.model.home)
        assert arm.joints == pytest.approx(arm.model.home, abs=1e-4)


@pytest.mark.parametrize("state", [DISABLED, QUICK_STOP])
def test_a_drive_that_its_own_stop_input_stopped_is_left_to_it(tmp_path, state):
    with rig(tmp_path) as (arm, hardware):
        job = in_mid_move(arm)
        hardware.devices[0].state = state
        for _ in range(100):
            arm.sleep(0.004)
            assert hardware.devices[0].state == state
        with pytest.raises(FaultError, match="joint_1 has an alarm or no power"):
            job.wait()
        arm.reset()
        arm.enable()
        assert states(hardware) == [ENABLED] * 6


@MODES
def test_a_silent_node_is_named_and_comes_back_after_a_power_cycle(tmp_path, mode):
    with rig(tmp_path, mode=mode) as (arm, hardware):
        job = in_mid_move(arm)
        silent = hardware.devices[3]
        silent.mute = True
        with pytest.raises(FaultError, match=r"node 14 \(joint_4\) sends no heartbeat"):
            job.wait()
        arm.sleep(1.2)
        assert states(hardware) == [DISABLED, DISABLED, DISABLED, FAULT, DISABLED, DISABLED]
        silent.mute = False
        silent.boot()
        wait_until(lambda: recovered(arm))
        arm.enable()
        arm.move_joint(arm.model.home)
        arm.sleep(0.2)
        assert arm.joints == pytest.approx(arm.model.home, abs=1e-4)


def test_the_drives_stop_by_themselves_when_our_heartbeat_does(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        job = in_mid_move(arm)
        hardware.rack.deaf_to = 0x77F
        with pytest.raises(FaultError, match="0x8130"):
            job.wait()
        assert states(hardware) == [FAULT] * 6


@MODES
def test_incremental_encoders_are_homed_before_the_arm_is_enabled(tmp_path, mode):
    with rig(tmp_path, mode=mode, drive={"homing": 17}) as (arm, hardware):
        with pytest.raises(RefusedError, match="referenced"):
            arm.enable()
        for run in (1, 2):
            arm.reference()
            assert [drive.homings for drive in hardware.devices] == [run] * 6
            assert np.degrees(arm.joints) == pytest.approx([0, 30, 0, 0, -90, 0])
            arm.enable()
            assert max(drive.largest_step for drive in hardware.devices) <= 10
            arm.disable()


def test_homing_that_a_stop_has_overtaken_never_begins(tmp_path):
    with rig(tmp_path, drive={"homing": 17}) as (arm, hardware):
        before = arm._backend.runner.ram.buttons.presses
        arm.stop()
        with pytest.raises(RefusedError, match="a stop came after"):
            arm._backend.obey("reference", before).wait()
        assert not any(drive.homings for drive in hardware.devices)


def test_a_drive_that_ignores_the_homing_mode_is_not_taken_for_homed(tmp_path):
    with rig(tmp_path, drive={"homing": 17}) as (arm, hardware):
        hardware.devices[4].can_home = False
        with pytest.raises(FaultError, match=r"\(joint_5\) does not take up the homing mode"):
            arm.reference()
        assert not arm.status.referenced


def test_a_drive_that_never_drops_its_last_result_is_not_taken_for_homed(tmp_path):
    with rig(tmp_path, drive={"homing": 17}) as (arm, hardware):
        arm.reference()
        hardware.devices[4].homing_delay = np.inf
        with pytest.raises(FaultError, match=r"\(joint_5\) does not start homing"):
            arm.reference()
        assert not arm.status.referenced


def test_a_failed_homing_is_reported_and_does_not_fail_the_next(tmp_path):
    with rig(tmp_path, drive={"homing": 17}) as (arm, hardware):
        hardware.devices[4].homing_fails = True
        with pytest.raises(FaultError, match=r"\(joint_5\) reports that its homing failed"):
            arm.reference()
        hardware.devices[4].homing_fails = False
        wait_until(lambda: recovered(arm))
        arm.reference()
        assert arm.status.referenced and hardware.devices[4].homings == 2


@pytest.mark.parametrize("ramp", [0.1, 0.4])  # the long one ends too slowly for the DSP to see
def test_a_stop_while_homing_is_a_quick_stop_and_homing_can_follow_at_once(tmp_path, ramp):
    with rig(tmp_path, period=0.02, drive={"homing": 17}) as (arm, hardware):
        drive, sequencer = hardware.devices[0], dsp_of(arm).sequencer
        drive.holds_after_ramp, drive.ramp = True, ramp
        sequencer.enable(to_home=True)
        while not drive.step:
            arm.sleep(0.02)
        sequencer.stop()
        while not sequencer.steady:
            dsp_of(arm).tick()
        assert drive.homings == 0 and drive.hardest_braking < 5  # it sought at 10 counts a tick
        sequencer.enable(to_home=True)
        wait_until(lambda: arm.status.referenced, pause=lambda: arm.sleep(0.1))
        assert not arm.status.fault


def test_homing_on_the_spot_needs_no_sign_of_progress(tmp_path):
    with rig(tmp_path, drive={"homing": 37}) as (arm, hardware):
        for run in (1, 2):
            arm.reference()
            assert [drive.homings for drive in hardware.devices] == [run] * 6


def test_a_power_cycle_that_went_unseen_loses_the_reference(tmp_path):
    with rig(tmp_path, drive={"homing": 17}) as (arm, hardware):
        arm.reference()
        drive = hardware.devices[0]
        drive.mute = True
        drive.boot()
        arm.sleep(0.2)
        drive.mute = False
        wait_until(lambda: recovered(arm))
        with pytest.raises(RefusedError, match="referenced"):
            arm.enable()


def test_drives_home_in_the_order_given(tmp_path):
    drives = {
        f"joint_{n}": {"node": n, "homing": 17, "homing_order": -(n > 2)} for n in range(1, 7)
    }
    with rig(tmp_path, drives=drives) as (arm, hardware):
        arm.reference()
        times = [drive.homed_at for drive in hardware.devices]
        assert min(times[:2]) > max(times[2:]) + 0.2


def test_the_io_module_carries_the_lines_and_the_gripper(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        arm.enable()
        arm.set_output(2, True)
        arm.grip("close")
        assert hardware.io.values[0x6200, 1] == 0b10000100 and arm.status.inputs[2]
        arm.grip("open")
        assert hardware.io.values[0x6200, 1] == 0b00000100


def test_a_lost_heartbeat_drops_every_output_but_the_gripper_s(tmp_path):
    with rig(tmp_path) as (arm, hardware):
        arm.enable()
        arm.set_output(2, True)
        arm.grip("close")
        hardware.rack.deaf_to = 0x77F
        arm.sleep(0.3)
        assert arm.status.fault and hardware.io.values[0x6200, 1] == 0b10000000
        hardware.rack.deaf_to = None
        wait_until(lambda: recovered(arm))
        assert hardware.io.values[0x6200, 1] & 0b10000000


def test_a_new_start_leaves_a_closed_gripper_closed(tmp_path, monkeypatch):
    monkeypatch.setitem(IoModule.defaults, (0x6200, 1), 0b10000100)
    with rig(tmp_path) as (arm, hardware):
        arm.enable()
        assert hardware.io.values[0x6200, 1] == 0b10000000
        assert arm.status.gripper_position == arm.model.gripper.closed
        arm.grip("open")
        assert hardware.io.values[0x6200, 1] == 0


def test_a_module_that_cannot_hold_the_gripper_is_warned_of(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(IoModule, "lacks", [(0x6206, 1)])
    with rig(tmp_path):
        assert "0x6206" in caplog.text and "the gripper may open" in caplog.text


@pytest.mark.parametrize(
    ("period", "fixed_exponent", "lacks"),
    [(0.0025, None, []), (0.004, -3, []), (0.004, -4, []), (0.004, None, [(0x1006, 0)])],
)
def test_the_period_is_given_in_a_form_that_the_drive_takes(
    tmp_path, monkeypatch, period, fixed_exponent, lacks
):
    monkeypatch.setattr(Drive, "lacks", lacks)
    if fixed_exponent:
        monkeypatch.setattr(Drive, "read_only", [(0x60C2, 2)])
        monkeypatch.setitem(Drive.defaults, (0x60C2, 2), fixed_exponent)
    with rig(tmp_path, period=period) as (arm, hardware):
        arm.enable()
        values = hardware.devices[0].values
        assert values[0x60C2, 1] * 10.0 ** values[0x60C2, 2] == pytest.approx(period)


def test_a_drive_that_counts_in_milliseconds_is_offered_a_period_that_suits(tmp_path, monkeypatch):
    monkeypatch.setattr(Drive, "read_only", [(0x60C2, 2)])
    with pytest.raises(ArmError, match=r"joint_1\) does not take .* 2\.5 ms .* period: 0\.003"):
        open_hardware(
            "can_lockstep", model_of("industrial6"), can_settings(tmp_path, period=0.0025)
        )


@pytest.mark.parametrize(
    ("stated", "flags", "bitrate", "queue", "cause"),
    [
        ({}, [], None, 10, "is down. Set it up with: .* type can bitrate 1000000"),
        ({"bus": {"bitrate": 1000000}}, ["UP"], 500000, 10, "runs at 500000 bit/s, and the set"),
        ({}, ["UP"], 250000, 10, "would load a 250 kbit/s bus"),
        ({}, ["UP"], 1000000, 4, "queues 4 frames, and a cycle sends 9"),
        ({"torque_offset": True}, ["UP"], 1000000, 10, "queues 10 frames, and a cycle sends 15"),
        ({}, ["UP"], 800000, 10, "the bus was opened"),
        ({"bus": {"bitrate": 800000}}, ["UP"], None, 1000, "the bus was opened"),
    ],
)
def test_a_socketcan_interface_must_be_as_the_settings_say(
    tmp_path, monkeypatch, stated, flags, bitrate, queue, cause
):
    timing = {"bittiming": {"bitrate": bitrate}} if bitrate else {}
    link = {"flags": ["NOARP", *flags], "txqlen": queue, "linkinfo": {"info_data": timing}}
    (tmp_path / "ip").write_text(f"#!/bin/sh\necho '{json.dumps([link])}'\n")
    (tmp_path / "ip").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)

    def connect(*_, **__):
        raise OSError("the bus was opened")

    monkeypatch.setattr("canopen.Network.connect", connect)
    settings = can_settings(tmp_path, **{"bus": {}} | stated)
    with pytest.raises(ArmError, match=cause):
        open_hardware("cia402", model_of("industrial6"), settings)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"period": 0.001}, r"6 drives every 1 ms would load a 1000 kbit/s bus to 1\d\d%"),
        ({"bus": {"bitrate": 250000}}, "250 kbit/s"),
        ({"io": {"node": 11}}, "node 11 is given twice"),
        ({"drives": {"joint_1": {"node": 1}}}, "have joint_2 0 times"),
        ({"drives": {"jiont_1": {"node": 1}}}, "no joint 'jiont_1'.*joint_1"),
        ({"bus": {"interface": "no_such"}}, "cannot use no_such"),
        ({}, r"node 11 \(joint_1\) does not answer"),
    ],
)
def test_what_cannot_work_is_refused_at_the_start(tmp_path, changes, cause):
    with pytest.raises(ArmError, match=cause):
        open_hardware("cia402", model_of("industrial6"), can_settings(tmp_path, **changes))


def test_drives_that_take_it_are_sent_the_feed_forward_of_torque(tmp_path):
    with rig(tmp_path, torque_offset=True) as (arm, hardware):
        arm.enable()
        arm.sleep(0.1)
        offsets = [drive.values[0x60B2, 0] for drive in hardware.devices]
        per_mille = 1000 * Dynamics(arm.model).gravity(arm.joints) / arm.model.rated_torque
        assert offsets == pytest.approx(per_mille * [1, -1, 1, 1, 1, 1], abs=1)
        assert abs(offsets[1]) > 100
    with rig(tmp_path, mode="velocity") as (arm, hardware):
        assert not arm.feed_forward.gravity
        with pytest.raises(RefusedError, match="take no feed-forward of torque"):
            arm.set_feed_forward(gravity=True)
        with pytest.raises(RefusedError, match="torque_share must be 0"):
            arm.set_loop("fuzzy", {"torque_share": 0.5})
