"""Choose the branch, and the tool's turn about its own axis, with which the arm can trace a route.

The arm is tried at stations along the route. If the turn that it has will not do, every turn is
tried, and dynamic programming finds the way through them that turns least and keeps clear of the
ends of the joints' ranges.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from arm_description.model import Array
from arm_kinematics import Collisions, Kinematics
from arm_kinematics.errors import OutOfRange
from arm_motion.cancellation import checkpoint
from arm_motion.errors import Cause
from arm_motion.paths import shapes
from arm_motion.paths.continuation import Tracker

STATION_STEP = 0.005  # m
TURN_STEP = math.radians(15)
TURNS = TURN_STEP * np.arange(-24, 25)
COMFORT = 0.35  # rad from the end of a range, within which a station has a cost
MARGIN = 0.02  # rad from there, for what lies between stations
LEVER = 0.1  # m of a sliding joint that count as one radian
SWING = 0.5  # rad of a joint between stations, which is too much to trust
_LOOKS = 8  # for collisions, along one turn


class Snag(NamedTuple):
    """The first station at which the arm fails."""

    station: int
    cause: Cause
    reason: str


class Way(NamedTuple):
    """The turn and the joints at each station, for as far as the arm gets."""

    turns: Array
    joints: Array
    snag: Snag | None
    tight: bool  # a joint comes within the margin


class Turner:
    """Tries routes for one tool, whose turns count from `rotation`. All is in the base."""

    def __init__(self, tool: Kinematics, world: Collisions, rotation: Array, free: bool) -> None:
        self._tool, self._world, self._rotation = tool, world, rotation
        self._model = model = tool.model
        self._free = free and not tool.position_only
        self._tracker = Tracker(tool)
        self._axis = np.asarray(model.tool_axis)
        self._radians = np.where(model.prismatic, 1 / LEVER, 1.0)

    def along(self, stations: Array, turns: Array, start: Array) -> Way:
        """What comes of going through the stations from the joints `start`."""
        joints = self._walk(stations, turns, start)
        if self._free and len(start) < 6 and len(joints):  # it may have no say in the turn
            had = np.unwrap(np.append(turns[0], self.turns_at(joints)))[1:]
            turns = np.pad(had, (0, len(turns) - len(had)), "edge")
            joints = self._walk(stations, turns, start)
        room = self._room(joints)
        return Way(turns, joints, self._snag(stations, joints, room), bool((room < MARGIN).any()))

    def ways(self, stations: Array, near: Array) -> Iterator[Way]:
        """Ways through the stations from any joints, those that start `near` first."""
        for start, turn in self._starts(stations[0], near):
            checkpoint()
            yield (way := self.along(stations, np.full(len(stations), turn), start))
            if way.snag and not self._can_be_at(stations[way.snag.station], start):
                return
            if self._free and (found := self._best_turns(stations, start, turn)):
                yield self.along(stations, *found)

    def turns_at(self, joints: Array) -> Array:
        """How far the tool is turned at each row of joints, within half a turn."""
        change = self._rotation.T @ self._tool.fk(joints)[:, :3, :3]
        skew = change[:, [2, 0, 1], [1, 2, 0]] - change[:, [1, 2, 0], [2, 0, 1]]
        return np.arctan2(skew @ self._axis, np.trace(change, axis1=1, axis2=2) - 1)

    def _walk(self, stations: Array, turns: Array, start: Array) -> Array:
        goals = shapes.turned(stations, self._rotation, self._axis, turns)
        joints = self._tracker.walk(goals, start)
        if len(start) < 6 or not len(joints) or not np.diff(stations, axis=0).any(axis=1).all():
            return joints
        stalled = len(joints) < len(goals) and self._tool.singularity(joints[-1]).kind == "wrist"
        if not stalled and np.abs(np.diff(joints, axis=0)).max(initial=0.0) < SWING:
            return joints
        # The stations are too far apart for the wrist's singularity. The planner's steps are not.
        shape = shapes.sampled(goals)
        s, close = self._tracker.follow(shape, joints[0], None)
        reached = shape.knots[shape.knots <= s[-1]]
        return np.column_stack([np.interp(reached, s, joint) for joint in close.T])

    def _room(self, joints: Array) -> Array:
        """How far each joint is inside its range."""
        return np.minimum(joints - self._model.lower, self._model.upper - joints) * self._radians

    def _snag(self, stations: Array, joints: Array, room: Array) -> Snag | None:
        model, snag = self._model, None
        if len(joints) < len(stations):
            snag = Snag(len(joints), "reach", "the arm cannot reach it")
            if len(joints) and (singular := self._tool.singularity(joints[-1])).near:
                reason = f"the arm meets its {singular.kind} singularity"
                snag = (
                    snag if singular.kind == "elbow" else Snag(len(joints), "singularity", reason)
                )
        if (outside := (room < -1e-7).any(axis=1)).any():
            row = int(outside.argmax())
            j = room[row].argmin()
            figures = joints[room[:, j].argmin(), j], model.lower[j], model.upper[j]
            error = OutOfRange(model.joint_names[j], *figures, sliding=model.prismatic[j])
            snag, joints = Snag(row, "range", str(error)), joints[:row]
        if len(joints) and (found := self._world.first_contact(joints)):
            return Snag(found[0], "collision", f"{found[1].first} would hit {found[1].second}")
        return snag

    def _can_be_at(self, position: Array, near: Array) -> bool:
        """With any turn, on any branch. Seven joints have more ways than could be tried."""
        spins = self._free and len(near) == 6
        turns: Array = np.arange(0.0, math.tau, TURN_STEP) if spins else np.zeros(1)
        pointing = self._free and not spins
        goals = shapes.turned(np.tile(position, (len(turns), 1)), self._rotation, self._axis, turns)
        return len(near) > 6 or any(
            not branch.excluded
            for pose in map(shapes.as_pose, goals)
            for branch in self._tool.branches(
                pose, near, collisions=self._world, direction_only=pointing
            )
        )

    def _starts(self, position: Array, near: Array) -> Iterator[tuple[Array, float]]:
        """The joints and the turn of each branch at a position, in range or not."""
        pointing = self._free and len(near) < 6
        for turn in (0.0, 0.5 * math.pi, -0.5 * math.pi, math.pi)[: 4 if self._free else 1]:
            pose = shapes.as_pose(shapes.turned(position, self._rotation, self._axis, turn)[0])
            branches = self._tool.branches(pose, near, direction_only=pointing)
            for branch in branches:
                yield branch.q, float(self.turns_at(branch.q[None])[0]) if pointing else turn
            if branches:
                return

    def _best_turns(self, stations: Array, start: Array, turn: float) -> tuple[Array, Array] | None:
        """The turns at the stations, and the joints at the first."""
        half = len(TURNS) // 2
        seeds: dict[int, Array] = {}
        for sign in (1, -1):  # turn on the spot, in thirds of a step
            turns = turn + sign * TURN_STEP / 3 * np.arange(3 * half + 1)
            spun = self._walk(np.tile(stations[0], (len(turns), 1)), turns, start)
            seeds |= {half + sign * i: joints for i, joints in enumerate(spun[::3])}
        costs = np.full((len(stations), len(TURNS)), np.inf)
        for column, seed in seeds.items():
            checkpoint()
            joints = self._walk(stations, np.full(len(stations), turn + TURNS[column]), seed)
            costs[: len(joints), column] = self._costs(joints)
        costs[0] += 0.2 * np.abs(TURNS)  # it is cheaper to turn in the air
        columns = _cheapest(costs)
        if columns is None:
            return None
        turns = gaussian_filter1d(turn + TURNS[columns], 3.0, mode="nearest")
        first = half + round((turns[0] - turn) / TURN_STEP)
        return turns, seeds.get(first, seeds[columns[0]])

    def _costs(self, joints: Array) -> Array:
        room = self._room(joints)
        costs = (np.maximum(1 - room / COMFORT, 0.0) ** 2).sum(axis=1)
        costs[(room < 0).any(axis=1)] = np.inf
        rows = np.flatnonzero(costs < np.inf)
        for _ in range(_LOOKS):
            if not len(rows) or not (found := self._world.first_contact(joints[rows])):
                return costs
            blocked = slice(found[0], found[0] + max(len(joints) // (2 * _LOOKS), 4))
            costs[rows[blocked]], rows = np.inf, rows[blocked.stop :]
        costs[rows] = np.inf
        return costs


def _cheapest(costs: Array) -> list[int] | None:
    """A column for each row, one further at most, at the least cost; None if none is finite."""
    blocked = np.isinf(costs)
    if blocked.all(axis=1).any():
        return None
    costs = costs + 20 * gaussian_filter1d(gaussian_filter1d(1.0 * blocked, 0.7), 3.0, axis=0)
    totals = np.full((len(costs), costs.shape[1] + 2), np.inf)
    totals[0, 1:-1] = costs[0]
    for row in range(1, len(costs)):
        before = totals[row - 1]
        moved = np.minimum(before[:-2], before[2:]) + 1.0
        totals[row, 1:-1] = costs[row] + np.minimum(before[1:-1], moved)
    if totals[-1].min() == np.inf:
        return None
    columns = [int(totals[-1].argmin())]
    for before in totals[-2::-1]:
        at = columns[-1]
        columns.append(at - 1 + int((before[at - 1 : at + 2] + np.array([1, 0, 1])).argmin()))
    return [column - 1 for column in reversed(columns)]
