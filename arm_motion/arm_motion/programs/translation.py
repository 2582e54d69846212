"""What a program's words mean for one arm: the planner's moves and targets, in SI units."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from arm_description.files.documents import Document
from arm_description.files.units import Placement
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_kinematics import Box
from arm_motion import ArcMove, CircleMove, JointMove, LineMove, Move, SplineMove, Target, ViaMove
from arm_motion.errors import MoveError
from arm_motion.planner import Planner
from arm_motion.programs import schema
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.items import Action, Grip, SetOutput, SetPayload, Wait, WaitInput
from arm_motion.programs.step import Step
from arm_motion.validation import MAX_DISTANCE

HOME = "home"
APPROACH_SHARE = 0.1  # of the joints' speed limits, from a place that nobody chose
AS_TAUGHT = 1e-5  # m or rad: a pose this near to that of its joints is theirs, but for rounding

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
        self._targets: dict[tuple[str | schema.Point, ToolAndFrame], Target] = {}
        if file.arm is not None and file.arm.lower() != model.name.lower():
            reason = f"the program is for the arm {file.arm}, and this is {model.name}"
            raise ProgramError(document.name, document.line("arm"), reason)
        self._root = planner.frame_pose(model.root)
        with self._blame("tool"):
            self.tool = planner.tool_offset(self._tool(file.tool))
        with self._blame("frame"):
            self.frame = planner.frame_pose(self._frame(file.frame))
        for name, point in file.points.items():
            if point.joints is not None:
                with self._blame("points", name, "joints"):
                    self._joints(point.joints)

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

    def pose(self, name: str) -> Array:
        """The tool in the base at a named point. With no orientation given, it is the frame's."""
        point = self._file.points[name]
        return self.frame @ self._pose(point, (self._file.tool, self._file.frame))

    def moves(self, step: Step) -> tuple[Move, ...]:
        """The moves of a step that moves the arm."""
        with self._blame(*step.address, step=step):
            return self._moves(step.value)

    def action(self, step: Step) -> Action:
        """The item of a step that does not move the arm. A grip's duration is left to be found."""
        value = step.value
        with self._blame(*step.address, step=step):
            match step.kind:
                case "gripper":
                    return Grip(step, self._opening(value), 0.0)
                case "payload":
                    return SetPayload(step, self._payload(value))
                case "set_output":
                    return SetOutput(step, value.number, value.value)
                case "wait_input":
                    return WaitInput(step, value.number, value.value, value.timeout)
            return Wait(step, value)

    def _moves(self, move: Any) -> tuple[Move, ...]:
        placed = (move.tool or self._file.tool, move.frame or self._file.frame)
        shared = self._shared(move, placed)

        def target(where: str | schema.Point) -> Target:
            if move.relative:
                return self._target(self._point(where), taught_in=None)
            if (where, placed) not in self._targets:
                self._targets[where, placed] = self._target(self._point(where), placed)
            return self._targets[where, placed]

        match move:
            case schema.MoveJoint():
                return (JointMove(target(move.to), profile=move.profile, **shared),)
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
                point = self._point(at) if isinstance(at, str) else schema.Point(xyz=at)
                centre, angle = self._pose(point, placed)[:3, 3], move.angle * self._units.radians
                turn = move.turn_tool
                return (CircleMove(centre, move.axis, angle, turn_tool=turn, **shared),)
        return self._replay(move, shared)

    def _replay(self, move: schema.Replay, shared: dict[str, Any]) -> tuple[Move, ...]:
        rows = [self._joints(row) for row in move.joints]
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

    def _point(self, where: str | schema.Point) -> schema.Point:
        if not isinstance(where, str):
            return where
        if where in self._file.points:
            return self._file.points[where]
        return schema.Point(joints=tuple(self._model.home / self._joint_units))

    def _pose(self, point: schema.Point, placed: ToolAndFrame) -> Array:
        """The tool in the frame."""
        if point.xyz is None and point.joints is not None:
            return self._pose_of(self._joints(point.joints), placed)
        rpy = np.multiply(point.rpy or (0, 0, 0), self._units.radians)
        return pose_from_rpy(self._metres(point.xyz or (0, 0, 0)), rpy)

    def _pose_of(self, joints: Array, placed: ToolAndFrame) -> Array:
        return self._planner.tool_pose(joints, self._tool(placed[0]), self._frame(placed[1]))

    def _target(self, point: schema.Point, taught_in: ToolAndFrame | None) -> Target:
        joints = None if point.joints is None else self._joints(point.joints)
        if point.xyz is None and point.rpy is None:
            return Target(joints)
        pose = self._pose(point.model_copy(update={"joints": None}), (None, None))
        if point.direction:
            return Target(joints, position=pose[:3, 3], direction=point.direction)
        if joints is not None and taught_in is not None:
            error = np.abs(self._pose_of(joints, taught_in) - pose)
            if (error[:3, 3] if point.rpy is None else error).max() < AS_TAUGHT:
                return Target(joints)
        if point.rpy is None:
            return Target(joints, position=pose[:3, 3])
        return Target(joints, pose=pose)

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
            if any(each.startswith("Payload") for each in self._model.estimates):
                cause += "; that is an estimate, which `payload` in an arm file replaces"
            raise MoveError("range", cause)
        return mass

    @contextmanager
    def _blame(self, *address: str | int, step: Step | None = None) -> Iterator[None]:
        """Put a place in the file on a refusal."""
        try:
            yield
        except MoveError as error:
            name, line = self._document.name, self._document.line(*address)
            raise ProgramError(name, line, error.reason, step, error.cause) from None
