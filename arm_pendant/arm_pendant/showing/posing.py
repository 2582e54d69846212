"""Forward and inverse kinematics of the tool that is jogged, in its frame."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from arm_controller import Arm
from arm_description.model import Array
from arm_kinematics import Collisions, Kinematics
from arm_kinematics.errors import IKError, InCollision, OutOfRange
from arm_kinematics.inputs import as_joints
from arm_kinematics.kinematics import Branch
from arm_pendant.requests import request
from arm_pendant.showing.display import Display, Pose, pose_from_numbers
from arm_pendant.showing.obstacles import Obstacles

_MOST_BRANCHES = 16
_SAME_BRANCH = 1e-3  # rad or m, but for whole turns


def joints_from(numbers: list[float], display: Display) -> Array:
    """A limit that comes back from degrees a hair outside the range is that limit."""
    q = as_joints(numbers, display.model.joint_names) * display.units
    inside = q.clip(display.model.lower, display.model.upper)
    return np.where(abs(q - inside) < 1e-12, inside, q)


class Posing:
    def __init__(self, arm: Arm, display: Display, obstacles: Obstacles) -> None:
        self._arm, self._display, self._obstacles = arm, display, obstacles

    @request("solve", anyone=True)
    def forward(self, joints: list[float]) -> dict[str, Any]:
        """These very joints, which are chosen, and the other branches of their pose."""
        q, kinematics = joints_from(joints, self._display), self._kinematics()
        collisions = self._obstacles.live().collisions
        typed = Branch(q, kinematics.configuration(q), 0.0, self._objection(q, collisions))
        found = kinematics.branches(kinematics.fk(q), q, collisions=collisions)
        others = [each for each in found if self._apart(each.q, q) > _SAME_BRANCH]
        return self._answer([typed, *others], typed)

    @request("solve", anyone=True)
    def inverse(
        self, pose: Pose, near: list[float], keep: bool = False, pointing: bool = False
    ) -> dict[str, Any]:
        """The best branch from `near` is chosen; with `keep`, its own, even if that is excluded."""
        seed, kinematics = joints_from(near, self._display), self._kinematics()
        goal = self._display.frames.frame @ pose_from_numbers(pose)
        world = self._obstacles.live().collisions
        found = kinematics.branches(goal, seed, collisions=world, direction_only=pointing)
        if not found:
            try:
                kinematics.ik(goal, seed, direction_only=pointing)
            except IKError as error:
                return {"branches": [], "chosen": None, "problem": str(error)}
        if not keep:
            return self._answer(found, found[0])
        flags = kinematics.configuration(seed)
        same = [each for each in found if each.configuration == flags]
        return self._answer(found, min(same, key=lambda each: each.cost, default=None))

    def _kinematics(self) -> Kinematics:
        planner, tool = self._display.planner, self._display.frames.tool
        return planner.tool_kinematics(None if np.array_equal(tool, np.eye(4)) else tool)

    def _objection(self, q: Array, collisions: Collisions) -> IKError | None:
        model = self._display.model
        for j in np.flatnonzero((q < model.lower) | (q > model.upper)):
            numbers = float(q[j]), float(model.lower[j]), float(model.upper[j])
            return OutOfRange(model.joint_names[j], *numbers, bool(model.prismatic[j]))
        contact = collisions.contact(q)
        return InCollision(contact.first, contact.second) if contact else None

    def _apart(self, one: Array, other: Array) -> float:
        turned = (one - other + np.pi) % (2 * np.pi) - np.pi
        return float(abs(np.where(self._display.model.prismatic, one - other, turned)).max())

    def _answer(self, branches: Sequence[Branch], chosen: Branch | None) -> dict[str, Any]:
        """In the order of their cost from where the arm is, whichever is chosen."""
        display, status = self._display, self._arm.status
        weights = display.planner.kinematics.weights
        costs = {
            each: float(((weights * (each.q - status.command)) ** 2).sum()) for each in branches
        }
        kept = sorted(branches, key=lambda each: each is not chosen)[:_MOST_BRANCHES]
        listed = sorted(kept, key=lambda each: (bool(each.excluded), costs[each]))
        return {
            "problem": "" if chosen else "the branch that was picked cannot reach this pose",
            "chosen": listed.index(chosen) if chosen else None,
            "branches": [
                display.posture(branch.q, status.gripper_position)
                | {
                    "name": str(branch.configuration) or f"answer {number}",
                    "cost": costs[branch],
                    "excluded": str(branch.excluded or ""),
                    "miss": branch.miss and [1000 * branch.miss[0], np.degrees(branch.miss[1])],
                }
                for number, branch in enumerate(listed, 1)
            ],
        }
