"""Between the controller's values and their messages, both ways."""

import array
import math
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arm_controller.errors import FaultError, RefusedError, StoppedError, text_of
from arm_controller.job import Outcome
from arm_controller.status import Activity, FaultReport, State, Status
from arm_controller.telemetry import Event, Telemetry
from arm_description.cell.model import SignalError
from arm_description.errors import ArmError, DescriptionError
from arm_description.model import Array
from arm_description.ros import from_pose, pose_message
from arm_interfaces import msg
from arm_kinematics.errors import InputError
from arm_motion import Move, MoveError
from arm_motion.programs import Program, ProgramError

_JOINT_ARRAYS = ("position", "velocity", "torque", "command", "command_velocity")
_PLAIN = (
    "time",
    "referenced",
    "gripper_position",
    "gripper_velocity",
    "gripper_effort",
    "loop",
    "hardware",
    "payload",
    "jog_blocked",
)
_CAUSES: dict[str, type[ArmError]] = {"file": DescriptionError, "signal": SignalError}


def floats(values: ArrayLike) -> "array.array[float]":
    """For a float64[] field, which takes this type without a look at each element."""
    return array.array("d", np.asarray(values, float).tobytes())


def status_message(status: Status, joint_names: Sequence[str]) -> msg.ControllerStatus:
    return msg.ControllerStatus(
        state=status.state.value,
        fault=_fault_message(status.fault),
        activity=activity_message(status.activity),
        joint_names=joint_names,
        inputs=status.inputs,
        outputs=status.outputs,
        speed_override=status.override,
        **{name: getattr(status, name) for name in _PLAIN},
        **{name: floats(getattr(status, name)) for name in _JOINT_ARRAYS},
    )


def from_status(message: msg.ControllerStatus) -> Status:
    arrays: dict[str, Any] = {name: np.array(getattr(message, name)) for name in _JOINT_ARRAYS}
    return Status(
        state=State(message.state),
        fault=_from_fault(message.fault) if message.fault.code else None,
        activity=_copy(Activity, message.activity) if message.activity.source else None,
        inputs=tuple(message.inputs),
        outputs=tuple(message.outputs),
        override=message.speed_override,
        **{name: getattr(message, name) for name in _PLAIN},
        **arrays,
    )


def activity_message(activity: Activity | None) -> msg.Activity:
    return msg.Activity(**asdict(activity)) if activity else msg.Activity()


def outcome_message(end: "Future[Outcome] | BaseException") -> msg.Outcome:
    """How a job's future ended, or the error that kept the job from starting."""
    error = end.exception() if isinstance(end, Future) else end
    if error is None:
        assert isinstance(end, Future)
        return msg.Outcome(duration=float(end.result().duration), notes=end.result().notes)
    message = msg.Outcome(error=msg.Outcome.REFUSED, message=text_of(error))
    if isinstance(error, MoveError | ProgramError):
        message.cause, message.reason = error.cause, error.reason
        message.fraction = math.nan if error.fraction is None else float(error.fraction)
    match error:
        case FaultError():
            message.error, message.fault = msg.Outcome.FAULTED, _fault_message(error.fault)
        case StoppedError():
            message.error = msg.Outcome.STOPPED
        case InputError():
            message.error = msg.Outcome.BAD_INPUT
        case MoveError():
            message.error, message.step = msg.Outcome.BAD_MOVE, str(error.index + 1)
        case ProgramError():
            message.error, message.line = msg.Outcome.BAD_PROGRAM, error.line or 0
            message.step = error.step.number if error.step else ""
        case _:
            message.cause = next((c for c, kind in _CAUSES.items() if isinstance(error, kind)), "")
    return message


def from_outcome(message: msg.Outcome, asked: Sequence[Move] | Program = ()) -> Outcome | ArmError:
    """The outcome, or the error that the controller raised about the moves or program `asked`."""
    fraction = None if math.isnan(message.fraction) else message.fraction
    if message.error == msg.Outcome.FAULTED:
        return FaultError(_from_fault(message.fault))
    if message.error == msg.Outcome.BAD_PROGRAM and isinstance(asked, Program):
        step = asked.step(message.step) if message.step else None
        line = message.line or None
        return ProgramError(asked.name, line, message.reason, step, message.cause, fraction)
    if message.error == msg.Outcome.BAD_MOVE and asked and not isinstance(asked, Program):
        error = MoveError(message.cause, message.reason, fraction)
        error.index = int(message.step) - 1
        error.kind = asked[error.index].kind
        return error
    if message.error:
        kinds = {msg.Outcome.STOPPED: StoppedError, msg.Outcome.BAD_INPUT: InputError}
        return kinds.get(message.error, _CAUSES.get(message.cause, RefusedError))(message.message)
    return Outcome(message.duration, tuple(message.notes))


def telemetry_message(batch: Telemetry) -> msg.Telemetry:
    return msg.Telemetry(
        lost=batch.lost,
        event_times=[event.time for event in batch.events],
        event_kinds=[event.kind for event in batch.events],
        event_texts=[event.text for event in batch.events],
        **{name: floats(getattr(batch, name)) for name in ("time", "gripper", *_JOINT_ARRAYS)},
    )


def from_telemetry(message: msg.Telemetry, joint_count: int) -> Telemetry:
    return Telemetry(
        time=np.array(message.time),
        gripper=np.array(message.gripper),
        lost=message.lost,
        events=tuple(map(Event, message.event_times, message.event_kinds, message.event_texts)),
        **{name: np.reshape(getattr(message, name), (-1, joint_count)) for name in _JOINT_ARRAYS},
    )


def gain_messages(gains: Mapping[str, Array]) -> list[msg.Gain]:
    return [
        msg.Gain(name=name, rows=len(value) if value.ndim == 2 else 0, values=floats(value))
        for name, value in gains.items()
    ]


def from_gains(messages: Sequence[msg.Gain]) -> dict[str, Array]:
    """Tables that are not whole come out flat, for the loop's own check to refuse."""
    gains = {}
    for gain in messages:
        values = np.array(gain.values)
        whole = gain.rows and len(values) % gain.rows == 0
        gains[gain.name] = values.reshape(gain.rows, len(values) // gain.rows) if whole else values
    return gains


def variable_messages(variables: Mapping[str, Any]) -> list[msg.Variable]:
    def field(value: Any) -> dict[str, list[Any]]:
        if isinstance(value, bool | str):
            return {"text" if isinstance(value, str) else "truth": [value]}
        return {"pose": [pose_message(value)]} if np.ndim(value) else {"number": [float(value)]}

    return [msg.Variable(name=name, **field(value)) for name, value in variables.items()]


def from_variables(messages: Sequence[msg.Variable]) -> dict[str, Any]:
    return {
        each.name: value
        for each in messages
        for value in (*each.number, *each.truth, *each.text, *map(from_pose, each.pose))
    }


def vector(message: Any) -> Array:
    """A Point or a Vector3."""
    return np.array([message.x, message.y, message.z])


def _fault_message(fault: FaultReport | None) -> msg.Fault:
    return msg.Fault(**asdict(fault) | {"joint": fault.joint or ""}) if fault else msg.Fault()


def _from_fault(message: msg.Fault) -> FaultReport:
    return _copy(FaultReport, message, joint=message.joint or None)


def _copy(kind: Any, message: Any, **changes: Any) -> Any:
    return kind(**{field.name: getattr(message, field.name) for field in fields(kind)} | changes)
