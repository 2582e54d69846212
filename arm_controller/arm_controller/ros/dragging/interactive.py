"""One interactive marker for RViz to drag. No wheel has the package interactive_markers."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from geometry_msgs.msg import Quaternion, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerControl,
    InteractiveMarkerFeedback,
    InteractiveMarkerPose,
    InteractiveMarkerUpdate,
    Marker,
    MenuEntry,
)
from visualization_msgs.srv import GetInteractiveMarkers

from arm_description.model import Array
from arm_description.ros import BaseNode, from_pose, pose_message
from arm_kinematics import Kinematics

_HALF = math.sqrt(0.5)
# A control acts along its own x axis. These turn that onto each of the marker's.
_AXES = {
    "x": Quaternion(w=1.0),
    "y": Quaternion(z=_HALF, w=_HALF),
    "z": Quaternion(y=-_HALF, w=_HALF),
}


class Handle:
    """A ball with arrows, rings and a menu, served under the node's own name."""

    def __init__(
        self,
        node: BaseNode,
        kinematics: Kinematics,
        pose: Array,
        on_drag: Callable[[Array], None],
        menu: Mapping[str, Callable[[], None]],
    ) -> None:
        self._on_drag, self._commands = on_drag, dict(enumerate(menu.values(), 1))
        size = 0.22 * float(kinematics.reach)
        self._marker = InteractiveMarker(
            header=Header(frame_id=kinematics.model.base),
            name="tool",
            pose=pose_message(pose),
            scale=size,
            controls=_controls(size, turns=not kinematics.position_only),
            menu_entries=[MenuEntry(id=i, title=title) for i, title in enumerate(menu, 1)],
        )
        self._sequence = 0
        self._updates = node.create_publisher(InteractiveMarkerUpdate, "~/update", 100)
        node.subscribe(InteractiveMarkerFeedback, "~/feedback", self._on_feedback, 100)
        node.create_service(GetInteractiveMarkers, "~/get_interactive_markers", self._describe)

    def place(self, pose: Array) -> None:
        """Move it in every RViz that shows it."""
        marker = self._marker
        marker.pose, self._sequence = pose_message(pose), self._sequence + 1
        placed = InteractiveMarkerPose(header=marker.header, name=marker.name, pose=marker.pose)
        update = InteractiveMarkerUpdate(seq_num=self._sequence, poses=[placed])
        update.type = InteractiveMarkerUpdate.UPDATE
        self._updates.publish(update)

    def _describe(self, request: Any, response: Any) -> Any:
        response.sequence_number, response.markers = self._sequence, [self._marker]
        return response

    def _on_feedback(self, feedback: InteractiveMarkerFeedback) -> None:
        # A marker with no stamp is fixed to its frame, and RViz answers in that one.
        if feedback.event_type == feedback.POSE_UPDATE:
            self._on_drag(from_pose(feedback.pose))
        elif feedback.event_type == feedback.MENU_SELECT:
            self._commands.get(feedback.menu_entry_id, lambda: None)()


def _controls(size: float, *, turns: bool) -> list[InteractiveMarkerControl]:
    """RViz draws its own arrow or ring for a control that has no markers."""
    control = InteractiveMarkerControl
    ball = Marker(type=Marker.SPHERE, color=ColorRGBA(r=0.2, g=0.8, b=1.0, a=0.7))
    ball.scale = Vector3(x=0.35 * size, y=0.35 * size, z=0.35 * size)
    modes = {"move": control.MOVE_AXIS, **({"turn": control.ROTATE_AXIS} if turns else {})}
    return [
        control(name="ball", interaction_mode=control.MOVE_3D, always_visible=True, markers=[ball]),
        *(
            control(name=f"{verb}_{axis}", interaction_mode=mode, orientation=orientation)
            for verb, mode in modes.items()
            for axis, orientation in _AXES.items()
        ),
    ]
