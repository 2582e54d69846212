"""Every driver in real time, under a controller node, with its device in motion."""

import math
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String

from arm_controller import Arm, FaultError
from arm_controller.conformance import check_driver
from arm_controller.hardware import open_hardware
from arm_description import ArmError
from arm_motion.programs import parse_program
from arm_pendant import Pendant
from support.arms import arm as model_of
from support.browser import visit
from support.controller import Tape
from support.devices.forward_controller import START
from support.drivers import (
    PATIENT,
    can_settings,
    forward_controller,
    motors,
    recovered,
    settings_file,
    stepper_board,
)
from support.pendant import VIEW, ask, freeze, load
from support.processes import ROOT, Process, wait_until
from support.ros import Client, new_namespace, start_node

PROGRAM = """
format: 1
arm: industrial6
units: {length: mm, angle: deg}
points:
  a: {xyz: [400, 120, 350], rpy: [180, 0, 0]}
steps:
  - move_line: {to: a, speed: 100}
  - gripper: close
  - set_output: {number: 3, value: on}
  - wait_input: {number: 3, value: on, timeout: 20}
"""


@contextmanager
def running(hardware, settings):
    namespace = new_namespace()
    parameters = {"hardware": hardware, "hardware_settings": settings}
    with (
        start_node("arm_controller.ros.node", namespace, **parameters),
        Arm.connect(namespace, timeout=30) as arm,
    ):
        yield arm, namespace


def do_the_same_work(arm, namespace):
    """One trajectory client and one program, whatever the hardware."""
    start, tape = arm.joints, Tape(arm)
    arm.enable()
    wait_until(lambda: "ready" in tape.events("state"))
    assert abs(tape.ticks.position - start).max() < 1e-3
    with start_node("arm_kinematics.ros.node", namespace):
        command = [sys.executable, ROOT / "examples/01_move_to_pose.py"]
        with Process([*command, "--ros-args", "-r", f"__ns:={namespace}"]) as client:
            assert client.finish(timeout=60) == 0, client.output
    arm.run(parse_program(PROGRAM, "work"), approach=False)
    wait_until(lambda: arm.pose[:3, 3] == pytest.approx([0.4, 0.12, 0.35], abs=1e-4))
    assert arm.status.gripper_position == pytest.approx(arm.model.gripper.closed, abs=1e-3)


def trips(arm, device, cause, code, words):
    """`cause` in mid-move ends in this fault, with the motors off."""
    arm.enable()
    wait_until(lambda: motors(device) == "on")
    job = arm.move_joint(arm.joints + np.eye(6)[5], duration=20, wait=False)
    wait_until(lambda: arm.status.activity and arm.status.activity.progress > 0.01)
    cause()
    with pytest.raises(FaultError, match=words) as raised:
        job.wait()
    assert raised.value.fault.code == code


def recovers(arm, device):
    wait_until(lambda: motors(device) == "off")
    wait_until(lambda: recovered(arm))


def test_the_fake_hardware():
    namespace = new_namespace()
    with start_node("arm_controller.ros.node", namespace), Arm.connect(namespace) as arm:
        arm.disable()
        arm.inject("input", 3, 1)
        do_the_same_work(arm, namespace)


def test_cia402(tmp_path):
    settings = can_settings(tmp_path, period=0.01, timeout=2, limits=PATIENT)
    with running("can_live", settings) as (arm, namespace):
        do_the_same_work(arm, namespace)


def test_the_example_driver(tmp_path):
    with stepper_board(tmp_path) as (board, settings):
        verdicts = list(check_driver(model_of("industrial6"), "stepper", settings))
        assert all(verdict.passed for verdict in verdicts), verdicts
        with running("stepper", settings) as (arm, namespace):
            with pytest.raises(ArmError, match="referenced"):
                arm.enable()
            arm.reference()
            do_the_same_work(arm, namespace)
            stall = signal.SIGUSR1
            trips(arm, board, lambda: board.send_signal(stall), "drive_alarm", "joint_3")
            recovers(arm, board)
            trips(
                arm, board, lambda: board.send_signal(signal.SIGSTOP), "hardware_silent", "no new"
            )
            board.send_signal(signal.SIGCONT)
            recovers(arm, board)
            arm.enable()
        wait_until(lambda: motors(board) == "off")


def test_the_pendant_marks_a_real_arm_offers_no_demo_and_must_not_hang(tmp_path, browser):
    with (
        stepper_board(tmp_path) as (_, settings),
        running("stepper", settings) as (arm, _),
        Pendant(arm, port=0, programs=tmp_path) as pendant,
        visit(browser, pendant.url, 910, 600, without=VIEW) as page,
    ):
        expect(page.locator("#hardware")).to_have_text("Real arm: stepper")
        for part in "#hardware", "#stop":
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        expect(page.locator("#demo")).to_be_hidden()
        arm.reference()
        arm.enable()
        load(page, "steps: [wait: 600]")
        page.click("#run")
        expect(page.locator("#progress")).to_contain_text("step 1")
        thaw = freeze(page)
        wait_until(lambda: arm.status.state == "paused")
        thaw()
        page.click("#stop")
        expect(page.locator("#progress")).to_be_empty()
        (answer,) = ask(pendant.url, ("demo", {"revision": ""}))
        assert "real arm" in answer["error"]


