"""The controller's services and actions as a client uses them: each answer ends a job."""

import secrets
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from control_msgs.action import GripperCommand
from rclpy.action import ActionClient
from std_srvs.srv import Trigger
from unique_identifier_msgs.msg import UUID

from arm_controller.errors import RefusedError
from arm_controller.job import Job, Outcome, ended
from arm_controller.ros import messages
from arm_controller.ros.client.connection import Connection
from arm_description.errors import ArmError
from arm_interfaces import action, srv
from arm_motion import Move
from arm_motion.programs import Program

SERVICES = {
    "get_status": srv.GetStatus,
    "set_override": srv.SetValue,
    "set_payload": srv.SetValue,
    "set_cycles": srv.SetValue,
    "set_output": srv.SetOutput,
    "set_obstacles": srv.SetObstacles,
    "set_loop": srv.SetLoop,
    "set_feed_forward": srv.SetFeedForward,
    "inject_fault": srv.InjectFault,
    "jog": srv.Jog,
    "order": srv.Order,
    "get_cell": srv.GetCell,
    "set_cell": srv.SetCell,
    "reset_cell": srv.ResetCell,
    "force_input": srv.ForceInput,
    "get_variables": srv.GetVariables,
    # Each has a queue of its own, in which no other order can crowd it out.
    "stop": Trigger,
    "estop": Trigger,
}
_ACTIONS = {
    "move": (action.MoveInCell, "arm_controller/move_in_cell"),
    "run": (action.RunProgramFile, "arm_controller/run_program_file"),
    "grip": (GripperCommand, "gripper_controller/gripper_cmd"),
}
_CLOSING_TIME = 5.0  # s for this client's motions to stop

#: Turns an answer into how the job ended.
Reading = Callable[[Any], Outcome | ArmError]


class Rejected(RefusedError):
    """A goal was turned down with no reason, as only the gripper's standard action does."""


class Requests:
    """They reach the controller in the order in which they were made."""

    def __init__(self, connection: Connection) -> None:
        self._link = connection
        self._name = list(secrets.token_bytes(8))  # with which the id of each goal begins
        self._motions: set[Job] = set()
        connection.do(self._open_clients).result()

    def _open_clients(self) -> None:
        node = self._link.node
        self._services: dict[str, Any] = {
            name: node.create_client(kind, f"arm_controller/{name}")
            for name, kind in SERVICES.items()
        }
        self._actions: dict[str, Any] = {
            name: ActionClient(node, *each) for name, each in _ACTIONS.items()
        }

    def _is_served(self, *, gripper: bool) -> bool:
        actions = (each for name, each in self._actions.items() if gripper or name != "grip")
        services = all(each.service_is_ready() for each in self._services.values())
        return services and all(each.server_is_ready() for each in actions)

    def _request(self, name: str, request: Any) -> "Future[Any]":
        return self._link.do(lambda: self._services[name].call_async(request))

    def _call(self, name: str, /, **fields: Any) -> "Future[Any]":
        return self._request(name, SERVICES[name].Request(**fields))

    def _ask(self, name: str, /, **fields: Any) -> Job:
        return ended(outcome_of(self._call(name, **fields).result()))

    def _get(self, name: str, **fields: Any) -> Any:
        answer = self._call(name, **fields).result()
        if answer.outcome.error:
            raise RefusedError(answer.outcome.message)
        return answer

    def _send(self, name: str, goal: Any, read: Reading) -> Job:
        def cancel() -> None:
            sent.add_done_callback(lambda _: self._link.do(sent.result().cancel_goal_async))

        def hear(message: Any) -> None:
            if name != "grip" and message.feedback.activity.step:
                job.accept()

        job, goal_id = Job(cancel), UUID(uuid=[*self._name, *secrets.token_bytes(8)])
        sent = self._link.do(lambda: self._actions[name].send_goal_async(goal, hear, goal_id))
        try:
            handle = sent.result()
        except KeyboardInterrupt:  # the goal is on its way, and must not outlive its sender
            cancel()
            with suppress(ArmError):
                self._follow(job, self._link.do(sent.result().get_result_async), read)
            raise
        if not handle.accepted:
            raise Rejected("the controller rejected the goal")
        self._follow(job, self._link.do(handle.get_result_async), read)
        return job

    def _follow(self, job: Job, answer: "Future[Any]", read: Reading) -> None:
        motions = self._motions
        motions.add(job)

        def finish() -> None:
            try:
                end = read(answer.result())
            except ArmError as error:
                end = error
            motions.discard(job)
            job.end(end)

        # On a thread of its own, as `read` and the job's callbacks may ask the controller more.
        answer.add_done_callback(lambda _: threading.Thread(target=finish, daemon=True).start())

    def _stop_motions(self) -> None:
        motions, self._motions = self._motions, set()
        with suppress(ArmError):  # the controller is gone, and its DSP has stopped the arm
            for job in tuple(motions):
                job.cancel()
            wait([job.future for job in tuple(motions)], _CLOSING_TIME)


def outcome_of(answer: Any, asked: Sequence[Move] | Program = ()) -> Outcome | ArmError:
    """Of a service's response or an action's result."""
    return messages.from_outcome(answer.outcome, asked)
