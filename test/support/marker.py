"""RViz's side of the interactive marker."""

from visualization_msgs.msg import (
    InteractiveMarkerFeedback,
    InteractiveMarkerUpdate,
    Marker,
    MarkerArray,
)
from visualization_msgs.srv import GetInteractiveMarkers

from arm_description.ros import LATCHED, from_pose, pose_message


class Viewer:
    def __init__(self, client):
        self._client = client
        self.updates = client.listen(InteractiveMarkerUpdate, "arm_marker/update")
        self._ghosts = client.listen(MarkerArray, "arm_marker/ghost", LATCHED)
        self.marker = self._describe()
        self._feedback = client.publisher(InteractiveMarkerFeedback, "arm_marker/feedback")

    @property
    def pose(self):
        return from_pose(self._describe().pose)

    @property
    def ghost(self):
        return self._shown("ghost")

    @property
    def problem(self):
        return " ".join(word for each in self._shown("problem") for word in each.text.split())

    def drag(self, pose):
        self._send(event_type=InteractiveMarkerFeedback.POSE_UPDATE, pose=pose_message(pose))

    def choose(self, title):
        (entry,) = (each for each in self.marker.menu_entries if each.title == title)
        self._send(event_type=InteractiveMarkerFeedback.MENU_SELECT, menu_entry_id=entry.id)

    def _describe(self):
        name = "arm_marker/get_interactive_markers"
        return self._client.call(GetInteractiveMarkers, name).markers[0]

    def _shown(self, kind):
        markers = self._ghosts[-1].markers if self._ghosts else []
        return [each for each in markers if each.ns == kind and each.action == Marker.ADD]

    def _send(self, **fields):
        header, name = self.marker.header, self.marker.name
        self._feedback.publish(InteractiveMarkerFeedback(header=header, marker_name=name, **fields))
