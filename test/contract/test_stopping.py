"""The contract for stopping, on every back end, from a script and from the pendant."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from arm_controller import FaultError, RefusedError, StoppedError
from arm_controller.link.codes import Fault, Phase
from arm_kinematics.errors import InputError
from arm_motion import JointJog, MoveError, Target
from arm_motion.programs import ProgramError, parse_program
from support.controller import slow_move, until
from support.processes import wait_until

SWAY = """
format: 1
units: {length: mm, angle: deg}
steps:
  - move_joint: {to: {joints: [90, 0, 0, 0, -90, 0]}, speed: 3}
  - move_joint: {to: {joints: [0, 0, 0, 0, -90, 0]}, speed: 3}
"""


def assert_stays_still(arm):
    before = arm.status
    arm.sleep(0.3)
    after = arm.status
    assert after.state == before.state != "moving"
    np.testing.assert_allclose(after.position, before.position, atol=1e-4)
    assert after.gripper_position == before.gripper_position


def test_an_emergency_stop_latches_until_a_later_reset(arm, operator):
    job = slow_move(arm)
    operator.estop()
    with pytest.raises(FaultError, match="emergency stop"):
        job.wait(60)
    operator.finish()
    with pytest.raises(RefusedError, match="reset the fault first"):
        arm.enable()
    assert arm.status.state == "emergency stop"
    assert_stays_still(arm)
    operator.recover()
    until(arm, lambda: arm.status.state == "ready")


def test_it_latches_behind_another_fault_and_no_earlier_reset_clears_it(arm, operator):
    arm.inject("drive_alarm", "joint_3")
    until(arm, lambda: arm.status.state == "fault")
    operator.estop()
    until(arm, lambda: arm.status.state == "emergency stop")
    assert "drive of joint_3" in arm.status.fault.message
    operator.finish()

    arm.inject("stalled_host", duration=1.0)  # which keeps the reset under way
    operator.recover()
    operator.estop()
    operator.finish()
    arm.sleep(0.5)
    assert arm.status.state == "emergency stop"


@pytest.mark.parametrize("button", ["stop", "estop"])
def test_a_stop_waits_for_nothing_not_even_the_host(rig, arm, operator, button):
    job = slow_move(arm)
    with rig.host_frozen():
        before = rig.sample()
        getattr(operator, button)()
        wait_until(lambda: rig.sample()["epoch"] != before["epoch"])  # it has dropped its path
        wait_until(lambda: rig.sample()["phase"] in (Phase.ON, Phase.OFF))
        assert rig.sample()["fault"] == (Fault.EMERGENCY_STOP if button == "estop" else Fault.NONE)
    with pytest.raises(StoppedError, match="stop"):
        job.wait(60)
    operator.finish()
    assert_stays_still(arm)


@pytest.mark.parametrize("button", ["stop", "estop"])
def test_fingers_on_their_way_stop(arm, operator, button):
    start = arm.status.gripper_position
    job = arm.grip("close" if start > 0.015 else "open", wait=False)
    until(arm, lambda: arm.status.gripper_position != start)
    getattr(operator, button)()
    with pytest.raises(StoppedError, match="stop") as end:
        job.wait(60)
    assert isinstance(end.value, FaultError) == (button == "estop")
    operator.finish()
    assert_stays_still(arm)
    assert arm.model.gripper.closed < arm.status.gripper_position < arm.model.gripper.open


def test_a_jog_that_is_held_through_a_stop_must_be_let_go(rig, arm):
    held, refusals = JointJog({"joint_1": 0.1}), []

    def hold(seconds):
        end = arm.status.time + seconds
        while True:
            try:
                arm.jog(held)
            except StoppedError as error:
                refusals.append(str(error))
            arm.sleep(0.02)
            if arm.status.time >= end:
                return

    hold(0.1)
    with ThreadPoolExecutor(1) as thread:
        stopping = thread.submit(rig.other.stop)
        until(arm, lambda: hold(0.02) or refusals)
        hold(0.5)
        stopping.result(60)
    assert "let go" in refusals[-1] and not arm.status.command_velocity.any()
    arm.jog(JointJog({"joint_1": 0.0}))
    for _ in range(2):  # after its own stop, a script may go straight on
        hold(0.15)
        assert arm.status.command_velocity[0] > 0
        arm.stop()


@pytest.mark.parametrize("button", ["stop", "estop"])
def test_a_sink_can_stop_the_arm(arm, button):
    def guard(ticks):
        if not pressed:
            pressed.append(arm.status.state)
            getattr(arm, button)()
            arm.set_output(5, True)

    job, pressed = slow_move(arm), []
    unwatch = arm.watch(guard)
    with pytest.raises(StoppedError, match="stop"):
        job.wait(60)
    until(arm, lambda: arm.status.outputs[5])
    unwatch()
    arm.set_output(5, False)


def test_a_held_part_stays_held(arm, operator):
    part = arm.status.gripper_position - 1e-4
    arm.inject("object", value=part)
    assert arm.grip("close", effort=5.0).wait().stalled
    for action, state in [
        (operator.stop, "ready"),
        (operator.estop, "emergency stop"),
        (operator.recover, "ready"),
    ]:
        action()
        operator.finish()
        until(arm, lambda state=state: arm.status.state == state)
        arm.sleep(0.05)
        assert (arm.status.gripper_position, arm.status.gripper_effort) == (part, 5.0)
    arm.grip(part + 1e-4)


def test_a_refused_jog_is_told_and_leaves_the_program_its_owners(arm, operator):
    operator.loop(SWAY)
    until(arm, lambda: arm.status.command_velocity[0] > 0.01)
    assert "busy with a program" in operator.refusal_of_a_jog()
    assert arm.status.activity.source == "program"
    operator.leave()
    until(arm, lambda: arm.status.state == "ready")


def test_a_refusal_is_raised_by_the_call_itself_and_changes_nothing(rig, arm):
    other, home = rig.other, arm.model.home
    beyond = parse_program(SWAY.replace("[90,", "[175,"))
    requests = [
        lambda: other.move_joint(home, wait=False),
        lambda: other.run(parse_program(SWAY), wait=False),
        lambda: other.jog(JointJog({"joint_1": 0.1})),
    ]
    for request, kind, words in [
        (lambda: other.move_line(Target(position=(2, 0, 0.4)), wait=False), MoveError, "line"),
        (lambda: other.run(beyond, wait=False), ProgramError, "joint_1"),
        (lambda: other.jog(JointJog({"elbow": 0.1})), InputError, "elbow"),
        (lambda: other.keep_alive(-1), RefusedError, "timeout"),
    ]:
        with pytest.raises(kind, match=words):
            request()
    assert_stays_still(arm)

    job = slow_move(arm)
    for request in requests:
        with pytest.raises(RefusedError, match="busy with a move"):
            request()
    assert not job.done and arm.status.state == "moving"

    for order, words in [(arm.disable, "disabled"), (arm.estop, "reset the fault first")]:
        order()
        for request in [*requests, lambda: other.grip("close", wait=False)]:
            with pytest.raises(RefusedError, match=words):
                request()


def test_a_stop_ends_a_program_that_is_still_being_checked(rig, arm):
    long = parse_program(SWAY + SWAY.partition("steps:\n")[2] * 1000)
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(rig.other.run, long)
        wait_until(lambda: arm.status.activity, 60)
        arm.stop()
        with pytest.raises(StoppedError, match="stopped"):
            running.result(60)
    assert_stays_still(arm)


def test_a_reset_with_no_fault_ends_what_was_injected(arm):
    start = arm.status.gripper_position
    arm.inject("block", "joint_1")
    arm.inject("push", "joint_2", 5.0, duration=60)
    arm.inject("input", 3, 1)
    arm.inject("object", value=start - 1e-4)
    arm.reset()
    assert arm.status.state == "ready" and not any(arm.status.inputs)
    arm.move_joint(arm.model.home + 0.2)
    assert not arm.grip(start - 3e-4).wait().stalled


def test_a_client_that_falls_silent_has_its_motion_paused(rig, arm):
    job = slow_move(rig.other)
    rig.other.keep_alive(0.1)
    until(arm, lambda: not arm.status.command_velocity.any())
    rig.other.keep_alive(None)  # only late, so a simulation goes on
    until(arm, lambda: arm.status.command_velocity.any())

    rig.other.keep_alive(0.1)
    silent = arm.status.time
    until(arm, lambda: arm.status.time > silent + 2.5)
    rig.other.keep_alive(None)
    assert arm.status.state == "paused"
    assert_stays_still(arm)
    arm.resume()
    until(arm, lambda: arm.status.command_velocity[0] > 0.01)
    assert not job.done
