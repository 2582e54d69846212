"""Plays items on a simulated cell, with a perfect arm and the controller's own delays."""

import math
from collections import defaultdict
from typing import Any

import numpy as np

from arm_description.model import Array
from arm_description.periods import HOST_CYCLE, STALL_TIME
from arm_motion.cancellation import checkpoint
from arm_motion.cell import CellSimulation
from arm_motion.programs.items import Grip, Item, Motion, SetOutput, SetPayload, Wait, WaitInput
from arm_motion.programs.step import Step

LONGEST_WAIT = 3600.0  # s, after which an input with no timeout is taken never to come
_TICK = 0.001  # s
_BRAKING = 0.1  # s that a slow move takes to stop on its path


class Rehearsal:
    """`shares` has the seconds of each step, and `assumed` the inputs that nothing drives."""

    def __init__(self, cell: CellSimulation, joints: Array, payload: float = 0.0) -> None:
        self.payload = payload
        self.cell, self.shares, self.assumed = cell, defaultdict[Step, float](float), set[int]()
        self.loads: dict[Motion, float] = {}  # the kilograms that each one carries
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
                for step, seconds in zip(item.steps, np.diff(item.starts), strict=False):
                    self.shares[step] += seconds
                    began += seconds
                self.shares[item.steps[-1]] += self.time - began
                return None
            case Grip():
                self._grip(item.position)
            case Wait():
                self._pass(item.duration)
            case WaitInput():
                outcome = self._await(item)
            case SetOutput():
                self._pass(
                    HOST_CYCLE, outputs=_with(self.cell.now.outputs, item.number, item.value)
                )
            case SetPayload():
                self.payload = item.mass
                self._pass(HOST_CYCLE)
        self.shares[item.step] += self.time - began
        return outcome

    def _move(self, motion: Motion, end: float) -> None:
        began, time, cell = self.time, 0.0, self.cell
        self.loads[motion] = sum(part.mass for part in cell.held) if cell.held else self.payload
        due = [(min(max(each.time - each.lead, 0.0), end), each) for each in motion.triggers]
        due = sorted((each for each in due if each[1].time <= end), key=lambda each: each[0])
        for when, trigger in (*due, (end, None)):
            while cell.watchful and not cell.seeking and (time := time + HOST_CYCLE) < when:
                self._show(time=began + time, joints=_at(motion, time), at_rest=False)
            outputs, time = cell.now.outputs, when
            if trigger:
                outputs = _with(outputs, trigger.line, trigger.value)
                self._show(
                    time=began + when, joints=_at(motion, when), at_rest=False, outputs=outputs
                )
        self._show(
            time=began + _cycles(max(end, _TICK)),
            joints=_at(motion, end + (end >= motion.duration)),
            at_rest=True,
        )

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
                self._move(motion, min(time + _BRAKING / 2, motion.duration))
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
        stop = cell.finger_stop
        stalls = stop is not None and (target - stop) * (gripper.closed - gripper.open) > 0
        end = stop if stalls and stop is not None else target
        self._pass(abs(end - now) / gripper.max_velocity + _TICK, fingers=end)
        self._pass((STALL_TIME + _TICK) * stalls)

    def _await(self, wait: WaitInput) -> bool:
        cell, deadline = self.cell, self.time + _cycles(wait.timeout or LONGEST_WAIT)
        if not cell.drives(wait.number):
            self._assume(wait.number, wait.value)
        while cell.input(wait.number) != wait.value:
            checkpoint()
            if self.time >= deadline - 1e-9:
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
