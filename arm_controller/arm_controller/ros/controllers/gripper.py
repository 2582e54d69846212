"""The gripper by GripperCommand, and by ParallelGripperCommand, which succeeds it."""

import math

from control_msgs.action import GripperCommand, ParallelGripperCommand
from sensor_msgs.msg import JointState

from arm_controller.errors import RefusedError
from arm_controller.job import Job
from arm_controller.ros.actions import JobAction
from arm_controller.status import Status


class GripperAction(JobAction):
    """A gripper that stalls has gripped something, so that goal too succeeds."""

    TYPE, NAME = GripperCommand, "gripper_controller/gripper_cmd"

    def start(self, goal: GripperCommand.Goal) -> Job:
        effort = goal.command.max_effort
        if math.isnan(effort):
            raise RefusedError("the gripper's effort is NaN")
        return self._host.grip(goal.command.position, effort if effort > 0 else None)

    def result(self, job: Job, cancelled: bool) -> GripperCommand.Result:
        status, done = self._host.status(), job.future.exception() is None
        stalled = done and job.future.result().stalled
        return GripperCommand.Result(
            position=status.gripper_position,
            effort=status.gripper_effort,
            stalled=stalled,
            reached_goal=done and not stalled,
        )

    def feedback(self, status: Status) -> GripperCommand.Feedback:
        return GripperCommand.Feedback(
            position=status.gripper_position, effort=status.gripper_effort
        )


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
