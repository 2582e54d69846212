"""IK for an arm that is nearly ideal: solve the ideal arm, then descend on the true one."""

import numpy as np

from arm_description.model import Array
from arm_kinematics.ik.closed_form.branches import ONE_POSE, take
from arm_kinematics.ik.closed_form.families import FREE, solve_branches
from arm_kinematics.ik.descent import descend
from arm_kinematics.ik.numerical import collect
from arm_kinematics.ik.selection import erase, separation
from arm_kinematics.kernels.compiled import (
    Record,
    Records,
    copy_into,
    entry,
    on_stack,
    routine,
    step,
)
from arm_kinematics.kernels.spatial import Frame, Vector, add, cross, load_checked, scale

_SHORT = 0.02  # rad: a longer correction shows that a singularity is near
_NUDGES = np.random.default_rng(0).standard_normal((24, 6))


@entry
def refine(
    arms: Records, rules: Records, poses: Array, seed: Array, rows: Array, unfinished: Array
) -> int:
    """Fill the rows of each unfinished pose, up to one that is malformed. Return its index."""
    for i in range(len(poses)):
        if unfinished[i]:
            goal, valid = load_checked(poses[i])
            if not valid:
                return i
            _refine(arms[0], rules[0], goal, seed, rows[i])
    return len(poses)


@step
def _refine(arm: Record, rules: Record, goal: Frame, seed: Array, rows: Array) -> None:
    """Descend from each branch of the ideal arm, and from more starts near a singularity.

    Near one, the true arm can have more answers than the ideal one, and far from them. The ideal
    answers for poses about as far from the goal as the arms differ then make further starts: they
    spread along just the directions in which the arm is loose.
    """
    chain, ideal = arm.chain, arm.constants
    for index in range(len(rows)):
        erase(rows[index])
    start, q = np.empty(len(seed)), np.empty(len(seed))
    branches = on_stack(ONE_POSE)
    solve_branches(arm, goal, seed, FREE, branches)
    doubtful = 0  # a bit for each branch
    for attempt in range(len(_NUDGES) + 2):
        if attempt == 1:  # as at the ideal arm's singularity: with free angles from the seed
            solve_branches(arm, goal, seed, ideal.slack, branches)
        elif attempt > 1:
            nudged = _nudge(goal, _NUDGES[attempt - 2], 2 * ideal.deviation)
            solve_branches(arm, nudged, seed, FREE, branches)
        for branch in range(ideal.branches):
            margin = branches.answers[branch].margin[0]
            if margin < -ideal.slack or (attempt > 0 and not doubtful & (1 << branch)):
                continue
            take(branches, branch, start)
            copy_into(q, start)
            arrived = descend(chain, goal, q, rules.position_only, np.False_)
            if arrived:
                collect(chain, rules, goal, seed, q, rows)
            if not arrived or margin < ideal.slack or separation(chain, q, start) > _SHORT:
                doubtful |= 1 << branch
        if not doubtful:
            return
        if attempt == 0:
            copy_into(q, seed)
            if descend(chain, goal, q, rules.position_only, np.False_):
                collect(chain, rules, goal, seed, q, rows)


@routine
def _nudge(frame: Frame, twist: Array, size: float) -> Frame:
    """`frame`, moved a little. First order is enough for a start."""
    shift = scale(size, Vector(twist[0], twist[1], twist[2]))
    spin = scale(size, Vector(twist[3], twist[4], twist[5]))
    x, y, z, origin = frame
    return Frame(
        add(x, cross(spin, x)), add(y, cross(spin, y)), add(z, cross(spin, z)), add(origin, shift)
    )
