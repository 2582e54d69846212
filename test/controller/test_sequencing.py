"""The state machine, and the order of drives and brakes."""

import gc
from concurrent.futures import Future
from itertools import groupby

import numpy as np
import pytest

from arm_controller import FaultError, StoppedError
from arm_controller.link.buttons import Panel
from arm_motion import JointJog, JointMove, ToolJog
from arm_motion.programs import parse_program
from support.controller import Tape, dsp_of, host_of, simulated, slow_move, tool_points
from support.processes import wait_until


def test_drives_are_on_before_the_brakes_open_and_until_they_have_closed(arm):
    dsp, seen = dsp_of(arm), []
    hardware, write = dsp.hardware, dsp.hardware.write

    def spy():
        write()
        seen.append((bool(hardware.axes["powered"].all()), hardware.motors["clamping"][0] == 1.0))

    hardware.write = spy
    arm.disable()
    arm.sleep(0.05)
    arm.enable()
    on_open, on_closed, off_closed = (True, False), (True, True), (False, True)
    assert [k for k, _ in groupby(seen)] == [on_open, on_closed, off_closed, on_closed, on_open]


def test_on_enable_the_command_is_where_the_arm_is(arm):
    arm.disable()
    arm.inject("push", "joint_1", 400.0, duration=0.1)  # more than the brake holds
    arm.sleep(1.0)
    pushed, tape = arm.joints, Tape(arm)
    assert pushed[0] > 0.05
    arm.enable()
    assert np.abs(tape.ticks.command - pushed).max() < 1e-4


def test_every_state_is_passed_through(arm):
    tape = Tape(arm)
    job = arm.move_joint(arm.model.home + 0.5, 0.3, wait=False)
    arm.sleep(0.2)
    arm.pause()
    arm.resume()
    arm.sleep(0.1)
    arm.estop()
    with pytest.raises(FaultError, match="emergency stop"):
        job.wait()
    arm.reset()
    arm.inject("drive_alarm", "joint_2")
    arm.sleep(0.02)
    arm.reset()
    arm.enable()
    assert tape.events("state") == [
        "moving", "paused", "moving", "emergency stop", "disabled", "fault", "disabled", "ready",
    ]  # fmt: skip


def test_disabling_in_motion_stops_on_the_path_first(arm):
    home, tape = arm.model.home, Tape(arm)
    job = arm.move_joint(home + 0.8, wait=False)
    arm.sleep(0.25)
    arm.disable()
    with pytest.raises(StoppedError, match="disabled"):
        job.wait()
    assert 0.1 < arm.joints[0] < 0.7
    assert np.ptp(tape.ticks.position - home, axis=1).max() < 2e-3


def test_a_jog_reaches_the_servo_within_30_ticks_and_ends_when_commands_cease(arm):
    arm.jog(JointJog({"joint_1": 0.3}))
    arm.sleep(0.1)
    tape, sent = Tape(arm), arm.status.time
    job = arm.jog(JointJog({"joint_2": 0.3}))
    job.wait()
    ticks = tape.ticks
    speed = ticks.command_velocity[:, 1]
    assert ticks.time[np.flatnonzero(speed)[0]] - sent <= 0.030
    assert 0.2 <= ticks.time[np.flatnonzero(speed >= 0.2999)[-1]] - sent <= 0.23
    assert arm.status.state == "ready"


@pytest.mark.parametrize("stall", [0.05, 0.15, 0.5])
@pytest.mark.parametrize("held", [JointJog({"joint_1": 0.3}), ToolJog((0, 0.1, 0))])
def test_a_slow_host_does_not_draw_a_jog_out(arm, held, stall):
    tape = Tape(arm)
    arm.jog(held)
    arm.sleep(0.1)
    sent = arm.status.time
    arm.inject("stalled_host", duration=stall)
    arm.jog(held).wait()
    speed = abs(tape.ticks.command_velocity[:, 0])
    assert tape.ticks.time[speed > 0.97 * speed.max()][-1] - sent <= 0.235


