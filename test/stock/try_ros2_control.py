"""The real controller manager on mock hardware: under our driver, and beside our own server."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
from controller_manager_msgs.srv import SwitchController
from lxml import etree
from sensor_msgs.msg import JointState
from std_msgs.msg import String

from arm_description import ArmError, load_arm
from arm_description.ros import LATCHED
from arm_description.ros.convert import seconds
from arm_description.urdf.elements import add
from support.controller import Tape
from support.drivers import PATIENT, recovered, settings_file
from support.processes import START_TIMEOUT, wait_until
from support.ros import Client, new_namespace
from support.stock import launched, require_packages, source_of, stock_node
from support.trajectories import ACTION, point, trajectory

TYPES = {
    "joint_state_broadcaster": "joint_state_broadcaster/JointStateBroadcaster",
    "forward_position_controller": "forward_command_controller/ForwardCommandController",
    "arm_controller": "joint_trajectory_controller/JointTrajectoryController",
}
require_packages("controller_manager", *(kind.partition("/")[0] for kind in TYPES.values()))

SCARA = source_of("scara")
START = np.array([0.2, 1.0, 0.1, 3.0])


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=START_TIMEOUT)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def on_mock_hardware(model):
    robot = etree.fromstring(model.urdf.encode())
    system = add(robot, "ros2_control", name="mock", type="system")
    add(add(system, "hardware"), "plugin").text = "mock_components/GenericSystem"
    for name, position in zip(model.joint_names, START, strict=True):
        joint = add(system, "joint", name=name)
        add(joint, "command_interface", name="position")
        state = add(joint, "state_interface", name="position")
        add(state, "param", name="initial_value").text = str(position)
        add(joint, "state_interface", name="velocity")
    return etree.tostring(robot, encoding="unicode")


@contextmanager
def managed(folder, controller):
    """A client beside the SCARA's controller manager, which runs this controller."""
    model, namespace = load_arm(SCARA), new_namespace()
    parameters = {name: {"type": kind} for name, kind in TYPES.items()} | {
        "update_rate": 100,
        "joints": list(model.joint_names),
        "interface_name": "position",
        "command_interfaces": ["position"],
        "state_interfaces": ["position", "velocity"],
    }
    with (
        stock_node("controller_manager", "ros2_control_node", namespace, folder, parameters),
        Client(namespace) as client,
    ):
        description = client.publisher(String, "robot_description", LATCHED)
        description.publish(String(data=on_mock_hardware(model)))
        spawner = ["ros2", "run", "controller_manager", "spawner", "joint_state_broadcaster"]
        file, manager = folder / "ros2_control_node.yaml", f"{namespace}/controller_manager"
        run(*spawner, controller, "-c", manager, "-p", file)
        yield client


@contextmanager
def spinning(client):
    finished = threading.Event()
    with ThreadPoolExecutor() as pool:
        pool.submit(client.spin_until, finished.is_set, 10 * START_TIMEOUT)
        try:
            yield
        finally:
            finished.set()


def switch(client, **change):
    request = SwitchController.Request(strictness=SwitchController.Request.STRICT, **change)
    request.timeout.sec = 10
    assert client.call(SwitchController, "controller_manager/switch_controller", request).ok


def driving(folder, client, states="joint_states"):
    theirs = client.get_namespace()
    topics = {"commands": "forward_position_controller/commands", "states": states}
    topics = {key: f"{theirs}/{topic}" for key, topic in topics.items()}
    file = settings_file(folder, **topics, connect_timeout=60, limits=PATIENT)
    arguments = {"hardware": "ros2_control", "hardware_settings": file}
    return launched("arm_bringup", "arm.launch.py", arm=SCARA, rviz=False, **arguments)


@pytest.fixture(scope="module")
def ours():
    with launched("arm_bringup", "arm.launch.py", arm=SCARA, rviz=False) as launch:
        yield launch


