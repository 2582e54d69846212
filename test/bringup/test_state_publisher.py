"""Our state publisher, and through it what all nodes share."""

import math
import signal

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String

from arm_bringup.stock import state_publisher_parameters
from arm_description import load_arm
from arm_description.ros import LATCHED
from arm_kinematics import Kinematics
from support.arms import real_path
from support.processes import Process
from support.ros import Client, Transforms, new_namespace, node_command, start_node

MODULE = "arm_bringup.ros.state_publisher"


@pytest.fixture(scope="module")
def client():
    namespace = new_namespace()
    with start_node(MODULE, namespace, arm="desktop6", prefix="a_"), Client(namespace) as client:
        yield client


def test_a_late_subscriber_gets_the_description(client):
    descriptions = client.listen(String, "robot_description", LATCHED)
    assert client.spin_until(lambda: descriptions)[0].data == load_arm("desktop6", prefix="a_").urdf


def test_tf_places_every_link_as_fk_does_with_the_states_stamp(client):
    model = load_arm("desktop6", prefix="a_")
    q, gripper = [0.3, -1.0, 0.4, -2.0, 0.6, 4.0], {"a_gripper_joint": 0.004}
    state = JointState(
        header=Header(stamp=Time(sec=5)),
        name=[*model.joint_names, *gripper],
        position=[*q, *gripper.values()],
    )
    transforms = Transforms(client)
    publisher = client.publisher(JointState, "joint_states")

    def all_links_are_placed():
        publisher.publish(state)
        publisher.publish(JointState(name=["a_joint_1"], position=[math.nan]))
        publisher.publish(JointState(name=["a_joint_1"]))
        return transforms.newest.keys() >= set(model.links[1:])

    client.spin_until(all_links_are_placed)
    for link, expected in Kinematics(model).frames(q, others=gripper).items():
        assert np.allclose(transforms.pose(link), expected, atol=1e-12), link
    assert transforms.newest["a_link_1"].header.stamp == Time(sec=5)


def test_a_joint_that_no_state_names_has_no_transform():
    namespace = new_namespace()
    with start_node(MODULE, namespace, prefix="b_"), Client(namespace) as client:
        transforms, topic = Transforms(client), client.publisher(JointState, "joint_states")
        state = JointState(name=["b_joint_1"], position=[0.0])
        client.spin_until(lambda: topic.publish(state) or "b_link_1" in transforms.newest)
        assert "b_link_2" not in transforms.newest


def test_every_link_of_an_arm_with_idle_joints_has_a_transform():
    path, namespace = real_path("kinova_j2n6s300"), new_namespace()
    model = load_arm(path)
    with (
        start_node(MODULE, namespace, arm=path),
        start_node("arm_controller.ros.node", namespace, arm=path),
        Client(namespace) as client,
    ):
        transforms, states = Transforms(client), client.listen(JointState, "joint_states")
        state = client.spin_until(lambda: states)[0]
        assert state.name[:7] == [*model.joint_names, model.gripper.joint]
        assert set(state.name) == {joint.name for joint in model.joints if joint.independent}
        assert len(state.name) == len(state.position) == len(state.velocity) == len(state.effort)
        client.spin_until(lambda: transforms.newest.keys() >= set(model.links[1:]))


def test_the_stock_publisher_is_told_to_pass_on_every_state():
    """It drops a state whose stamp is less than a period, in whole milliseconds, after the last."""
    told = {"publish_frequency": 20.0} | state_publisher_parameters(load_arm("simple3"))
    period, passed = int(1000 / told["publish_frequency"]), [-math.inf]
    for stamp in 10 * np.arange(100) + np.random.default_rng(0).normal(0, 0.1, 100):
        if told.get("ignore_timestamp") or stamp >= passed[-1] + period:
            passed.append(stamp)
    assert len(passed[1:]) == 100


@pytest.mark.parametrize(("name", "value"), [("use_sim_time", True), ("arm", "simple3")])
def test_a_running_node_refuses_what_it_could_not_honour(client, name, value):
    request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
    (result,) = client.call(SetParameters, "robot_state_publisher/set_parameters", request).results
    assert not result.successful
    assert name in result.reason


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"use_sim_time": "true"}, "use_sim_time is not supported"),
        ({"arm": "industrial7"}, "industrial6"),
        ({"prefix": 1}, "prefix must be a str"),
    ],
)
def test_a_node_that_cannot_start_says_why_in_one_line(parameters, words):
    with Process(node_command(MODULE, **parameters)) as node:
        assert node.finish() == 1
    (line,) = node.output.splitlines()
    assert words in line


def test_xacro_arguments_arrive_as_typed_and_sigint_is_a_clean_end(tmp_path):
    path = tmp_path / "stick.xacro"
    path.write_text("""<robot name="stick" xmlns:xacro="http://www.ros.org/wiki/xacro">
      <link name="ground"/> <link name="stick_$(arg long)"/>
      <joint name="hinge" type="continuous">
        <parent link="ground"/> <child link="stick_$(arg long)"/> <origin xyz="0 0 $(arg z)"/>
      </joint></robot>""")
    namespace, args = new_namespace(), {"args.long": "true", "args.z": 0.25}
    with start_node(MODULE, namespace, arm=path, **args) as node, Client(namespace) as client:
        descriptions = client.listen(String, "robot_description", LATCHED)
        urdf = client.spin_until(lambda: descriptions)[0].data
        assert (node.finish(signal.SIGINT), node.output) == (0, "")
    assert urdf == load_arm(path, args={"long": "true", "z": "0.25"}).urdf
