"""Drag the tool in RViz, see the ghost, and send the arm there.

It is a client like any other, so its IK and collision checks never hold up the controller.
"""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

import numpy as np
from sensor_msgs.msg import JointState
from visualization_msgs.msg import MarkerArray

from arm_controller import Arm
from arm_controller.job import Job, Outcome
from arm_controller.ros.dragging.ghost import Ghost
from arm_controller.ros.dragging.interactive import Handle
from arm_controller.ros.dragging.sender import Sender
from arm_description.cell.model import Cell
from arm_description.model import Array
from arm_description.ros import LATCHED, BaseNode, run
from arm_interfaces.msg import ControllerStatus, Obstacles
from arm_kinematics import Collisions, IKError
from arm_kinematics.ros.boxes import from_box
from arm_kinematics.ros.cells import follow_cell

_PERIOD = 0.05  # s
_JOINT_SPEED = 0.25  # of the joints' limits
_LINE_SPEED = 0.1  # m/s
_STILL = 1e-4  # m, or as much of a rotation matrix


class ToolMarker:
    """The handle rides on the tool until it is dragged, and again once the arm has gone there."""

    def __init__(self, node: BaseNode, arm: Arm) -> None:
        self._node, self._arm, self._kinematics = node, arm, arm.kinematics
        self._collisions, self._ghost = Collisions(arm.model), Ghost(arm.kinematics)
        self._cell = follow_cell(node, Cell(arm.model))
        self._among = self._cell()
        self._q: Array = arm.joints
        self._fingers: dict[str, float] = {}
        self._shown: Array = self._kinematics.fk(self._q)
        self._target: Array | None = None
        self._solved = True  # the ghost is that of the target
        self._sender = Sender(arm)
        self._moves: list[Future[Outcome]] = []  # those to the present target
        self._kinematics.warm_up()
        self._take_states = node.poll(JointState, "joint_states", depth=1)
        self._ghosts = node.create_publisher(MarkerArray, "~/ghost", LATCHED)
        node.subscribe(Obstacles, "arm_controller/obstacles", self._set_obstacles, LATCHED)
        menu = {
            "Move here by joint": lambda: self._move(arm.move_joint, _JOINT_SPEED),
            "Move here by line": lambda: self._move(arm.move_line, _LINE_SPEED),
            "Stop": self._sender.stop,
            "Back to the tool": self._release,
        }
        self._handle = Handle(node, self._kinematics, self._shown, self._drag, menu)
        node.create_timer(_PERIOD, self._update)

    def _drag(self, pose: Array) -> None:
        self._target, self._solved, self._moves = pose, False, []

    def _set_obstacles(self, message: Obstacles) -> None:
        self._collisions = self._collisions.with_boxes(map(from_box, message.boxes))
        self._solved = False

    def _update(self) -> None:
        self._read_state()
        for move in [each for each in self._moves if each.done()]:
            self._moves.remove(move)
            error = move.exception()
            self._refuse(error) if error else self._release()
        pose = self._kinematics.fk(self._q) if self._target is None else self._target
        if np.abs(pose - self._shown).max() > _STILL:
            self._shown = pose
            self._handle.place(pose)
        if not self._solved:  # once for all the poses of a drag that have come meanwhile
            self._solved = True
            self._show(*self._solve())

    def _read_state(self) -> None:
        model = self._arm.model
        for state in self._take_states():
            positions = dict(zip(state.name, state.position, strict=False))
            if positions.keys() >= set(model.joint_names):
                self._q = np.array([positions.pop(name) for name in model.joint_names])
                self._fingers = positions
        if self._target is not None and not (cell := self._cell()).is_like(self._among):
            self._collisions = self._collisions.among(self._collisions.boxes, cell.bodies)
            self._among, self._solved = cell, False

    def _solve(self) -> tuple[Array | None, str]:
        """The best joints for the target, if there are any, and why they cannot be used."""
        if self._target is None:
            return None, ""
        solve, problem = self._kinematics.branches, (self._target, self._q)
        branches = solve(*problem, collisions=self._collisions)
        if not branches and len(self._q) < 6:  # it cannot take every orientation
            branches = solve(*problem, collisions=self._collisions, position_only=True)
        if branches:
            return branches[0].q, str(branches[0].excluded or "")
        try:
            return self._kinematics.ik(*problem), ""
        except IKError as error:
            return None, str(error)

    def _move(self, move: Callable[..., Job], speed: float) -> None:
        self._read_state()
        self._solved, (q, problem) = True, self._solve()
        self._show(q, problem)
        if q is not None and not problem:
            self._moves.append(self._sender.move(partial(move, q, speed, wait=False)))

    def _release(self) -> None:
        self._target, self._solved = None, False

    def _refuse(self, error: BaseException) -> None:
        self._node.get_logger().warning(str(error))
        self._show(self._solve()[0], str(error))

    def _show(self, q: Array | None, problem: str) -> None:
        near = self._shown if self._target is None else self._target
        self._ghosts.publish(self._ghost.markers(q, self._fingers, problem, near))


class MarkerNode(BaseNode):
    """Offers the marker from the controller's first status on."""

    def __init__(self) -> None:
        super().__init__("arm_marker")
        self._arm: Arm | None = None
        self.create_subscription(
            ControllerStatus, "arm_controller/status", self._connect, LATCHED, raw=True
        )

    def destroy_node(self) -> None:
        if self._arm:
            self._arm.close()
        super().destroy_node()

    def _connect(self, _: bytes) -> None:
        if self._arm is None:
            self._arm = Arm.connect(self.get_namespace(), timeout=30)
            ToolMarker(self, self._arm)


def main() -> None:
    """Run the marker node."""
    run(MarkerNode)
