"""What the cell's services do."""

from pathlib import Path
from typing import Any

from arm_controller.errors import RefusedError
from arm_controller.ipc import Host
from arm_controller.job import Job
from arm_controller.ros.cell.topics import CellTopics
from arm_controller.ros.messages import variable_messages
from arm_description.cell.meshes import is_stored
from arm_description.cell.schema import MAX_OBSTACLES
from arm_interfaces import srv
from arm_kinematics.ros.cells import from_body


class CellServices:
    def __init__(self, host: Host, topics: CellTopics) -> None:
        self._host, self._topics = host, topics
        self.handlers = {
            "get_cell": (srv.GetCell, self._get_cell),
            "set_cell": (srv.SetCell, lambda ask, _: host.set_cell(ask.text, ask.name)),
            "reset_cell": (srv.ResetCell, lambda *_: host.reset_cell()),
            "set_added": (srv.SetAdded, self._set_added),
            "set_signal": (srv.SetSignal, self._set_signal),
            "force_input": (srv.ForceInput, self._force_input),
            "get_variables": (srv.GetVariables, self._get_variables),
        }

    def _get_cell(self, request: Any, response: Any) -> None:
        layout, moment = self._topics.publish()
        response.cell = [layout] * (layout.revision != request.revision)
        response.state = [moment] * (moment.number != request.number)

    def _set_added(self, request: Any, response: Any) -> Job:
        if len(request.bodies) > MAX_OBSTACLES:
            raise RefusedError(f"that passes the limit of {MAX_OBSTACLES:,} bodies")
        bodies = list(map(from_body, request.bodies))
        for body in bodies:
            if body.shape.kind == "mesh" and not is_stored(Path(body.shape.mesh)):
                raise RefusedError(f"the mesh of {body.name} is not in this machine's mesh cache")
        return self._host.set_added(bodies)

    def _set_signal(self, request: Any, response: Any) -> Job:
        signal = self._host.cell_state().cell.signal(request.name, "output")
        return self._host.set_output(signal.line, request.value)

    def _force_input(self, request: Any, response: Any) -> Job:
        return self._host.force_input(request.name, next(iter(request.value), None))

    def _get_variables(self, request: Any, response: Any) -> None:
        response.variables = variable_messages(self._host.variables())
