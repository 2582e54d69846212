"""IK for any chain: descend from the seed, and from many other starts for the other branches."""

import numpy as np

from arm_description.model import MAX_JOINTS, Array
from arm_kinematics.chain import spread
from arm_kinematics.ik.descent import confirms, descend
from arm_kinematics.ik.selection import (
    CLOSE,
    difference,
    erase,
    exists,
    is_within,
    place,
    separation,
)
from arm_kinematics.kernels.compiled import Record, Records, copy_into, entry, record, routine, step
from arm_kinematics.kernels.spatial import Frame, load_checked

MOST_STARTS = 192

SEARCH = np.dtype(
    [
        ("redundant", "?"),  # the joints can move while the tip stays, so answers are not isolated
        ("count", "i8"),
        ("starts", "f8", (MOST_STARTS, MAX_JOINTS)),
    ],
    align=True,
)


def build_search(chain: Records, redundant: bool) -> Records:
    count = MOST_STARTS if chain["joints"][0] >= 5 else 48
    starts = spread(chain, count, in_range=redundant)
    return record(SEARCH, redundant=redundant, count=count, starts=starts)


@entry
def search(
    arms: Records, rules: Records, poses: Array, seed: Array, rows: Array, unfinished: Array
) -> int:
    """Fill the rows of each unfinished pose, up to one that is malformed. Return its index."""
    for i in range(len(poses)):
        if unfinished[i]:
            goal, valid = load_checked(poses[i])
            if not valid:
                return i
            _search(arms[0].chain, arms[0].constants, rules[0], goal, seed, rows[i])
    return len(poses)


@step
def _search(
    chain: Record, plan: Record, rules: Record, goal: Frame, seed: Array, rows: Array
) -> None:
    """Fill `rows` with distinct answers, the one that the seed leads to first."""
    for index in range(len(rows)):
        erase(rows[index])
    q = np.empty(len(seed))
    # A redundant arm can go round its limits. Only if that fails is it told to ignore them, which
    # shows the limit that is in the way.
    bounded = plan.redundant and rules.limits
    while True:
        for attempt in range(plan.count + 1):
            for joint in range(len(q)):
                q[joint] = plan.starts[attempt - 1, joint] if attempt else seed[joint]
            if not descend(chain, goal, q, rules.position_only, bounded):
                continue
            collect(chain, rules, goal, seed, q, rows)
            close = (
                attempt == 0
                and place(chain, rules, seed, q) < np.inf
                and is_within(chain, q, seed, CLOSE)
            )
            if (rules.best_only and close) or (plan.redundant and exists(rows[-1])):
                return
        if exists(rows[0]) or not bounded:
            return
        bounded = False


@routine
def collect(chain: Record, rules: Record, goal: Frame, seed: Array, q: Array, rows: Array) -> None:
    """Put the answer `q` in a vacant row, unless a row holds the same branch already.

    Two answers are one branch if the joints halfway between them are an answer too, as happens
    on a singularity. The one nearer the seed then stays.
    """
    halfway = np.empty(len(q))
    vacant = -1
    for index in range(len(rows) - 1, -1, -1):
        row = rows[index]
        if not exists(row):
            vacant = index
            continue
        for joint in range(len(q)):
            halfway[joint] = row[joint] + 0.5 * difference(chain, joint, q[joint], row[joint])
        if confirms(chain, goal, halfway, rules.position_only):
            if separation(chain, q, seed) < separation(chain, row, seed):
                copy_into(row, q)
            return
    if vacant >= 0:
        for joint in range(len(q)):
            rows[vacant, joint] = difference(chain, joint, q[joint], 0.0)