def test_ros2_control_with_a_forward_position_controller(tmp_path):
    with ExitStack() as stack:
        theirs = new_namespace()
        device, settings = stack.enter_context(forward_controller(tmp_path, theirs))
        verdicts = list(check_driver(model_of("industrial6"), "ros2_control", settings))
        assert all(verdict.passed for verdict in verdicts), verdicts
        arm, namespace = stack.enter_context(running("ros2_control", settings))
        assert arm.status.state == "disabled" and arm.joints == pytest.approx(START, abs=1e-6)
        do_the_same_work(arm, namespace)
        trouble = stack.enter_context(Client(theirs)).publisher(String, "trouble")
        for cause, code, words in [
            ("alarm", "drive_alarm", "joint_3.*0x2310"),
            ("nan", "encoder_lost", "joint_1"),
            ("mute", "hardware_silent", "no new reading"),
        ]:
            trips(arm, device, lambda c=cause: trouble.publish(String(data=c)), code, words)
            wait_until(lambda: motors(device) == "off")
            trouble.publish(String())
            recovers(arm, device)


@contextmanager
def troubled(folder):
    """An arm on the forward controller, and a function that sets that one's trouble."""
    theirs = new_namespace()
    with (
        forward_controller(folder, theirs) as (device, settings),
        Arm.simulated(realtime=True, hardware="ros2_control", hardware_settings=settings) as arm,
        Client(theirs) as client,
    ):
        topic = client.publisher(String, "trouble")

        def cause(trouble):
            topic.publish(String(data=trouble))
            device.wait_for_output(f"trouble: {trouble or 'none'}")

        yield arm, cause


def test_ros2_control_notices_an_inactive_controller_and_does_not_jump_on_its_return(tmp_path):
    with troubled(tmp_path) as (arm, cause):
        arm.enable()
        cause("inactive")
        with pytest.raises(ArmError, match="is inactive; activate it"):
            arm.move_joint(START + 0.05, duration=5)
        wait_until(lambda: recovered(arm))
        with pytest.raises(FaultError, match="is inactive"):
            arm.enable()
        tape = Tape(arm)
        cause("")
        wait_until(lambda: recovered(arm))
        arm.enable()
        assert abs(tape.ticks.position - START).max() < 1e-4
        arm.move_joint(START + 0.05)
        wait_until(lambda: arm.joints == pytest.approx(START + 0.05, abs=1e-4))


def test_ros2_control_counts_the_turns_of_wrapped_angles(tmp_path):
    with troubled(tmp_path) as (arm, cause):
        cause("wrapped")
        arm.enable()
        for angle in 3.5, 2.9:
            goal = np.append(START[:5], angle)
            arm.move_joint(goal, 0.3)
            wait_until(lambda goal=goal: arm.joints == pytest.approx(goal, abs=1e-4))


@pytest.mark.parametrize(
    ("reported", "believed"),
    [
        ([-3.1, 3.1, math.nan, -3.1], [-3.1, 3.1 - math.tau, 3.1 - math.tau, -3.1]),
        ([6.2, 0.1, 6.2], [6.2, 0.1 + math.tau, 6.2]),
        ([1.0, 1.0 + math.tau, 1.0, -2.5], [1.0, 1.0 + math.tau, 1.0, -2.5]),
    ],
    ids=["at half a turn", "at a whole turn", "jumps"],
)
def test_ros2_control_tells_a_wrap_from_a_jump(tmp_path, reported, believed):
    model, theirs = model_of("industrial6"), new_namespace()
    with Client(theirs) as client, ThreadPoolExecutor() as pool:
        client.listen(Float64MultiArray, "commands")
        states = client.create_publisher(JointState, "states", 1)

        def report(angle, effort):
            names, efforts = model.joint_names, [effort] * 6
            states.publish(JointState(name=names, position=[angle] * 6, effort=efforts))

        def has_read(angle, number):
            report(angle, number)
            hardware.read()
            return hardware.axes["torque"][5] == number

        file = settings_file(tmp_path, commands=f"{theirs}/commands", states=f"{theirs}/states")
        opening = pool.submit(open_hardware, "ros2_control", model, file)
        wait_until(lambda: report(reported[0], -1.0) or opening.done())
        with closing(opening.result()) as hardware:
            for number, (angle, expected) in enumerate(zip(reported, believed, strict=True)):
                wait_until(partial(has_read, angle, float(number)))
                assert hardware.locate()[5] == pytest.approx(expected, abs=1e-6)


def test_ros2_control_closes_the_loop_over_joint_state_messages(tmp_path):
    with (
        forward_controller(tmp_path, new_namespace(), "velocity", "joint_state") as (_, settings),
        Arm.simulated(realtime=True, hardware="ros2_control", hardware_settings=settings) as arm,
    ):
        arm.enable()
        arm.move_joint(START + 0.1, 0.1)
        wait_until(lambda: arm.joints == pytest.approx(START + 0.1, abs=1e-4))


def test_ros2_control_refuses_to_read_back_its_own_joint_states(tmp_path):
    namespace = new_namespace()
    with forward_controller(tmp_path, namespace) as (_, settings):
        parameters = {"hardware": "ros2_control", "hardware_settings": settings}
        remap = f"{namespace}/joint_states:={namespace}/states"
        with (
            start_node("arm_controller.ros.node", namespace, remap, **parameters),
            Arm.connect(namespace, timeout=30) as arm,
        ):
            assert "give it a namespace" in wait_until(lambda: arm.status.fault).message


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"states": "/nobody"}, "no message with every joint's position came on /nobody"),
        ({"states": "not a name"}, "bad name"),
        ({"joints": ["joint_1"] * 6}, "have joint_1 6 times"),
    ],
)
def test_ros2_control_says_why_it_cannot_start(tmp_path, settings, cause):
    file = settings_file(tmp_path, connect_timeout=0.2, **settings)
    with pytest.raises(ArmError, match=cause):
        open_hardware("ros2_control", model_of("industrial6"), file)
