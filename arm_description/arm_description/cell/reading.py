"""From a cell's file to its model. Every refusal names the line."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from arm_description.cell import schema
from arm_description.cell.bodies import Body, Shape
from arm_description.cell.file import CellSource, arm_file
from arm_description.cell.model import (
    FLOOR,
    GRIPPER,
    WORLD,
    Cell,
    Conveyor,
    Door,
    Part,
    Sensor,
    Signal,
    Tool,
)
from arm_description.cell.mounting import tool_shapes
from arm_description.errors import suggest
from arm_description.model import ArmModel, Array
from arm_description.poses import pose_from_points, pose_from_rpy
from arm_description.tree import Tree

_BELT_THICKNESS, _BELT_WIDTH, _BELT_MARGIN = 0.02, 0.1, 0.01  # m
_UP = np.array([0.0, 0.0, 1.0])


def read_cell(source: CellSource, arm: ArmModel) -> Cell:
    """The cell round an arm that has its mount and its tools already."""
    reader = _Reader(source, arm)
    obstacles, doors = reader.obstacles()
    cell = Cell(
        arm,
        tools=reader.tools,
        frames=reader.frames,
        obstacles=obstacles,
        doors=doors,
        parts={part.name: part for part in reader.parts()},
        conveyors={name: reader.conveyor(name) for name in source.file.conveyors},
        signals=dict(reader.signals()),
        file=source.name,
        text=source.text,
        arm_file=arm_file(source.arm),
    )
    if cell.parts or cell.conveyors:
        from arm_description.cell.crowding import refuse_crowding  # Coal is slow to import

        refuse_crowding(source, cell)
    return cell


def revise_cell(cell: Cell, text: str | bytes, name: str) -> Cell:
    """The cell that a file gives round the arm of a running one, whose model cannot change."""
    source = CellSource(text, name)
    if arm_file(source.arm) != (cell.arm_file or cell.arm.name):
        raise source.error(f"this is for another arm than {cell.arm.name}, which is running", "arm")
    old, new = CellSource(cell.text or "arm: bare", cell.file).in_arm, source.in_arm
    if changed := [address for address in new | old if new.get(address) != old.get(address)]:
        cause = (
            "the mount, the floor, the truth and the tools' shapes and masses are part of the "
            "running arm; to change them, start the controller on this file"
        )
        raise source.error(cause, *changed[0])
    return read_cell(source, cell.arm)


class _Reader:
    def __init__(self, source: CellSource, arm: ArmModel) -> None:
        self._source, self._file, self._error, self._arm = source, source.file, source.error, arm
        self._poses = {
            link.removeprefix(arm.prefix): pose
            for link, pose in Tree(arm.root, arm.joints).poses().items()
        }
        self._fixed = self._links(arm.root) | {WORLD: np.eye(4)}
        self._names = {FLOOR, *self._poses}
        self.frames: dict[str, Array] = {}
        for name in self._file.frames:
            if name in self._poses or name == WORLD:
                raise self._error(f"'{name}' is taken; choose another name", "frames", name)
        for name in self._file.frames:
            self._resolve(name)
        self.frames = {name: self.frames[name] for name in self._file.frames}
        self.tools = {name: self._tool(name, tool) for name, tool in self._file.tools.items()}

    def obstacles(self) -> tuple[dict[str, Body], dict[str, Door]]:
        bodies, doors = {}, {}
        for name, obstacle in self._file.obstacles.items():
            at = "obstacles", name
            frame = self._frame(obstacle.frame, *at)
            bodies[self._claim(name, *at)] = self._source.body(name, obstacle, frame, *at)
            if opens := obstacle.opens:
                x, y, z = (frame[:3, :3] @ self._source.metres(opens.by, *at, "opens")).tolist()
                doors[name] = Door(self._signal(opens.when, None, *at, "opens"), (x, y, z))
        return bodies, doors

    def parts(self) -> Iterator[Part]:
        total = 0
        for kind, given in self._file.parts.items():
            at = "parts", kind
            frame = self._frame(given.frame, *at)
            first = self._part(kind, frame)
            if "xyz" not in given.model_fields_set:
                if all(each.feeds != kind for each in self._file.conveyors.values()):
                    raise self._error(f"{kind} has no xyz, and no conveyor feeds it", *at)
                continue
            total += math.prod(given.grid or ())
            if total > schema.MAX_PARTS:
                raise self._error(f"this passes the limit of {schema.MAX_PARTS:,} parts", *at)
            if given.grid is None or given.pitch is None:
                yield replace(first, name=self._claim(kind, *at))
                continue
            self._source.metres(np.multiply(given.pitch, given.grid), *at, "pitch")  # its span
            pitch = frame[:3, :3] * self._source.metres(given.pitch, *at, "pitch")
            for number, (k, j, i) in enumerate(itertools.product(*map(range, given.grid[::-1])), 1):
                pose = first.pose.copy()
                pose[:3, 3] += pitch @ (i, j, k)
                yield replace(first, name=self._claim(f"{kind}_{number}", *at), pose=pose)

    def conveyor(self, name: str) -> Conveyor:
        given, at, metres = self._file.conveyors[name], ("conveyors", name), self._source.metres
        frame = self._frame(given.frame, *at)
        start, end = (frame[:3] @ (*metres(each, *at), 1) for each in (given.start, given.to))
        length = math.dist(start, end)
        if math.dist(start[:2], end[:2]) < max(length / 2, 1e-3):
            raise self._error("a conveyor needs a length, and rises by 60 deg at most", *at)
        belt = pose_from_points((start + end) / 2, end, end + np.cross(_UP, end - start))
        along, across, up = belt[:3, :3].T
        feeds, overhang, width = None, _BELT_WIDTH / 2, _BELT_WIDTH
        if given.feeds is not None:
            self._known("part", given.feeds, self._file.parts, *at, "feeds")
            feeds = self._part(given.feeds, frame)
            shape, pose = feeds.shape, feeds.pose
            pose[:3, 3] = start + _UP * shape.extent(pose, up) / up[2]
            overhang = shape.extent(pose, along)
            width = 2 * (shape.extent(pose, across) + _BELT_MARGIN)
        width = float(metres(given.width, *at, "width")) if given.width else width
        belt[:3, 3] -= up * _BELT_THICKNESS / 2
        size = length + 2 * overhang, width, _BELT_THICKNESS
        return Conveyor(
            start,
            end,
            speed=float(metres(given.speed, *at, "speed")),
            belt=Body(self._claim(name, *at), Shape("box", size), belt),
            feeds=feeds,
            every=given.every,
            count=given.count,
            gap=float(metres(given.gap, *at, "gap")),
            removes=given.removes,
            runs=given.runs and self._signal(given.runs, "output", *at, "runs"),
        )

    def signals(self) -> Iterator[tuple[str, Signal]]:
        taken: dict[tuple[str, int], str] = {}
        for name, given in self._file.signals.items():
            at = "signals", name
            signal = Signal(name, "input", given.input or 0)
            if given.output is not None:
                signal = Signal(name, "output", given.output)
            if (other := taken.setdefault((signal.direction, signal.line), name)) != name:
                line = f"{signal.direction} {signal.line}"
                raise self._error(f"{other} and {name} are both on {line}", *at)
            if given.holds is not None:
                gripping = [each for each, tool in self.tools.items() if tool.grips]
                gripping += [GRIPPER] * bool(self._arm.gripper)
                self._known("tool that grips", given.holds, gripping, *at, "holds")
            yield name, replace(
                signal,
                sensor=self._sensor(given.sensor, *at, "sensor") if given.sensor else None,
                follows=given.follows and self._signal(given.follows, "output", *at, "follows"),
                **given.model_dump(include={"after", "holds", "value", "inverted"}),
            )  # fmt: skip

    def _resolve(self, name: str) -> None:
        chain = [name]
        while (parent := self._file.frames[chain[-1]].frame) in self._file.frames:
            if parent in self.frames:
                break
            if parent in chain:
                circle = " is in ".join([*chain[chain.index(parent) :], parent])
                raise self._error(f"the frames go in a circle: {circle}", "frames", chain[-1])
            chain.append(parent)
        for each in reversed(chain):
            parent_pose = self._frame(self._file.frames[each].frame, "frames", each)
            self.frames[each] = parent_pose @ self._source.frame_pose(each)

    def _tool(self, name: str, given: schema.Tool) -> Tool:
        at, output = ("tools", name), given.output
        if output is not None and not given.grips:
            raise self._error("only a tool that `grips` takes an output", *at, "output")
        if given.grips and output is None:
            usual = name, *["vacuum"] * (given.grips == "vacuum")
            signals = self._file.signals
            output = next((n for n in usual if n in signals and signals[n].input is None), None)
            if output is None and not self._arm.gripper:
                raise self._error(f"{name} needs the `output` that makes it grip", *at)
        output = output and self._signal(output, "output", *at, "output")
        point = self._source.pose(given, *at)
        return Tool(point, given.grips, output, given.mass, tool_shapes(self._source, name))

    def _part(self, kind: str, frame: Array) -> Part:
        given = self._file.parts[kind]
        body = self._source.body(kind, given, frame, "parts", kind)
        return Part(kind, kind, body.shape, given.mass, body.pose)

    def _sensor(self, given: schema.Sensor, *at: str) -> Sensor:
        radius, frame = float(self._source.metres(given.radius, *at)), self._frame(given.frame, *at)
        if given.tool is not None:
            if given.frame is not None:
                raise self._error("a sensor is on a tool or in a frame, not both", *at)
            points = self._links(self._arm.tip) | {n: t.point for n, t in self.tools.items()}
            frame = points[self._known("tool", given.tool, points, *at, "tool")]
        centre = frame @ pose_from_rpy(self._source.metres(given.xyz, *at))
        return Sensor(centre[:3, 3], radius, held=given.tool is not None)

    def _links(self, fixed_to: str) -> dict[str, Array]:
        """The links that are fixed to one, in that."""
        prefix = self._arm.prefix
        inverse = np.linalg.inv(self._poses[fixed_to.removeprefix(prefix)])
        names = (link.removeprefix(prefix) for link in self._arm.fixed_to(fixed_to))
        return {name: inverse @ self._poses[name] for name in names}

    def _frame(self, name: str | None, *at: str) -> Array:
        if name in self.frames:
            return self.frames[name]
        known = [*self._file.frames, *self._fixed]
        return self._fixed[self._known("frame", name or WORLD, known, *at, "frame")]

    def _signal(self, name: str, direction: str | None, *at: str) -> str:
        signals = self._file.signals.items()
        known = [n for n, each in signals if direction is None or each.output is not None]
        return self._known(direction or "signal", name, known, *at)

    def _known(self, what: str, name: str, known: Mapping | list[str], *at: str) -> str:
        if name not in known:
            raise self._error(f"there is no {what} '{name}'; {suggest(name, known)}", *at)
        return name

    def _claim(self, name: str, *at: str) -> str:
        """A refusal names what is hit, so no two such things share a name."""
        if name in self._names:
            raise self._error(f"'{name}' is taken; choose another name", *at)
        self._names.add(name)
        return name
