"""Whether the ros2_control controllers that we command are active.

An inactive controller stays subscribed and drops what it is sent. Only its manager can tell.
"""

import math
import time
from pathlib import PurePosixPath
from typing import Any

from controller_manager_msgs.srv import ListControllers
from rclpy.node import Node

from arm_controller.hardware.interface import HardwareError

_PERIOD = 0.05  # s from one question to the next
_PATIENCE = 1.0  # s for an answer


class ControllerWatch:
    """Asks without ever waiting, on a node that nothing spins."""

    def __init__(self, node: Node, manager: str) -> None:
        self._client: Any = node.create_client(ListControllers, f"{manager}/list_controllers")
        self._states: dict[str, str] | None = None  # by controller, since commands were wanted
        self._question: int | None = None  # the number of the one that is open
        self._asked = -math.inf

    def confirms(self, topics: list[str]) -> bool:
        """Whether these topics may be commanded yet. Raises if a controller of theirs is inactive.

        With no manager, a silent one or one that does not list the controller, they may.
        """
        if not topics:
            self._states = self._question = None
            return False
        self._converse(time.monotonic())
        if self._states is None:
            return False
        for name in (PurePosixPath(topic).parent.name for topic in topics):
            if (state := self._states.get(name, "active")) != "active":
                raise HardwareError(
                    f"the controller {name} is {state}; activate it with "
                    f"`ros2 control set_controller_state {name} active`"
                )
        return True

    def _converse(self, now: float) -> None:
        handle = self._client.handle
        with handle:
            while self._question is not None:
                header, answer = handle.take_response(ListControllers.Response)
                if header is None:
                    break
                if header.request_id.sequence_number == self._question:
                    self._states = {each.name: each.state for each in answer.controller}
                    self._question = None
            if now - self._asked > (_PERIOD if self._question is None else _PATIENCE):
                present = self._client.service_is_ready()
                if not present or self._question is not None:
                    self._states = {}
                self._asked = now
                self._question = handle.send_request(ListControllers.Request()) if present else None
