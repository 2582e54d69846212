"""Every tick of the servo, and what happened meanwhile."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any, Literal

import numpy as np

from arm_description.model import Array

EventKind = Literal[
    "start",
    "step",
    "step_name",
    "note",
    "arrived",
    "end",
    "state",
    "fault",
    "reset",
    "loop",
    "payload",
    "override",
    "grip",
    "hold",
    "message",
]


@dataclass(frozen=True)
class Event:
    """Something that happened at `time`.

    Each motion has a "start", whose text is its source and then any name, and an "end", whose text
    is "done" or else the reason why not. It has "arrived" once its command is at its last point.
    A "step_name" is a step's number and then its name. A "grip" is "open", "close" or a position.
    A "hold" names the parts that are held from then on. A "message" is a program's.
    """

    time: float
    kind: EventKind
    text: str


@dataclass(frozen=True, eq=False)
class Telemetry:
    """Consecutive ticks: each array has a row for each, and most a column for each joint."""

    time: Array  # seconds on the DSP's clock
    command: Array
    command_velocity: Array
    position: Array
    velocity: Array  # over one tick, so in steps of one encoder count
    torque: Array
    gripper: Array  # the position of its joint
    lost: int = 0  # ticks that are missing, since the batch before
    events: tuple[Event, ...] = ()

    def __len__(self) -> int:
        return len(self.time)

    @property
    def error(self) -> Array:
        """The following error: command minus position."""
        return self.command - self.position

    def rows(self, first: int, last: int) -> "Telemetry":
        """The ticks from `first` up to `last`, with no events."""
        arrays: dict[str, Any] = {name: getattr(self, name)[first:last] for name in _ARRAYS}
        return Telemetry(**arrays)

    @classmethod
    def join(cls, batches: Sequence["Telemetry"]) -> "Telemetry":
        """One batch from one or more."""
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(batch, name) for batch in batches]) for name in _ARRAYS
        }
        events = tuple(event for batch in batches for event in batch.events)
        return cls(**arrays, lost=sum(batch.lost for batch in batches), events=events)


_ARRAYS = [field.name for field in fields(Telemetry) if field.type is Array]

#: Is given each batch, about 100 times a second, on the controller's thread. It must not block.
Sink = Callable[[Telemetry], object]
