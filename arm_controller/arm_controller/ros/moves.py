"""Between moves and jogs and their messages, both ways."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, Pose, Twist, Vector3

from arm_controller.ros.messages import floats, vector
from arm_description.errors import suggest
from arm_description.model import ArmModel
from arm_description.poses import PoseError, turned_to
from arm_description.ros import from_pose, pose_message
from arm_interfaces import msg, srv
from arm_kinematics.errors import InputError
from arm_motion import moves
from arm_motion.errors import MoveError
from arm_motion.jog.request import checked_form
from arm_motion.moves import FrameSpec, JointJog, Move, Switch, Target, ToolJog

_KINDS: dict[str, Any] = {
    kind.kind: kind
    for kind in (
        moves.JointMove,
        moves.ViaMove,
        moves.FreeMove,
        moves.LineMove,
        moves.ArcMove,
        moves.CircleMove,
        moves.SplineMove,
    )
}
# Zero or empty in a message stands for the default.
_OPTIONS = (
    "speed",
    "duration",
    "acceleration",
    "angular_speed",
    "blend",
    "profile",
    "relative",
    "turn_tool",
)
_OF_FREE = ("clearance", "upright")


def move_message(move: Move) -> msg.CellMove:
    """A move that has been checked."""
    return msg.CellMove(
        step=_step_message(move),
        switches=list(map(_switch_message, move.switches)),
        **{name: [value] for name in _OF_FREE if (value := getattr(move, name, None)) is not None},
    )


def _step_message(move: Move) -> msg.MoveStep:
    given = {field.name: getattr(move, field.name) for field in fields(move)}
    targets = given.get("points") or [given[name] for name in ("via", "to") if name in given]
    message = msg.MoveStep(
        kind=move.kind,
        targets=[_target_message(target) for target in targets],
        **{name: given[name] for name in _OPTIONS if given.get(name)},
    )
    message.tool, message.tool_offset = _frame_fields(move.tool)
    message.frame, message.frame_offset = _frame_fields(move.frame)
    if isinstance(move, moves.CircleMove):
        message.centre, message.axis = _xyz(Point, move.centre), _xyz(Vector3, move.axis)
        message.angle = move.angle
    return message


def from_moves(messages: list[msg.CellMove]) -> list[Move]:
    result = []
    for index, message in enumerate(messages):
        try:
            result.append(_from_move(message))
        except (InputError, PoseError) as cause:
            error = MoveError("invalid", str(cause))
            error.index, error.kind = index, message.step.kind[:40]
            raise error from None
    return result


def jog_request(command: JointJog | ToolJog | None, model: ArmModel) -> srv.Jog.Request:
    request = srv.Jog.Request(mode=srv.Jog.Request.RELEASE)
    if command is None:
        return request
    command = checked_form(command, model.joint_names)
    request.step = [] if command.step is None else [float(command.step)]
    if isinstance(command, JointJog):
        request.mode, request.velocities = request.JOINTS, floats(np.asarray(command.velocities))
    else:
        request.mode = request.BASE if command.frame == "base" else request.TOOL
        linear, angular = _xyz(Vector3, command.linear), _xyz(Vector3, command.angular)
        request.twist = Twist(linear=linear, angular=angular)
        request.tool, request.tool_offset = _frame_fields(command.tool)
    return request


def from_jog(request: srv.Jog.Request) -> JointJog | ToolJog | None:
    step = request.step[0] if request.step else None
    if request.mode == request.RELEASE:
        return None
    if request.mode == request.JOINTS:
        return JointJog(np.array(request.velocities), step)
    if request.mode not in (request.BASE, request.TOOL):
        raise InputError(f"there is no jog mode {request.mode}")
    return ToolJog(
        vector(request.twist.linear),
        vector(request.twist.angular),
        "base" if request.mode == request.BASE else "tool",
        _from_frame(request.tool, request.tool_offset),
        step,
    )


def _from_move(whole: msg.CellMove) -> Move:
    message = whole.step
    if message.kind not in _KINDS:
        raise InputError(f"there is no such kind; {suggest(message.kind[:40], _KINDS)}")
    kind, targets = _KINDS[message.kind], [_from_target(target) for target in message.targets]
    known = {field.name for field in fields(kind)}
    given: dict[str, Any] = {name: value for name in _OPTIONS if (value := getattr(message, name))}
    given |= {name: value for name in _OF_FREE for value in getattr(whole, name)}
    if extra := given.keys() - known:
        raise InputError(f"it takes no {min(extra)}")
    if "points" in known:
        given["points"] = targets
    elif len(names := [name for name in ("via", "to") if name in known]) == len(targets):
        given |= zip(names, targets, strict=True)
    else:
        raise InputError(f"it takes {len(names)} targets, not {len(targets)}")
    if kind is moves.CircleMove:
        given.update(centre=vector(message.centre), axis=vector(message.axis), angle=message.angle)
    return kind(
        tool=_from_frame(message.tool, message.tool_offset),
        frame=_from_frame(message.frame, message.frame_offset),
        switches=[
            Switch(each.signal or each.line, each.value, each.distance, each.time)
            for each in whole.switches
        ],
        **given,
    )


def _switch_message(switch: Switch) -> msg.Switch:
    if switch.signal == "":
        raise MoveError("invalid", "a switch needs an output's name or number")
    output = (
        {"signal": switch.signal}
        if isinstance(switch.signal, str)
        else {"line": int(switch.signal)}
    )
    when = {"distance": float(switch.distance), "time": float(switch.time)}
    return msg.Switch(value=bool(switch.value), **output, **when)


def _target_message(target: Target) -> msg.Target:
    if target.direction is not None:
        target = replace(target, pose=turned_to(np.eye(4), (0, 0, 1), target.direction))
    return msg.Target(
        joints=floats([] if target.joints is None else target.joints),
        pose=[] if target.pose is None else [pose_message(np.asarray(target.pose))],
        position=[] if target.position is None else [_xyz(Point, target.position)],
    )


def _from_target(message: msg.Target) -> Target:
    target = Target(
        np.array(message.joints) if message.joints else None,
        from_pose(message.pose[0]) if message.pose else None,
        vector(message.position[0]) if message.position else None,
    )
    if target.pose is None or target.position is None:
        return target
    return replace(target, pose=None, direction=np.asarray(target.pose)[:3, 2])


def _frame_fields(frame: FrameSpec) -> tuple[str, Pose]:
    if frame is None or isinstance(frame, str):
        return frame or "", Pose()
    return "", pose_message(np.asarray(frame))


def _from_frame(link: str, offset: Pose) -> FrameSpec:
    return link or (None if offset == Pose() else from_pose(offset))


def _xyz(kind: Any, values: Any) -> Any:
    x, y, z = map(float, values)
    return kind(x=x, y=y, z=z)
