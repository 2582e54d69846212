"""What a program's words mean for one arm: the planner's moves and targets, in SI units."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from arm_description.errors import DescriptionError
from arm_description.estimation.estimates import payload_remedy
from arm_description.files.documents import Document
from arm_description.files.units import Placement
from arm_description.model import Array
from arm_description.poses import pose_from_rpy, rpy_from_pose
from arm_kinematics import Box
from arm_motion import (
    ArcMove,
    CircleMove,
    FreeMove,
    JointMove,
    LineMove,
    Move,
    SplineMove,
    Switch,
    Target,
    ViaMove,
    drawings,
)
from arm_motion.errors import MoveError
from arm_motion.planner import Planner
from arm_motion.programs import schema
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import (
    Action,
    Fail,
    Grip,
    Message,
    SetOutput,
    SetPayload,
    Wait,
    WaitInput,
)
from arm_motion.programs.step import Step
from arm_motion.switches import line_of
from arm_motion.validation import MAX_DISTANCE, checked

APPROACH_SHARE = 0.1  # of the joints' speed limits, from a place that nobody chose
AS_TAUGHT = 1e-5  # m or rad: a pose this near to that of its joints is theirs, but for rounding

_TARGETS = 4096  # that are remembered

ToolAndFrame = tuple[str | Placement | None, str | Placement | None]  # as written


class Translator:
    """Translates one program for one arm, and refuses what does not fit that arm."""

    def __init__(self, document: Document[schema.ProgramFile], planner: Planner) -> None:
        self._document = document
        self._planner = planner
        self._file = file = document.value
        self._model = model = planner.model
        self._units = file.units
        self._joint_units = file.units.joints(model.prismatic)
        self._target_of = lru_cache(_TARGETS)(self._target)
        if file.arm is not None and file.arm.lower() != model.name.lower():
            reason = f"the program is for the arm {file.arm}, and this is {model.name}"
            raise ProgramError(document.name, document.line("arm"), reason)
        self.home = schema.Point(joints=tuple((model.home / self._joint_units).tolist()))
        self._root = planner.frame_pose(model.root)
        with self._blame("tool"):
            self.tool = planner.tool_offset(self._tool(file.tool))
        with self._blame("frame"):
            self.frame = planner.frame_pose(self._frame(file.frame))
        for name, point in file.points.items():
            if point.joints is not None:
                with self._blame("points", name, "joints"):
                    self._joints((0.0,) * len(point.joints))

    def obstacles(self) -> tuple[Box, ...]:
        """The program's obstacles, in the base."""
        boxes = []
        for name, obstacle in self._file.obstacles.items():
            size, pose = self._metres(obstacle.box), self.frame @ obstacle.pose(self._units)
            with self._blame("obstacles", name):
                if max(size.max(), np.abs(pose).max()) > MAX_DISTANCE:
                    raise MoveError("invalid", f"{name} reaches beyond {MAX_DISTANCE:.0f} m")
            boxes.append(Box(name, size, pose))
        return tuple(boxes)

    def pose(self, point: schema.Point, *address: str) -> Array:
        """The tool in the base at a point. With no orientation given, it is the frame's."""
        with self._blame(*address):
            return self.frame @ self._pose(point, (self._file.tool, self._file.frame))

    def place_of(self, joints: Array, move: schema.MoveSection) -> schema.Point:
        """Where these joints put a move's tool, in its frame."""
        tool, frame = self._placed(move)
        xyz, rpy = rpy_from_pose(self._pose_of(joints, (tool, frame)))
        xyz, rpy = xyz / self._units.metres, rpy / self._units.radians
        return schema.Point(xyz=tuple(xyz), rpy=tuple(rpy), frame=frame or self._model.root)

    def moves(self, step: Step, value: Any = None) -> tuple[Move, ...]:
        """The moves of a step that moves the arm. `value` is the step's own, worked out."""
        with self._blame(*step.address, step=step):
            return self._moves(value or step.value)

    def tracing(
        self, step: Step, follow: Any, folder: Path, planner: Planner, start: Array
    ) -> "drawings.Tracing":
        """The moves of a `follow` step, which depend on where it starts."""
        tool, frame = self._placed(follow)
        with self._blame(*step.address, step=step):
            placed = self._tool(tool), self._frame(frame)
            return drawings.trace(follow, self._units, folder, planner, start, *placed)

    def strokes(self, step: Step, follow: Any, folder: Path) -> list[Array]:
        """What a `follow` step draws, in the base."""
        with self._blame(*step.address, step=step):
            frame = self._planner.frame_pose(self._frame(self._placed(follow)[1]))
            lines = drawings.preview(follow, self._units, folder)
        return [line @ frame[:3, :3].T + frame[:3, 3] for line in lines]

    def line(self, step: Step, signal: str | int, direction: str) -> int:
        """The number of an "input" or an "output" that a step names."""
        with self._blame(*step.address, step=step):
            return line_of(signal, direction, self._planner.state.cell)

    def switch(self, step: Step, output: schema.Output) -> Move:
        """For an output on the path: a move that goes nowhere, and switches it."""
        line = self.line(step, output.line, "output")
        distance = (output.distance or 0.0) * self._units.metres
        switch = Switch(line, output.value, distance, output.time or 0.0)
        stay = JointMove(np.zeros(len(self._joint_units)), relative="frame", switches=[switch])
        with self._blame(*step.address, step=step):
            return checked(stay, self._model.joint_names)

    def action(self, step: Step, value: Any) -> Action:
        """The item of a step that does not move the arm. A grip's duration is left to be found."""
        with self._blame(*step.address, step=step):
            match step.kind:
                case "gripper":
                    return Grip(step, self._opening(value), 0.0)
                case "payload":
                    return SetPayload(step, self._payload(value))
                case "set_output":
                    return SetOutput(step, self.line(step, value.line, "output"), value.value)
                case "wait_input":
                    return WaitInput(
                        step, self.line(step, value.line, "input"), value.value, value.timeout
                    )
                case "message":
                    return Message(step, value)
                case "fail":
                    return Fail(step, value)
            return Wait(step, value)

    def _placed(self, move: Any) -> ToolAndFrame:
        return move.tool or self._file.tool, move.frame or self._file.frame

    def _moves(self, move: Any) -> tuple[Move, ...]:
        placed = self._placed(move)
        shared = self._shared(move, placed)

        def target(where: str | schema.Point) -> Target:
            return self._target_of(self._point(where, move.offset), placed, bool(move.relative))

        match move:
            case schema.MoveJoint():
                return (JointMove(target(move.to), profile=move.profile, **shared),)
            case schema.MoveFree():
                if move.clearance is not None:
                    shared["clearance"] = move.clearance * self._units.metres
                upright = move.upright and move.upright * self._units.radians
                return (FreeMove(target(move.to), upright=upright, **shared),)
            case schema.MoveVia():
                points = [target(where) for where in move.points]
                return (ViaMove(points, profile=move.profile, **shared),)
            case schema.MoveLine():
                return (LineMove(target(move.to), **shared),)
            case schema.MoveArc():
                return (ArcMove(target(move.via), target(move.to), **shared),)
            case schema.MoveSpline():
                return (SplineMove([target(where) for where in move.points], **shared),)
            case schema.MoveCircle():
                at = move.centre
                point = self._point(
                    schema.Point(xyz=at) if isinstance(at, tuple) else at, move.offset
                )
                centre, angle = self._pose(point, placed)[:3, 3], move.angle * self._units.radians
                return (CircleMove(centre, move.axis, angle, turn_tool=move.turn_tool, **shared),)
        return self._replay(move, shared)

    def _replay(self, move: schema.Replay, shared: dict[str, Any]) -> tuple[Move, ...]:
        rows = [self._joints(row) for row in move.joints]
        if move.offset:
            raise MoveError("invalid", "a replay is in joints, and takes no offset")
        if move.relative:  # the recorded shape, from wherever the arm is
            return (ViaMove([row - rows[0] for row in rows], profile="bspline", **shared),)
        lead_in = JointMove(rows[0], min(shared["speed"], APPROACH_SHARE))
        return lead_in, ViaMove(rows, profile="bspline", **shared)

    def _shared(self, move: schema.MoveSection, placed: ToolAndFrame) -> dict[str, Any]:
        """The keywords that all moves have, and the speeds."""
        shared: dict[str, Any] = {
            "duration": move.duration,
            "acceleration": move.acceleration / 100,
            "blend": move.blend * self._units.metres,
            "tool": self._tool(placed[0]),
            "frame": self._frame(placed[1]),
            "relative": move.relative,
        }
        if isinstance(move, schema.JointSpaceSection):
            shared["speed"] = move.speed / 100
        elif isinstance(move, schema.CartesianSection):
            if move.speed is not None:
                shared["speed"] = (
                    math.inf if move.speed == "max" else move.speed * self._units.metres
                )
            if move.angular_speed is not None:
                shared["angular_speed"] = move.angular_speed * self._units.radians
        return shared

    def _tool(self, tool: str | Placement | None) -> str | Array | None:
        return tool.pose(self._units) if isinstance(tool, Placement) else tool

    def _frame(self, frame: str | Placement | None) -> str | Array | None:
        if isinstance(frame, Placement):
            return self._root @ frame.pose(self._units)
        if frame is None and self._model.base != self._model.root:
            return self._root
        return frame

    def _point(self, where: str | schema.Point, offset: Any) -> schema.Point:
        point = self._file.points.get(where, self.home) if isinstance(where, str) else where
        if offset is None:
            return point
        return point.model_copy(update={"offset": tuple(np.add(offset, point.offset or 0.0))})

    def _pose(self, point: schema.Point, placed: ToolAndFrame) -> Array:
        """The tool in the move's frame."""
        own = self._own_frame(point, placed)
        if point.xyz is None and point.rpy is None and point.joints is not None:
            pose = self._pose_of(self._joints(point.joints), placed)
        else:
            rpy = np.multiply(point.rpy or (0, 0, 0), self._units.radians)
            pose = own @ pose_from_rpy(self._metres(point.xyz or (0, 0, 0)), rpy)
        pose[:3, 3] += own[:3, :3] @ self._metres(point.offset or (0, 0, 0))
        return pose

    def _own_frame(self, point: schema.Point, placed: ToolAndFrame) -> Array:
        """A point's frame in the move's."""
        if point.frame is None or point.frame == placed[1]:
            return np.eye(4)
        moves, own = (
            self._planner.frame_pose(self._frame(each)) for each in (placed[1], point.frame)
        )
        return np.linalg.inv(moves) @ own

    def _pose_of(self, joints: Array, placed: ToolAndFrame) -> Array:
        return self._planner.tool_pose(joints, self._tool(placed[0]), self._frame(placed[1]))

    def _target(self, point: schema.Point, placed: ToolAndFrame, relative: bool) -> Target:
        joints = None if point.joints is None else self._joints(point.joints)
        in_joints = point.xyz is None and point.rpy is None
        if relative and (point.frame is not None or (in_joints and point.offset)):
            what = "a frame of its own" if point.frame else "both joints and an offset"
            raise MoveError("invalid", f"a relative move's displacement cannot have {what}")
        if in_joints and not any(point.offset or ()):
            return Target(joints)
        pose = self._pose(point, placed)
        if point.direction:
            direction = self._own_frame(point, placed)[:3, :3] @ point.direction
            return Target(joints, position=pose[:3, 3], direction=direction)
        turned = point.rpy is not None or in_joints
        if joints is not None and not relative:
            error = np.abs(self._pose_of(joints, placed) - pose)
            if (error if turned else error[:3, 3]).max() < AS_TAUGHT:
                return Target(joints)
        return Target(joints, pose=pose) if turned else Target(joints, position=pose[:3, 3])

    def _metres(self, lengths: tuple[float, ...]) -> Array:
        return np.multiply(lengths, self._units.metres)

    def _joints(self, values: tuple[float, ...]) -> Array:
        if len(values) != len(self._joint_units):
            reason = f"{self._model.name} has {len(self._joint_units)} joints, not {len(values)}"
            raise MoveError("invalid", reason)
        return np.multiply(values, self._joint_units)

    def _opening(self, opening: str | float) -> float:
        gripper = self._model.gripper
        if gripper is None:
            reason = f"{self._model.name} has no gripper; use set_output for a tool of your own"
            raise MoveError("invalid", reason)
        if isinstance(opening, str):
            return gripper.open if opening == "open" else gripper.closed
        unit = float(self._units.joints(self._model.joint(gripper.joint).kind == "prismatic"))
        lower, upper = sorted((gripper.open, gripper.closed))
        if not lower - 1e-9 <= opening * unit <= upper + 1e-9:
            reason = f"{opening:g} is outside the range of {lower / unit:g} to {upper / unit:g}"
            raise MoveError("range", reason)
        return min(max(opening * unit, lower), upper)

    def _payload(self, mass: float) -> float:
        if mass > self._model.max_payload:
            most = self._model.max_payload
            cause = f"{self._model.name} carries {most:g} kg at most, not {mass:g}"
            raise MoveError("range", cause + payload_remedy(self._model))
        return mass

    @contextmanager
    def _blame(self, *address: str | int, step: Step | None = None) -> Iterator[None]:
        """Put a place in the file on a refusal."""
        name, line = self._document.name, self._document.line
        try:
            yield
        except MoveError as error:
            raise ProgramError(name, line(*address), error.reason, step, error.cause) from None
        except DescriptionError as error:  # in a drawing
            raise ProgramError(name, line(*address), str(error), step) from None
