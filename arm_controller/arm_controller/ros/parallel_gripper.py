"""The gripper by ParallelGripperCommand, which succeeds GripperCommand in ros2_controllers."""

from control_msgs.action import GripperCommand, ParallelGripperCommand
from sensor_msgs.msg import JointState

from arm_controller.errors import RefusedError
from arm_controller.job import Job
from arm_controller.ros.actions import GripperAction
from arm_controller.status import Status


class ParallelGripperAction(GripperAction):
    """The fingers have one speed, so a goal's velocity is not used."""

    TYPE, NAME = ParallelGripperCommand, "parallel_gripper_controller/gripper_cmd"

    def start(self, goal: ParallelGripperCommand.Goal) -> Job:
        command, plain = goal.command, GripperCommand.Goal()
        if len(command.position) != 1 or list(command.name) not in ([], self._names):
            raise RefusedError(f"give one position, for the joint {self._names[0]}")
        plain.command.position = command.position[0]
        plain.command.max_effort = next(iter(command.effort), 0.0)
        return super().start(plain)

    def result(self, job: Job, cancelled: bool) -> ParallelGripperCommand.Result:
        plain, state = super().result(job, cancelled), self._state(self._host.status())
        return ParallelGripperCommand.Result(
            state=state, stalled=plain.stalled, reached_goal=plain.reached_goal
        )

    def feedback(self, status: Status) -> ParallelGripperCommand.Feedback:
        return ParallelGripperCommand.Feedback(state=self._state(status))

    @property
    def _names(self) -> list[str]:
        assert self._host.model.gripper
        return [self._host.model.gripper.joint]

    def _state(self, status: Status) -> JointState:
        state = JointState(
            name=self._names,
            position=[status.gripper_position],
            velocity=[status.gripper_velocity],
            effort=[status.gripper_effort],
        )
        state.header.stamp = self._node.get_clock().now().to_msg()
        return state
