"""Everything that moves the arm."""

import math
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from arm_controller import Arm, FaultError, Job, Outcome, StoppedError
from arm_description.errors import ArmError
from arm_motion import JointJog, JointMove, LineMove, Target, ToolJog
from arm_pendant.display import Display
from arm_pendant.editor import Editor
from arm_pendant.motions import Motions
from arm_pendant.posing import joints_from
from arm_pendant.requests import asked, request
from arm_pendant.stops import Stops

# Full speed on the pendant's slider, at an override of 100 %:
JOINT_SHARE = 0.3  # of a joint's limit
TOOL_SPEED = 0.25  # m/s
TOOL_TURNING = math.radians(45)  # rad/s

# Seconds since the page last heard from us, after which it is not obeyed.
_STALE_JOG = 0.5
_STALE = 3.0  # for all else that moves the arm

Share = Annotated[float, Field(gt=0, le=1)]


class Driving:
    def __init__(self, arm: Arm, display: Display, editor: Editor, stops: Stops) -> None:
        self._arm, self._display, self._editor, self._stops = arm, display, editor, stops
        self.motions = Motions(arm)
        self._press = "", 0.0  # the button that is held, and since when

    @request("urgent")
    def order(self, order: Literal["enable", "disable", "pause", "resume", "recover"]) -> None:
        if order == "recover":
            self._require_current()
            self._arm.reset()
            if not self._arm.status.referenced:
                return
            order = "enable"
        if order in ("enable", "resume"):
            self._require_current()
        getattr(self._arm, order)()

    @request("urgent")
    def reference(self) -> None:
        self._require_current()
        self.motions.begin(self._arm.reference)

    @request("jog")
    def override(self, share: Annotated[float, Field(ge=0, le=1)]) -> None:
        self._arm.set_override(share)

    @request("jog")
    def jog(
        self,
        press: str,
        frame: Literal["joints", "base", "tool"],
        axis: Annotated[int, Field(ge=0)],
        sense: Literal[-1, 1],
        speed: Share,
        step: PositiveFloat | None = None,
    ) -> None:
        """`press` names one push of a button: after a stop, it must be let go and pushed again."""
        if press != self._press[0]:
            self._press = press, asked.get().seen
        if self._press[1] < self._stops.last or asked.get().age > _STALE_JOG:
            return
        if not (override := self._arm.status.override):
            raise ArmError("the speed override is 0 %; raise it to jog")
        command = self._jog_command(frame, axis, sense * speed * override, step)
        self._begin(lambda: self._arm.jog(command))

    @request("jog")
    def release(self) -> None:
        self._arm.jog(None)

    @request()
    def grip(self, to: Literal["open", "close"]) -> None:
        self._begin(lambda: self._arm.grip(to, wait=False))

    @request()
    def go(
        self,
        to: list[float] | str,
        by: Literal["joint", "line"] = "joint",
    ) -> None:
        """To joints, or to a point of the program, or to "home"."""
        model, start = self._arm.model, self._arm.status.command
        planner = self._display.planner.with_obstacles(self._arm.obstacles)
        if isinstance(to, str):
            goal = model.home if to == "home" else self._editor.joints_at(to, start)
        else:
            goal = joints_from(to, self._display)
        move = JointMove(goal, JOINT_SHARE) if by == "joint" else LineMove(Target(goal), TOOL_SPEED)
        self._display.show_path([planner.plan(start, [move])])
        self._follow(self._begin(lambda: self._arm.move(move, wait=False)), "")

    @request()
    def run(self, loop: bool = False, stepping: bool = False, first: str | None = None) -> None:
        program = self._editor.draft.program
        if not program.steps:
            raise ArmError("the program has no steps yet: teach a point, or open a program")
        self._editor.check(first)
        run = partial(self._arm.run, first_step=first, cycles=int(not loop), single_step=stepping)
        self._follow(self._begin(lambda: run(program, wait=False)), f"{program.name} is done")

    @request()
    def demo(self) -> None:
        if self._arm.status.hardware != "fake":
            raise ArmError("the demo is not for a real arm, whose surroundings it does not know")
        self._editor.open_demo()
        self.run()

    def _require_current(self) -> None:
        if asked.get().seen < self._stops.last:
            raise StoppedError("it was stopped before it began")
        if asked.get().delay > _STALE:
            raise StoppedError("that was pressed while the connection was lost; press it again")

    def _begin(self, start: Callable[[], Job]) -> Job:
        self._require_current()
        job = self.motions.begin(start)
        assert job
        if asked.get().seen < self._stops.last:  # while it was being planned
            job.cancel()
        return job

    def _follow(self, job: Job, praise: str) -> None:
        def report(future: "Future[Outcome]") -> None:
            self._display.show_path([])
            try:
                with suppress(FaultError):  # which has a banner of its own
                    duration = future.result().duration
                    if praise:
                        self._display.say(f"{praise}, in {duration:.2f} s.")
            except ArmError as error:
                self._display.say(str(error), bad=not isinstance(error, StoppedError))

        job.future.add_done_callback(report)

    def _jog_command(
        self, frame: Literal["joints", "base", "tool"], axis: int, share: float, step: float | None
    ) -> JointJog | ToolJog:
        if frame == "joints":
            speeds, units = JOINT_SHARE * self._arm.model.max_velocity, self._display.units
        else:
            speeds = np.repeat([TOOL_SPEED, TOOL_TURNING], 3)
            units = np.repeat([0.001, math.pi / 180], 3)
        if axis >= len(speeds):
            raise ArmError(f"there is no axis {axis}")
        velocity = share * speeds * (np.arange(len(speeds)) == axis)
        distance = step and float(step * units[axis])
        if frame == "joints":
            return JointJog(velocity, distance)
        return ToolJog(velocity[:3], velocity[3:], frame, step=distance)
