"""The action servers: each goal is one job of the host's."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup

from arm_controller.backend import RunOptions
from arm_controller.errors import StoppedError
from arm_controller.ipc import Host
from arm_controller.ipc.scripts.playback import Unparsed
from arm_controller.job import Job, ended
from arm_controller.ros.messages import activity_message, outcome_message
from arm_controller.ros.moves import from_moves
from arm_controller.ros.relay import client_name
from arm_controller.status import Status
from arm_description.ros import ArmNode
from arm_interfaces.action import Move, MoveInCell, RunProgram, RunProgramFile
from arm_interfaces.msg import CellMove
from arm_motion.programs import Program


class JobAction(ABC):
    """The job starts before the goal is answered, so a client's next request finds it running."""

    TYPE: ClassVar[Any]
    NAME: ClassVar[str]

    def __init__(self, node: ArmNode, host: Host) -> None:
        self._node, self._host = node, host
        self._accepted: Job | None = None
        self._jobs: dict[bytes, tuple[ServerGoalHandle, Job]] = {}
        self._server = ActionServer(
            node,
            self.TYPE,
            self.NAME,
            self._execute,
            goal_callback=self._consider,
            handle_accepted_callback=self._adopt,
            cancel_callback=self._cancel,
            callback_group=ReentrantCallbackGroup(),
        )

    @abstractmethod
    def start(self, goal: Any) -> Job:
        """Raising rejects the goal."""

    @abstractmethod
    def result(self, job: Job, cancelled: bool) -> Any: ...

    @abstractmethod
    def feedback(self, status: Status) -> Any: ...

    @property
    def busy(self) -> bool:
        return bool(self._jobs)

    def destroy(self) -> None:
        """A node does not do this for its action servers, and DDS would leave files behind."""
        self._server.destroy()

    def report(self, status: Status) -> None:
        """Publish feedback. Any thread may."""
        for handle, job in tuple(self._jobs.values()):
            if not job.done:
                handle.publish_feedback(self.feedback(status))

    def _consider(self, goal: Any) -> GoalResponse:
        try:
            self._accepted = self.start(goal)
        except Exception as error:
            reason = outcome_message(error).message
            self._node.get_logger().warning(f"{self.NAME} rejected a goal: {reason}")
            return GoalResponse.REJECT
        return GoalResponse.ACCEPT

    def _adopt(self, handle: ServerGoalHandle) -> None:
        assert self._accepted
        self._accepted.client = client_name(handle.goal_id.uuid)
        self._jobs[_key(handle)] = handle, self._accepted
        handle.execute()

    def _cancel(self, handle: ServerGoalHandle) -> CancelResponse:
        if entry := self._jobs.get(_key(handle)):
            entry[1].cancel()
        return CancelResponse.ACCEPT

    async def _execute(self, handle: ServerGoalHandle) -> Any:
        job = self._jobs[_key(handle)][1]
        await self._node.finished(job.accepted)
        if not job.done:  # at once, as a client may be waiting to hear that it is under way
            handle.publish_feedback(self.feedback(self._host.status()))
        await self._node.finished(job.future)
        del self._jobs[_key(handle)]
        error = job.future.exception()
        cancelled = handle.is_cancel_requested and type(error) is StoppedError
        if error is None:
            handle.succeed()
        elif cancelled:
            handle.canceled()
        else:
            handle.abort()
        return self.result(job, cancelled)


class _OwnAction(JobAction):
    """A rejection can give no reason, so these accept every goal, and abort with one."""

    @abstractmethod
    def begin(self, goal: Any) -> Job: ...

    def start(self, goal: Any) -> Job:
        try:
            return self.begin(goal)
        except Exception as error:
            return ended(error)

    def result(self, job: Job, cancelled: bool) -> Any:
        return self.TYPE.Result(outcome=outcome_message(job.future))

    def feedback(self, status: Status) -> Any:
        return self.TYPE.Feedback(activity=activity_message(status.activity))


class MoveAction(_OwnAction):
    TYPE, NAME = Move, "~/move"

    def begin(self, goal: Move.Goal) -> Job:
        return self._host.move(from_moves([CellMove(step=each) for each in goal.moves]))


class CellMoveAction(_OwnAction):
    TYPE, NAME = MoveInCell, "~/move_in_cell"

    def begin(self, goal: MoveInCell.Goal) -> Job:
        return self._host.move(from_moves(goal.moves))


class ProgramAction(_OwnAction):
    """It tells `on_start` of each program that passes its checks."""

    TYPE, NAME = RunProgram, "~/run_program"

    def __init__(
        self, node: ArmNode, host: Host, on_start: Callable[[Program | None], None]
    ) -> None:
        super().__init__(node, host)
        self._on_start = on_start

    def source(self, goal: RunProgram.Goal) -> Unparsed:
        return Unparsed(goal.text, goal.name)

    def begin(self, goal: RunProgram.Goal) -> Job:
        text = self.source(goal)
        options = RunOptions(goal.first_step or None, goal.cycles, goal.single_step, goal.approach)
        job = self._host.run(text, options)

        def show(_: object) -> None:
            if not job.done:
                self._on_start(text.program)

        job.accepted.add_done_callback(show)
        return job


class ProgramFileAction(ProgramAction):
    TYPE, NAME = RunProgramFile, "~/run_program_file"

    def source(self, goal: RunProgramFile.Goal) -> Unparsed:
        return Unparsed(goal.text, goal.name, goal.path or None)


def _key(handle: ServerGoalHandle) -> bytes:
    return bytes(handle.goal_id.uuid)
