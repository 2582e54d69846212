"""Forward and inverse kinematics to look at. Nothing here moves the arm."""

from typing import Any

import numpy as np

from arm_controller import Arm
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_kinematics.errors import IKError
from arm_kinematics.inputs import as_joints
from arm_pendant.display import Display, matrix, pose_numbers
from arm_pendant.requests import request

_MOST_GHOSTS = 16

Pose = tuple[float, float, float, float, float, float]  # millimetres and degrees


def joints_from(numbers: list[float], display: Display) -> Array:
    return as_joints(numbers, display.model.joint_names) * display.units


class Posing:
    def __init__(self, arm: Arm, display: Display) -> None:
        self._arm, self._display = arm, display

    @request(anyone=True)
    def forward(self, joints: list[float]) -> dict[str, Any]:
        """As `inverse`, with the branch of these joints chosen."""
        q = joints_from(joints, self._display)
        return self._branches(self._display.planner.kinematics.fk(q), q)

    @request(anyone=True)
    def inverse(self, pose: Pose) -> dict[str, Any]:
        return self._branches(pose_from_rpy(np.divide(pose[:3], 1000), np.radians(pose[3:])), None)

    def _branches(self, pose: Array, typed: Array | None) -> dict[str, Any]:
        display, status = self._display, self._arm.status
        kinematics = display.planner.kinematics
        collisions = display.planner.collisions.with_boxes(self._arm.obstacles)
        # Typed joints as the seed come back as they are, even on a singularity.
        seed = status.position if typed is None else typed
        branches = kinematics.branches(pose, seed, collisions=collisions)[:_MOST_GHOSTS]
        problem = ""
        if not branches:
            try:
                kinematics.ik(pose, seed)
            except IKError as error:
                problem = str(error)
        return {
            "pose": pose_numbers(pose),
            "matrix": matrix(pose),
            "problem": problem,
            "chosen": min(range(len(branches)), key=lambda i: branches[i].cost, default=0)
            if typed is not None
            else 0,
            "branches": [
                display.posture(branch.q, status.gripper_position)
                | {
                    "name": str(branch.configuration) or f"answer {number}",
                    "cost": float(((kinematics.weights * (branch.q - status.position)) ** 2).sum()),
                    "excluded": str(branch.excluded or ""),
                }
                for number, branch in enumerate(branches, 1)
            ],
        }
