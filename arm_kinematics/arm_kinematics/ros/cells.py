"""The live cell and its messages, both ways."""

import array
import math
from collections.abc import Callable, Iterable

import numpy as np
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from scipy.spatial.transform import Rotation

from arm_description.cell.bodies import SHAPE_KINDS, Body, Shape
from arm_description.cell.model import Cell, Part
from arm_description.cell.serial import cell_from_json, cell_to_json
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_description.ros import LATCHED, from_pose, pose_message
from arm_interfaces import msg
from arm_kinematics.errors import InputError

OURS = "controller:"  # begins the id of each object that we keep in MoveIt's scene


def body_message(body: Body) -> msg.Body:
    shape, pose = _shape_message(body.shape), pose_message(body.pose)
    return msg.Body(name=body.name, shape=shape, pose=pose, held=body.held)


def from_body(message: msg.Body) -> Body:
    return Body(message.name, _from_shape(message.shape), from_pose(message.pose), message.held)


def cell_message(state: CellState, revision: int) -> msg.Cell:
    cell = state.cell
    return msg.Cell(
        revision=revision,
        file=cell.file,
        frame_names=list(cell.frames),
        frames=[pose_message(pose) for pose in cell.frames.values()],
        tool_names=list(cell.tools),
        tools=[pose_message(tool.point) for tool in cell.tools.values()],
        obstacles=list(map(body_message, CellState.at_start(cell).obstacles.values())),
        added=list(map(body_message, state.added)),
        json=cell_to_json(cell),
    )


def state_message(state: CellState) -> msg.CellState:
    """It is not numbered yet, so two are equal if their states are."""
    parts = state.parts.values()
    kinds: dict[tuple[str, Shape, float], int] = {}
    indices = [kinds.setdefault((each.kind, each.shape, each.mass), len(kinds)) for each in parts]
    return msg.CellState(
        kinds=[
            msg.PartKind(name=name, shape=_shape_message(shape), mass=float(mass))
            for name, shape, mass in kinds
        ],
        part_names=list(state.parts),
        part_kinds=array.array("I", indices),
        part_poses=array.array("d", pose_rows(each.pose for each in parts).tobytes()),
        held=[
            msg.HeldPart(name=each.name, held_by=each.held_by or "", pose=pose_message(each.in_tip))
            for each in parts
            if each.in_tip is not None
        ],
        moving=sorted(state.moving),
        signal_names=list(state.signals),
        signal_values=list(map(bool, state.signals.values())),
        forced=sorted(state.forced),
        lanes=list(map(body_message, state.lanes)),
    )


def pose_rows(poses: Iterable[Array]) -> Array:
    """(N, 7): x y z qx qy qz qw."""
    stack = np.array(list(poses)).reshape(-1, 4, 4)
    if not len(stack):
        return np.empty((0, 7))
    return np.hstack([stack[:, :3, 3], Rotation.from_matrix(stack[:, :3, :3]).as_quat()])


class CellReader:
    """Puts the two messages together again. What has not changed stays the same object."""

    def __init__(self, cell: Cell) -> None:
        self.state = CellState.at_start(cell)
        self.revision = self.number = 0
        self._json = ""
        self._parts: dict[object, Part] = {}
        self._bodies: dict[object, Body] = {}

    def read(self, layout: msg.Cell | None, moment: msg.CellState) -> CellState:
        """`layout` is that of the moment's revision. It may be None if that was read before."""
        cell, added = self.state.cell, self.state.added
        known, self._bodies = self._bodies, {}
        if layout and layout.revision != self.revision:
            if layout.json != self._json:
                cell, self._json = cell_from_json(layout.json, cell.arm), layout.json
            added = tuple(self._kept(each, known) for each in map(from_body, layout.added))
        self.state = CellState(
            cell,
            self._read_parts(moment),
            dict(zip(moment.signal_names, moment.signal_values, strict=True)),
            frozenset(moment.forced),
            tuple(self._kept(each, known) for each in map(from_body, moment.lanes)),
            added,
            frozenset(moment.moving),
        )
        self.revision, self.number = moment.revision, moment.number
        return self.state

    def _kept(self, body: Body, known: dict[object, Body]) -> Body:
        key = body.name, body.shape, body.pose.tobytes(), body.held
        self._bodies[key] = known.get(key, body)
        return self._bodies[key]

    def _read_parts(self, moment: msg.CellState) -> dict[str, Part]:
        kinds = [(each.name, _from_shape(each.shape), each.mass) for each in moment.kinds]
        held = {each.name: (each.held_by, from_pose(each.pose)) for each in moment.held}
        rows = np.reshape(moment.part_poses, (-1, 7))
        poses = np.tile(np.eye(4), (len(rows), 1, 1))
        if len(rows):
            poses[:, :3, 3] = rows[:, :3]
            poses[:, :3, :3] = Rotation.from_quat(rows[:, 3:]).as_matrix()
        known, self._parts = self._parts, {}
        for name, kind, pose in zip(moment.part_names, moment.part_kinds, poses, strict=True):
            by, in_tip = held.get(name, (None, None))
            key = name, kinds[kind], pose.tobytes(), in_tip is None or in_tip.tobytes()
            label, shape, mass = kinds[kind]
            self._parts[key] = known.get(key) or Part(name, label, shape, mass, pose, by, in_tip)
        return {part.name: part for part in self._parts.values()}


def follow_cell(node: Node, cell: Cell) -> Callable[[], CellState]:
    """A function that gives the controller's cell; or `cell` at its start, until that is heard.

    Messages are read only when it is called, so a busy conveyor costs an idle node next to nothing.
    """
    reader, layout = CellReader(cell), msg.Cell()
    unread: dict[type, bytes] = {}

    def keep(kind: type) -> Callable[[bytes], None]:
        return lambda data: unread.update({kind: data})

    for kind, topic in (msg.Cell, "cell"), (msg.CellState, "cell_state"):
        node.create_subscription(kind, f"arm_controller/{topic}", keep(kind), LATCHED, raw=True)

    def newest() -> CellState:
        nonlocal layout
        if msg.Cell in unread:
            layout = deserialize_message(unread.pop(msg.Cell), msg.Cell)
        if msg.CellState in unread:
            moment = deserialize_message(unread[msg.CellState], msg.CellState)
            if moment.revision == layout.revision:  # or else the other of the pair is on its way
                del unread[msg.CellState]
                reader.read(layout, moment)
        return reader.state

    return newest


def _shape_message(shape: Shape) -> msg.Shape:
    size, scale = np.array(shape.size, float), np.array(shape.scale, float)
    return msg.Shape(kind=shape.kind, size=size, mesh=shape.mesh, scale=scale)


def _from_shape(message: msg.Shape) -> Shape:
    (x, y, z), (i, j, k) = map(float, message.size), map(float, message.scale)
    if message.kind not in SHAPE_KINDS:
        raise InputError(f"a shape is one of {', '.join(SHAPE_KINDS)}, not {message.kind!r:.40}")
    if not all(0 < each < math.inf for each in (x, y, z, i, j, k)):
        raise InputError(f"a shape's size and scale are above zero, not {[x, y, z]}, {[i, j, k]}")
    return Shape(message.kind, (x, y, z), message.mesh, (i, j, k))
