"""What ros2_control's tools ask of a controller manager, and its newer gripper action."""

import pytest
from action_msgs.msg import GoalStatus
from control_msgs.action import ParallelGripperCommand
from controller_manager_msgs.srv import ListControllers, ListControllerTypes, SwitchController
from sensor_msgs.msg import JointState

from support.trajectories import NAMES

# rqt passes over a manager that lacks any of these.
SERVICES = {
    "list_controllers",
    "list_controller_types",
    "load_controller",
    "unload_controller",
    "switch_controller",
    "reload_controller_libraries",
}


def controllers(client):
    listed = client.call(ListControllers, "controller_manager/list_controllers").controller
    return {each.name: each for each in listed}


def grip(client, **command):
    goal = ParallelGripperCommand.Goal(command=JointState(**command))
    name = "parallel_gripper_controller/gripper_cmd"
    handle = client.send_goal(ParallelGripperCommand, name, goal)
    return client.result(handle.get_result_async()) if handle.accepted else None


def test_the_arm_is_listed_as_rqt_looks_for_it(client, arm, namespace):
    wanted = {f"{namespace}/controller_manager/{name}" for name in SERVICES}
    client.spin_until(lambda: wanted <= dict(client.get_service_names_and_types()).keys())
    listed = controllers(client)["arm_controller"]
    assert "JointTrajectoryController" in listed.type and listed.state == "active"
    assert [each.split("/")[-2] for each in listed.claimed_interfaces] == NAMES
    types = client.call(ListControllerTypes, "controller_manager/list_controller_types")
    assert listed.type in types.types
    arm.disable()
    assert [each.state for each in controllers(client).values()] == ["inactive"] * 3


def test_a_switch_is_refused(client, arm):
    request = SwitchController.Request(deactivate_controllers=["arm_controller"])
    assert not client.call(SwitchController, "controller_manager/switch_controller", request).ok
    assert arm.status.state == "ready"


def test_the_parallel_gripper_arrives_or_stalls_at_the_effort_given(client, arm):
    gripper = arm.model.gripper
    arm.inject("object", value=0.01)
    end = grip(client, name=[gripper.joint], position=[gripper.closed], effort=[12.0])
    assert (end.status, end.result.stalled) == (GoalStatus.STATUS_SUCCEEDED, True)
    state = end.result.state
    assert (state.name, state.position[0], abs(state.effort[0])) == ([gripper.joint], 0.01, 12)
    arm.inject("object", value=0.0)
    end = grip(client, position=[gripper.open]).result
    assert end.reached_goal and end.state.position[0] == pytest.approx(gripper.open, abs=1e-4)


@pytest.mark.parametrize(
    "command",
    [{}, {"position": [0.0, 0.0]}, {"name": ["joint_1"], "position": [0.0]}, {"position": [1.0]}],
)
def test_a_bad_goal_for_the_parallel_gripper_is_rejected(client, arm, command):
    assert grip(client, **command) is None
