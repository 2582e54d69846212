"""Choose among the branches of a pose.

1. Give each joint the turn, within its range, that is nearest the seed.
2. Exclude a branch that has none, or that moves a joint further than its largest step.
3. Rank the rest by `sum((weight * (q - seed))**2)`.

Branches are the rows of an array. A row of NaN is a branch that does not exist.
"""

import math

import numpy as np

from arm_description.model import MAX_JOINTS, Array
from arm_kinematics.kernels.compiled import Record, formula, on_stack, routine
from arm_kinematics.kernels.trig import TURN, wrap

RANGE_TOLERANCE = 1e-10  # rounding may put a joint this far past its limit; it is put back
MOST_BRANCHES = 16  # of any arm with six revolute joints
CLOSE = 0.5  # rad: an answer this near the seed in every joint is the one that was meant
SWING = 0.1  # rad of a joint, which is worth saving at a singularity

RULES = np.dtype(
    [
        ("weights", "f8", (MAX_JOINTS,)),
        ("max_step", "f8", (MAX_JOINTS,)),
        ("limits", "?"),
        ("position_only", "?"),
        ("best_only", "?"),  # a numerical search may stop at an answer close to the seed
    ],
    align=True,
)
_SORTING = np.dtype(
    [
        ("costs", "f8", (MOST_BRANCHES,)),
        ("order", "u8", (MOST_BRANCHES,)),
        ("rows", "f8", (MOST_BRANCHES, MAX_JOINTS)),
    ]
)
_EXCLUDED = 1e308  # a cost beyond that of any allowed row


@formula
def exists(row: Array) -> bool:
    return not math.isnan(row[0])


@routine
def erase(row: Array) -> None:
    for joint in range(len(row)):
        row[joint] = math.nan


@formula
def difference(chain: Record, joint: int, a: float, b: float) -> float:
    """`a - b`, less any whole turns that make no difference to the pose."""
    return wrap(a - b) if chain.periodic[joint] else a - b


@routine
def separation(chain: Record, a: Array, b: Array) -> float:
    """The largest difference of any joint."""
    largest = 0.0
    for joint in range(len(a)):
        largest = max(largest, abs(difference(chain, joint, a[joint], b[joint])))
    return largest


@routine
def is_within(chain: Record, q: Array, seed: Array, radians: float) -> bool:
    within = True
    for joint in range(len(q)):
        within &= abs(q[joint] - seed[joint]) < radians * chain.unit[joint]
    return within


@formula
def _within_range(chain: Record, joint: int, value: float) -> float:
    """The turn of `value` nearest to it within the range, or else the turn nearest the range."""
    lower, upper = chain.lower[joint], chain.upper[joint]
    low, high = lower - RANGE_TOLERANCE, upper + RANGE_TOLERANCE
    if chain.periodic[joint] and not low <= value <= high:
        if value < low:
            value += TURN * np.ceil((low - value) / TURN)
        else:
            value -= TURN * np.ceil((value - high) / TURN)
        if not low <= value <= high:
            middle = 0.5 * (lower + upper)
            value = middle + wrap(value - middle)
    return min(max(value, lower), upper) if low <= value <= high else value


@routine
def place(chain: Record, rules: Record, seed: Array, row: Array) -> float:
    """Give each joint of `row` its turn, and return the cost: infinite if the row is excluded."""
    cost, allowed = 0.0, True
    for joint in range(min(len(row), MAX_JOINTS)):  # a bounded count is unrolled
        value = row[joint]
        if chain.periodic[joint]:
            value -= TURN * np.rint((value - seed[joint]) * (1 / TURN))
        if rules.limits and not chain.lower[joint] <= value <= chain.upper[joint]:
            value = _within_range(chain, joint, value)
            allowed &= chain.lower[joint] <= value <= chain.upper[joint]
        row[joint] = value
        step = value - seed[joint]
        allowed &= abs(step) <= rules.max_step[joint]
        cost += (rules.weights[joint] * step) ** 2
    return cost if allowed else math.inf


@routine
def rank(chain: Record, rules: Record, seed: Array, rows: Array) -> int:
    """Sort the rows: allowed ones by cost, then excluded ones, then NaN. Count the allowed."""
    work = on_stack(_SORTING)
    costs, order, allowed = work.costs, work.order, 0
    for index in range(len(rows)):
        row = rows[index]
        cost = min(place(chain, rules, seed, row), _EXCLUDED) if exists(row) else math.inf
        allowed += cost < _EXCLUDED
        _copy(row, work.rows[index], len(row))
        position = index
        while position > 0 and costs[position - 1] > cost:
            costs[position], order[position] = costs[position - 1], order[position - 1]
            position -= 1
        costs[position], order[position] = cost, index
    for position in range(len(rows)):
        _copy(work.rows[order[position]], rows[position], rows.shape[1])
    return allowed


@formula
def _copy(source: Array, target: Array, joints: int) -> None:
    for joint in range(MAX_JOINTS):  # a fixed count is unrolled
        if joint < joints:
            target[joint] = source[joint]
