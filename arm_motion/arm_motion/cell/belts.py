"""A conveyor and the parts on it. They all go at its speed until they meet the one ahead."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import SKIN, Conveyor, Part
from arm_description.model import Array

_ROUNDING = 1e-9  # m
_LYING = 0.001  # m between a part and the belt


class Rider(NamedTuple):
    """A part on a belt. One that is `lifted` still blocks its place, until it is clear of that."""

    part: Part  # as it lay when it had come so far as `seen`
    seen: float
    travel: float  # of its centre, from the belt's start
    half: float  # of its length along the belt
    lifted: bool = False


class Belt:
    """With no simulated time, as for a real cell, a part is taken to wait at the end of it."""

    def __init__(self, name: str, conveyor: Conveyor, timed: bool) -> None:
        self.name, self.conveyor, self._timed = name, conveyor, timed
        self._length = math.dist(conveyor.start, conveyor.end)
        self._along, _, self._up = conveyor.belt.pose[:3, :3].T
        self._new = conveyor.feeds and self._rider(conveyor.feeds)
        self._left = math.inf if conveyor.count is None else conveyor.count
        self._time = self._due = 0.0
        self.riders: list[Rider] = []  # from the front
        self.running = conveyor.runs is None

    def copy(self) -> "Belt":
        other = copy.copy(self)
        other.riders = list(self.riders)
        return other

    def advance(self, time: float, new_name: Callable[[str], str | None]) -> None:
        """`new_name` names a new part of a kind, unless the cell can hold no more."""
        while self._new and (due := self._next_feed()) <= time:
            self._carry(due)
            if self._next_feed() > due + _ROUNDING or not (name := new_name(self._new.part.kind)):
                break
            travel = 0.0 if self._timed else self._length
            self.riders.append(
                self._new._replace(part=replace(self._new.part, name=name), travel=travel)
            )
            self._left, self._due = self._left - 1, due + self.conveyor.every * self._timed
        self._carry(time)

    def next_change(self) -> float:
        """When something on it next moves, if it is left alone."""
        return self._time if self.moving() else self._next_feed()

    def moving(self) -> list[int]:
        """The riders that have further to go."""
        stops = self._stops() if self.running else []
        return [i for i, stop in enumerate(stops) if stop > self.riders[i].travel + _ROUNDING]

    def parts(self) -> Iterator[Part]:
        return (self.part(i) for i, rider in enumerate(self.riders) if not rider.lifted)

    def part(self, index: int) -> Part:
        """A rider as it lies now."""
        rider = self.riders[index]
        if rider.seen != rider.travel:
            part = replace(rider.part, pose=self._pose(rider, rider.travel))
            rider = self.riders[index] = rider._replace(part=part, seen=rider.travel)
        return rider.part

    def near(self, point: Array, reach: float) -> Iterator[Part]:
        """The parts that may come within `reach` of a point."""
        at = self._travel(point)
        for i, rider in enumerate(self.riders):
            if abs(rider.travel - at) <= rider.half + reach and not rider.lifted:
                yield self.part(i)

    def take(self, part: Part) -> bool:
        """Carry a part from now on, if it lies on the belt."""
        belt = self.conveyor.belt
        x, y, z = np.linalg.solve(belt.pose, part.pose[:, 3])[:3]
        length, width, thickness = belt.shape.size
        height = z - thickness / 2 - part.shape.extent(part.pose, self._up)
        if abs(x) > length / 2 or abs(y) > width / 2 or abs(height) > _LYING:
            return False
        self.riders = sorted([*self.riders, self._rider(part)], key=lambda rider: -rider.travel)
        return True

    def lift(self, name: str) -> None:
        for i, rider in enumerate(self.riders):
            if rider.part.name == name:
                self.part(i)
                self.riders[i] = self.riders[i]._replace(lifted=True)

    def clear(self, has_left: Callable[[Part], bool]) -> None:
        """Free the places of the lifted parts that have left them."""
        self.riders = [each for each in self.riders if not (each.lifted and has_left(each.part))]

    def lanes(self) -> Iterator[Body]:
        """Round all that is still to move on it: a box behind each thing that stands."""
        stops, moving = self._stops(), self.moving()
        trips = {i: (self.riders[i], stops[i]) for i in moving}
        if self._new and self._timed and self._next_feed() < math.inf:
            trips[len(stops)] = self._new, self._stop_behind(-1, stops, self._new)
        run: list[tuple[Rider, float]] = []
        for i, trip in trips.items():
            run.append(trip)
            if i + 1 not in trips:
                yield self._lane(run)
                run = []

    def _lane(self, trips: list[tuple[Rider, float]]) -> Body:
        axes, corners = self.conveyor.belt.pose[:3, :3], []
        for rider, stop in trips:
            half = np.array([rider.part.shape.extent(rider.part.pose, axis) for axis in axes.T])
            first, last = (self._pose(rider, at)[:3, 3] @ axes for at in (rider.travel, stop))
            corners += [first - half, last + half]
        low, high, pose = np.min(corners, axis=0), np.max(corners, axis=0), np.eye(4)
        pose[:3] = np.column_stack([axes, axes @ (low + high) / 2])
        x, y, z = (high - low).round(9).tolist()
        return Body(f"the parts on {self.name}", Shape("box", (x, y, z)).shrunk(SKIN), pose)

    def _carry(self, time: float) -> None:
        step, self._time = self.conveyor.speed * (time - self._time), time
        if self.running and step > 0 and self.riders:
            for i, stop in enumerate(self._stops(step)):
                if stop != self.riders[i].travel:
                    self.riders[i] = self.riders[i]._replace(travel=stop)
            if self.conveyor.removes:
                end = self._length - _ROUNDING
                self.riders = [each for each in self.riders if each.lifted or each.travel < end]

    def _stops(self, step: float = math.inf) -> list[float]:
        """Where each rider is once the belt has gone on by `step`."""
        stops: list[float] = []
        for i, rider in enumerate(self.riders):
            stop = min(rider.travel + step, self._stop_behind(i - 1, stops, rider))
            stops.append(rider.travel if rider.lifted else max(stop, rider.travel))
        return stops

    def _stop_behind(self, ahead: int, stops: list[float], rider: Rider) -> float:
        if not stops:
            return self._length
        gone = self.conveyor.removes and stops[ahead] >= self._length
        if gone and not self.riders[ahead].lifted:
            return self._length
        return stops[ahead] - self.riders[ahead].half - self.conveyor.gap - rider.half

    def _next_feed(self) -> float:
        new = self._new
        if not (new and self._left and self.running) or (self.riders and not self._timed):
            return math.inf
        if not self.riders:
            return max(self._due, self._time)
        if self._stop_behind(-1, self._stops(), new) < -_ROUNDING:
            return math.inf
        last = self.riders[-1]
        lacking = min(last.half + self.conveyor.gap + new.half, self._length) - last.travel
        return max(self._due, self._time + max(lacking, 0.0) / self.conveyor.speed)

    def _rider(self, part: Part) -> Rider:
        travel = 0.0 if part is self.conveyor.feeds else self._travel(part.pose[:3, 3])
        return Rider(part, travel, travel, part.shape.extent(part.pose, self._along))

    def _travel(self, point: Array) -> float:
        """To the place on the belt that is below a point."""
        flat = self._along[:2]
        return float((point - self.conveyor.start)[:2] @ flat / (flat @ flat))

    def _pose(self, rider: Rider, travel: float) -> Array:
        pose = rider.part.pose.copy()
        pose[:3, 3] += (travel - rider.seen) * self._along
        return pose
