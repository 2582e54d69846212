"""Frames that only TF knows, such as a camera's or a table's. No wheel has tf2_ros."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from arm_description.errors import ArmError
from arm_description.model import Array
from arm_description.poses import pose_from_quaternion
from arm_description.ros import BaseNode

_FROM_EVERY_PUBLISHER = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_DEPTH = 500  # messages of /tf that wait unread: five seconds of an arm's own


class Transforms:
    """The newest transform of each frame, which is what move_group uses too."""

    def __init__(self, node: BaseNode, root: str) -> None:
        self._root = root
        self._static: dict[str, TransformStamped] = {}
        self._moving: dict[str, TransformStamped] = {}
        self._take_moving = node.poll(TFMessage, "/tf", _DEPTH)
        node.subscribe(TFMessage, "/tf_static", self._keep_static, _FROM_EVERY_PUBLISHER)

    def locate(self, frame: str, links: Mapping[str, Array]) -> Array | None:
        """The pose of `frame`, given those of the arm's `links`, if TF joins it to one of them."""
        pose = self._joined(frame, links, self._static)
        if pose is None:  # only now is it worth reading all that has come
            for message in self._take_moving():
                self._moving |= _by_child(message)
            pose = self._joined(frame, links, self._moving | self._static)
        return pose

    def _keep_static(self, message: TFMessage) -> None:
        self._static |= _by_child(message)

    def _joined(
        self, frame: str, links: Mapping[str, Array], tree: Mapping[str, TransformStamped]
    ) -> Array | None:
        above_the_arm = {
            name: links[self._root] @ np.linalg.inv(root_in_it)
            for name, root_in_it in _ancestors(self._root, tree)
        }
        known = above_the_arm | dict(links)
        poses = (known[name] @ in_it for name, in_it in _ancestors(frame, tree) if name in known)
        return next(poses, None)


def _by_child(message: TFMessage) -> dict[str, TransformStamped]:
    return {each.child_frame_id.removeprefix("/"): each for each in message.transforms}


def _ancestors(frame: str, tree: Mapping[str, TransformStamped]) -> Iterator[tuple[str, Array]]:
    """`frame`, its parent and so on, each with the pose of `frame` in it."""
    pose, seen = np.eye(4), set()
    with suppress(ArmError):  # a transform with a NaN or no proper rotation joins nothing
        while frame not in seen:
            yield frame, pose
            seen.add(frame)
            if stamped := tree.get(frame):
                at, turn = stamped.transform.translation, stamped.transform.rotation
                step = pose_from_quaternion((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))
                frame, pose = stamped.header.frame_id.removeprefix("/"), step @ pose
