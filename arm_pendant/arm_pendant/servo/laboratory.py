"""The Servo tab's requests. A page keeps its own draft, and sends it with each."""

from dataclasses import asdict
from typing import Annotated, Any

from pydantic import Field

from arm_analysis.tuning.sheets import Trial
from arm_controller import Arm
from arm_controller.checks import joint_index
from arm_controller.dsp.loops import BUILT_IN
from arm_controller.dsp.loops.surfaces import rule_loop
from arm_controller.gains import default_gains
from arm_controller.gains.values import doubts_of, for_the_dsp
from arm_description.model_json import model_to_json
from arm_pendant.requests import request
from arm_pendant.servo import jobs
from arm_pendant.servo.draft import GainsDraft
from arm_pendant.servo.worker import Worker
from arm_pendant.showing.display import Display


class Laboratory:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display, self._worker = arm, display, Worker()
        self._model = model_to_json(arm.model)

    def close(self) -> None:
        self._worker.close()

    @request("solve", anyone=True)
    def servo_draft(self, loop: str | None = None, defaults: bool = False) -> dict[str, Any]:
        """What the arm runs, or would run with that loop."""
        return self._draft(loop, defaults).plain()

    @request("solve", anyone=True)
    def servo_textbook(self, loop: str, sets: int, shape: str) -> dict[str, Any]:
        return asdict(rule_loop(loop).textbook(sets, shape))

    @request("bench", anyone=True)
    def servo_trial(
        self, draft: GainsDraft, joint: str, trial: Trial, size: float
    ) -> list[dict[str, Any]]:
        """With what the arm runs; and then with the draft, if that differs."""
        running = self._draft()
        drafts = [running] if draft == running else [running, draft]
        return self._worker.run(jobs.trials, self._setup(joint), drafts, trial, size)

    @request("bench", anyone=True)
    def compare(
        self, joint: str, size: Annotated[float, Field(gt=0, le=30)]
    ) -> list[dict[str, Any]]:
        """A step of each loop, with the gains that it would run with."""
        drafts = list(map(self._draft, BUILT_IN))
        return self._worker.run(jobs.trials, self._setup(joint), drafts, "step", size)

    @request("bench", anyone=True)
    def servo_surface(self, draft: GainsDraft, joint: str) -> dict[str, Any]:
        return self._worker.run(jobs.surface, self._setup(joint), draft)

    @request("bench", anyone=True)
    def servo_file(self, draft: GainsDraft, joint: str, fis: bool) -> str:
        return self._worker.run(jobs.file_text, self._setup(joint), draft, fis)

    @request("bench", anyone=True)
    def servo_read(
        self, draft: GainsDraft, joint: str, name: str, text: str, every: bool
    ) -> dict[str, Any]:
        return self._worker.run(jobs.with_file, self._setup(joint), draft, name[:200], text, every)

    @request()
    def servo_apply(self, draft: GainsDraft) -> None:
        arm, gains = self._arm, draft.in_si(self._arm.model)
        for_the_dsp(draft.loop, gains)  # so that a refusal of either half changes nothing
        now = asdict(arm.feed_forward)
        if changes := {name: on for name, on in asdict(draft.switches).items() if on != now[name]}:
            arm.set_feed_forward(**changes)
        arm.set_loop(draft.loop, gains)
        if doubts := doubts_of(draft.loop, gains):
            self._display.say(f"The arm runs these gains now, but {doubts[0]}.", "bad")
        else:
            self._display.say("The arm runs these gains now.")

    def _draft(self, loop: str | None = None, defaults: bool = False) -> GainsDraft:
        arm, loop = self._arm, loop or self._arm.status.loop
        gains = default_gains(arm.model, loop) if defaults else arm.gains_of(loop)
        return GainsDraft.of(arm.model, loop, gains, arm.feed_forward)

    def _setup(self, joint: str) -> jobs.Setup:
        index, status = joint_index(self._arm.model, joint), self._arm.status
        return jobs.Setup(self._model, index, tuple(status.command), status.payload)
