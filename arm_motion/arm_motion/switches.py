"""When, in a trajectory, the outputs that its moves ask for are switched."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arm_description.cell.model import Cell, SignalError
from arm_description.model import SETPOINT_PERIOD, Array
from arm_motion.errors import MoveError
from arm_motion.moves import Move, Switch
from arm_motion.plan import Trajectory
from arm_motion.planner import Planner
from arm_motion.validation import blame


class Trigger(NamedTuple):
    """An output is switched `lead` real seconds before the trajectory comes to its `time`.

    One that is on `in_motion` only is off while the arm is paused, and once it is stopped.
    """

    time: float
    lead: float
    line: int
    value: bool
    in_motion: bool = False


def line_of(signal: str | int, direction: str, cell: Cell) -> int:
    """A signal's number, given its name or that number."""
    try:
        return cell.signal(signal, direction).line if isinstance(signal, str) else signal
    except SignalError as error:
        raise MoveError("invalid", str(error)) from None


def place_switches(
    trajectory: Trajectory,
    starts: Array,
    moves: Sequence[Move],
    planner: Planner,
    more: Sequence[Sequence[Switch]] = (),
) -> tuple[Trigger, ...]:
    """In their order. `moves[i]` begins at `starts[i]`, and has `more[i]` beside its own switches.

    One that would lie beyond either end of the trajectory is at that end. One that a later switch
    of its output would overtake is left out, so that the last word holds.
    """
    ends, by_line = np.append(starts[1:], trajectory.duration), dict[int, list[Trigger]]()
    odometers: dict[bytes, tuple[Array, Array]] = {}
    for index, move in enumerate(moves):
        for switch in (*move.switches, *(more[index] if more else ())):
            with blame(index, move):
                line, time = line_of(switch.signal, "output", planner.state.cell), ends[index]
            if switch.distance:
                tool = planner.tool_offset(move.tool)
                if tool.tobytes() not in odometers:
                    odometers[tool.tobytes()] = _odometer(trajectory, planner, tool)
                times, travel = odometers[tool.tobytes()]
                time = np.interp(np.interp(time, times, travel) + switch.distance, travel, times)
            new = Trigger(float(time), -switch.time, line, bool(switch.value))
            older = by_line.setdefault(line, [])
            while older and older[-1].time - older[-1].lead > new.time - new.lead:
                older.pop()
            older.append(new)
    triggers = (each for older in by_line.values() for each in older)
    return tuple(sorted(triggers, key=lambda each: each.time - max(each.lead, 0.0)))


def _odometer(trajectory: Trajectory, planner: Planner, tool: Array) -> tuple[Array, Array]:
    """Times, and how far the tool has gone at each."""
    count = round(trajectory.duration / SETPOINT_PERIOD) + 2
    times = np.linspace(0.0, trajectory.duration, count)
    points = planner.kinematics.fk(trajectory.sample(times)[0])[:, :3] @ tool[:, 3]
    return times, np.append(0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
