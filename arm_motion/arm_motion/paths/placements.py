"""Tools and work frames, and what a target means when it is given in them."""

import copy
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from arm_description.cell.model import WORLD, Cell
from arm_description.model import ArmModel, Array, Joint, Tolerance
from arm_description.poses import turned_to
from arm_description.tree import Tree, tool_axis
from arm_kinematics import Collisions, Kinematics
from arm_kinematics.errors import IKError
from arm_motion.errors import Cause, MoveError
from arm_motion.moves import Move, Target
from arm_motion.paths.escape import Escape

NEAR_TAUGHT = 0.1  # rad: so near to a taught configuration, a branch's flags do not count
CAUSES: dict[str, Cause] = {"reach": "reach", "range": "range", "collision": "collision"}


class Placements:
    """Turns the `tool` and `frame` of a move into transforms."""

    def __init__(self, kinematics: Kinematics, cell: Cell) -> None:
        self._kinematics, self._cell = kinematics, cell
        self._model = model = kinematics.model
        self._poses = kinematics.frames(model.home)
        self._with_tool: Callable[..., Kinematics] = lru_cache(maxsize=32)(self._extend)

    def in_cell(self, cell: Cell) -> "Placements":
        """The same arm's, with another cell's names."""
        other = copy.copy(self)
        other._cell = cell
        return other

    def warm_up(self) -> None:
        """A tool can change the solver: it magnifies an arm's flaws, and moves its tip off axes."""
        long_tool = np.eye(4)
        long_tool[:3, 3] = self._kinematics.reach * np.array([0.5, 0.7, 1.0])
        for kinematics in (self._kinematics, self.tool(long_tool)):
            kinematics.warm_up(batch=False, both_solvers=len(self._model.joint_names) < 6)

    def tool(self, tool: Any) -> Kinematics:
        """The kinematics of the same arm with this tool as its tip."""
        if tool is None:
            return self._kinematics
        return self._with_tool(
            self.tool_offset(tool).tobytes(), tool if isinstance(tool, str) else ""
        )

    def tool_offset(self, tool: Any) -> Array:
        """A tool's pose in the tip."""
        if isinstance(tool, str) and tool in self._cell.tools:
            return self._cell.tools[tool].point
        return self._offset(tool, self._model.tip, "tool", self._cell.tools)

    def frame(self, frame: Any) -> Array:
        """A work frame's pose in the base."""
        if isinstance(frame, str) and (frame in self._cell.frames or frame == WORLD):
            return self._poses[self._model.root] @ self._cell.frames.get(frame, np.eye(4))
        return self._offset(frame, self._model.base, "frame", self._cell.frames)

    def _offset(
        self, place: str | Array | None, parent: str, what: str, named: Collection[str]
    ) -> Array:
        if not isinstance(place, str):
            return np.eye(4) if place is None else place
        fixed = self._model.fixed_to(parent)
        for link in (place, self._model.prefix + place):
            if link in fixed:
                return np.linalg.inv(self._poses[parent]) @ self._poses[link]
        reason = f"{what} {place!r} is not a link fixed to {parent}; those are {', '.join(fixed)}"
        raise MoveError("invalid", reason + f". The cell has {', '.join(named)}" * bool(named))

    def _extend(self, offset: bytes, link: str) -> Kinematics:
        """A link points along whichever of its axes leads out; an offset, along the tip's."""
        model, name = self._model, f"{self._model.tip} + tool"
        origin = np.frombuffer(offset).reshape(4, 4).copy()
        mount = Joint(name, "fixed", model.tip, name, origin, np.array([0.0, 0.0, 1.0]))
        joints, axis = (*model.joints, mount), model.tool_axis
        if link and not np.allclose(origin[:3, :3], np.eye(3)):
            axis = tool_axis(Tree(model.root, joints), name)
        return Kinematics(replace(model, joints=joints, tip=name, tool_axis=axis))


