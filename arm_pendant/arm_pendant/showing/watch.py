"""The variables and the messages of the program that runs, or ran last, whoever began it."""

from collections import deque
from itertools import count
from typing import Any

import numpy as np

from arm_controller import Arm, Status, Telemetry
from arm_controller.backend import Variable
from arm_pendant.showing.display import Display, rounded

_KEPT = 100  # messages
_PERIOD = 0.2  # s between looks at the variables, within one step


class Watch:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display
        self._messages: deque[dict[str, Any]] = deque(maxlen=_KEPT)
        self._numbers = count()
        self._began = 0.0
        self._seen: object = ()

    def hear(self, ticks: Telemetry) -> None:
        for event in ticks.events:
            if event.kind == "start" and event.text.startswith("program"):
                self._began = event.time
                self._messages.clear()
            elif event.kind == "message":
                time = event.time - self._began
                self._messages.append(
                    {"number": next(self._numbers), "time": time, "text": event.text}
                )
                self._display.say(event.text, "said")
            elif event.kind == "end":  # a run may begin and end between two looks
                self._seen = ()
        self._display.post("messages", list(self._messages))

    def show(self, status: Status) -> None:
        run = status.activity if status.activity and status.activity.source == "program" else None
        now = run and (run.step, run.cycle, status.state, status.time // _PERIOD)
        if now != self._seen:
            self._seen = now
            variables = self._arm.variables.items()
            self._display.post("variables", {name: self._text(each) for name, each in variables})

    def _text(self, value: Variable) -> str:
        """A place is its position in the frame of the readings."""
        if isinstance(value, bool):
            return "on" if value else "off"
        if isinstance(value, np.ndarray):
            place = np.linalg.solve(self._display.frames.frame, value)[:3, 3]
            return ", ".join(f"{each:g}" for each in rounded(1000 * place, 1))
        return value if isinstance(value, str) else f"{value:.9g}"
