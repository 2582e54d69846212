"""A planned run of moves: the trajectory, and what the planner has to say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

import numpy as np

from arm_description.model import Array
from arm_motion.paths.curve import Curve
from arm_motion.timing.profiles import on_grid

LIMIT_SHARE = 0.995  # of each joint limit that a plan may use


class Trajectory(Protocol):
    """What the controller streams: joint positions over time, from 0 to `duration`."""

    @property
    def duration(self) -> float:
        """In seconds."""

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""


@dataclass(frozen=True)
class Note:
    """What a user should know of a move. `index` counts from 0, the text from 1."""

    index: int
    kind: Literal["slowed", "blend", "singularity", "orientation", "collision", "arc", "unchecked"]
    text: str
    joint: str | None = None

    def __str__(self) -> str:
        return f"move {self.index + 1}: {self.text}"


class Leg(NamedTuple):
    """Motion from one rest to the next: `q(t) = path(clock(t))`."""

    path: Curve
    clock: Curve

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities."""
        s, rate, _ = self.clock.at(times)
        positions, slopes, _ = self.path.at(s[:, 0])
        return positions, slopes * rate


def departures(legs: Sequence[Leg]) -> Array:
    """When each leg begins: on the first setpoint after the one before it has ended."""
    return np.cumsum([0.0] + [on_grid(leg.clock.length) for leg in legs[:-1]])


class Plan:
    """A `Trajectory` from rest to rest.

    Attributes:
        duration: In seconds.
        end: The joints at the end.
        starts: When each move begins. A blend changes move half-way round its corner.
        notes: In the order of the moves.
    """

    def __init__(
        self, strokes: Sequence[Leg], end: Array, starts: Array, notes: Sequence[Note]
    ) -> None:
        self._legs = legs = strokes  # the parameter's name is released
        self._departures = departures(legs)
        self.duration = float(self._departures[-1] + legs[-1].clock.length) if legs else 0.0
        self.end = end
        self.starts = np.minimum(starts, self.duration)
        self.notes = tuple(sorted(notes, key=lambda note: note.index))

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
        times = np.asarray(times, dtype=float)
        positions, velocities = np.zeros((2, len(times), len(self.end)))
        positions[:] = self.end
        rows = np.flatnonzero(times < self.duration) if self._legs else np.arange(0)
        rows = rows[times[rows].argsort()]
        legs = self._departures[1:].searchsorted(times[rows], "right")
        first = 0
        while first < len(rows):
            leg = legs[first]
            last = legs.searchsorted(leg, "right")
            within = rows[first:last]
            elapsed = times[within] - self._departures[leg]
            positions[within], velocities[within] = self._legs[leg].sample(elapsed)
            first = last
        return positions, velocities

    def move_at(self, time: float) -> int:
        """The index of the move that is under way; the last one from the end on."""
        return max(int(self.starts.searchsorted(time, "right")) - 1, 0)


def rests_of(plan: Plan) -> Array:
    """When the arm comes to rest: on the first setpoint after each leg has ended."""
    return np.cumsum([on_grid(leg.clock.length) for leg in plan._legs])
