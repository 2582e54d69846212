"""The cell's frames and parts in TF."""

import time
from collections import deque

from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from arm_description.cell.model import Cell, Part
from arm_description.cell.state import CellState
from arm_description.model import Array
from arm_description.ros import LATCHED, ArmNode, time_message, transform_message

_REPEATS = 50  # parts that lie still, in each message


class CellFrames:
    """A frame is static. A part is `parts/NAME`, and is the tip's child while it is held.

    TF forgets what is not repeated, so the parts that lie still take turns.
    """

    def __init__(self, node: ArmNode) -> None:
        self._node, self._model = node, node.model
        self._static = node.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._moving = node.create_publisher(TFMessage, "/tf", 100)
        self._cell = Cell(node.model)
        self._parts: dict[Part, TransformStamped] = {}
        self._turns: deque[Part] = deque()

    def publish(self, state: CellState) -> None:
        old, self._cell = self._cell, state.cell
        if old is not state.cell and (old.frames or state.cell.frames):
            frames = state.cell.frames.items()
            static = [self._transform(self._model.root, name, pose) for name, pose in frames]
            self._static.publish(_stamped(static))
        if self._moving.get_subscription_count() and (due := self._due(state)):
            self._moving.publish(_stamped(due))

    def _due(self, state: CellState) -> list[TransformStamped]:
        known, parts = self._parts, state.parts.values()
        self._parts = {part: known.get(part) or self._of_part(part) for part in parts}
        due = dict.fromkeys(part for part in parts if part not in known or part.held_by)
        if not self._turns:
            self._turns.extend(parts)
        due |= dict.fromkeys(self._turns.popleft() for _ in range(min(_REPEATS, len(self._turns))))
        return [self._parts[part] for part in due if part in self._parts]

    def _of_part(self, part: Part) -> TransformStamped:
        parent = self._model.tip if part.core.held else self._model.root
        return self._transform(parent, f"parts/{part.name}", part.core.pose)

    def _transform(self, parent: str, name: str, pose: Array) -> TransformStamped:
        return TransformStamped(
            header=Header(frame_id=parent),
            child_frame_id=self._model.prefix + name,
            transform=transform_message(pose),
        )


def _stamped(transforms: list[TransformStamped]) -> TFMessage:
    now = time_message(time.time())
    for each in transforms:
        each.header.stamp = now
    return TFMessage(transforms=transforms)
