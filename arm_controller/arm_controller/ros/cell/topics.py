"""The cell's two latched topics."""

import threading
import time
from dataclasses import fields

from arm_controller.ipc import Host
from arm_description.cell.state import CellState
from arm_description.ros import LATCHED, ArmNode
from arm_interfaces import msg
from arm_kinematics.ros.cells import cell_message, state_message


class CellTopics:
    """Each is sent when it changes. Any thread may call `publish`."""

    def __init__(self, node: ArmNode, host: Host) -> None:
        self._host, self._lock = host, threading.Lock()
        self._layouts = node.create_publisher(msg.Cell, "~/cell", LATCHED)
        self._moments = node.create_publisher(msg.CellState, "~/cell_state", LATCHED)
        self._state: CellState | None = None
        self._layout, self._moment = msg.Cell(), msg.CellState()
        self._number = time.time_ns()  # so that none is an earlier controller's
        self.publish()

    def publish(self) -> tuple[msg.Cell, msg.CellState]:
        """Returns the two as they now are."""
        with self._lock:
            old, self._state = self._state, self._host.cell_state()
            state = self._state
            if old is None or _content(state) != _content(old):
                if old is None or old.cell is not state.cell or old.added != state.added:
                    self._layout = cell_message(state, self._number + 1)
                    self._layouts.publish(self._layout)
                moment = state_message(state)
                moment.number, moment.revision = self._number, self._layout.revision
                if moment != self._moment:
                    moment.number = self._number = self._number + 1
                    self._moment = moment
                    self._moments.publish(moment)
            return self._layout, self._moment


def _content(state: CellState) -> list[object]:
    """Parts and bodies are compared by identity, which is far quicker than making the message."""
    return [getattr(state, field.name) for field in fields(state)]
