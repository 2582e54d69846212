"""Motion by hand: jogs, the gripper, and single moves."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from arm_controller import Arm
from arm_description.errors import ArmError
from arm_description.files.expressions import ExpressionError
from arm_description.model import Array
from arm_motion import FreeMove, JointJog, JointMove, LineMove, Move, Target, ToolJog
from arm_motion.programs.logic.values import SignalsNeeded, Values
from arm_motion.programs.translation import Translator
from arm_pendant.driving.motions import Motions
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import asked, request
from arm_pendant.showing.display import Display
from arm_pendant.showing.obstacles import Obstacles
from arm_pendant.showing.posing import joints_from
from arm_pendant.stops import Stops

# Full speed on the pendant's slider, at an override of 100 %:
JOINT_SHARE = 0.3  # of a joint's limit
TOOL_SPEED = 0.25  # m/s
TOOL_TURNING = math.radians(45)  # rad/s

_STALE_JOG = 0.5  # s since the page last heard from us, after which it is not obeyed

Axes = Literal["joints", "base", "frame", "tool"]


class Manual:
    def __init__(
        self,
        arm: Arm,
        display: Display,
        motions: Motions,
        stops: Stops,
        program: OpenProgram,
        obstacles: Obstacles,
    ) -> None:
        self._arm, self._display, self._motions, self._stops = arm, display, motions, stops
        self._program, self._obstacles = program, obstacles
        self._press = "", 0.0  # the button that is held, and since when

    @request("jog")
    def jog(
        self,
        press: str,
        axes: Axes,
        axis: Annotated[int, Field(ge=0)],
        sense: Literal[-1, 1],
        speed: Annotated[float, Field(gt=0, le=1)],
        step: PositiveFloat | None = None,
    ) -> None:
        """`press` names one push of a button: after a stop, it must be let go and pushed again."""
        if press != self._press[0]:
            self._press = press, asked.get().seen
        # A held button is soon heard from again. A step that is dropped must be told.
        outdated = asked.get().superseded or asked.get().age > _STALE_JOG
        if not step and (outdated or self._press[1] < self._stops.last):
            return
        if not (override := self._arm.status.override):
            raise ArmError("the speed override is 0 %; raise it to jog")
        command = self._jog_command(axes, axis, sense * speed * override, step)
        self._motions.begin(lambda: self._arm.jog(command))

    @request("jog")
    def release(self) -> None:
        self._arm.jog(None)

    @request()
    def grip(self, to: Literal["open", "close"]) -> None:
        self._motions.begin(lambda: self._arm.grip(to, wait=False))

    @request()
    def go_home(self) -> None:
        self._go(JointMove(self._arm.model.home, JOINT_SHARE))

    @request()
    def go_to_joints(self, joints: list[float], by: Literal["joint", "line", "free"]) -> None:
        goal, tool = joints_from(joints, self._display), self._display.frames.tool
        if by == "joint":
            self._go(JointMove(goal, JOINT_SHARE))
        elif by == "free":
            self._go(FreeMove(goal, JOINT_SHARE, tool=tool))
        else:
            self._go(LineMove(Target(goal), TOOL_SPEED, tool=tool))

    @request()
    def go_to_point(self, revision: str, name: str, by: Literal["joint", "free"] = "joint") -> None:
        """Just where such a move of the program would end, with its variables as they start."""
        step = {f"move_{by}": {"to": name, "speed": 100 * JOINT_SHARE}}
        program = self._program.draft(revision).add_step(step).program
        translator, last = Translator(program.document, self._display.planner), program.main[-1]
        try:
            value = Values.at_start(program.document.value, translator.home).settled(last)
        except (SignalsNeeded, ExpressionError):
            raise ArmError(f"where {name} is depends on a run") from None
        self._go(*translator.moves(last, value))

    def _go(self, move: Move) -> None:
        status = self._arm.status
        plan = self._obstacles.refresh().plan(status.command, [move])
        if job := self._motions.begin(lambda: self._arm.move(move, wait=False)):
            self._display.show_path([plan])
            self._motions.follow(job)

    def _jog_command(
        self, axes: Axes, axis: int, share: float, step: float | None
    ) -> JointJog | ToolJog:
        if axes == "joints":
            speeds, units = JOINT_SHARE * self._arm.model.max_velocity, self._display.units
        else:
            speeds = np.repeat([TOOL_SPEED, TOOL_TURNING], 3)
            units = np.repeat([0.001, math.pi / 180], 3)
        if axis >= len(speeds):
            raise ArmError(f"there is no axis {axis}")
        velocity: Array = share * speeds * (np.arange(len(speeds)) == axis)
        distance = step and float(step * units[axis])
        if axes == "joints":
            return JointJog(velocity, distance)
        tool, frame = self._display.frames
        if axes == "tool":
            return ToolJog(velocity[:3], velocity[3:], "tool", tool, distance)
        linear, angular = velocity.reshape(2, 3) @ (
            frame[:3, :3].T if axes == "frame" else np.eye(3)
        )
        return ToolJog(linear, angular, "base", tool, distance)
