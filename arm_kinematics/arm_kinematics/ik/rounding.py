"""Quick signs that rounding may have decided the best exact answer."""

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import forward, forward_with_jacobian
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.ik.selection import CLOSE, SWING, is_within, rank
from arm_kinematics.kernels.compiled import Record, Records, entry, routine
from arm_kinematics.kernels.spatial import Frame, dot, load, norm, subtract

LOOSE = 1e-4  # of a margin or a pivot, below which rounding may decide where a joint points


@entry
def rank_rows(chains: Records, rules: Records, pose: Array, seed: Array, rows: Array) -> int:
    """`rank`; but 0 for the best only, if that is far from the seed and rounding may be why."""
    chain, allowed = chains[0], rank(chains[0], rules[0], seed, rows)
    if allowed and rules[0].best_only and not is_within(chain, rows[0], seed, SWING):
        far = passes_by(chain, rules[0], load(pose), seed, rows[0])
        return 0 if far or _is_loose(chain, rules[0], rows[0]) else allowed
    return allowed


@routine
def passes_by(chain: Record, rules: Record, goal: Frame, seed: Array, best: Array) -> bool:
    """Whether the seed has the tip almost at the goal, and yet the best answer is far from it."""
    if is_within(chain, best, seed, CLOSE):
        return False
    tip = forward(chain, seed)
    near = norm(subtract(goal.origin, tip.origin)) < 0.1 * chain.reach
    return near and (rules.position_only or dot(goal.x, tip.x) + dot(goal.z, tip.z) > 1.9)


@routine
def _is_loose(chain: Record, rules: Record, q: Array) -> bool:
    """Whether an arm with no joints to spare can all the same move some, and hardly its tip."""
    n, rows = len(q), 3 if rules.position_only else 6
    if n > rows:
        return False
    work = Workspace(np.empty((6, n)), np.zeros(6), np.empty((n, n)), np.empty(n))
    forward_with_jacobian(chain, q, work.jacobian)
    for joint in range(n):
        for row in range(6):
            work.jacobian[row, joint] *= (row < rows) / (chain.reach if row < 3 else 1.0)
    least_squares(1e-7, work)
    loose = False
    for joint in range(n):
        loose |= work.factor[joint, joint] < LOOSE
    return loose
