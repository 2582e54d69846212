"""Records what the arm and its gripper do, and adds that to the open program."""

from collections.abc import Callable

import numpy as np

from arm_controller import Arm, Telemetry
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_pendant.programs.open_program import OpenProgram
from arm_pendant.requests import request
from arm_pendant.showing.display import Display

_PERIOD = 0.01  # s between rows
_MOST_ROWS = 60_000  # ten minutes of motion; standing still takes none


class _Take:
    """A sink."""

    def __init__(self) -> None:
        self.times: list[float] = []
        self.rows: list[Array] = []
        self.grips: list[tuple[float, str | float]] = []

    @property
    def full(self) -> bool:
        return len(self.rows) >= _MOST_ROWS

    def __call__(self, ticks: Telemetry) -> None:
        if self.full:
            return
        for time, command in zip(ticks.time, ticks.command, strict=True):
            if not self.rows or (
                time >= self.times[-1] + _PERIOD and (command != self.rows[-1]).any()
            ):
                self.rows.append(command.copy())
                self.times.append(float(time))
        for event in ticks.events:
            if event.kind == "grip":
                to = event.text if event.text.isalpha() else float(event.text)
                self.grips.append((event.time, to))


class Recording:
    def __init__(self, arm: Arm, display: Display, program: OpenProgram) -> None:
        self._arm, self._display, self._program = arm, display, program
        self._running: tuple[_Take, Callable[[], None]] | None = None
        display.post("recording", False)

    @request()
    def start_recording(self) -> None:
        if not self._running:
            take = _Take()
            self._running = take, self._arm.watch(take)
            self._display.post("recording", True)

    @request()
    def end_recording(self) -> None:
        """It goes on if it cannot be added. Its steps come last, so a run's keep their numbers."""
        if not self._running:
            return
        (take, unwatch), program = self._running, self._program
        times = take.times.copy()
        rows, grips = np.array(take.rows[: len(times)]), take.grips.copy()
        if len(times) > 1 or (times and grips):
            try:
                draft = program.draft(program.document.revision)
                draft = draft.add_recording(times, rows, self._arm.model, grips=grips)
            except ArmError as error:
                raise ArmError(f"the recording goes on, as it cannot be added: {error}") from None
            program.document.change(draft)
            program.changed()
            self._display.say(
                "The recording is now at the program's end."
                + " It was full, so it ends early." * take.full
                + " The run that is under way does not include it." * program.playing
            )
        else:
            self._display.say("Nothing moved, so there was nothing to record.", "plain")
        self._running = None
        self._display.post("recording", False)
        unwatch()

    def end_if_full(self) -> None:
        if self._running and self._running[0].full:
            self.end_recording()
