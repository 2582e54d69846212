"""MoveIt's side of the conversation, played over DDS."""

import time

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from arm_description.ros import seconds
from support.trajectories import NAMES, ending, point, send, trajectory

FIRST = np.eye(6)[0]


@pytest.fixture(scope="module")
def states(client):
    return client.listen(JointState, "joint_states")


def current_state(client, states):
    """One that is stamped at or after now, as MoveIt's state monitor waits for."""
    now = time.time()
    client.spin_until(lambda: states and seconds(states[-1].header.stamp) >= now)
    return states[-1]


def plan(model, start, goal):
    """Time-optimal, right at the limits, and resampled every 0.1 s."""
    distance = np.abs(goal - start).clip(1e-9)
    top, rate = (model.max_velocity / distance).min(), (model.max_acceleration / distance).min()
    ramp = min(top / rate, rate**-0.5)
    total = ramp + 1 / (rate * ramp)
    points = []
    for t in [*np.arange(0, total - 1e-6, 0.1), total]:
        rising, falling = min(t, ramp), max(t - total + ramp, 0)
        share = rate * ((rising**2 - falling**2) / 2 + ramp * (t - rising))
        speed = rate * (rising - falling) + 1e-4 * (t == total)
        change = rate * (int(t < ramp) - int(falling > 0))
        way = goal - start
        points.append(point(t, start + share * way, speed * way, change * way))
    return trajectory(*points), total


def grip(client, position):
    goal = GripperCommand.Goal()
    goal.command.position = position
    handle = client.send_goal(GripperCommand, "gripper_controller/gripper_cmd", goal)
    return client.result(handle.get_result_async()) if handle.accepted else None


def test_joint_states_are_fresh_and_whole_at_100_hz(client, arm, states):
    state = current_state(client, states)
    assert state.name == [*NAMES, "gripper_joint"]
    assert len(state.position) == len(state.velocity) == len(state.effort) == 7
    assert state.effort[1] != 0
    count = len(states)
    client.spin_until(lambda: len(states) > count + 50)
    periods = np.diff([seconds(each.header.stamp) for each in states[count:]])
    assert np.median(periods) == pytest.approx(0.01, abs=0.002) and periods.min() > 0


def test_back_to_back_plans_end_inside_the_duration_monitor(client, arm, states):
    rng, model = np.random.default_rng(0), arm.model
    for _ in range(4):
        start = np.array(current_state(client, states).position[:6]) + rng.choice([-0.01, 0.01], 6)
        goal = model.home + rng.uniform(-0.6, 0.6, 6)
        message, duration = plan(model, start, goal)
        began = arm.status.time
        assert ending(client, send(client, message))[0] == GoalStatus.STATUS_SUCCEEDED
        assert arm.status.time - began < 1.1 * duration + 0.5
        assert np.abs(current_state(client, states).position[:6] - goal).max() < 1e-4


def test_a_joint_at_its_limit_is_never_reported_beyond_it(client, arm, states):
    model = arm.model
    goal = np.where(np.arange(6) == 4, model.lower, model.home)
    first = len(states)
    assert ending(client, send(client, plan(model, model.home, goal)[0]))[1] == 0
    current_state(client, states)
    lowest = min(state.position[4] for state in states[first:])
    assert model.lower[4] <= lowest < model.lower[4] + 1e-4


def test_the_gripper_closes_to_its_limit_or_stalls(client, arm, states):
    gripper = arm.model.gripper
    end = grip(client, gripper.closed)
    assert (end.status, end.result.reached_goal) == (GoalStatus.STATUS_SUCCEEDED, True)
    assert gripper.closed <= current_state(client, states).position[6] < gripper.closed + 1e-4
    grip(client, gripper.open)
    arm.inject("object", value=0.01)
    end = grip(client, gripper.closed).result
    assert (end.stalled, end.reached_goal, end.position) == (True, False, 0.01)
    arm.inject("object", value=0.0)
    assert grip(client, 1.0) is None and grip(client, gripper.open).result.reached_goal


def test_a_servo_stream_is_followed_and_braked_when_it_stops_abruptly(client, arm):
    topic = client.publisher(JointTrajectory, "arm_controller/joint_trajectory")
    home, began, speed = arm.model.home, time.time(), 0.2
    while (now := time.time() - began) < 1.0:
        times = np.arange(-2, 10) * 0.01
        window = (
            point(t + 0.02, home + speed * max(now + t, 0) * FIRST, speed * FIRST) for t in times
        )
        topic.publish(trajectory(*window, starts_in=-0.02))
        time.sleep(0.01)
    client.spin_until(lambda: arm.status.state == "ready")
    assert 0.1 < arm.joints[0] < speed * 1.09 + 0.005
    assert not arm.status.command_velocity.any()