@dataclass(frozen=True, eq=False)
class MoveContext:
    """One move, with where it starts and what it is given in."""

    move: Move
    start: Array
    tool: Kinematics
    frame: Array
    world: Collisions
    tolerance: Tolerance

    @property
    def model(self) -> ArmModel:
        """The arm."""
        return self.tool.model

    @cached_property
    def start_pose(self) -> Array:
        """The tool in the base, at the start."""
        return self.tool.fk(self.start)

    @cached_property
    def axes(self) -> Array:
        """The rotation, into the base, of the axes that the move's vectors are along."""
        return (self.start_pose if self.move.relative == "tool" else self.frame)[:3, :3]

    def position(self, position: Any) -> Array:
        """A position of the move, in the base."""
        origin = self.start_pose if self.move.relative else self.frame
        return origin[:3, 3] + self.axes @ position

    def pose(self, target: Any, before: Array) -> Array:
        """The tool in the base at a target. A position keeps the orientation of `before`."""
        if target.direction is not None or (target.pose is None and target.position is None):
            return self.tool.fk(self.joints(target, self.start, before))
        return self._wanted(target, before)

    def joints(self, target: Any, before: Array, pose_before: Array | None = None) -> Array:
        """The joints at a target: as taught, or else the nearest to `before` that are free."""
        if target.pose is None and target.position is None:
            return target.joints + self.start if self.move.relative else target.joints
        pose = self._wanted(target, self.tool.fk(before) if pose_before is None else pose_before)
        try:
            return self._solve(target, pose, before)
        except IKError as error:
            raise MoveError(CAUSES.get(error.rule, "branch"), str(error), 1.0) from None

    def branches(self, target: Any, nearest: Array) -> Iterator[Array]:
        """A target's `joints`, and then the other free ones that will do, unless it was taught."""
        yield nearest
        if target.joints is None:
            for joints in self.tool.ik_all(
                self.tool.fk(nearest), self.start, collisions=self.world
            ):
                if np.abs(joints - nearest).max() > NEAR_TAUGHT:
                    yield joints

    def near_misses(self, target: Target, pose: Array) -> list[Array]:
        """The poses within the tolerance that the arm can take, where it cannot take this one."""
        loose = {"position_only": True} if target.pose is None and len(self.start) < 6 else {}
        seed = self.start if target.joints is None else target.joints
        branches = self.tool.branches(pose, seed, tolerance=self.tolerance, **loose)  # type: ignore[arg-type]
        return [self.tool.fk(each.q) for each in branches if each.miss and not each.excluded]

    def _wanted(self, target: Any, before: Array) -> Array:
        pose = before.copy()
        if target.direction is not None:
            pose = turned_to(pose, self.model.tool_axis, self.axes @ target.direction)
        pose[:3, 3] = self.position(target.position if target.pose is None else target.pose[:3, 3])
        if target.pose is not None:
            pose[:3, :3] = self.axes @ target.pose[:3, :3]
            if self.move.relative:
                pose[:3, :3] = pose[:3, :3] @ self.axes.T @ self.start_pose[:3, :3]
        return pose

    def _solve(self, target: Target, pose: Array, before: Array) -> Array:
        seed = before if target.joints is None else np.asarray(target.joints)
        solve = self._nearest_free if target.joints is None else self._as_taught
        pointing = target.direction is not None
        try:
            return solve(pose, seed, direction_only=pointing and len(seed) < 6)
        except IKError:
            if pointing and len(seed) >= 6:  # the tool cannot keep its turn about its own axis
                return solve(pose, seed, direction_only=True)
            if pointing or target.pose is not None or len(seed) >= 6:
                raise
            # An arm of few joints cannot keep the tool's orientation, which was not asked for.
            return self.tool.ik(pose, seed, position_only=True, tolerance=self.tolerance)

    def _nearest_free(self, pose: Array, before: Array, **rules: Any) -> Array:
        """From inside a collision, a branch that is only less deep in it will do."""
        rules["tolerance"] = self.tolerance
        if not self.world.contact(before):
            return self.tool.ik(pose, before, collisions=self.world, **rules)
        escape = Escape(self.world, before)
        for joints in self.tool.ik_all(pose, before, **rules):
            if not escape.objection(joints):
                return joints
        return self.tool.ik(pose, before, **rules)  # the check of the path says how to get out

    def _as_taught(self, pose: Array, taught: Array, **rules: Any) -> Array:
        rules["tolerance"] = self.tolerance
        nearest = self.tool.ik(pose, taught, **rules)
        if np.abs(nearest - taught).max() < NEAR_TAUGHT:
            return nearest
        flags = self.tool.configuration(taught)
        for branch in self.tool.branches(pose, taught, **rules):
            if branch.configuration == flags:
                if branch.excluded is not None:
                    raise branch.excluded
                return branch.q
        if not self.tool.solver.closed_form:  # its flags are rough, and change with no singularity
            return nearest
        raise MoveError("branch", f"the target is out of reach on its taught branch, {flags}", 1.0)
