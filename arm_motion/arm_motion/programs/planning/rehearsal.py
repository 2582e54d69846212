"""Plays items on a simulated cell, with a perfect arm and the controller's own delays."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from arm_description.model import Array
from arm_description.periods import HOST_CYCLE, STALL_TIME
from arm_motion.cancellation import checkpoint
from arm_motion.cell import CellSimulation
from arm_motion.programs.items import (
    Grip,
    Item,
    Motion,
    SetOutput,
    SetPayload,
    Succession,
    Wait,
    WaitInput,
)
from arm_motion.programs.step import Step

LONGEST_WAIT = 3600.0  # s, after which an input with no timeout is taken never to come
_TICK = 0.001  # s
_ROUNDING = 1e-9  # s
_BRAKING = 0.1  # s that a slow move takes to stop on its path


class Rehearsal:
    """`shares` has the seconds of each step, and `assumed` the inputs that nothing drives."""

    def __init__(self, cell: CellSimulation, joints: Array, payload: float = 0.0) -> None:
        self.payload = payload
        self.cell, self.shares, self.assumed = cell, defaultdict[Step, float](float), set[int]()
        self.loads: dict[Motion, float] = {}  # the kilograms that each one carries
        resonance = cell.cell.arm.resonance
        self._shaping = 1 / resonance if resonance else 0.0  # s that the DSP waits at each rest
        self._show(joints=joints, at_rest=True)

    @property
    def joints(self) -> Array:
        return self.cell.now.joints

    @property
    def time(self) -> float:
        return self.cell.now.time

    def play(self, item: Item) -> Any:
        """Of a wait, whether its input came. Of a guarded move, the joints at which, or None."""
        began = self.time
        outcome: Any = None
        match item:
            case Motion() if item.request and item.request.until:
                outcome = self._search(item, *item.request.until)
            case Motion():
                self._move(item, item.duration)
                waited = self._shaping * self._waits(item).searchsorted(item.starts + _ROUNDING)
                taken = np.diff(item.starts + waited, append=self.time - began)
                for step, seconds in zip(item.steps, taken, strict=True):
                    self.shares[step] += seconds
                return None
            case Grip():
                self._grip(item.position)
            case Wait():
                self._pass(item.duration)
            case WaitInput():
                outcome = self._await(item)
            case SetOutput():
                outputs = _with(self.cell.now.outputs, item.number, item.value)
                self._pass(HOST_CYCLE, outputs=outputs)
            case SetPayload():
                self.payload = item.mass
                self._pass(HOST_CYCLE)
        self.shares[item.step] += self.time - began
        return outcome

    def _move(self, motion: Motion, end: float) -> None:
        """Up to the time `end` of its trajectory."""
        began, cell, waits = self.time, self.cell, self._waits(motion)
        self.loads[motion] = sum(part.mass for part in cell.held) if cell.held else self.payload

        def elapsed(time: float) -> float:
            return time + self._shaping * int(waits.searchsorted(time - _ROUNDING))

        def come_to(time: float, **changes: Any) -> None:
            joints = _at(motion, time)
            self._show(time=began + elapsed(time), joints=joints, at_rest=False, **changes)

        due = [(min(max(each.time - each.lead, 0.0), end), each) for each in motion.triggers]
        due = sorted((each for each in due if each[1].time <= end), key=lambda each: each[0])
        time = 0.0
        for when, trigger in (*due, (end, None)):
            while cell.watchful and not cell.seeking and (time := time + HOST_CYCLE) < when:
                come_to(time)
            time = when
            if trigger:
                come_to(when, outputs=_with(cell.now.outputs, trigger.line, trigger.value))
        taken = elapsed(end) + self._shaping if end else _TICK
        joints = _at(motion, end if end < motion.duration else math.inf)  # which is exact
        self._show(time=began + _cycles(taken), joints=joints, at_rest=True)

    def _waits(self, motion: Motion) -> Array:
        """The times of its trajectory at which the DSP waits for the shaped command."""
        assert isinstance(motion.trajectory, Succession)
        return motion.trajectory.rests() if self._shaping else np.empty(0)

    def _search(self, motion: Motion, line: int, value: bool) -> Array | None:
        cell, inputs = self.cell, self.cell.now.inputs
        if cell.input(line) == value:
            return self.joints
        if not cell.drives(line):
            self._move(motion, motion.duration)
            self._assume(line, value)
            return self.joints
        ahead, began = cell.copy(), self.time
        times = np.arange(1, _cycles(motion.duration) / HOST_CYCLE + 0.5) * HOST_CYCLE
        for time, joints in zip(times, motion.trajectory.sample(times)[0], strict=True):
            ahead.observe(ahead.now._replace(time=began + time, joints=joints, at_rest=False))
            if ahead.input(line) == value:
                ticks = motion.trajectory.sample(time - _TICK * np.arange(9, -1, -1))[0]
                late = self._shaping / 2  # the shaped command, behind the path
                self._move(motion, min(time + late + _BRAKING / 2, motion.duration))
                self._pass(_BRAKING / 2 + HOST_CYCLE)
                return next(
                    (q for q in ticks if ahead.would_read(line, q, inputs) == value), joints
                )
        self._move(motion, motion.duration)
        self._pass(HOST_CYCLE)
        return None

    def _grip(self, target: float) -> None:
        cell, gripper, now = self.cell, self.cell.cell.arm.gripper, self.cell.now.fingers
        assert gripper
        cell.expect(cell.pinch(target))
        stop = target if cell.finger_stop is None else cell.finger_stop
        stalls = (target - stop) * (gripper.closed - gripper.open) > 0
        end = stop if stalls else target
        self._pass(abs(end - now) / gripper.max_velocity + _TICK, fingers=end)
        self._pass((STALL_TIME + _TICK) * stalls)

    def _await(self, wait: WaitInput) -> bool:
        cell, deadline = self.cell, self.time + _cycles(wait.timeout or LONGEST_WAIT)
        if not cell.drives(wait.number):
            self._assume(wait.number, wait.value)
        while cell.input(wait.number) != wait.value:
            checkpoint()
            if self.time >= deadline - _ROUNDING:
                return False
            self._pass(max(min(cell.next_change(), deadline) - self.time, HOST_CYCLE))
        return True

    def _assume(self, line: int, value: bool) -> None:
        self.assumed.add(line)
        self._show(inputs=_with(self.cell.now.inputs, line, value))

    def _pass(self, seconds: float, **changes: Any) -> None:
        self._show(time=self.time + _cycles(seconds), **changes)

    def _show(self, **changes: Any) -> None:
        self.cell.observe(self.cell.now._replace(**changes))


def _cycles(seconds: float) -> float:
    """The host notices the end of anything at its next cycle."""
    return math.ceil(seconds / HOST_CYCLE - 1e-6) * HOST_CYCLE


def _at(motion: Motion, time: float) -> Array:
    return motion.trajectory.sample(np.array([time]))[0][0]


def _with(word: int, line: int, value: bool) -> int:
    return word & ~(1 << line) | value << line
