"""What a planned program is made of: plain items, in SI units, for a controller to play in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from arm_description.cell.state import CellState
from arm_description.model import SETPOINT_PERIOD, Array
from arm_motion.moves import Move, Switch
from arm_motion.plan import Plan, Trajectory, rests_of
from arm_motion.programs.logic.values import Variables
from arm_motion.programs.step import Step
from arm_motion.switches import Trigger
from arm_motion.timing.profiles import ticks


class Entry(NamedTuple):
    """A move of a step, with what rides on it, and the variables as they are when it begins."""

    step: Step
    move: Move
    variables: Variables
    switches: tuple[Switch, ...] = ()  # beside the move's own
    messages: tuple[str, ...] = ()  # to be given as it begins


class Request(NamedTuple):
    """What a motion was planned from, so that it can be again if the cell is not as foreseen."""

    entries: tuple[Entry, ...]
    start: Array
    cell: CellState
    until: tuple[int, bool] | None = None  # an input's number, and the value that ends it


@dataclass(frozen=True, eq=False)
class Motion:
    """Consecutive moves, from rest to rest. `steps[i]` begins at the time `starts[i]`.

    `triggers` are the outputs that are switched on the way.
    """

    trajectory: Trajectory
    steps: tuple[Step, ...] = field(repr=False)
    starts: Array = field(repr=False)
    triggers: tuple[Trigger, ...] = field(default=(), repr=False)
    request: Request | None = field(default=None, repr=False)

    @property
    def step(self) -> Step:
        """The first of its steps."""
        return self.steps[0]

    @property
    def duration(self) -> float:
        """In seconds; zero if the arm is there already."""
        return self.trajectory.duration

    def step_at(self, time: float) -> Step:
        """The step that is under way at a time of the trajectory."""
        return self.steps[max(int(self.starts.searchsorted(time, "right")) - 1, 0)]


@dataclass(frozen=True)
class Grip:
    """Drive the gripper's joint to a position. `duration` is its expected time of travel."""

    step: Step
    position: float
    duration: float


@dataclass(frozen=True)
class Wait:
    """Stand still."""

    step: Step
    duration: float


@dataclass(frozen=True)
class SetOutput:
    """Switch a digital output."""

    step: Step
    number: int
    value: bool


@dataclass(frozen=True)
class WaitInput:
    """Stand still until a digital input has a value. After `timeout`, it has not come."""

    step: Step
    number: int
    value: bool
    timeout: float | None


@dataclass(frozen=True)
class SetPayload:
    """From here on the arm carries this mass."""

    step: Step
    mass: float


@dataclass(frozen=True)
class Message:
    """Tell the operator."""

    step: Step
    text: str


@dataclass(frozen=True)
class Fail:
    """The program ends here, and has failed."""

    step: Step
    text: str


@dataclass(frozen=True)
class Logic:
    """A step that only decides or computes. It is an item while a program is single-stepped."""

    step: Step


Action = Grip | Wait | SetOutput | WaitInput | SetPayload | Message | Fail | Logic
Item = Motion | Action


class Succession:
    """Plans one after another, each beginning on a setpoint, as one `Trajectory`."""

    def __init__(self, plans: Sequence[Plan]) -> None:
        self._plans = plans
        ends = SETPOINT_PERIOD * np.cumsum([ticks(plan.duration) for plan in plans])
        self.departures = np.append(0.0, ends[:-1])
        self.duration = float(ends[-1])

    def rests(self) -> Array:
        """When the arm comes to rest, the end included."""
        timed = zip(self._plans, self.departures, strict=True)
        return np.concatenate([departure + rests_of(plan) for plan, departure in timed])

    def sample(self, times: Array) -> tuple[Array, Array]:
        """Positions and velocities, each (len(times), n). Times past the end give the end."""
        times = np.asarray(times, dtype=float)
        positions, velocities = np.empty((2, len(times), len(self._plans[0].end)))
        owners = self.departures[1:].searchsorted(times, "right")
        order = owners.argsort(kind="stable")
        for rows in np.split(order, np.flatnonzero(np.diff(owners[order])) + 1):
            if rows.size:
                owner = owners[rows[0]]
                elapsed = times[rows] - self.departures[owner]
                positions[rows], velocities[rows] = self._plans[owner].sample(elapsed)
        return positions, velocities
