"""What each step of a run took: its time, its path error, and the joint nearest to a limit."""

from collections.abc import Sequence

import numpy as np

from arm_controller import Event, Telemetry
from arm_description.model import ArmModel, Array
from arm_motion.programs.wording import MESSAGE

_LIMITS = ("speed", "acceleration", "torque")
_STILL = 1e-3  # of every speed limit, below which a step does not move the arm


def pauses_of(events: Sequence[Event], end: float) -> list[tuple[float, float]]:
    """When each pause began and ended."""
    states = [event for event in events if event.kind == "state"]
    following = [event.time for event in states[1:]] + [end]
    return [
        (e.time, time) for e, time in zip(states, following, strict=False) if e.text == "paused"
    ]


class StepFigures:
    """Call it with each batch of ticks. A step that is passed again and again has one row."""

    def __init__(self, model: ArmModel, events: Sequence[Event], duration: float) -> None:
        self._model = model
        self.marks = [(event.time, event.text) for event in events if event.kind == "step"]
        self.pauses = pauses_of(events, duration)
        self._names = dict(e.text.partition(" ")[::2] for e in events if e.kind == "step_name")
        self._numbers = list(dict.fromkeys(number for _, number in self.marks))
        row_of = {number: row for row, number in enumerate(self._numbers)}
        self._rows = np.array([row_of[number] for _, number in self.marks], int)
        end = next((event.time for event in events if event.kind == "arrived"), duration)
        self._edges = np.array([*(time for time, _ in self.marks), end])
        self._errors = np.zeros(len(self._numbers))
        self._shares = np.zeros((len(self._numbers), len(_LIMITS), len(model.joint_names)))

    def __call__(self, ticks: Telemetry, path_errors: Array) -> None:
        if not self.marks or len(ticks) < 2:
            return
        model, speeds = self._model, ticks.command_velocity
        accelerations = np.gradient(speeds, axis=0) / np.gradient(ticks.time)[:, None]
        limits = [model.max_velocity, model.max_acceleration, model.peak_torque]
        shares = np.abs(np.stack([speeds, accelerations, ticks.torque], axis=1)) / limits
        passes = (self._edges[:-1].searchsorted(ticks.time) - 1).clip(0)
        firsts = np.flatnonzero(np.diff(passes, prepend=-1))
        rows = self._rows[passes[firsts]]
        np.maximum.at(self._errors, rows, np.maximum.reduceat(path_errors, firsts))
        np.maximum.at(self._shares, rows, np.maximum.reduceat(shares, firsts))

    def table(self) -> list[list[str]]:
        """A heading and a row for each step. A duration is the mean pass, without its pauses.

        A message has no row. One that is given on the way is never the step under way, so its
        passes cannot be counted here; the events list it each time.
        """
        paused = sum((self._edges.clip(*pause) for pause in self.pauses), 0 * self._edges)
        passes = np.bincount(self._rows)
        durations = np.bincount(self._rows, np.diff(self._edges - paused)) / passes
        rows = [["step", "name", "passes", "duration", "path error", "limiting joint", "top speed"]]
        for row, number in enumerate(self._numbers):
            if (name := self._names.get(number, "")).startswith(MESSAGE):
                continue
            figures = [f"{durations[row]:.3f} s", f"{1000 * self._errors[row]:.3f} mm"]
            rows.append([number, name, str(passes[row]), *figures, *self._nearest(row)])
        return rows

    def _nearest(self, row: int) -> tuple[str, str]:
        shares, names = self._shares[row], self._model.joint_names
        fastest = int(shares[0].argmax())
        if shares[0, fastest] < _STILL:
            return "", ""
        limit, joint = divmod(int(shares.argmax()), len(names))
        return (
            f"{names[joint]}, at {100 * shares[limit, joint]:.0f} % of its {_LIMITS[limit]}",
            f"{names[fastest]}, {100 * shares[0, fastest]:.0f} %",
        )
