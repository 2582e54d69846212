"""The cell as markers for RViz."""

import itertools
from pathlib import Path

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import Part
from arm_description.cell.state import CellState
from arm_description.model import ArmModel
from arm_description.ros import pose_message

COLOURS = {
    "cell": ColorRGBA(r=0.6, g=0.6, b=0.6, a=0.7),
    "conveyors": ColorRGBA(r=0.2, g=0.3, b=0.4, a=1.0),
    "added": ColorRGBA(r=0.2, g=0.7, b=0.3, a=0.7),
    "parts": ColorRGBA(r=0.85, g=0.6, b=0.25, a=1.0),
}
_TYPES = {
    "box": Marker.CUBE,
    "cylinder": Marker.CYLINDER,
    "sphere": Marker.SPHERE,
    "mesh": Marker.MESH_RESOURCE,
}


class CellMarkers:
    """What one audience has been shown. Each marker's `text` is its thing's name."""

    def __init__(self, model: ArmModel) -> None:
        self._model, self._numbers = model, itertools.count()
        self._shown: dict[tuple[str, str, int], tuple[int, Body | Part]] = {}

    def changes(self, state: CellState) -> list[Marker]:
        """The markers that bring them up to date."""
        things: dict[tuple[str, str, int], Body | Part] = {
            ("conveyors" if name in state.cell.conveyors else "cell", name, 0): body
            for name, body in state.obstacles.items()
        }
        things |= {("added", body.name, i): body for i, body in enumerate(state.added)}
        things |= {("parts", name, 0): part for name, part in state.parts.items()}
        markers = [
            Marker(ns=key[0], id=self._shown.pop(key)[0], action=Marker.DELETE)
            for key in self._shown.keys() - things.keys()
        ]
        for key, thing in things.items():
            number, old = self._shown.get(key) or (next(self._numbers) % 2**31, None)
            self._shown[key] = number, thing
            if thing is not old and (old is None or _look(thing) != _look(old)):
                markers.append(self._marker(key[0], number, thing.shape, _placed(thing)))
        return markers

    def _marker(self, ns: str, number: int, shape: Shape, body: Body) -> Marker:
        x, y, z = map(float, shape.scale if shape.mesh else shape.size)
        return Marker(
            header=Header(frame_id=self._model.tip if body.held else self._model.root),
            ns=ns,
            id=number,
            type=_TYPES[shape.kind],
            pose=pose_message(body.pose),
            scale=Vector3(x=x, y=y, z=z),
            color=COLOURS[ns],
            frame_locked=body.held,
            text=body.name,
            mesh_resource=shape.mesh and Path(shape.mesh).as_uri(),
        )


def _placed(thing: Body | Part) -> Body:
    return thing.core if isinstance(thing, Part) else thing


def _look(thing: Body | Part) -> object:
    return thing.shape, _placed(thing).held, _placed(thing).pose.tobytes()
