"""Pick an arm's closed form while compiling, so that no other is compiled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba.extending import overload

from arm_description.model import Array
from arm_kinematics.chain import CHAIN
from arm_kinematics.ik.closed_form.branches import aim
from arm_kinematics.ik.closed_form.parallel_axes import solve_parallel_axes
from arm_kinematics.ik.closed_form.spherical_wrist import solve_spherical_wrist, solve_three_joints
from arm_kinematics.kernels.compiled import Record, Records, formula, record
from arm_kinematics.kernels.spatial import Frame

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


def solve_block(arm: Record, seed: Array, free: float, block: Record) -> None:
    """Evaluate the formulas of the arm's family for each goal. For compiled code only."""
    raise NotImplementedError


@overload(solve_block, strict=False, jit_options={"_nrt": False})  # type: ignore[typeddict-unknown-key]
def _select_formulas(arm: Any, seed: Any, free: Any, block: Any) -> Callable[..., None]:
    (solve,) = (formulas for family, formulas in FORMULAS.items() if family in arm.fields)
    return lambda arm, seed, free, block: solve(arm.constants, seed, free, block)


@formula
def solve_branches(arm: Record, goal: Frame, seed: Array, free: float, one_pose: Record) -> None:
    aim(arm.constants, goal, one_pose, 0)
    solve_block(arm, seed, free, one_pose)
