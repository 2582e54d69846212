"""What the pages are shown. Numbers to read are in millimetres and degrees, geometry in metres."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from arm_description.files.units import Units
from arm_description.model import Array
from arm_description.poses import pose_from_rpy, rpy_from_pose
from arm_kinematics.tree import link_poses
from arm_motion import Planner
from arm_motion.plan import Trajectory

_PATH_POINTS = 3000

Pose = tuple[float, float, float, float, float, float]  # millimetres and degrees


class WorkFrames(NamedTuple):
    """Jogs, readings and typed poses are of this tool, in this frame."""

    tool: Array  # (4, 4) in the tip
    frame: Array  # (4, 4) in the base


class Display:
    """`boards` holds one value for each topic. A new value there goes out to every page."""

    def __init__(self, planner: Planner) -> None:
        #: It knows the running cell's names, but not where its parts have gone.
        self.planner = planner
        self.model = planner.model
        self.units: Array = Units().joints(self.model.prismatic)
        self.frames = WorkFrames(np.eye(4), planner.frame_pose(self.model.root))
        self.boards: dict[str, Any] = {}

    def post(self, topic: str, value: Any) -> None:
        """A page draws when it is sent something, so nothing is sent twice."""
        if topic not in self.boards or value != self.boards[topic]:
            self.boards[topic] = value

    def say(self, text: str, tone: Literal["good", "plain", "bad", "said"] = "good") -> None:
        """What is "said" is a program's own words."""
        self.boards["notice"] = {"text": text, "tone": tone}

    def show_path(self, trajectories: Sequence[Trajectory]) -> None:
        total = sum(each.duration for each in trajectories) or 1.0
        rows = []
        for each in trajectories[:_PATH_POINTS]:
            count = 2 + round(each.duration * min(100, _PATH_POINTS / total))
            rows += list(each.sample(np.linspace(0, each.duration, count))[0])
        tips = self.planner.kinematics.fk(np.array(rows)) if rows else np.empty((0, 4, 4))
        self.boards["path"] = rounded((tips @ self.frames.tool)[:, :3, 3], 4)

    def posture(self, q: Array, gripper: float | None = None) -> dict[str, Any]:
        links, frames = link_poses(self.model, self.model.positions(q, gripper)), self.frames
        singularity = self.planner.kinematics.singularity(q)
        tool = links[self.model.tip] @ frames.tool
        return {
            "joints": (q / self.units).tolist(),
            "links": [matrix(links[name]) for name in self.model.links],
            "tool": matrix(tool),
            "pose": pose_numbers(np.linalg.inv(frames.frame) @ tool),
            "singularity": {**singularity._asdict(), "near": bool(singularity.near)},
        }


def rounded(values: ArrayLike, decimals: int) -> Any:
    return (np.asarray(values).round(decimals) + 0.0).tolist()


def matrix(pose: Array) -> list[float]:
    """Column by column, as three.js takes it."""
    return rounded(pose.T.ravel(), 5)


def pose_numbers(pose: Array) -> list[float]:
    xyz, rpy = rpy_from_pose(pose)
    return rounded([*1000 * xyz, *np.degrees(rpy)], 6)


def pose_from_numbers(numbers: Pose) -> Array:
    return pose_from_rpy(np.divide(numbers[:3], 1000), np.radians(numbers[3:]))


def units_of(file: Units) -> dict[str, Any]:
    return {"length": file.length, "angle": file.angle, "metres": file.metres}
