"""What the stock joint trajectory controller offers: its action, its topics and its scaling."""

from collections.abc import Sequence
from typing import Any

from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance, JointTrajectoryControllerState, SpeedScalingFactor
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from arm_controller.errors import FaultError, RefusedError
from arm_controller.ipc import Host
from arm_controller.ipc.following import Goal, Tolerance, ToleranceError
from arm_controller.ipc.following.goal import TrajectoryPoint
from arm_controller.job import Job
from arm_controller.ros.actions import JobAction
from arm_controller.ros.messages import floats
from arm_controller.status import Status
from arm_description.ros import LATCHED, ArmNode, seconds

Result = FollowJointTrajectory.Result


class TrajectoryAction(JobAction):
    TYPE, NAME = FollowJointTrajectory, "~/follow_joint_trajectory"

    def __init__(self, node: ArmNode, host: Host) -> None:
        super().__init__(node, host)
        self._state = node.create_publisher(JointTrajectoryControllerState, "~/controller_state", 1)
        # Only the newest message of a stream counts.
        node.subscribe(JointTrajectory, "~/joint_trajectory", self._on_trajectory, 1)
        node.subscribe(SpeedScalingFactor, "~/speed_scaling_input", self._on_scaling, LATCHED)

    def start(self, goal: FollowJointTrajectory.Goal) -> Job:
        if goal.multi_dof_trajectory.points:
            raise RefusedError("the arm has no multi-DOF joints")
        return self._follow(
            goal.trajectory,
            path_tolerance=_tolerances(goal.path_tolerance),
            goal_tolerance=_tolerances(goal.goal_tolerance),
            goal_time_tolerance=seconds(goal.goal_time_tolerance),
        )

    def result(self, job: Job, cancelled: bool) -> FollowJointTrajectory.Result:
        match error := job.future.exception():
            case None:
                return Result(error_string="the goal was reached")
            case ToleranceError(kind="goal"):
                code = Result.GOAL_TOLERANCE_VIOLATED
            case ToleranceError():
                code = Result.PATH_TOLERANCE_VIOLATED
            case FaultError(fault=fault) if fault.code == "following_error":
                code = Result.PATH_TOLERANCE_VIOLATED
            case _:
                code = Result.SUCCESSFUL if cancelled else Result.INVALID_GOAL
        return Result(error_code=code, error_string=str(error))

    def feedback(self, status: Status) -> FollowJointTrajectory.Feedback:
        desired, actual, error, index = self._points()
        message = FollowJointTrajectory.Feedback(desired=desired, actual=actual, error=error)
        return self._completed(message, index=index)

    def report(self, status: Status) -> None:
        super().report(status)
        if self._state.get_subscription_count():
            desired, actual, error, _ = self._points()
            message = JointTrajectoryControllerState(
                reference=desired, feedback=actual, error=error
            )
            message.output.positions = floats(status.command)
            self._state.publish(self._completed(message, speed_scaling_factor=status.override))

    def _points(self) -> tuple[Any, Any, Any, int]:
        with self._host.executive.lock:
            status = self._host.status()
            position, velocity, index = self._host.following.desired()
        return (
            _point(position, velocity),
            _point(status.position, status.velocity),
            _point(position - status.position, velocity - status.velocity),
            index,
        )

    def _completed(self, message: Any, **in_some_distributions: Any) -> Any:
        message.header = Header(stamp=self._node.get_clock().now().to_msg())
        message.joint_names = self._host.model.joint_names
        for name, value in in_some_distributions.items():
            if hasattr(message, name):
                setattr(message, name, value)
        return message

    def _on_trajectory(self, trajectory: JointTrajectory) -> None:
        if trajectory.points:
            self._follow(trajectory, streamed=True)
        else:
            self._host.stop_following()

    def _on_scaling(self, message: SpeedScalingFactor) -> None:
        self._host.set_override(message.factor)

    def _follow(self, trajectory: JointTrajectory, **options: Any) -> Job:
        points = [
            TrajectoryPoint(
                seconds(each.time_from_start), each.positions, each.velocities, each.accelerations
            )
            for each in trajectory.points
        ]
        elapsed = self._node.age(trajectory.header)
        return self._host.follow(Goal(trajectory.joint_names, points, elapsed, **options))


def _tolerances(messages: Sequence[JointTolerance]) -> list[Tolerance]:
    return [Tolerance(each.name, each.position, each.velocity) for each in messages]


def _point(position: Any, velocity: Any) -> JointTrajectoryPoint:
    return JointTrajectoryPoint(positions=floats(position), velocities=floats(velocity))
