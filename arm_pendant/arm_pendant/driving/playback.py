"""The state machine behind Run, Step, Pause, Resume, Run from and Loop.

Its phase is read off the controller, so it holds whoever else pauses or stops the arm. A page
offers only the buttons of the phase, and a request for any other is refused.
"""

import threading
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from typing import Literal

from arm_controller import Arm, RefusedError, Status
from arm_description.errors import ArmError
from arm_pendant.driving.motions import Motions
from arm_pendant.programs.checking import Checking
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import request
from arm_pendant.showing.display import Display

Phase = Literal[
    "off", "idle", "busy", "starting", "running", "stepping", "waiting", "pausing", "paused"
]
Button = Literal["run", "run_from", "step", "pause", "resume"]

BUTTONS: dict[Phase, tuple[Button, ...]] = {
    "off": (),  # disabled, or in a fault
    "idle": ("run", "run_from", "step"),
    "busy": (),  # with a jog, homing or a stop
    "starting": (),  # it is being checked
    "running": ("pause",),
    "stepping": ("pause",),
    "waiting": ("pause",),  # at an override of 0 %
    "pausing": (),
    "paused": ("resume", "run_from", "step"),
}
_FOR_ANY_MOTION = ("pause", "resume")  # a single move, or another client's program


class Playback:
    def __init__(
        self,
        arm: Arm,
        display: Display,
        motions: Motions,
        program: OpenProgram,
        checking: Checking,
    ) -> None:
        self._arm, self._display, self._motions = arm, display, motions
        self._program, self._checking = program, checking
        self._starting = self._stepping = self._looping = False
        self._pressing = threading.Lock()

    def show(self, status: Status) -> None:
        activity = status.activity
        own = activity if self._program.playing else None
        self._display.post(
            "playback",
            {
                "phase": self._phase(status),
                "buttons": self._buttons(status),
                "source": activity and activity.source,
                "own": self._program.playing or self._starting,
                "step": own and own.step,
                "cycle": own and own.cycle,
                "loop": self._looping,
            },
        )

    @request()
    def run(
        self, revision: str, loop: bool, stepping: bool = False, first: str | None = None
    ) -> None:
        """Start anew. From a pause, only Run from does that, and it ends the paused run."""
        status, program = self._arm.status, self._program.draft(revision).program
        self.require("run" if first is None else "run_from", status)
        if not program.steps:
            raise ArmError("the program has no steps yet: teach a point, or open a program")
        self._starting = True
        try:
            self._checking.plan(revision, status, first, stepping)
            self._motions.require_current()
            if paused := self._program.job:
                self._motions.end(paused.cancel)
                wait([paused.future])
            self._looping, self._stepping = loop, stepping
            run = partial(
                self._arm.run, first_step=first, cycles=int(not loop), single_step=stepping
            )
            job = self._motions.begin(lambda: run(program, wait=False))
            assert job
            self._program.job = job
        finally:
            self._starting = False

        def mark(_: object) -> None:
            if isinstance(error := job.future.exception(), ArmError):
                self._checking.blame(revision, program, error)

        job.future.add_done_callback(mark)
        self._motions.follow(job, program.name)

    @request("urgent")
    def step(self, step: str, cycle: int) -> None:
        """Finish the step that the page shows, and no other."""
        with self._pressing:
            status = self._arm.status
            self.require("step", status)
            run = status.activity
            if not run or (run.step, run.cycle) != (step, cycle):
                raise ArmError(f"the program is no longer at step {step}")
            self._stepping = True
            self._arm.step()

    @request("urgent")
    def resume(self) -> None:
        with self._pressing:
            self.require("resume", self._arm.status)
            self._stepping = False
            (self._arm.run_on if self._program.playing else self._arm.resume)()

    @request("urgent")
    def pause(self) -> None:
        """It is never refused."""
        self._arm.pause()

    @request()
    def set_looping(self, loop: bool) -> None:
        """A run that is told not to loop ends with its cycle."""
        if self._program.playing:
            if loop:
                self._motions.require_current()
            with suppress(RefusedError):  # it has just ended
                self._arm.set_cycles(int(not loop))
        self._looping = loop

    def _phase(self, status: Status) -> Phase:
        if status.state in ("disabled", "fault", "emergency stop"):
            return "off"
        if self._starting:
            return "starting"
        if status.activity is None or status.activity.source == "jog":
            return "idle" if status.state == "ready" and not self._program.playing else "busy"
        if not status.override:
            return "waiting"
        if status.state == "paused":
            return "pausing" if status.command_velocity.any() else "paused"
        return "stepping" if self._stepping and self._program.playing else "running"

    def _buttons(self, status: Status) -> list[Button]:
        ours = self._program.playing or status.activity is None
        return [each for each in BUTTONS[self._phase(status)] if ours or each in _FOR_ANY_MOTION]

    def require(self, button: Button, status: Status) -> None:
        self._motions.require_current()
        if button not in self._buttons(status):
            doing = f", with a {status.activity.source}" if status.activity else ""
            name = button.replace("_", " ").capitalize()
            raise ArmError(f"{name} is not available, as the arm's state is {status.state}{doing}")
