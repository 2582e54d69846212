"""Pick an arm's closed form while compiling, so that no other is compiled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from arm_description.model import Array
from arm_kinematics.chain import CHAIN
from arm_kinematics.compiled import Record, Records, record, routine
from arm_kinematics.ik.parallel_axes import solve_parallel_axes
from arm_kinematics.ik.spherical_wrist import solve_spherical_wrist, solve_three_joints
from arm_kinematics.spatial import Frame

FREE = 1e-10  # a target this near a joint's axis leaves the joint's angle free

FORMULAS = {
    "spherical_wrist": solve_spherical_wrist,
    "parallel_axes": solve_parallel_axes,
    "three_joints": solve_three_joints,
}


def build_arm(chain: Records, family: str, constants: Records) -> Records:
    """All that a solver reads. The name of a spare field puts the family into the record's type."""
    layout = [("chain", CHAIN), ("constants", constants.dtype), (family, "?")]
    return record(np.dtype(layout, align=True), chain=chain, constants=constants)


def solve_branches(arm: Record, goal: Frame, seed: Array, free: float, out: Record) -> None:
    """Evaluate the formulas of the arm's family. For compiled code only."""
    raise NotImplementedError


@overload(solve_branches, strict=False)
def _select_formulas(arm: Any, goal: Any, seed: Any, free: Any, out: Any) -> Callable[..., None]:
    (solve,) = (formulas for family, formulas in FORMULAS.items() if family in arm.fields)
    return lambda arm, goal, seed, free, out: solve(arm.constants, goal, seed, free, out)


@routine
def take(branches: Record, branch: int, row: Array) -> None:
    """Copy one branch's joint positions."""
    for joint in range(len(row)):
        row[joint] = branches.q[joint, branch]