def test_a_minute_of_rotation_jog_leaves_the_commanded_tool_point_in_place(arm):
    start, tape = tool_points(arm, arm.status.command[None]), Tape(arm)
    for k in range(400):
        turn = np.roll([0.2, 0.0, 0.0], k // 20) * (1 if k % 20 < 10 else -1)
        arm.jog(ToolJog(angular=turn))
        arm.sleep(0.15)
    commands = tape.ticks.command
    assert np.ptp(commands, axis=0).max() > 0.2
    assert np.linalg.norm(tool_points(arm, commands) - start, axis=1).max() < 1e-5


def test_lockstep_runs_are_identical():
    def run():
        with simulated() as arm:
            tape = Tape(arm)
            arm.move_joint(arm.model.home + 0.3)
            return tape.ticks.torque

    np.testing.assert_array_equal(run(), run())


def test_an_enable_that_has_to_wait_does_not_undo_a_later_disable(arm):
    host = host_of(arm)
    host.order("disable")
    arm.sleep(0.01)
    enabling = host.order("enable")
    arm.disable()
    with pytest.raises(StoppedError, match="disabled"):
        enabling.wait()
    arm.sleep(0.5)
    assert arm.status.state == "disabled"


def test_a_stop_before_the_fingers_have_left_a_part_keeps_it_held(arm):
    arm.inject("object", value=0.01)
    arm.grip("close", effort=5.0)
    dsp = dsp_of(arm)
    dsp.sequencer.fingers.grip(arm.model.gripper.open, 40.0)
    dsp.sequencer.fingers.stop()
    arm.sleep(0.1)
    assert (arm.status.gripper_position, arm.status.gripper_effort) == (0.01, 5.0)


def test_a_stop_that_overtakes_a_grip_holds_with_no_help_from_the_host(arm):
    start, host = arm.status.gripper_position, host_of(arm)
    host.grip(arm.model.gripper.closed, None)
    host.runner.ram.buttons.press(Panel.RELAY, "stop")
    for _ in range(100):
        dsp_of(arm).tick()
    assert dsp_of(arm).hardware.tool["gripper_position"] == start


def test_a_loop_of_no_steps_ends(arm):
    arm.run(parse_program("steps: []"), cycles=0, wait=False).wait(1.0)
    assert arm.status.state == "ready"


def test_a_client_is_not_late_while_its_own_motion_is_planned(arm, monkeypatch):
    host, planned, works = host_of(arm), Future(), []
    monkeypatch.setattr(host.runner, "compute", lambda work: works.append(work) or planned)
    move = JointMove(arm.model.home + 0.01)
    job = host.move([move])
    arm.keep_alive(0.5)
    arm.sleep(3.0)
    planned.set_result(works[0]())
    assert job.wait(1.0).duration < 0.5


def test_a_jobs_callback_may_begin_the_next_motion():
    with simulated(realtime=True) as arm:
        home, following = arm.model.home, []
        job = arm.move_joint(home + 0.2, wait=False)
        job.future.add_done_callback(lambda _: following.append(arm.move_joint(home, wait=False)))
        wait_until(lambda: following)[0].wait(20)
        np.testing.assert_allclose(arm.status.command, home, atol=1e-9)


def test_a_sink_that_would_wait_for_a_move_is_refused_and_nothing_moves(arm, caplog):
    start = arm.status.command
    arm.watch(lambda ticks: arm.move_joint(start + 0.1))
    arm.sleep(0.5)
    assert "give wait=False" in caplog.text and (arm.status.command == start).all()


def test_no_full_garbage_collection_falls_into_a_motion():
    def note(phase, details):
        full.append(details["generation"] == 2)

    with simulated(realtime=True) as arm:
        full, usual = [], gc.get_threshold()
        slow_move(arm)
        gc.callbacks.append(note)
        try:
            kept = [[] for _ in range(len(gc.get_objects()))]
        finally:
            gc.callbacks.remove(note)
        assert kept and full and not any(full)
        arm.stop()
        wait_until(lambda: gc.get_threshold() == usual)
