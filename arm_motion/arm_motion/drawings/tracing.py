"""The moves that trace a drawing: to each stroke, along it with the output on, and up again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arm_description.files.units import Units
from arm_description.model import Array
from arm_description.poses import pose_from_rpy, turned_to
from arm_motion.cancellation import checkpoint
from arm_motion.drawings.drawing import Drawing, Stroke, place
from arm_motion.drawings.reading import placed, tolerance_of
from arm_motion.drawings.schema import Follow
from arm_motion.drawings.smoothing import smooth
from arm_motion.drawings.turning import STATION_STEP, Snag, Turner, Way
from arm_motion.errors import MoveError
from arm_motion.moves import (
    DEFAULT_TOOL_SPEED,
    FrameSpec,
    FreeMove,
    JointMove,
    Move,
    Switch,
    TraceMove,
)
from arm_motion.paths.checks import COLLISION_STEP
from arm_motion.paths.curve import spline
from arm_motion.planner import Planner

DEFAULT_SPEED = 0.05  # m/s
DEFAULT_LIFT = 0.01  # m
MOST_SHARE = 0.5  # of the joints' speed limits, on the way to a stroke
DOWN = (0.0, 0.0, -1.0)
NO_LENGTH = 1e-6  # m
_ARCH = np.linspace(0.0, math.pi / 2, 9)[:, None]


class Tracing(NamedTuple):
    """The moves for `Planner.plan`, and what a user should know of the drawing."""

    moves: list[Move]
    notes: list[str]


class _Pass(NamedTuple):
    """What becomes one move."""

    points: Array  # in the frame
    drawn: bool


def trace(
    follow: Follow,
    units: Units,
    folder: Path,
    planner: Planner,
    start: Array,
    tool: FrameSpec = None,
    frame: FrameSpec = None,
) -> Tracing:
    """The moves of a `follow` step from the joints `start`, to end lifted above the last stroke.

    `tool` and `frame` are the step's, as the planner takes them. `folder` is the program's.

    Raises:
        DescriptionError: The drawing cannot be read.
        MoveError: The arm cannot trace it. The reason has the drawing's line and the point.
    """
    drawing = placed(follow, units, folder)
    tracer = _Tracer(follow, units, drawing, planner, np.asarray(start, dtype=float), tool, frame)
    for stroke in drawing.strokes:
        checkpoint()
        tracer.draw(stroke)
    tracer.rise()
    return Tracing(tracer.moves, list(drawing.notes))


class _Tracer:
    """Gathers the moves stroke by stroke, and knows where they leave the arm."""

    def __init__(
        self,
        follow: Follow,
        units: Units,
        drawing: Drawing,
        planner: Planner,
        start: Array,
        tool: FrameSpec,
        frame: FrameSpec,
    ) -> None:
        def metres(value: float | None, default: float) -> float:
            return default if value is None else value * units.metres

        self.moves: list[Move] = []
        self._name, self._world, self._placed = drawing.name, planner.collisions, (tool, frame)
        self._speed = metres(follow.speed, DEFAULT_SPEED)
        self._travel_speed = metres(follow.travel_speed, DEFAULT_TOOL_SPEED)
        self._tolerance = tolerance_of(follow, units)
        output = follow.output
        self._output = int(output) if output and output.isdecimal() else output
        self._tool, self._frame = planner.tool_kinematics(tool), planner.frame_pose(frame)
        axis = np.asarray(self._tool.model.tool_axis)
        if follow.rpy:
            pose = pose_from_rpy(rpy=np.multiply(follow.rpy, units.radians))
        else:
            pose = turned_to(planner.tool_pose(start, tool, frame), axis, follow.direction or DOWN)
        self._rotation = pose[:3, :3]
        in_base = self._frame[:3, :3] @ self._rotation
        self._turner = Turner(self._tool, self._world, in_base, free=not follow.rpy)
        # Off the frame's plane, on the tool's side; or straight back, if the tool lies along it.
        back = -self._rotation @ axis
        self._up = np.array([0.0, 0.0, np.sign(back[2])]) if abs(back[2]) > 0.5 else back
        self._top = max(float((each.curves[:, ::3] @ self._up).max()) for each in drawing.strokes)
        self._height = self._top + metres(follow.lift, DEFAULT_LIFT)
        self._joints, self._turn = start, 0.0
        self._at: Array | None = None  # the end of the last stroke
        self._leaving: list[TraceMove] = []  # straight up from there
        self._lifted = start  # the joints after that

    def draw(self, stroke: Stroke) -> None:
        """Go to a stroke and trace it: by a hop if the arm can stay as it is, or else anew."""
        runs = [_Pass(run, True) for run in smooth(stroke.curves, self._tolerance)]
        first, last = runs[0].points[0], runs[-1].points[-1]
        leave = _Pass(_line(last, self._above(last)), False)
        if self._at is not None:
            passes = [_Pass(self._hop(self._at, first), False), *runs, leave]
            marks, s, stations = self._stations(passes)
            way = self._turner.along(stations, np.full(len(s), self._turn), self._joints)
            if not way.snag and not way.tight:
                return self._add(passes, marks, s, way)
            self.rise()
        passes = [_Pass(_line(self._above(first), first), False), *runs, leave]
        marks, s, stations = self._stations(passes)
        way = self._choose(stroke, stations)
        self.moves.append(self._approach(way.joints[0]))
        return self._add(passes, marks, s, way)

    def rise(self) -> None:
        """Lift the tool off the last stroke."""
        self.moves += self._leaving
        self._joints = self._lifted

    def _above(self, point: Array) -> Array:
        return point + (self._height - point @ self._up) * self._up

    def _hop(self, begin: Array, end: Array) -> Array:
        """Up, across and down, with round corners."""
        left, right = self._above(begin), self._above(end)
        span = math.dist(left, right)
        radius = min(math.dist(begin, left), math.dist(end, right), span) / 2
        if radius < 50 * NO_LENGTH:
            return _line(begin, end)
        across, up = radius * (right - left) / span, radius * self._up
        out = left + (1 - np.cos(_ARCH)) * across - (1 - np.sin(_ARCH)) * up
        back = right - (1 - np.sin(_ARCH)) * across - (1 - np.cos(_ARCH)) * up
        step = radius * _ARCH[1, 0]
        lines = (begin, out[0]), (out[-1], back[0]), (back[-1], end)
        rise, over, fall = (_graded(a, b, step) for a, b in lines)
        return np.vstack([rise[:-1], out[:-1], over[:-1], back[:-1], fall])

    def _stations(self, passes: Sequence[_Pass]) -> tuple[list[Array], Array, Array]:
        """How far along each pass's points are; and the stations, along the way and in the base."""
        points = np.vstack([each.points for each in passes])
        along = np.append(0.0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
        marks = np.split(along, np.cumsum([len(each.points) for each in passes[:-1]]))
        s = np.linspace(0.0, along[-1], math.ceil(along[-1] / STATION_STEP) + 4)
        stations = np.column_stack([np.interp(s, along, axis) for axis in points.T])
        return marks, s, stations @ self._frame[:3, :3].T + self._frame[:3, 3]

    def _choose(self, stroke: Stroke, stations: Array) -> Way:
        """The first way with room to spare, or else the first that works."""
        tight, snags = None, []
        for way in self._turner.ways(stations, self._joints):
            if snag := way.snag or self._dip(way.joints[0]):
                snags.append(snag)
            elif not way.tight:
                return way
            elif tight:
                break
            else:
                tight = way
        if tight:
            return tight
        unreachable = Snag(0, "reach", "the arm cannot reach it with the tool pointing that way")
        snag = max(snags, key=lambda each: each.station, default=unreachable)
        point = (stations[snag.station] - self._frame[:3, 3]) @ self._frame[:3, :3]
        where = ", ".join(f"{round(1000 * value, 1) + 0.0:g}" for value in point)
        source = place(self._name, stroke.line_at(point))
        raise MoveError(snag.cause, f"{source}: at ({where}) mm in the frame, {snag.reason}")

    def _dip(self, joints: Array) -> Snag | None:
        """Why a joint move there will not do, after a stroke. The drawing has no shape to hit."""
        if self._at is None:
            return None
        rows = self._rows_to(joints)
        points = (self._tool.fk(rows)[:, :3, 3] - self._frame[:3, 3]) @ self._frame[:3, :3]
        if found := self._world.first_contact(rows):
            reason = f"{found[1].first} would hit {found[1].second}"
        elif (points @ self._up).min() < self._top - 1e-4:
            reason = "the tool would dip into the drawing"
        else:
            return None
        return Snag(0, "collision", f"{reason} on the way there; raise `lift`")

    def _approach(self, joints: Array) -> Move:
        """A joint move at about the travel speed, or a free one if something is in its way."""
        rows = self._rows_to(joints)
        steps = np.linalg.norm(np.diff(self._tool.fk(rows)[:, :3, 3], axis=0), axis=1)
        seconds = len(steps) * steps.max() / self._travel_speed
        at_full_speed = (np.abs(joints - self._joints) / self._tool.model.max_velocity).max()
        share = min(at_full_speed / seconds, MOST_SHARE) if steps.any() else MOST_SHARE
        blocked = self._world.first_contact(rows) and not self._world.contact(rows[0])
        return (FreeMove if blocked else JointMove)(joints, float(share), tool=self._placed[0])

    def _rows_to(self, joints: Array) -> Array:
        count = 2 + int(np.abs(joints - self._joints).max() / COLLISION_STEP)
        return np.linspace(self._joints, joints, count)

    def _add(self, passes: Sequence[_Pass], marks: Sequence[Array], s: Array, way: Way) -> None:
        """Add all but the last pass, which lifts the tool and may yet become part of a hop."""
        turns = spline(s, way.turns[:, None])
        moves = [
            TraceMove(
                each.points,
                self._rotation,
                turns.values(along)[:, 0],
                self._speed if each.drawn else self._travel_speed,
                steady=each.drawn,
                tool=self._placed[0],
                frame=self._placed[1],
            )
            for each, along in zip(passes, marks, strict=True)
        ]
        goes = [along[-1] - along[0] > NO_LENGTH for along in marks]
        self.moves += moves[:1] * int(goes[0])
        self._switch(True)
        self.moves += moves[1:-1]
        self._switch(False)
        self._leaving, self._lifted = moves[-1:] * int(goes[-1]), way.joints[-1]
        self._at, self._turn = passes[-1].points[0], float(turns.values(marks[-1][0])[0, 0])
        self._joints = way.joints[min(s.searchsorted(marks[-1][0]), len(s) - 1)]

    def _switch(self, value: bool) -> None:
        if self._output is not None:
            last = self.moves[-1]
            self.moves[-1] = replace(last, switches=(*last.switches, Switch(self._output, value)))


def _line(begin: Array, end: Array) -> Array:
    return np.linspace(begin, end, 4 + int(math.dist(begin, end) / 0.01))


def _graded(begin: Array, end: Array, step: float) -> Array:
    """Points on a line that are `step` apart at both ends, and further towards the middle."""
    length = math.dist(begin, end)
    if length < step / 100:
        return end[None]
    count = math.ceil(math.log1p(0.25 * length / step) / math.log(1.5))
    half = 1.5 ** np.arange(count + 1) - 1
    shares = np.append(half, 2 * half[-1] - half[-2::-1]) / (2 * half[-1])
    return begin + shares[:, None] * (end - begin)
