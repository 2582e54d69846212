"""The real move_group's scene, Pilz's blends and MoveIt Servo, on industrial6."""

import re

import numpy as np
import pytest
import yaml
from ament_index_python import get_package_prefix
from control_msgs.msg import JointJog
from geometry_msgs.msg import PoseStamped, TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from arm_description.poses import pose_from_rpy
from arm_kinematics import Box, Collisions
from support.controller import Tape, tidy
from support.corners import corners
from support.processes import ROOT
from support.stock import interrupted, launched_with_moveit, require_packages, stock_node
from support.trajectories import ending, point, send, trajectory

require_packages("moveit_ros_move_group", "moveit_planners_ompl", "pilz_industrial_motion_planner")

from moveit_configs_utils import MoveItConfigsBuilder  # noqa: E402
from moveit_msgs.action import MoveGroupSequence  # noqa: E402
from moveit_msgs.msg import MotionSequenceItem, ServoStatus  # noqa: E402
from moveit_msgs.srv import GetPositionIK, ServoCommandType  # noqa: E402

from support.move_group import PILZ, SUCCESS, MoveIt, apart  # noqa: E402


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with launched_with_moveit(
        "industrial6", tmp_path_factory.mktemp("unused"), rviz=False
    ) as launch:
        yield MoveIt(launch)
    assert "Traceback" not in launch.output and "refused the floor" not in launch.output


@pytest.fixture
def moveit(running):
    tidy(running.arm)
    running.client.spin_until(lambda: running.scene_objects() == {"controller:floor"})
    return running


def down_at(*xyz):
    return pose_from_rpy(xyz, (np.pi, 0, 0))


def test_moveit_keeps_out_of_the_floor(moveit):
    arm = moveit.arm
    below = arm.kinematics.ik(down_at(0.4, 0, -0.05))
    assert "controller:floor" in moveit.touches(below)
    assert moveit.move(below, PILZ) != SUCCESS
    arm.move_joint(down_at(0.4, 0, 0.25))
    fraction, code = moveit.follow_line(down_at(0.4, 0, -0.05))
    assert 0.2 < fraction < 0.9 and code == SUCCESS
    assert Collisions(moveit.model).contact(arm.joints) is None


def test_our_planner_leaves_a_floor_that_a_trajectory_went_into(moveit):
    arm = moveit.arm
    below = arm.kinematics.ik(down_at(0.4, 0, -0.05))
    goal = trajectory(point(4.0, below, np.zeros(6)))
    assert ending(moveit.client, send(moveit.client, goal))[1] == 0
    arm.move_line(down_at(0.4, 0, 0.25))
    assert moveit.move(moveit.model.home) == SUCCESS


def test_moveit_goes_round_our_obstacles(moveit):
    arm, turn = moveit.arm, np.eye(6)[0]
    left, middle, right = (moveit.model.home + angle * turn for angle in (0.9, 0, -0.9))
    arm.move_joint(left)
    post = Box("post", np.full(3, 0.1), arm.kinematics.fk(middle))
    arm.set_obstacles([post])
    moveit.client.spin_until(lambda: "controller:post" in moveit.touches(middle))
    assert moveit.move(right, PILZ) != SUCCESS
    tape = Tape(arm)
    assert moveit.move(right) == SUCCESS
    tape.stop()
    # MoveIt checks a path at intervals, so it may graze an edge between two.
    core = Box("core", post.size - 0.02, post.pose)
    assert Collisions(moveit.model, [core]).first_contact(tape.ticks.position) is None


