"""A solver: one arm's constants, and the compiled calls of its method."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NoReturn

import numpy as np

from arm_description.model import Array
from arm_kinematics.errors import InputError
from arm_kinematics.ik.closed_form.refinement import refine
from arm_kinematics.ik.closed_form.regular import UNFINISHED, solve_many, solve_one
from arm_kinematics.ik.closed_form.singular import settle
from arm_kinematics.ik.closed_form.table import DhTable
from arm_kinematics.ik.nearest import AIM, approach_each, near_misses
from arm_kinematics.ik.numerical import search
from arm_kinematics.ik.rounding import rank_rows
from arm_kinematics.ik.selection import RULES
from arm_kinematics.inputs import as_joints, as_pose
from arm_kinematics.kernels.compiled import Records, bind

_RULES = np.zeros(1, RULES)
_STARTS = 64  # of the numerical search's, for the nearest miss
# Each solves the poses marked unfinished, and returns the index of a malformed one, or their count.
_THOROUGH = {"exact": settle, "refined": refine, "numerical": search}


@dataclass(frozen=True, eq=False)
class Solver:
    """The method chosen for an arm. `str()` describes it. It is compiled when first used."""

    name: str  # the family of the closed form, or "numerical"
    method: Literal["exact", "refined", "numerical"]
    description: str
    branches: int  # the most rows that a pose can have
    joint_names: tuple[str, ...] = field(repr=False)
    arm: Records = field(repr=False)
    table: DhTable | None = field(default=None, repr=False)  # of a closed form's ideal arm

    def __str__(self) -> str:
        return self.description

    @property
    def closed_form(self) -> bool:
        return self.method != "numerical"

    def warm_up(self, batch: bool) -> None:
        """Bind each kernel that this method uses."""
        _ = self._thorough, self._rank, self._approach, self.closed_form and self._near_misses
        if self.method == "exact":
            _ = self.regular, batch and self._many

    def solve(self, rules: Records, pose: Array, seed: Array) -> tuple[Array, int]:
        """The ranked rows for one pose, and how many of them are allowed.

        For the best only, the count is 0 also where an answer within a tolerance may be better.
        """
        count = len(self.joint_names)
        rows = np.empty((self.branches, count))
        # Shapes are checked here and numbers in compiled code. A fault is named on the slow path.
        if self.method == "exact" and pose.shape == (4, 4) and seed.shape == (count,):
            allowed = self.regular(self.arm, rules, pose, seed, rows)
            if allowed != UNFINISHED:
                return rows, allowed
        seed = as_joints(seed, self.joint_names, "seed")
        solved = pose.shape == (4, 4) and self._thorough(
            self.arm, rules, pose[None], seed, rows[None], np.ones(1)
        )
        if not solved:
            _refuse(pose, "pose")
        return rows, self._rank(self.arm["chain"], rules, pose, seed, rows)

    def solve_batch(self, rules: Records, poses: Array, seed: Array) -> Array:
        """The rows for each pose, unranked."""
        rows = np.empty((len(poses), self.branches, len(seed)))
        unfinished = np.ones(len(poses))
        if self.method == "exact":
            self._many(self.arm, poses, seed, rows, unfinished)
        solved = self._thorough(self.arm, rules, poses, seed, rows, unfinished)
        if solved < len(poses):
            _refuse(poses[solved], f"poses[{solved}]")
        return rows

    def starts(self, pose: Array, seed: Array) -> Array:
        """Rows from which to approach a checked pose, so that no branch is left out."""
        constants = self.arm["constants"][0]
        if not self.closed_form:
            return constants["starts"][: min(constants["count"], _STARTS), : len(seed)]
        rows = np.empty((constants["branches"], len(seed)))
        self._near_misses(self.arm, pose, seed, rows)
        return rows

    def approach(
        self, rules: Records, aim: Records, pose: Array, seed: Array, starts: Array
    ) -> tuple[Array, Array]:
        """Where each start comes nearest to a checked pose, and its distance, angle and cost."""
        rows, misses = np.array(starts, order="C"), np.empty((len(starts), 3))
        self._approach(self.arm["chain"], rules, aim, pose, seed, rows, misses)
        return rows, misses

    @cached_property
    def regular(self) -> Callable[..., int]:
        """`solve_one`, for an exact method. Its caller checks the arrays' types and shapes."""
        # Compile the slow path now too, or else the first singular pose would wait for it.
        _ = self._thorough, self._rank
        return bind(solve_one, self.arm, _RULES, 2, 1, 2)

    @cached_property
    def _many(self) -> Callable[..., None]:
        return bind(solve_many, self.arm, 3, 1, 3, 1)

    @cached_property
    def _thorough(self) -> Callable[..., int]:
        return bind(_THOROUGH[self.method], self.arm, _RULES, 3, 1, 3, 1)

    @cached_property
    def _rank(self) -> Callable[..., int]:
        return bind(rank_rows, self.arm["chain"], _RULES, 2, 1, 2)

    @cached_property
    def _near_misses(self) -> Callable[..., None]:
        return bind(near_misses, self.arm, 2, 1, 2)

    @cached_property
    def _approach(self) -> Callable[..., None]:
        return bind(approach_each, self.arm["chain"], _RULES, np.zeros(1, AIM), 2, 1, 2, 2)


def _refuse(pose: Array, name: str) -> NoReturn:
    as_pose(pose, name)
    raise InputError(f"{name} is not a rigid transform")
