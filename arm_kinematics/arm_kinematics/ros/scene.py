"""What a request's joints, frames and links mean for this arm, now."""

import math
from collections.abc import Callable

import numpy as np
from geometry_msgs.msg import PoseStamped
from moveit_msgs.msg import MoveItErrorCodes
from sensor_msgs.msg import JointState

from arm_description.cell.state import CellState
from arm_description.errors import ArmError
from arm_description.model import Array
from arm_description.ros import from_pose
from arm_interfaces.msg import Obstacles
from arm_kinematics import Box, Collisions, Kinematics
from arm_kinematics.ros.boxes import from_box
from arm_kinematics.ros.transforms import Transforms

Positions = dict[str, float]


class Refusal(ArmError):
    """A request that cannot be answered, with MoveIt's code for the reason."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Scene:
    """The arm's kinematics and its last known state, which is home until one is published."""

    def __init__(
        self,
        cell: Callable[[], CellState],
        take_states: Callable[[], list[JointState]],
        transforms: Transforms,
    ) -> None:
        self._cell, self._transforms = cell, transforms
        self.model = model = cell().cell.arm
        self._boxes: tuple[Box, ...] = ()
        self._collisions: Collisions | None = None
        self._among = cell()
        self.kinematics = Kinematics(model)
        self._take_states = take_states
        self._movable = {joint.name for joint in model.joints if joint.kind != "fixed"}
        self._current = dict(zip(model.joint_names, model.home.tolist(), strict=True))
        if model.gripper:
            self._current[model.gripper.joint] = model.gripper.open
        frames = self.frames(self._current)
        self._fixed_frames = {link: frames[link] for link in model.fixed_to(model.root)}
        self._tip_in = {
            link: np.linalg.solve(frames[link], frames[model.tip])
            for link in model.fixed_to(model.tip)
        }

    @property
    def collisions(self) -> Collisions:
        """The arm in the controller's cell, and among its obstacles."""
        world, state = self._collisions or Collisions(self.model), self._cell()
        if not (self._collisions and world.boxes == self._boxes and state.is_like(self._among)):
            self._collisions, self._among = world.among(self._boxes, state.bodies), state
        return self._collisions

    def set_obstacles(self, obstacles: Obstacles) -> None:
        self._boxes = tuple(map(from_box, obstacles.boxes))

    def positions(self, overlay: JointState) -> Positions:
        """The current state, with the joints of `overlay` in place of its own."""
        for state in self._take_states():
            for name, position in zip(state.name, state.position, strict=False):
                if name in self._current and math.isfinite(position):
                    self._current[name] = position
        given = dict(zip(overlay.name, overlay.position, strict=False))
        if len(overlay.name) != len(overlay.position):
            problem = f"has {len(overlay.name)} names and {len(overlay.position)} positions"
        elif len(given) != len(overlay.name):
            problem = "names a joint twice"
        elif unknown := given.keys() - self._movable:
            known = ", ".join(self._current)
            problem = f"names {', '.join(sorted(unknown))}, but the joints are {known}"
        elif not math.isfinite(sum(overlay.position)):
            problem = f"has a position that is not finite: {given}"
        else:
            return self._current | given
        raise Refusal(MoveItErrorCodes.INVALID_ROBOT_STATE, f"the joint state {problem}")

    def q(self, positions: Positions) -> Array:
        """The arm's own joints, from base to tip."""
        return np.array([positions[name] for name in self.model.joint_names])

    def frames(self, positions: Positions) -> dict[str, Array]:
        """Every link's pose in the base."""
        others = {name: at for name, at in positions.items() if name not in self.model.joint_names}
        return self.kinematics.frames(self.q(positions), others=others)

    def frame(self, frame_id: str, positions: Positions) -> Array:
        """The pose in the base of the link or TF frame that a header names, or of the root."""
        link = frame_id.removeprefix("/") or self.model.root
        if link in self._fixed_frames:
            return self._fixed_frames[link]
        if link in self.model.links:
            return self.frames(positions)[link]
        if (pose := self._in_cell(link, positions)) is not None:
            return pose
        if (pose := self._transforms.locate(link, self.frames(positions))) is not None:
            return pose
        raise Refusal(
            MoveItErrorCodes.FRAME_TRANSFORM_FAILURE,
            f"TF does not join the frame {frame_id!r} to any of the arm's links: "
            + ", ".join(self.model.links),
        )

    def tip_target(self, goal: PoseStamped, link: str, positions: Positions) -> Array:
        """The tip's pose in the base when `link` is at `goal`. An empty name is the tip."""
        tip_in_link = self._tip_in.get(link or self.model.tip)
        if link and (tool := self._cell().cell.tools.get(link.removeprefix(self.model.prefix))):
            tip_in_link = np.linalg.inv(tool.point)
        if tip_in_link is None:
            raise Refusal(
                MoveItErrorCodes.INVALID_LINK_NAME,
                f"{link!r} is not fixed to the tip; IK can place {', '.join(self._tip_in)}",
            )
        frame_in_base = self.frame(goal.header.frame_id, positions)
        try:
            link_in_frame = from_pose(goal.pose)
        except ArmError as error:
            raise Refusal(MoveItErrorCodes.INVALID_GOAL_CONSTRAINTS, str(error)) from error
        return frame_in_base.dot(link_in_frame).dot(tip_in_link)

    def _in_cell(self, name: str, positions: Positions) -> Array | None:
        """A frame or a part of the cell, by its name in TF. TF's own copy may lag."""
        state, world = self._cell(), self._fixed_frames[self.model.root]
        if not name.startswith(self.model.prefix):
            return None
        name = name.removeprefix(self.model.prefix)
        if name in state.cell.frames:
            return world @ state.cell.frames[name]
        if name.startswith("parts/") and (part := state.parts.get(name.removeprefix("parts/"))):
            carrier = self.frames(positions)[self.model.tip] if part.core.held else world
            return carrier @ part.core.pose
        return None
