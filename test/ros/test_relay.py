"""Orders are served apart from goals, and keep their order with them all the same."""

import os
import signal

import numpy as np
from std_srvs.srv import Trigger

from arm_controller import Arm
from arm_description.ros.node import QUEUE_DEPTH
from arm_interfaces.srv import GetStatus, Order
from support.controller import slow_move, until
from support.processes import START_TIMEOUT, child_named, descendants, is_running, wait_until
from support.rigs import frozen, ram_of
from support.ros import Client, new_namespace, start_node
from support.trajectories import ACTION, FollowJointTrajectory, point, send, trajectory


def test_a_goal_that_a_stop_has_overtaken_never_begins(client, arm):
    home = arm.model.home
    client.result(send(client, trajectory(point(0.1, home))).get_result_async())
    client.call(GetStatus, "arm_controller/get_status")
    points = [point(t, home + 0.01 * t) for t in np.linspace(0.001, 50, 50_000)]
    goal = FollowJointTrajectory.Goal(trajectory=trajectory(*points))
    answer = client.named(ACTION).send_goal_async(goal)

    def is_reading():
        asked = client.named("arm_controller/get_status").call_async(GetStatus.Request())
        client._spinner.spin_until_future_complete(asked, 0.1)
        return not asked.done() or answer.done()

    wait_until(is_reading)
    arm.stop()
    if (handle := client.result(answer, 60)).accepted:  # it began before the stop after all
        client.result(handle.get_result_async())
    assert arm.status.state == "ready" and np.abs(arm.status.command - home).max() < 0.01
    for _ in range(QUEUE_DEPTH + 2):  # each takes a round, and motion waits for that many
        client.call(GetStatus, "arm_controller/get_status")
    arm.move_joint(home + 0.01)


def test_a_goal_straight_after_a_stop_is_taken(arm):
    for _ in range(20):
        arm.stop()
        arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)


def test_an_unknown_order_is_answered_with_the_known_ones(client):
    outcome = client.call(Order, "arm_controller/order", Order.Request(order="estp")).outcome
    assert outcome.error == "refused" and "did you mean 'estop'" in outcome.message


def test_resets_that_wait_in_line_before_an_emergency_stop_and_a_relay_that_dies():
    namespace = new_namespace()
    remap = "~/estop:=big_red_button"
    with (
        start_node("arm_controller.ros.node", namespace, remap, arm="simple3") as node,
        Client(namespace) as client,
    ):
        names = ["arm_controller/reset"] * 5 + ["big_red_button"]
        assert all(client.call(Trigger, name).success for name in reversed(names))
        children, relay = descendants(node.pid), child_named(node.pid, "arm_relay")
        with frozen(relay):
            answers = [client.named(name).call_async(Trigger.Request()) for name in names]
        assert [client.result(answer).success for answer in answers][-1]
        assert client.call(GetStatus, "arm_controller/get_status").status.state == "emergency stop"

        os.kill(relay, signal.SIGKILL)
        assert node.finish() == 1 and "serves the stops has ended" in node.output
        assert not any(map(is_running, children))


def test_a_host_that_hangs_through_many_stops_takes_motion_again():
    namespace = new_namespace()
    with (
        start_node("arm_controller.ros.node", namespace, arm="simple3") as node,
        Client(namespace) as client,
        Arm.connect(namespace, timeout=START_TIMEOUT) as arm,
    ):
        assert client.call(Trigger, "arm_controller/stop").success
        buttons, answers = ram_of(child_named(node.pid, "arm_dsp")).buttons, []
        with frozen(node.pid):
            for count in range(2, 400):  # more than the pipe to the host holds
                answers.append(client.named("arm_controller/stop").call_async(Trigger.Request()))
                wait_until(lambda count=count: buttons.presses.stop == count)
        client.result(answers[-1], 60)
        arm.stop()
        arm.move_joint(arm.model.home + 0.01)
        assert np.allclose(arm.status.command, arm.model.home + 0.01)


def test_one_clients_silence_leaves_anothers_motion_alone(arm, namespace):
    job = slow_move(arm)
    with Arm.connect(namespace, timeout=30) as other:
        other.keep_alive(0.01)
        began = arm.status.time
        until(arm, lambda: arm.status.time > began + 0.3)
        assert arm.status.state == "moving" and not job.done
