"""Finish a closed form's answers at and near a singularity, where its formulas are not enough.

There, rounding decides whether a branch exists and where its loose joints point. So each such
branch is confirmed by forward kinematics, and among equally exact answers the seed decides.
"""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.ik.closed_form.branches import ONE_POSE, take
from arm_kinematics.ik.closed_form.families import FREE, solve_branches
from arm_kinematics.ik.closed_form.regular import fill_rows
from arm_kinematics.ik.descent import confirms, descend
from arm_kinematics.ik.selection import difference, erase, exists, place, separation
from arm_kinematics.kernels.compiled import (
    Flag,
    Record,
    Records,
    copy_into,
    entry,
    on_stack,
    routine,
    step,
)
from arm_kinematics.kernels.spatial import Frame, load_checked
from arm_kinematics.kernels.trig import TURN

_ALMOST_FREE = 1e-7  # at full stretch the elbow is known only to the square root of rounding
_SAME = 1e-6  # rad: branches this close have met
_TRIALS = 48  # of a free angle, over one turn


@entry
def settle(
    arms: Records, rules: Records, poses: Array, seed: Array, rows: Array, unfinished: Array
) -> int:
    """Fill the rows of each unfinished pose, up to one that is malformed. Return its index."""
    for i in range(len(poses)):
        if unfinished[i]:
            goal, valid = load_checked(poses[i])
            if not valid:
                return i
            _settle(arms[0], rules[0], goal, seed, rows[i])
    return len(poses)


@step
def _settle(arm: Record, rules: Record, goal: Frame, seed: Array, rows: Array) -> None:
    chain, q = arm.chain, np.empty(len(seed))
    branches, loose = on_stack(ONE_POSE), on_stack(ONE_POSE)
    solve_branches(arm, goal, seed, FREE, branches)
    fill_rows(branches, 0, rows)
    almost_free = _ALMOST_FREE + 100 * arm.constants.deviation
    solve_branches(arm, goal, seed, almost_free, loose)
    for branch in range(len(rows)):
        if not branches.answers[branch].delicate[0]:
            continue
        row = rows[branch]
        take(branches, branch, row)
        take(loose, branch, q)
        margin = abs(branches.answers[branch].margin[0])
        # Keep the seed's angle also where only rounding in another joint says that it is not free.
        if separation(chain, q, row) > _SAME and _polish(chain, rules, goal, q, np.True_, 1e-4):
            copy_into(row, q)
        elif not _polish(chain, rules, goal, row, margin < FREE, math.inf):
            erase(row)
        if margin < _free_within(arm):
            for joint in range(len(seed) - 3, -1, -3):  # joints 4 and 1 can be free
                _share_turn(arm, rules, goal, seed, branch, joint, row)
        if exists(row) and rules.limits and place(chain, rules, seed, row) == math.inf:
            _slide_into_range(chain, rules, goal, seed, row)

    _stay_with_seed(arm, rules, goal, seed, branches, rows)
    for branch in range(len(rows)):
        for other in range(branch):
            both = exists(rows[branch]) and exists(rows[other])
            if both and separation(chain, rows[branch], rows[other]) < _SAME:
                if _distance(chain, rules, seed, rows[branch]) < _distance(
                    chain, rules, seed, rows[other]
                ):
                    copy_into(rows[other], rows[branch])
                erase(rows[branch])


@routine
def _free_within(arm: Record) -> float:
    return FREE + 4 * arm.constants.deviation


@routine
def _polish(chain: Record, rules: Record, goal: Frame, q: Array, free: Flag, leeway: float) -> bool:
    """Move `q` by less than `leeway` to a better answer. Return whether it is one.

    Descent would disturb a `free` angle, so such a `q` is left alone if it is good enough.
    """
    confirmed = confirms(chain, goal, q, rules.position_only)
    if confirmed and free:
        return True
    moved = np.empty(len(q))
    copy_into(moved, q)
    arrived = descend(chain, goal, moved, rules.position_only, np.False_)
    if arrived and separation(chain, q, moved) < leeway:
        copy_into(q, moved)
        return True
    return confirmed


@routine
def _distance(chain: Record, rules: Record, seed: Array, row: Array) -> float:
    """How far a row is from the seed: infinitely far if it is absent or excluded."""
    if exists(row) and place(chain, rules, seed, row) < math.inf:
        return separation(chain, row, seed)
    return math.inf


@step
def _share_turn(
    arm: Record, rules: Record, goal: Frame, seed: Array, branch: int, joint: int, row: Array
) -> None:
    """If the seed's angle of a free joint leaves no good answer, find the angle that costs least.

    At the wrist's singularity, this gives joint 4 part of a turn that joint 6 has no room for.
    """
    chain = arm.chain
    least = place(chain, rules, seed, row) if exists(row) else math.inf
    if least < math.inf and abs(row[-1] - seed[-1]) <= math.pi:
        return
    trial, q, branches = np.empty(len(seed)), np.empty(len(seed)), on_stack(ONE_POSE)
    copy_into(trial, seed)
    best, spacing = seed[joint], TURN / _TRIALS
    for attempt in range(_TRIALS + 60):
        if attempt < _TRIALS:
            trial[joint] = seed[joint] + attempt * spacing
        else:  # look to either side of the best, ever more closely
            spacing *= -0.5 if attempt % 2 == 0 else -1.0
            trial[joint] = best + spacing
        solve_branches(arm, goal, trial, _free_within(arm), branches)
        take(branches, branch, q)
        cost = place(chain, rules, seed, q)
        better = cost < least or (cost == least and not exists(row))
        if better and confirms(chain, goal, q, rules.position_only):
            least, best = cost, trial[joint]
            copy_into(row, q)


@step
def _slide_into_range(chain: Record, rules: Record, goal: Frame, seed: Array, row: Array) -> None:
    """A URDF's rounded angles can hide a straight wrist from the formulas, and with it the turn
    that joints 4 and 6 may share. Descent within the ranges finds that, if the arm stays put."""
    q = np.empty(len(row))
    copy_into(q, row)
    if descend(chain, goal, q, rules.position_only, np.True_):
        allowed = place(chain, rules, seed, q) < math.inf
        if allowed and separation(chain, q[:3], row[:3]) < 1e-3:
            copy_into(row, q)


@step
def _stay_with_seed(
    arm: Record, rules: Record, goal: Frame, seed: Array, branches: Record, rows: Array
) -> None:
    """Where two singularities meet, an exact answer beside the seed may be none of the formulas'.

    If there is one, and every row is much further away, it replaces the row of its branch.
    """
    chain, q = arm.chain, np.empty(len(seed))
    copy_into(q, seed)
    fits = confirms(chain, goal, q, rules.position_only)
    if not (fits or descend(chain, goal, q, rules.position_only, rules.limits)):
        return
    moved = _distance(chain, rules, seed, q)
    own, least = -1, math.inf
    for branch in range(len(rows)):
        if moved > 0.1 or _distance(chain, rules, seed, rows[branch]) <= 3.5 * moved:
            return
        distance = 0.0
        for joint in range(len(q)):
            gap = abs(difference(chain, joint, branches.answers[branch].q[joint, 0], q[joint]))
            distance += gap if joint < 3 else 1e-3 * gap
        if distance < least and branches.answers[branch].delicate[0]:
            own, least = branch, distance
    if own >= 0:
        copy_into(rows[own], q)
