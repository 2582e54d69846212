"""The fast path of a closed form: a pose away from every singularity, alone or in a batch."""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import is_finite
from arm_kinematics.compiled import Record, Records, entry, formula
from arm_kinematics.ik.families import FREE, solve_branches
from arm_kinematics.ik.geometry import BRANCHES
from arm_kinematics.ik.selection import rank
from arm_kinematics.spatial import load_checked

UNFINISHED = -1  # in place of a count: a singularity is near, or the input is malformed


@formula
def fill_rows(branches: Record, rows: Array) -> bool:
    """Copy each branch that exists, and NaN for the others. Return whether none is delicate."""
    clear = True
    for branch in range(len(rows)):
        margin = branches.margin[branch]
        clear &= not branches.delicate[branch]
        for joint in range(rows.shape[1]):
            rows[branch, joint] = branches.q[joint, branch] if margin > 0.0 else math.nan
    return clear


@entry
def solve_one(arms: Records, rules: Records, pose: Array, seed: Array, rows: Array) -> int:
    """Fill `rows` with the ranked branches, and return how many are allowed."""
    arm, branches = arms[0], np.empty(1, BRANCHES)[0]
    goal, valid = load_checked(pose)
    solve_branches(arm, goal, seed, FREE, branches)
    if fill_rows(branches, rows) and valid and is_finite(seed):
        return rank(arm.chain, rules[0], seed, rows)
    return UNFINISHED


@entry
def solve_many(arms: Records, poses: Array, seed: Array, rows: Array, unfinished: Array) -> None:
    """Fill `rows[i]` with the branches of `poses[i]`, or else set `unfinished[i]`."""
    arm, branches = arms[0], np.empty(1, BRANCHES)[0]
    for i in range(len(poses)):
        goal, valid = load_checked(poses[i])
        solve_branches(arm, goal, seed, FREE, branches)
        unfinished[i] = not (fill_rows(branches, rows[i]) and valid)
