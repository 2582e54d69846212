"""The fast path of a closed form: a pose away from every singularity, alone or in a batch."""

import math

from arm_description.model import Array
from arm_kinematics.chain import is_finite
from arm_kinematics.ik.closed_form.branches import BLOCK, BLOCK_SIZE, ONE_POSE, aim
from arm_kinematics.ik.closed_form.families import FREE, solve_block, solve_branches
from arm_kinematics.ik.rounding import LOOSE, passes_by
from arm_kinematics.ik.selection import SWING, is_within, rank
from arm_kinematics.kernels.compiled import (
    Record,
    Records,
    brief_entry,
    formula,
    lean_entry,
    on_stack,
)
from arm_kinematics.kernels.spatial import load_checked

UNFINISHED = -1  # in place of a count: a singularity is near, or the input is malformed


@formula
def fill_rows(block: Record, i: int, rows: Array) -> bool:
    """Copy each branch of pose `i`, or NaN if it does not exist. True if none is delicate."""
    clear = True
    for branch in range(len(rows)):
        answers = block.answers[branch]
        clear &= not answers.delicate[i]
        absent = 0.0 if answers.margin[i] > 0.0 else math.nan
        for joint in range(6):  # a fixed count is unrolled
            if joint < rows.shape[1]:
                rows[branch, joint] = answers.q[joint, i] + absent
    return clear


@brief_entry
def solve_one(arms: Records, rules: Records, pose: Array, seed: Array, rows: Array) -> int:
    """Fill `rows` with the ranked branches, and return how many are allowed."""
    arm, branches = arms[0], on_stack(ONE_POSE)
    goal, valid = load_checked(pose)
    solve_branches(arm, goal, seed, FREE, branches)
    if not (fill_rows(branches, 0, rows) and valid and is_finite(seed)):
        return UNFINISHED
    allowed = rank(arm.chain, rules[0], seed, rows)
    if allowed and rules[0].best_only and not is_within(arm.chain, rows[0], seed, SWING):
        loose = False
        for branch in range(len(rows)):
            loose |= abs(branches.answers[branch].margin[0]) < LOOSE
        if loose or passes_by(arm.chain, rules[0], goal, seed, rows[0]):
            return UNFINISHED
    return allowed


@lean_entry
def solve_many(arms: Records, poses: Array, seed: Array, rows: Array, unfinished: Array) -> None:
    """Fill `rows[i]` with the branches of `poses[i]`, or else set `unfinished[i]`."""
    arm, block = arms[0], on_stack(BLOCK)
    for start in range(0, len(poses), BLOCK_SIZE):
        count = min(BLOCK_SIZE, len(poses) - start)
        for i in range(BLOCK_SIZE):
            index = start + min(i, count - 1)  # the last block is filled up with its last pose
            goal, valid = load_checked(poses[index])
            aim(arm.constants, goal, block, i)
            unfinished[index] = not valid
        solve_block(arm, seed, FREE, block)
        for i in range(count):
            unfinished[start + i] += not fill_rows(block, i, rows[start + i])
