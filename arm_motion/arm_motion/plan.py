"""A planned run of moves: the trajectory, and what the planner has to say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from arm_description.model import Array
from arm_motion.curve import Curve
from arm_motion.profiles import on_grid


@dataclass(frozen=True)
class Note:
    """A way in which a move differs from what was asked. `index` counts from 0, the text from 1."""

    index: int
    kind: Literal["slowed", "blend", "singularity", "orientation", "collision"]
    text: str
    joint: str | None = None

    def __str__(self) -> str:
        return f"move {self.index + 1}: {self.text}"


class Stroke(NamedTuple):
    """Motion from one rest to the next: `q(t) = path(clock(t))`."""

    path: Curve
    clock: Curve

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities."""
        s, rate, _ = self.clock.at(times)
        positions, slopes, _ = self.path.at(s[:, 0])
        return positions, slopes * rate


def departures(strokes: Sequence[Stroke]) -> Array:
    """When each stroke begins: on the first setpoint after the one before it has ended."""
    return np.cumsum([0.0] + [on_grid(stroke.clock.length) for stroke in strokes[:-1]])


class Plan:
    """A `Trajectory` from rest to rest.

    Attributes:
        duration: In seconds.
        end: The joints at the end.
        starts: When each move begins. A blend changes move half-way round its corner.
        notes: In the order of the moves.
    """

    def __init__(
        self, strokes: Sequence[Stroke], end: Array, starts: Array, notes: Sequence[Note]
    ) -> None:
        self._strokes = strokes
        self._departures = departures(strokes)
        self.duration = float(self._departures[-1] + strokes[-1].clock.length) if strokes else 0.0
        self.end = end
        self.starts = np.minimum(starts, self.duration)
        self.notes = tuple(sorted(notes, key=lambda note: note.index))

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
        times = np.asarray(times, dtype=float)
        positions, velocities = np.zeros((2, len(times), len(self.end)))
        positions[:] = self.end
        rows = np.flatnonzero(times < self.duration) if self._strokes else np.arange(0)
        rows = rows[times[rows].argsort()]
        strokes = self._departures[1:].searchsorted(times[rows], "right")
        first = 0
        while first < len(rows):
            stroke = strokes[first]
            last = strokes.searchsorted(stroke, "right")
            within = rows[first:last]
            elapsed = times[within] - self._departures[stroke]
            positions[within], velocities[within] = self._strokes[stroke].sample(elapsed)
            first = last
        return positions, velocities

    def move_at(self, time: float) -> int:
        """The index of the move that is under way; the last one from the end on."""
        return max(int(self.starts.searchsorted(time, "right")) - 1, 0)
