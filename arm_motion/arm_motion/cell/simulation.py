"""The one account of a cell: what its signals are, what is held, and where each part is."""

import copy
import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from arm_description.cell.bodies import Body
from arm_description.cell.contact import ball, bodies_touch
from arm_description.cell.model import CUP_REACH, GRIPPER, Cell, Part, Sensor, Signal
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_motion.cell.fingers import FingerShapes, Pinch
from arm_motion.cell.parts import Parts, touching
from arm_motion.cell.pile import Pile

_SLACK = 0.02  # of the fingers' stroke, by which they open before a part falls out


class Reading(NamedTuple):
    """What the arm is doing."""

    time: float
    joints: Array
    at_rest: bool = True
    fingers: float = 0.0  # the position of the gripper's joint
    outputs: int = 0  # a bit for each line
    inputs: int = 0  # as the hardware has them


class CellSimulation:
    """It is told of the arm with `observe`: whenever an output or the fingers change, in every
    cycle while it is `watchful`, and before it is asked anything. Between those, it costs nothing.

    If it is not `simulated` the inputs are the hardware's, and it only keeps track of the parts.
    """

    def __init__(self, cell: Cell, kinematics: Kinematics, simulated: bool = True) -> None:
        self.cell, self.simulated, self._kinematics = cell, simulated, kinematics
        arm = cell.arm
        self._to_world = np.linalg.inv(kinematics.frames(arm.home)[arm.root])
        own = (n for n, tool in cell.tools.items() if tool.grips == "fingers" and not tool.output)
        self._hand = next(own, GRIPPER)
        point = cell.tools[self._hand].point if self._hand in cell.tools else np.eye(4)
        self._fingers = cache(lambda: FingerShapes(arm, point))
        self._cups = {n: t for n, t in cell.tools.items() if t.grips == "vacuum" or t.output}
        self._inputs = [each for each in cell.signals.values() if each.direction == "input"]
        self.now = Reading(0.0, arm.home, fingers=arm.gripper.open if arm.gripper else 0.0)
        self._epoch: float | None = None  # the time of the first reading
        self.forced: dict[str, bool] = {}
        self.added: tuple[Body, ...] = ()
        self._parts = Parts(cell, simulated, cell.parts)
        self._delayed: list[tuple[float, str, bool]] = []  # changes on their way to an input
        self._followed: dict[str, bool] = {}
        self._pinch: Pinch | None = None  # what the fingers hold, or are closing on
        self._sensed: dict[Sensor, tuple[Pile, bool]] = {}
        self._obstacles: tuple[object, Pile] = None, Pile(())

    @classmethod
    def resuming(cls, state: CellState, kinematics: Kinematics) -> "CellSimulation":
        """One that goes on from a state. Its belts feed as if they had just started."""
        cell = state.cell
        self = cls(cell, kinematics)
        self._parts, self.added = Parts(cell, True, state.parts), state.added
        self.forced = {name: state.signals[name] for name in state.forced}
        on = [cell.signals[name] for name, value in state.signals.items() if value]
        outputs, inputs = (
            sum(1 << s.line for s in on if s.direction == d) for d in ("output", "input")
        )
        self.now = self.now._replace(outputs=outputs, inputs=inputs)
        self._followed = {s.name: self._output(s.follows) for s in self._inputs if s.follows}
        self._answer(outputs)
        if part := self._parts.held.get(self._hand):
            self._pinch = self._fingers().pinch(
                [replace(part, pose=part.core.pose)], np.eye(4), 0.0, 1.0
            )
            self.now = self.now._replace(fingers=self.finger_stop or self.now.fingers)
        return self

    def afresh(self) -> "CellSimulation":
        """The same cell as its file has it."""
        return CellSimulation(self.cell, self._kinematics, self.simulated)

    def copy(self) -> "CellSimulation":
        """One that can be played on, and leaves this as it is."""
        other = copy.copy(self)
        other._parts, other._sensed = self._parts.copy(), dict(self._sensed)
        return other

    def observe(self, now: Reading) -> None:
        before, self.now = self.now, now
        if self._epoch is None:
            self._epoch = now.time
        parts = self._parts
        parts.advance(now.time - self._epoch)
        if now.outputs != before.outputs:
            self._answer(before.outputs)
        while self._delayed and self._delayed[0][0] <= now.time + 1e-9:
            (_, name, value), *self._delayed = self._delayed
            self._followed = self._followed | {name: value}
        for name in self._cups:
            self._work_cup(name)
        if self._pinch:
            self._work_fingers(self._pinch)
        if parts.blocking:
            parts.clear_belts(self.tip)

    @property
    def watchful(self) -> bool:
        """Whether the arm's motion alone can change something."""
        return self._parts.blocking or self.seeking

    @property
    def seeking(self) -> bool:
        """Whether a cup is on and empty. It catches what it touches once the arm stands."""
        return any(self._sucks(name) and name not in self._parts.held for name in self._cups)

    def next_change(self) -> float:
        """When an input may next change, if the arm does nothing."""
        delayed = self._delayed[0][0] if self._delayed else math.inf
        return min(delayed, self._parts.next_change() + (self._epoch or 0.0))

    @property
    def tip(self) -> Array:
        """In the world."""
        return self._to_world @ self._kinematics.fk(self.now.joints)

    def state(self) -> CellState:
        belts = self._parts.belts
        return CellState(
            self.cell,
            self._parts.all(self.tip) if self._parts.held or belts else self._parts.lying,
            self.signals,
            frozenset(self.forced),
            lanes=(*(lane for belt in belts for lane in belt.lanes()), *self._doors_to_come()),
            added=self.added,
            moving=frozenset(belt.riders[i].part.name for belt in belts for i in belt.moving()),
        )

    def _doors_to_come(self) -> Iterator[Body]:
        """Each door that has been told to move, where it will be."""
        coming = {name for _, name, _ in self._delayed} - self.forced.keys()
        for name, door in self.cell.doors.items():
            if door.when in coming and self.simulated:
                then = {door.when: not self._value(self.cell.signals[door.when])}
                yield CellState(self.cell, {}, then).obstacles[name]

    # Signals

    @property
    def signals(self) -> dict[str, bool]:
        return {name: self._value(signal) for name, signal in self.cell.signals.items()}

    @property
    def inputs(self) -> int:
        """A bit for each line."""
        word = self.now.inputs
        for signal in self._inputs:
            word = word & ~(1 << signal.line) | self._value(signal) << signal.line
        return word

    def input(self, line: int) -> bool:
        signal = self._on_line(line)
        return self._value(signal) if signal else bool(self.now.inputs >> line & 1)

    def drives(self, line: int) -> bool:
        """Whether an input's value comes from here, and not from the hardware."""
        signal = self._on_line(line)
        return bool(signal and (signal.name in self.forced or (signal.driven and self.simulated)))

    def answers(self, line: int) -> bool:
        """Whether an output works a cup, a belt or a door."""
        cell = self.cell
        doors = [cell.signals[door.when] for door in cell.doors.values()]
        names = {tool.output for tool in self._cups.values()}
        names |= {conveyor.runs for conveyor in cell.conveyors.values()}
        names |= {each.name if each.direction == "output" else each.follows for each in doors}
        return any(name and cell.signals[name].line == line for name in names)

    def would_read(self, line: int, joints: Array, inputs: int) -> bool:
        """An input, had the arm been at `joints` and the hardware had these `inputs`."""
        now, self.now = self.now, self.now._replace(joints=joints, inputs=inputs)
        try:
            return self.input(line)
        finally:
            self.now = now

    def _on_line(self, line: int) -> Signal | None:
        return next((signal for signal in self._inputs if signal.line == line), None)

    def _value(self, signal: Signal) -> bool:
        if signal.direction == "output":
            return bool(self.now.outputs >> signal.line & 1)
        if signal.name in self.forced:
            return self.forced[signal.name]
        if not (signal.driven and self.simulated):
            return bool(self.now.inputs >> signal.line & 1)
        if signal.sensor:
            value = self._senses(signal.sensor)
        elif signal.holds:
            value = (self._hand if signal.holds == GRIPPER else signal.holds) in self._parts.held
        else:
            value = self._followed.get(signal.name, bool(signal.value))
        return value != signal.inverted

    def _output(self, name: str) -> bool:
        return self._value(self.cell.signals[name])

    def _answer(self, before: int) -> None:
        """To a change of the outputs."""
        for signal in self._inputs:
            if (
                signal.follows
                and (before ^ self.now.outputs) >> self.cell.signals[signal.follows].line & 1
            ):
                change = self.now.time + signal.after, signal.name, self._output(signal.follows)
                self._delayed = sorted([*self._delayed, change], key=lambda each: each[0])
        for belt in self._parts.belts:
            belt.running = not belt.conveyor.runs or self._output(belt.conveyor.runs)

    def _senses(self, sensor: Sensor) -> bool:
        parts, radius = self._parts, sensor.radius
        if sensor.held:
            centre = self.tip[:3] @ (*sensor.centre, 1)
            probe, hard = ball(centre, radius), self._fixed().near(centre, radius)
            return (
                any(touching(probe, parts.near(centre, radius)))
                or any(bodies_touch(probe, each) for each in hard)
                or bool(self.cell.arm.floor and centre[2] <= radius)
            )
        probe = ball(sensor.centre, radius)
        pile, covered = self._sensed.get(sensor, (None, False))
        if pile is not parts.pile:
            covered = any(bodies_touch(probe, b) for b in parts.pile.near(sensor.centre, radius))
            self._sensed[sensor] = parts.pile, covered
        passing = [*parts.near_on_belts(sensor.centre, radius)]
        passing += parts.carried(self.tip) if parts.held else ()
        return covered or any(touching(probe, passing))

    def _fixed(self) -> Pile:
        doors = {door.when: self.cell.signals[door.when] for door in self.cell.doors.values()}
        # A door that a sensor on the tool opens would depend on itself, so it counts as shut.
        signals = {n: not (s.sensor and s.sensor.held) and self._value(s) for n, s in doors.items()}
        if self._obstacles[0] != (signals, self.added):
            obstacles = CellState(self.cell, {}, signals).obstacles.values()
            self._obstacles = (signals, self.added), Pile([*obstacles, *self.added])
        return self._obstacles[1]

    # Gripping

    @property
    def held(self) -> tuple[Part, ...]:
        return tuple(self._parts.held.values())

    @property
    def finger_stop(self) -> float | None:
        """The position of the gripper's joint at which a part is in the fingers' way."""
        return self._fingers().position(self._pinch.closure) if self._pinch else None

    def pinch(self, target: float) -> Pinch | None:
        """What the fingers would close on, going to `target`. It takes some milliseconds."""
        if self._hand in self._parts.held or not (self._parts.lying or self._parts.belts):
            return None
        fingers, tip = self._fingers(), self.tip
        start, end = fingers.closure(self.now.fingers), fingers.closure(target)
        near = self._parts.near(tip[:3, 3], fingers.reach) if end > start else ()
        return fingers.pinch(near, tip, start, end)

    def expect(self, pinch: Pinch | None) -> None:
        """The fingers set out, and will hold this once they meet it."""
        if self._hand not in self._parts.held:
            self._pinch = pinch

    def stall(self) -> None:
        """Real fingers have met the part, which is then thicker than its model."""
        if self._pinch and self._hand not in self._parts.held:
            self._pinch = self._pinch._replace(closure=self._fingers().closure(self.now.fingers))
            self._work_fingers(self._pinch)

    def _work_fingers(self, pinch: Pinch) -> None:
        fingers, parts = self._fingers(), self._parts
        closure = fingers.closure(self.now.fingers)
        if self._hand in parts.held:
            if closure < pinch.closure - _SLACK:
                self._pinch = None
                parts.let_go(self._hand, self.tip, self._fixed())
        elif closure >= pinch.closure - 1e-6:
            tip = self.tip
            part = next(
                (p for p in parts.near(tip[:3, 3], fingers.reach) if p.name == pinch.name), None
            )
            if (
                part
                and math.dist(tip[:3] @ pinch.in_tip[:, 3], part.pose[:3, 3]) < part.shape.radius
            ):
                parts.take(self._hand, part, pinch.in_tip)
            else:  # the arm or a belt has taken it away meanwhile
                self._pinch = None

    def _sucks(self, cup: str) -> bool:
        if output := self._cups[cup].output:
            return self._output(output)
        return self._fingers().closure(self.now.fingers) > 0.5

    def _work_cup(self, name: str) -> None:
        parts = self._parts
        if not self._sucks(name):
            if name in parts.held:
                parts.let_go(name, self.tip, self._fixed())
        elif self.now.at_rest and name not in parts.held:
            tip = self.tip
            point = (tip @ self._cups[name].point)[:3, 3]
            if part := next(touching(ball(point, CUP_REACH), parts.near(point, CUP_REACH)), None):
                parts.take(name, part, np.linalg.inv(tip) @ part.pose)
