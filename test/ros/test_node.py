"""The controller node's other topics, and its end."""

import os
import signal
import sys
import time

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.msg import JointJog
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import TwistStamped
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from arm_controller import Arm, StoppedError
from arm_description.ros import LATCHED, seconds
from arm_interfaces.action import Move, RunProgram
from arm_interfaces.msg import ControllerStatus, MoveStep, Target
from arm_motion.programs import parse_program
from support.processes import START_TIMEOUT, Process, child_named, is_running, wait_until
from support.ros import Client, new_namespace, start_node
from support.trajectories import ending, point, send, trajectory

# It can be found, but says nothing for longer than a client bears silence.
SLOW_STARTER = """
import time
from arm_controller.ros.node import ControllerNode, main

class Slow(ControllerNode):
    def __init__(self, *children):
        super().__init__(*children)
        time.sleep(7)

main(Slow)
"""


def test_a_client_waits_for_a_controller_that_is_still_starting():
    namespace = new_namespace()
    command = [sys.executable, "-c", SLOW_STARTER, "--ros-args", "-r", f"__ns:={namespace}"]
    with Process(command), Arm.connect(namespace, timeout=START_TIMEOUT) as arm:
        arm.move_joint(arm.model.home + 0.1)
        assert arm.status.command == pytest.approx(arm.model.home + 0.1)


def test_a_fault_shows_in_the_latched_status_and_in_diagnostics(client, arm, namespace):
    arm.inject("encoder_loss", "joint_4")
    statuses = client.listen(ControllerStatus, "arm_controller/status", LATCHED)
    reports = client.listen(DiagnosticArray, "/diagnostics")
    client.spin_until(lambda: statuses and statuses[-1].fault.code == "encoder_lost")
    state, timing = client.spin_until(
        lambda: next(
            (r.status for r in reports if r.status[0].level == DiagnosticStatus.ERROR), None
        )
    )
    assert state.name == f"{namespace[1:]}/arm_controller: state" and "joint_4" in state.message
    assert "99th percentile lateness (ms)" in [value.key for value in timing.values]
    refusal = client.call(Trigger, "arm_controller/enable")
    assert not refusal.success and "reset the fault first" in refusal.message
    assert client.call(Trigger, "arm_controller/reset").success


def test_the_jog_topics_move_the_arm_until_they_cease(client, arm):
    joints = client.publisher(JointJog, "arm_controller/delta_joint_cmds")
    twists = client.publisher(TwistStamped, "arm_controller/delta_twist_cmds")
    down = TwistStamped()
    down.header.frame_id, down.twist.linear.z = "tool0", 0.05
    for topic, message, arrived in [
        (joints, JointJog(joint_names=["joint_1"], velocities=[0.2]), lambda: arm.joints[0] > 0.03),
        (twists, down, lambda: arm.pose[2, 3] < 0.4),
    ]:
        client.spin_until(lambda t=topic, m=message, a=arrived: t.publish(m) or a(), START_TIMEOUT)
        client.spin_until(lambda: arm.status.state == "ready")
    before = arm.status.command[5]
    joints.publish(JointJog(joint_names=["joint_6"], displacements=[-0.05]))
    client.spin_until(lambda: arm.status.command[5] == pytest.approx(before - 0.05, abs=1e-9))


def test_markers_show_the_trace_the_points_and_the_obstacles(client, arm):
    messages = client.listen(MarkerArray, "arm_controller/markers")
    client.spin_until(lambda: messages)
    text = """
      obstacles: {table: {box: [100, 100, 10], xyz: [400, 0, 50]}}
      points: {a: {xyz: [410, 60, 410]}}
      steps: [{move_line: {to: a, speed: 100}}]"""
    arm.run(parse_program(text))

    def newest():
        return {marker.ns: marker for message in messages for marker in message.markers}

    client.spin_until(lambda: "trace" in newest() and newest()["trace"].points[-1].y > 0.055)
    assert (newest()["names"].text, newest()["obstacles"].scale.z) == ("a", 0.01)


@pytest.mark.parametrize(
    ("kind", "name", "goal", "words"),
    [
        (Move, "move", Move.Goal(moves=[MoveStep(kind="lien")]), "did you mean 'line'"),
        (Move, "move", Move.Goal(moves=[MoveStep(kind="arc", targets=[Target()])]), "2 targets"),
        (
            Move,
            "move",
            Move.Goal(moves=[MoveStep(kind="joint", targets=[Target()])]),
            "needs joints",
        ),
        (RunProgram, "run_program", RunProgram.Goal(text="steps: [{wiat: 1}]"), "program:1"),
    ],
)
def test_our_actions_abort_with_the_reason(client, arm, kind, name, goal, words):
    end = client.result(client.send_goal(kind, f"arm_controller/{name}", goal).get_result_async())
    assert end.status == GoalStatus.STATUS_ABORTED and words in end.result.outcome.message


def test_a_dead_dsp_aborts_the_goal_and_silences_joint_states_and_a_dead_node_its_clients():
    namespace = new_namespace()
    with (
        start_node("arm_controller.ros.node", namespace, arm="simple3", publish_rate=50.0) as node,
        Client(namespace) as client,
        Arm.connect(namespace) as arm,
    ):
        states, names = client.listen(JointState, "joint_states"), list(arm.model.joint_names)
        handle = send(client, trajectory(point(20, arm.model.home + 0.5), names=names))
        client.spin_until(lambda: states and states[-1].velocity[0] > 0)
        dsp, relay = (child_named(node.pid, name) for name in ("arm_dsp", "arm_relay"))
        os.kill(dsp, signal.SIGKILL)
        status, _, text = ending(client, handle)
        assert status == GoalStatus.STATUS_ABORTED and "the DSP has stopped" in text
        noticed = time.time()
        statuses = client.listen(ControllerStatus, "arm_controller/status")
        client.spin_until(lambda: len(statuses) >= 2)
        assert max(seconds(state.header.stamp) for state in states) < noticed
        assert np.median(np.diff([seconds(state.header.stamp) for state in states])) > 0.01

        node.kill()
        with pytest.raises(StoppedError, match="stopped answering"):
            arm.stop()
        wait_until(lambda: not is_running(dsp) and not is_running(relay))
