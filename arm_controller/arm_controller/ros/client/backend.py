"""The `Backend` behind `Arm.connect`."""

import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from action_msgs.msg import GoalStatus
from control_msgs.action import GripperCommand
from diagnostic_msgs.msg import DiagnosticArray
from numpy.typing import ArrayLike
from std_msgs.msg import String

from arm_controller.backend import Order, RunOptions, Variable, require_cycles
from arm_controller.checks import checked_grip, digital_line, require_timeout
from arm_controller.errors import FaultError, RefusedError, StoppedError, not_ready
from arm_controller.feed_forward import TERMS, FeedForward, switched
from arm_controller.gains.values import changed_gains
from arm_controller.job import Job, Outcome, ended
from arm_controller.ros import messages
from arm_controller.ros.client.connection import Connection
from arm_controller.ros.client.requests import SERVICES, Rejected, Requests, outcome_of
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
from arm_interfaces import action, msg
from arm_kinematics import Box
from arm_kinematics.ros.boxes import box_message, from_box
from arm_kinematics.ros.cells import CellReader
from arm_motion import JointJog, Move, ToolJog
from arm_motion.jog.request import in_base
from arm_motion.programs import Program
from arm_motion.validation import checked_moves


def connect(namespace: str, timeout: float) -> "Client":
    connection = Connection(namespace, timeout)
    try:
        return Client(connection)
    except BaseException:
        connection.close()
        raise


class Client(Requests):
    """Each call is one request, or one goal."""

    realtime = True

    def __init__(self, connection: Connection) -> None:
        super().__init__(connection)
        # Not the connection's thread, so that a sink may itself ask the controller something.
        self._sinks = ThreadPoolExecutor(1, "arm-sinks")
        texts = connection.do(self._open_topics).result()
        connection.await_controller(lambda: texts)
        self.model = model_from_json(texts[0].data)
        # A controller that is still starting can be found, but serves only from its first status.
        connection.await_controller(
            lambda: (
                connection.has_heard
                and self._is_served(gripper=bool(self.model.gripper))
                and self._alive.get_subscription_count()
            )
        )
        self._cell, self._reading = CellReader(Cell(self.model)), threading.Lock()
        self._jog: tuple[int, Job] | None = None

    def status(self) -> Status:
        status = messages.from_status(self._get("get_status").status)
        return replace(status, health=tuple(map(from_health, self._health.status)))

    def order(self, order: Order) -> Job:
        if order in SERVICES:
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
        return self._send("move", goal, lambda end: outcome_of(end.result, valid))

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
        return self._send("run", goal, lambda end: outcome_of(end.result, program))

    def set_cycles(self, cycles: int) -> Job:
        require_cycles(cycles)
        return self._ask("set_cycles", value=float(cycles))

    def jog(self, command: JointJog | ToolJog | None) -> Job:
        if isinstance(command, ToolJog) and str(command.frame) not in ("base", "tool"):
            cell = self.cell_state().cell
            command = in_base(command, cell, partial(_frame_in_base, cell))
        request = jog_request(command, self.model)
        answer = self._request("jog", request).result()
        end = outcome_of(answer)
        if isinstance(end, ArmError) or not answer.number:
            return ended(end)
        if not self._jog or self._jog[0] != answer.number:
            job = Job(lambda: self.jog(None))
            job.accept()
            self._follow(job, self._call("jog", mode=request.AWAIT), outcome_of)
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

        try:
            job = self._send("grip", goal, read)
        except Rejected:
            raise self._why_no_grip() from None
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
        try:
            self._stop_motions()
        finally:
            self._link.close()
            self._sinks.shutdown(wait=False)

    def _open_topics(self) -> list[String]:
        """Returns a list that will receive the model."""
        node = self._link.node
        self._alive = node.create_publisher(msg.KeepAlive, "arm_controller/keep_alive", 10)
        self._health, keep = DiagnosticArray(), partial(setattr, self, "_health")
        node.create_subscription(DiagnosticArray, "arm_controller/health", keep, LATCHED)
        texts: list[String] = []
        node.create_subscription(String, "arm_controller/model", texts.append, LATCHED)
        return texts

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


def _number(value: object) -> float:
    """A message's field must get a float. The controller refuses a NaN in its own words."""
    return float(value) if isinstance(value, Real) else math.nan
