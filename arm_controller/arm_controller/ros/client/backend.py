"""The `Backend` behind `Arm.connect`."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from diagnostic_msgs.msg import DiagnosticArray
from numpy.typing import ArrayLike
from rclpy.action import ActionClient
from std_msgs.msg import String
from std_srvs.srv import Trigger
from unique_identifier_msgs.msg import UUID

from arm_controller.backend import Order, RunOptions, Variable, require_cycles
from arm_controller.checks import checked_grip, digital_line, require_timeout
from arm_controller.errors import FaultError, RefusedError, StoppedError, not_ready
from arm_controller.feed_forward import TERMS, FeedForward, switched
from arm_controller.gains.values import changed_gains
from arm_controller.job import Job, Outcome, ended
from arm_controller.ros import messages
from arm_controller.ros.client.connection import Connection
from arm_controller.ros.client.telemetry import watch
from arm_controller.ros.health import from_health
from arm_controller.ros.moves import jog_request, move_message
from arm_controller.status import Status
from arm_controller.telemetry import Sink
from arm_description.cell.model import Cell
from arm_description.cell.state import CellState
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_description.model_json import model_from_json
from arm_description.ros import LATCHED
from arm_description.tree import Tree
from arm_interfaces import action, msg, srv
from arm_kinematics import Box
from arm_kinematics.ros.boxes import box_message, from_box
from arm_kinematics.ros.cells import CellReader
from arm_motion import JointJog, Move, ToolJog
from arm_motion.jog.request import in_base
from arm_motion.programs import Program
from arm_motion.validation import checked_moves

_SERVICES = {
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
_CLOSING_TIME = 5.0  # s for this client's motions to stop

#: Turns an answer into how the job ended.
Reading = Callable[[Any], Outcome | ArmError]


def connect(namespace: str, timeout: float) -> "Client":
    connection = Connection(namespace, timeout)
    try:
        return Client(connection)
    except BaseException:
        connection.close()
        raise


class Client:
    """Requests reach the controller in the order in which they were made."""

    realtime = True

    def __init__(self, connection: Connection) -> None:
        self._link = connection
        self._name = list(secrets.token_bytes(8))
        # Not the connection's thread, so that a sink may itself ask the controller something.
        self._sinks = ThreadPoolExecutor(1, "arm-sinks")
        texts = connection.do(self._make_entities).result()
        connection.await_controller(lambda: texts)
        self.model = model_from_json(texts[0].data)
        actions = [self._move, self._run, *([self._grip] if self.model.gripper else [])]
        # A controller that is still starting can be found, but serves only from its first status.
        connection.await_controller(
            lambda: (
                connection.has_heard
                and all(each.service_is_ready() for each in self._services.values())
                and all(each.server_is_ready() for each in actions)
                and self._alive.get_subscription_count()
            )
        )
        self._cell, self._reading = CellReader(Cell(self.model)), threading.Lock()
        self._motions: set[Job] = set()
        self._jog: tuple[int, Job] | None = None

    def status(self) -> Status:
        status = messages.from_status(self._get("get_status").status)
        return replace(status, health=tuple(map(from_health, self._health.status)))

    def order(self, order: Order) -> Job:
        if order in _SERVICES:
            answer = self._call(order).result()
            return ended(Outcome() if answer.success else self._why_stopped(answer.message))
        try:
            return self._ask("order", order=order, client=self._name)
        except KeyboardInterrupt:
            if order == "reference":  # the one order that moves the arm
                self._call("stop")
            raise

    def move(self, moves: Sequence[Move]) -> Job:
        valid = checked_moves(moves, self.model.joint_names)
        goal = action.MoveInCell.Goal(moves=[move_message(move) for move in valid])
        return self._send(
            self._move, goal, lambda end: messages.from_outcome(end.result.outcome, valid)
        )

    def run(self, program: Program, options: RunOptions) -> Job:
        goal = action.RunProgramFile.Goal(
            text=program.text,
            name=program.name,
            path=str(program.path or ""),
            first_step=options.first_step or "",
            cycles=int(options.cycles),
            single_step=bool(options.single_step),
            approach=bool(options.approach),
        )
        return self._send(
            self._run, goal, lambda end: messages.from_outcome(end.result.outcome, program)
        )

    def set_cycles(self, cycles: int) -> Job:
        require_cycles(cycles)
        return self._ask("set_cycles", value=float(cycles))

    def jog(self, command: JointJog | ToolJog | None) -> Job:
        if isinstance(command, ToolJog) and str(command.frame) not in ("base", "tool"):
            cell = self.cell_state().cell
            command = in_base(command, cell, partial(_frame_in_base, cell))
        request = jog_request(command, self.model)
        answer = self._link.do(lambda: self._services["jog"].call_async(request)).result()
        end = messages.from_outcome(answer.outcome)
        if isinstance(end, ArmError) or not answer.number:
            return ended(end)
        if not self._jog or self._jog[0] != answer.number:
            job = Job(lambda: self.jog(None))
            job.accept()
            self._follow(job, self._call("jog", mode=request.AWAIT), _outcome)
            self._jog = answer.number, job
        return self._jog[1]

    def grip(self, position: float, effort: float | None) -> Job:
        goal = GripperCommand.Goal()
        goal.command.position, goal.command.max_effort, _ = checked_grip(
            self.model, position, effort
        )
        began = time.monotonic()

        def read(end: Any) -> Outcome | ArmError:
            if end.status == GoalStatus.STATUS_SUCCEEDED:
                return Outcome(time.monotonic() - began, stalled=end.result.stalled)
            return self._why_stopped("the gripper was stopped, or given another command")

        job = self._send(self._grip, goal, read)
        job.accept()
        return job

    def keep_alive(self, timeout: float | None) -> None:
        require_timeout(timeout)
        message = msg.KeepAlive(client=self._name, timeout=float(timeout or 0.0))
        self._link.do(lambda: self._alive.publish(message))

    def set_override(self, share: float) -> Job:
        return self._ask("set_override", value=_number(share))

    def set_output(self, line: int, value: bool) -> Job:
        return self._ask("set_output", line=digital_line(line), value=bool(value))

    def set_payload(self, mass: float) -> Job:
        return self._ask("set_payload", value=_number(mass))

    def obstacles(self) -> tuple[Box, ...]:
        return tuple(map(from_box, self._get("get_status", with_obstacles=True).obstacles))

    def set_obstacles(self, boxes: Sequence[Box]) -> Job:
        return self._ask("set_obstacles", obstacles=[box_message(box) for box in boxes])

    def cell_state(self) -> CellState:
        with self._reading:
            known = self._cell
            answer = self._get("get_cell", revision=known.revision, number=known.number)
            for moment in answer.state:
                known.read(next(iter(answer.cell), None), moment)
            return known.state

    def set_cell(self, text: str, name: str) -> Job:
        return self._ask("set_cell", text=text, name=name)

    def reset_cell(self) -> Job:
        return self._ask("reset_cell")

    def force_input(self, name: str, value: bool | None) -> Job:
        return self._ask(
            "force_input", name=str(name), value=[] if value is None else [bool(value)]
        )

    def variables(self) -> dict[str, Variable]:
        return messages.from_variables(self._get("get_variables").variables)

    def gains(self, loop: str) -> dict[str, Array]:
        return messages.from_gains(self._get("get_status", gains_of=str(loop)).gains)

    def set_loop(self, loop: str, gains: Mapping[str, ArrayLike]) -> Job:
        wanted = changed_gains(self.gains(loop), gains)
        changes = messages.gain_messages({name: wanted[name] for name in gains})
        return self._ask("set_loop", loop=str(loop), gains=changes)

    def feed_forward(self) -> FeedForward:
        answer = self._get("set_feed_forward")
        return FeedForward.of(sum(TERMS[name] for name in answer.on), answer.shaping)

    def set_feed_forward(self, terms: Mapping[str, bool], shaping: float | None) -> Job:
        on = switched(terms)[1]
        return self._ask(
            "set_feed_forward",
            switch_on=[name for name in terms if TERMS[name] in on],
            switch_off=[name for name in terms if TERMS[name] not in on],
            shaping=[] if shaping is None else [_number(shaping)],
        )

    def inject(self, kind: str, target: str, value: float | None, duration: float | None) -> Job:
        values, durations = ([] if each is None else [_number(each)] for each in (value, duration))
        return self._ask(
            "inject_fault", kind=str(kind), target=target, value=values, duration=durations
        )

    def watch(self, sink: Sink) -> Callable[[], None]:
        return watch(self._link, self._sinks, len(self.model.joint_names), sink)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def close(self) -> None:
        motions, self._motions = self._motions, set()
        try:
            for job in tuple(motions):
                job.cancel()
            wait([job.future for job in tuple(motions)], _CLOSING_TIME)
        except ArmError:
            pass  # the controller is gone, and its DSP has stopped the arm
        finally:
            self._link.close()
            self._sinks.shutdown(wait=False)

    def _make_entities(self) -> list[String]:
        """Returns a list that will receive the model."""
        node = self._link.node
        self._services: dict[str, Any] = {
            name: node.create_client(kind, f"arm_controller/{name}")
            for name, kind in _SERVICES.items()
        }
        self._move: Any = ActionClient(node, action.MoveInCell, "arm_controller/move_in_cell")
        self._run: Any = ActionClient(
            node, action.RunProgramFile, "arm_controller/run_program_file"
        )
        self._grip: Any = ActionClient(node, GripperCommand, "gripper_controller/gripper_cmd")
        self._alive = node.create_publisher(msg.KeepAlive, "arm_controller/keep_alive", 10)
        self._health, keep = DiagnosticArray(), partial(setattr, self, "_health")
        node.create_subscription(DiagnosticArray, "arm_controller/health", keep, LATCHED)
        texts: list[String] = []
        node.create_subscription(String, "arm_controller/model", texts.append, LATCHED)
        return texts

    def _call(self, name: str, /, **fields: Any) -> "Future[Any]":
        request = _SERVICES[name].Request(**fields)
        return self._link.do(lambda: self._services[name].call_async(request))

    def _ask(self, name: str, /, **fields: Any) -> Job:
        return ended(_outcome(self._call(name, **fields).result()))

    def _get(self, name: str, **fields: Any) -> Any:
        answer = self._call(name, **fields).result()
        if answer.outcome.error:
            raise RefusedError(answer.outcome.message)
        return answer

    def _send(self, client: Any, goal: Any, read: Reading) -> Job:
        def cancel() -> None:
            sent.add_done_callback(lambda _: self._link.do(sent.result().cancel_goal_async))

        def hear(message: Any) -> None:
            if client is not self._grip and message.feedback.activity.step:
                job.accept()

        job, name = Job(cancel), UUID(uuid=[*self._name, *secrets.token_bytes(8)])
        sent = self._link.do(lambda: client.send_goal_async(goal, hear, name))
        try:
            handle = sent.result()
        except KeyboardInterrupt:  # the goal is on its way, and must not outlive its sender
            cancel()
            with suppress(ArmError):
                self._follow(job, self._link.do(sent.result().get_result_async), read)
            raise
        if not handle.accepted:  # only the gripper's standard action does that
            raise self._why_no_grip()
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

    def _why_stopped(self, message: str) -> ArmError:
        """The standard types have no room for a fault."""
        fault = self.status().fault
        return FaultError(fault) if fault else StoppedError(message)

    def _why_no_grip(self) -> ArmError:
        status = self.status()
        if status.fault or status.state == "disabled":
            return not_ready(status.fault)
        return RefusedError("the hardware driver has no gripper set up, or the arm is stopping")


def _frame_in_base(cell: Cell, frame: str) -> Array:
    base = Tree(cell.arm.root, cell.arm.joints).poses()[cell.arm.base]
    return np.linalg.inv(base) @ cell.frames.get(frame, np.eye(4))


def _outcome(answer: Any) -> Outcome | ArmError:
    return messages.from_outcome(answer.outcome)


def _number(value: object) -> float:
    """A message's field must get a float. The controller refuses a NaN in its own words."""
    return float(value) if isinstance(value, Real) else math.nan
