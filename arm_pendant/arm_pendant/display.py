"""What the pages are shown. Numbers to read are in millimetres and degrees, geometry in metres."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arm_controller import Status
from arm_description.files.units import Units
from arm_description.model import Array
from arm_description.poses import rpy_from_pose
from arm_kinematics import Box
from arm_kinematics.tree import link_poses
from arm_motion import Planner
from arm_motion.plan import Trajectory

_PATH_POINTS = 3000


class Display:
    """`boards` holds what changes now and then. A new value there goes out to every page."""

    def __init__(self, planner: Planner) -> None:
        self.planner, self.model = planner, planner.model
        self.units: Array = Units().joints(self.model.prismatic)
        self.tool: Array = np.eye(4)  # in the tip: the point that paths and the trace are of
        self.boards: dict[str, Any] = {}

    def say(self, text: str, *, bad: bool = False) -> None:
        self.boards["notice"] = {"text": text, "bad": bad}

    def show_path(self, trajectories: Sequence[Trajectory]) -> None:
        total = sum(each.duration for each in trajectories) or 1.0
        rows = []
        for each in trajectories[:_PATH_POINTS]:
            count = 2 + round(each.duration * min(100, _PATH_POINTS / total))
            rows += list(each.sample(np.linspace(0, each.duration, count))[0])
        tips = self.planner.kinematics.fk(np.array(rows)) if rows else np.empty((0, 4, 4))
        self.boards["path"] = rounded((tips @ self.tool)[:, :3, 3], 4)

    def show_obstacles(self, boxes: Iterable[Box]) -> None:
        listed = [{"size": rounded(box.size, 5), "pose": matrix(box.pose)} for box in boxes]
        if listed != self.boards.get("obstacles"):
            self.boards["obstacles"] = listed

    def status(self, status: Status) -> dict[str, Any]:
        tip = self.planner.kinematics.fk(status.position)
        fault = status.fault and {"message": status.fault.message, "remedy": status.fault.remedy}
        return self.posture(status.position, status.gripper_position) | {
            "state": status.state.value,
            "fault": fault,
            "activity": status.activity and asdict(status.activity),
            "referenced": status.referenced,
            "tool": rounded((tip @ self.tool)[:3, 3], 5),
            "override": status.override,
            "loop": status.loop,
            "hardware": status.hardware,
            "blocked": status.jog_blocked,
        }

    def posture(self, q: Array, gripper: float | None = None) -> dict[str, Any]:
        links = link_poses(self.model, self.model.positions(q, gripper))
        singularity = self.planner.kinematics.singularity(q)
        return {
            "joints": rounded(q / self.units, 6),
            "links": [matrix(links[name]) for name in self.model.links],
            "pose": pose_numbers(links[self.model.tip]),
            "singularity": {**singularity._asdict(), "near": bool(singularity.near)},
        }


def rounded(values: ArrayLike, decimals: int) -> Any:
    return (np.asarray(values).round(decimals) + 0.0).tolist()


def matrix(pose: Array) -> list[float]:
    """Column by column, as WebGL takes it."""
    return rounded(pose.T.ravel(), 5)


def pose_numbers(pose: Array) -> list[float]:
    xyz, rpy = rpy_from_pose(pose)
    return rounded([*1000 * xyz, *np.degrees(rpy)], 6)
