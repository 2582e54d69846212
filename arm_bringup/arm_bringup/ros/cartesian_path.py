"""`compute_cartesian_path` for an arm with fewer than six joints, in front of move_group's own.

move_group ends a path where the tool is 0.01 rad from the orientation asked for, even with IK for
position alone. So it is given the same lines in short steps, in orientations that the arm can take.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import numpy as np
from moveit_msgs.srv import GetCartesianPath
from rclpy.callback_groups import ReentrantCallbackGroup
from scipy.spatial.transform import Rotation, Slerp
from sensor_msgs.msg import JointState

from arm_bringup.stock import CARTESIAN_PATH
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_description.ros import ArmNode, from_pose, pose_message, run
from arm_kinematics import IKError, Kinematics
from arm_kinematics.ros.cells import follow_cell
from arm_kinematics.ros.scene import Scene
from arm_kinematics.ros.transforms import Transforms
from arm_moveit_config.srdf import ARM

_OURS, _MOVE_GROUPS = CARTESIAN_PATH
_STEP, _TURN = 0.005, 0.05  # m and rad, at most, from one pose to the next
_JUMP = 0.3  # rad or m of a joint in one step, which only another branch would need


def _steps(corners: list[Array]) -> Iterator[tuple[float, Array]]:
    """Poses along the lines between `corners`, each with MoveIt's fraction of the way."""
    for i, (start, end) in enumerate(pairwise(corners)):
        ends = Rotation.from_matrix([start[:3, :3], end[:3, :3]])
        turning, angle = Slerp([0, 1], ends), (ends[0].inv() * ends[1]).magnitude()
        count = math.ceil(max(math.dist(start[:3, 3], end[:3, 3]) / _STEP, angle / _TURN, 1))
        for share in (step / count for step in range(1, count + 1)):
            pose = start + share * (end - start)
            pose[:3, :3] = turning(share).as_matrix()
            yield (i + share) / (len(corners) - 1), pose


def _attainable(kinematics: Kinematics, q: Array, goals: list[Array]) -> dict[float, Array]:
    """The poses that the arm takes from `q` through `goals`, by fraction, as far as it gets."""
    poses = {}
    with suppress(IKError):
        for fraction, pose in _steps([kinematics.fk(q), *goals]):
            whole = kinematics.ik_all(pose, q, max_step=_JUMP)
            q = (
                whole[0]
                if len(whole)
                else kinematics.ik(pose, q, max_step=_JUMP, position_only=True)
            )
            poses[fraction] = kinematics.fk(q)
    return poses


class CartesianPathNode(ArmNode):
    """move_group still checks the path against its scene, and times it."""

    def __init__(self) -> None:
        super().__init__("arm_cartesian_path")
        self._group = self.setting("group", ARM, "The group whose IK finds the given poses again")
        take_states = self.poll(JointState, "joint_states", depth=2)
        cell = follow_cell(self, self.cell)
        self._scene = Scene(cell, take_states, Transforms(self, self.model.root))
        self._scene.kinematics.warm_up()
        self._concurrent = ReentrantCallbackGroup()
        self._move_group: Any = self.create_client(
            GetCartesianPath, _MOVE_GROUPS, callback_group=self._concurrent
        )
        self._waiting = self.create_timer(0.1, self._offer)

    def _offer(self) -> None:
        if self._move_group.service_is_ready():
            self._waiting.cancel()
            self.create_service(
                GetCartesianPath, _OURS, self._compute, callback_group=self._concurrent
            )

    async def _compute(self, request: Any, _: Any) -> Any:
        fractions = [0.0, 1.0]
        if request.group_name == ARM and request.link_name in ("", self.model.tip):
            with suppress(ArmError):  # move_group has its own answer to a bad request
                fractions = self._rewrite(request)
        answer = await self._move_group.call_async(request)
        evenly = np.linspace(0, 1, len(fractions))
        answer.fraction = float(np.interp(answer.fraction, evenly, fractions))
        return answer

    def _rewrite(self, request: Any) -> list[float]:
        """Returns the fraction of the original path at the start and at each new waypoint."""
        scene = self._scene
        positions = scene.positions(request.start_state.joint_state)
        frame, goals = scene.frame(request.header.frame_id, positions), []
        for waypoint in request.waypoints:
            goals.append(frame @ from_pose(waypoint))
            if request.header.frame_id == self.model.tip:  # each is given in the one before
                frame = goals[-1]
        poses = _attainable(scene.kinematics, scene.q(positions), goals)
        base_in_root = np.linalg.inv(scene.frame("", positions))
        request.header.frame_id, request.group_name = self.model.root, self._group
        request.waypoints = [pose_message(base_in_root @ pose) for pose in poses.values()]
        # A pose between two of these is not one that the arm can take.
        request.max_step = math.inf if request.max_step > 0 else request.max_step
        return [0.0, *poses]


def main() -> None:
    """Run the Cartesian path node."""
    run(CartesianPathNode)
