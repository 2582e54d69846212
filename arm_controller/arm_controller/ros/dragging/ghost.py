"""A see-through copy of the arm, as markers: where it would stand, and why it cannot."""

import textwrap

from geometry_msgs.msg import Vector3
from lxml import etree
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from arm_description.model import Array
from arm_description.ros import pose_message
from arm_description.urdf.elements import Element, number, numbers, origin_of
from arm_kinematics import Kinematics

_POSSIBLE = ColorRGBA(r=0.2, g=0.9, b=0.5, a=0.4)
_IMPOSSIBLE = ColorRGBA(r=1.0, g=0.2, b=0.2, a=0.4)
_WORDS = ColorRGBA(r=1.0, g=0.85, b=0.4, a=1.0)


class Ghost:
    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics, model = kinematics, kinematics.model
        self._header = Header(frame_id=model.base)
        self._shapes = [
            (link.get("name"), origin_of(each), self._marker(each.find("geometry/*")))
            for link in etree.fromstring(model.urdf.encode()).findall("link")
            if link.get("name") not in model.fixed_to(model.root)
            for each in link.findall("visual") or link.findall("collision")
        ]
        for i, (_, _, marker) in enumerate(self._shapes):
            marker.id = i

    def markers(
        self, q: Array | None, others: dict[str, float], problem: str, near: Array
    ) -> MarkerArray:
        """The arm at `q`, or none, with any `problem` written above the pose `near`."""
        frames = {} if q is None else self._kinematics.frames(q, others=others)
        for link, origin, marker in self._shapes:
            marker.action = Marker.ADD if frames else Marker.DELETE
            if frames:
                marker.pose = pose_message(frames[link] @ origin)
                marker.color = _IMPOSSIBLE if problem else _POSSIBLE
        return MarkerArray(
            markers=[*(each for *_, each in self._shapes), self._label(problem, near)]
        )

    def _label(self, text: str, near: Array) -> Marker:
        reach = float(self._kinematics.reach)
        label = Marker(header=self._header, ns="problem", type=Marker.TEXT_VIEW_FACING)
        label.action, label.text = Marker.ADD if text else Marker.DELETE, textwrap.fill(text, 32)
        label.pose.position = pose_message(near).position
        label.pose.position.z += 0.35 * reach
        # RViz takes x for the width of a space.
        label.scale, label.color = Vector3(x=0.012 * reach, z=0.04 * reach), _WORDS
        return label

    def _marker(self, shape: Element) -> Marker:
        marker = Marker(header=self._header, ns="ghost")
        diameter = 2 * number(shape, "radius")
        match shape.tag:
            case "box":
                marker.type, size = Marker.CUBE, numbers(shape, "size").tolist()
            case "cylinder":
                marker.type, size = Marker.CYLINDER, [diameter, diameter, number(shape, "length")]
            case "sphere":
                marker.type, size = Marker.SPHERE, [diameter] * 3
            case _:
                marker.type, size = Marker.MESH_RESOURCE, numbers(shape, "scale", "1 1 1").tolist()
                marker.mesh_resource = shape.get("filename")
        marker.scale.x, marker.scale.y, marker.scale.z = size
        return marker