def test_an_inactive_forward_controller_fails_the_move_and_its_return_moves_nothing(tmp_path):
    forward = ["forward_position_controller"]
    with managed(tmp_path, *forward) as client, driving(tmp_path, client) as launch:
        arm = launch.arm
        arm.enable()
        arm.move_joint(START + 0.05)
        switch(client, deactivate_controllers=forward)
        with pytest.raises(ArmError, match="forward_position_controller is inactive"):
            arm.move_joint(START)
        tape = Tape(arm)
        switch(client, activate_controllers=forward)
        wait_until(lambda: recovered(arm))
        arm.enable()
        assert abs(tape.ticks.position - (START + 0.05)).max() < 1e-3
        arm.move_joint(START)
        assert arm.joints == pytest.approx(START, abs=1e-3)


def test_angles_that_come_wrapped_are_followed_past_half_a_turn(tmp_path):
    """Mock hardware does not wrap them as ros2_kortex does, so this client does."""
    with managed(tmp_path, "forward_position_controller") as client:
        wrapped = client.create_publisher(JointState, "wrapped", 1)

        def wrap(state):
            state.position = np.angle(np.exp(1j * np.array(state.position))).tolist()
            wrapped.publish(state)

        client.create_subscription(JointState, "joint_states", wrap, 1)
        with spinning(client), driving(tmp_path, client, "wrapped") as launch:
            launch.arm.enable()
            for angle in 3.6, 2.8:
                launch.arm.move_joint([*START[:3], angle], 0.2)
                assert launch.arm.joints[3] == pytest.approx(angle, abs=1e-3)


def turn(client, angle, velocity=0.0):
    """How far a goal turns joint_4, or None if it is rejected.

    The stock controller may relabel the joint by a whole turn, which is no motion.
    """
    states = client.listen(JointState, "joint_states", 1000)
    client.spin_until(lambda: states)
    end = point(2.0, [*START[:3], angle], [0, 0, 0, velocity])
    goal = FollowJointTrajectory.Goal(trajectory=trajectory(end, names=load_arm(SCARA).joint_names))
    handle = client.send_goal(FollowJointTrajectory, ACTION, goal)
    if not handle.accepted:
        return None
    assert client.result(handle.get_result_async()).result.error_code == 0
    settled = client.get_clock().now().nanoseconds / 1e9 + 0.5
    client.spin_until(lambda: seconds(states[-1].header.stamp) > settled)
    angles = np.unwrap([state.position[state.name.index("joint_4")] for state in states])
    return angles[-1] - angles[0]


def test_our_trajectory_server_wraps_as_the_stock_one_and_ends_on_the_last_point(ours, tmp_path):
    ours.arm.move_joint(START)
    with managed(tmp_path, "arm_controller") as stock:
        for client in stock, ours.client:
            assert turn(client, 4.0) == pytest.approx(1.0, abs=1e-3)
            assert turn(client, -2.083) == pytest.approx(0.2, abs=1e-3)
        assert turn(stock, 5.0, velocity=0.8) is None
    tape = Tape(ours.arm)
    assert turn(ours.client, 5.0, velocity=0.8) == pytest.approx(0.8, abs=1e-3)
    tape.stop()
    assert tape.ticks.position[:, 3].max() == pytest.approx(5.0, abs=2e-3)


def test_ros2_control_lists_our_arm(ours):
    require_packages("ros2controlcli")
    manager = f"{ours.namespace}/controller_manager"
    listed = run("ros2", "control", "list_controllers", "--claimed-interfaces", "-c", manager)
    assert all(word in listed for word in ("arm_controller", TYPES["arm_controller"], "active"))
    assert "joint_4/position" in listed and "inactive" not in listed


def test_the_parallel_gripper_takes_the_real_type():
    with launched("arm_bringup", "arm.launch.py", rviz=False) as launch:
        client, gripper = launch.client, launch.arm.model.gripper
        goal = ParallelGripperCommand.Goal(command=JointState(position=[gripper.closed]))
        name = "parallel_gripper_controller/gripper_cmd"
        handle = client.send_goal(ParallelGripperCommand, name, goal)
        assert client.result(handle.get_result_async()).result.reached_goal
        assert launch.arm.status.gripper_position == pytest.approx(gripper.closed, abs=1e-4)