def test_our_compute_ik_answers_as_move_groups_for_a_tf_frame_and_an_obstacle(moveit):
    client, arm = moveit.client, moveit.arm
    place = ["--x", "0.4", "--y", "0.2", "--z", "0.3", "--roll", str(np.pi)]
    frames = ["--frame-id", moveit.model.root, "--child-frame-id", "bench"]
    request = GetPositionIK.Request()
    request.ik_request.group_name, request.ik_request.avoid_collisions = "arm", True
    request.ik_request.timeout.sec = 1
    request.ik_request.pose_stamped = PoseStamped(header=Header(frame_id="bench"))

    def answers(code):
        names = "compute_ik", "arm_kinematics/compute_ik"
        both = [client.call(GetPositionIK, name, request) for name in names]
        return all(each.error_code.val == code for each in both) and both

    program = f"{get_package_prefix('tf2_ros')}/lib/tf2_ros/static_transform_publisher"
    with interrupted([program, *place, *frames]):
        for answer in client.spin_until(lambda: answers(SUCCESS), 60):
            reached = arm.kinematics.fk(answer.solution.joint_state.position[:6])
            assert np.allclose(reached, down_at(0.4, 0.2, 0.3), atol=1e-4)
        arm.set_obstacles([Box("crate", np.full(3, 0.1), down_at(0.4, 0.2, 0.3))])
        client.spin_until(lambda: answers(-31), 60)


def blend(moveit, poses, planner, scaling, *, plan_only):
    """Pilz's error code for the way from the first pose through the others."""
    first, *others = (moveit.arm.kinematics.ik(pose, moveit.model.home) for pose in poses)
    goal = MoveGroupSequence.Goal()
    goal.planning_options.plan_only = plan_only
    items = goal.request.items = [
        MotionSequenceItem(req=moveit.request(q, (PILZ[0], planner), scaling), blend_radius=0.05)
        for q in others
    ]
    items[-1].blend_radius = 0.0
    if plan_only:
        names = moveit.model.joint_names
        items[0].req.start_state.joint_state = JointState(name=names, position=list(first))
    else:
        moveit.arm.move_joint(first)
        moveit.await_state()
    handle = moveit.client.send_goal(MoveGroupSequence, "sequence_move_group", goal)
    return moveit.finish(handle).response.error_code.val


# A PTP at full speed is at the joints' limits already, whatever they are, so Pilz blends none.
@pytest.mark.parametrize(("planner", "scaling"), [("LIN", 1.0), ("PTP", 0.25)])
def test_pilz_blends_every_corner(moveit, planner, scaling):
    for number, poses in enumerate(corners(30)):
        assert blend(moveit, poses, planner, scaling, plan_only=number >= 3) == SUCCESS, number
        assert number >= 3 or np.allclose(moveit.arm.pose, poses[-1], atol=1e-3)


def test_servo_streams_twists_and_joint_jogs(moveit, tmp_path):
    require_packages("moveit_servo")
    client, arm, model = moveit.client, moveit.arm, moveit.model
    config = MoveItConfigsBuilder("industrial6", package_name="arm_moveit_config")
    parameters = config.planning_pipelines(pipelines=["ompl"]).to_moveit_configs().to_dict()
    manual = (ROOT / "docs/moveit.md").read_text("utf-8")
    parameters |= yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.S)[1])

    def stream(kind, topic, message, far_enough):
        switch = ServoCommandType.Request(command_type=kind)
        assert client.call(ServoCommandType, "servo_node/switch_command_type", switch).success
        publisher = client.publisher(type(message), f"servo_node/{topic}")

        def command():
            message.header.stamp = client.get_clock().now().to_msg()
            publisher.publish(message)

        timer = client.create_timer(0.02, command)
        client.spin_until(far_enough, 60)
        client.destroy_timer(timer)
        client.spin_until(lambda: arm.status.state == "ready")

    with stock_node("moveit_servo", "servo_node", moveit.launch.namespace, tmp_path, parameters):
        statuses = client.listen(ServoStatus, "servo_node/status")
        client.spin_until(lambda: statuses, 120)
        start, twist = arm.pose, TwistStamped(header=Header(frame_id=model.root))
        twist.twist.linear.y = 0.05
        stream(
            ServoCommandType.Request.TWIST, "delta_twist_cmds", twist, lambda: arm.pose[1, 3] > 0.1
        )
        assert arm.pose[[0, 2], 3] == pytest.approx(start[[0, 2], 3], abs=5e-3)
        before, jog = arm.joints, JointJog(joint_names=["joint_1"], velocities=[-0.3])
        stream(
            ServoCommandType.Request.JOINT_JOG,
            "delta_joint_cmds",
            jog,
            lambda: arm.joints[0] < -0.2,
        )
        assert apart(model, arm.joints, [arm.joints[0], *before[1:]]) < 5e-3
    assert arm.status.fault is None
