"""Everything that moves the arm, or stops it."""

import math
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from arm_controller import Arm, FaultError, Job, Outcome, StoppedError
from arm_description.errors import ArmError
from arm_motion import JointJog, JointMove, LineMove, Target, ToolJog
from arm_pendant.display import Display
from arm_pendant.editor import Editor
from arm_pendant.posing import joints_from
from arm_pendant.requests import request

# Full speed on the pendant's slider:
JOINT_SHARE = 0.3  # of a joint's limit
TOOL_SPEED = 0.25  # m/s
TOOL_TURNING = math.radians(45)  # rad/s

_STALE = 0.5  # s since the page last saw the arm, after which its jog is not obeyed

Share = Annotated[float, Field(gt=0, le=1)]


class Driving:
    """`era` counts the stops. A motion that was asked for in an earlier one never starts."""

    def __init__(self, arm: Arm, display: Display, editor: Editor) -> None:
        self._arm, self._display, self._editor = arm, display, editor
        self.era = 0
        self._job: Job | None = None
        self._press = "", 0  # the button that is held, and the era in which it went down
        self._starting = threading.RLock()
        self._asked = threading.local()

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.done

    def void(self) -> None:
        self.era += 1

    @contextmanager
    def unless_stopped_since(self, era: int) -> Iterator[None]:
        self._asked.era = era
        yield

    def abandon(self) -> None:
        """The page in control has left. Others' motions go on."""
        with self._starting:
            if self._job:
                self._job.cancel()

    def hold_on(self) -> None:
        """The page in control does not answer."""
        with self._starting:
            busy = self.busy
        if busy:
            self._display.say("The connection was lost, so the arm was paused.", bad=True)
            self._arm.pause()

    @request("urgent", anyone=True)
    def stop(self, emergency: bool = False) -> None:
        with self._starting:
            self.void()
        (self._arm.estop if emergency else self._arm.stop)()

    @request("urgent")
    def order(self, order: Literal["enable", "disable", "pause", "resume", "recover"]) -> None:
        if order == "recover":
            self._arm.reset()
            if not self._arm.status.referenced:
                return
        getattr(self._arm, "enable" if order == "recover" else order)()

    @request("urgent")
    def reference(self) -> None:
        self._job = homing = Job(self._arm.stop)
        try:
            self._arm.reference()
        finally:
            homing.future.set_result(Outcome())

    @request("jog")
    def override(self, share: Annotated[float, Field(ge=0, le=1)]) -> None:
        self._arm.set_override(share)

    @request("jog", moves=True)
    def jog(
        self,
        press: str,
        seen: float,
        frame: Literal["joints", "base", "tool"],
        axis: Annotated[int, Field(ge=0)],
        sense: Literal[-1, 1],
        speed: Share,
        step: PositiveFloat | None = None,
    ) -> None:
        """`press` names one push of a button: after a stop, it must be let go and pushed again."""
        if press != self._press[0]:
            self._press = press, self._asked.era
        command = self._jog_command(frame, axis, sense * speed, step)
        with self._starting:
            if self._press[1] == self.era and time.monotonic() - seen < _STALE:
                self._job = self._arm.jog(command)

    @request("jog")
    def release(self) -> None:
        self._arm.jog(None)

    @request(moves=True)
    def grip(self, to: Literal["open", "close"]) -> None:
        with self._start():
            self._arm.grip(to, wait=False)

    @request(moves=True)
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
        with self._start():
            self._follow(self._arm.move(move, wait=False), "")

    @request(moves=True)
    def run(self, loop: bool = False, stepping: bool = False, first: str | None = None) -> None:
        program = self._editor.draft.program
        if not program.steps:
            raise ArmError("the program has no steps yet: teach a point, or open a program")
        self._editor.check(first)
        with self._start():
            job = self._arm.run(
                program, first_step=first, cycles=int(not loop), single_step=stepping, wait=False
            )
            self._follow(job, f"{program.name} is done")

    @request(moves=True)
    def demo(self) -> None:
        if self._arm.status.hardware != "fake":
            raise ArmError("the demo is not for a real arm, whose surroundings it does not know")
        self._editor.open_demo()
        self.run()

    @contextmanager
    def _start(self) -> Iterator[None]:
        with self._starting:
            if self._asked.era != self.era:
                raise StoppedError("it was stopped before it began")
            yield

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

        self._job = job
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
