"""Plans the open program as Run would, and keeps the verdict beside its steps."""

import re
from typing import Any

from arm_controller import Arm, Status
from arm_controller.ipc.scripts.program_run import needs_approach
from arm_description.errors import ArmError
from arm_motion.programs import (
    Motion,
    Playback,
    Program,
    ProgramError,
    Step,
    WaitInput,
    plan_program,
)
from arm_pendant.programs.open_program import OpenProgram, remark
from arm_pendant.requests import request
from arm_pendant.showing.display import Display
from arm_pendant.showing.obstacles import Obstacles

_NO_TIMES: dict[str, Any] = {"text": "", "shares": {}}


class Checking:
    """A verdict is of one revision in one cell. Its time is also of one place and one override."""

    def __init__(
        self, arm: Arm, display: Display, program: OpenProgram, obstacles: Obstacles
    ) -> None:
        self._arm, self._display = arm, display
        self._program, self._obstacles = program, obstacles
        self._timed_at: Status | None = None

    @request()
    def check(self, revision: str) -> None:
        self._program.require_rest()
        status = self._arm.status
        try:
            playback = self.plan(revision, status)
            verdict = playback.verdict("The program")
        except ProgramError as error:
            self._post(revision, [remark(error)])
            return
        approach = needs_approach(self._arm.model, status.command)
        text = f"{verdict} {_time(playback, status, approach)} {playback.not_checked}".strip()
        shares = {step.number: round(seconds, 2) for step, seconds in playback.shares.items()}
        skipped = [_note(step, "the check never came here") for step in playback.never_entered]
        board = self._display.boards["verdict"]
        found = {"text": text, "shares": shares, "remarks": [*board["remarks"], *skipped]}
        self._display.post("verdict", board | found)
        self._timed_at = status

    def plan(
        self, revision: str, status: Status, first: str | None = None, stepping: bool = False
    ) -> Playback:
        """It shows the path and the notes, or else marks the step that fails."""
        program, start = self._program.draft(revision).program, status.command
        try:
            playback = plan_program(
                program,
                self._obstacles.refresh(),
                start,
                first_step=first,
                approach=needs_approach(self._arm.model, start),
                single_step=stepping,
            )
        except ProgramError as error:
            self._display.show_path([])
            self._post(revision, [remark(error)])
            raise
        self._display.show_path([i.trajectory for i in playback.items if isinstance(i, Motion)])
        self._post(revision, [_note(note.step, note.text) for note in playback.notes])
        return playback

    def blame(self, revision: str, program: Program, error: ArmError) -> None:
        """Mark the step at which a run failed. Over ROS, only the message tells which."""
        if isinstance(error, ProgramError):
            self._post(revision, [remark(error)])
        elif found := re.search(r":\d+: step ([\w.]+) \(\w+\): (.*)$", str(error)):
            self._post(revision, [_note(program.step(found[1]), found[2]) | {"bad": True}])

    def expire(self, status: Status) -> None:
        then = self._timed_at
        if then is None or status.time < then.time:
            return
        if status.override != then.override or (status.command != then.command).any():
            self._timed_at = None
            self._display.post("verdict", self._display.boards["verdict"] | _NO_TIMES)

    def forget(self) -> None:
        """It was of another cell."""
        self._post("", [])

    def _post(self, revision: str, remarks: list[Any]) -> None:
        self._timed_at = None
        self._display.post("verdict", {"revision": revision, "remarks": remarks} | _NO_TIMES)


def _note(step: Step, text: str) -> dict[str, Any]:
    return {"step": step.number, "line": step.line, "text": text, "bad": False}


def _time(playback: Playback, status: Status, approach: bool) -> str:
    share = status.override or 1.0
    motions = [item.duration for item in playback.items if isinstance(item, Motion)]
    seconds = playback.cycle_time + sum(motions) * (1 / share - 1)
    at = f" at an override of {100 * share:.0f} %" * (status.override != 1)
    signals = playback.cell.cell.signals.values() if playback.cell else ()
    named = {each.line for each in signals if each.direction == "input"}
    waits = any(isinstance(item, WaitInput) and item.number not in named for item in playback.items)
    return (
        (f"from here, in {seconds:.2f} s{at}." if playback.ended else "from here.")
        + " Its first move is slow, as the arm is not at home." * (approach and bool(motions))
        + " Waiting for inputs comes on top." * waits
    )
