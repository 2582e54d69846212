"""How far out of reach a pose is."""

import math

import numpy as np

from arm_description.model import Array
from arm_kinematics.chain import forward
from arm_kinematics.compiled import Record, Records, entry, on_stack, routine
from arm_kinematics.ik.branches import ONE_POSE, take
from arm_kinematics.ik.descent import descend, pose_error
from arm_kinematics.ik.families import FREE, solve_branches
from arm_kinematics.spatial import Frame, load, norm

_STARTS = 8
_DESCENTS = 4


@entry
def shortfall_by_formulas(
    arms: Records, rules: Records, pose: Array, seed: Array
) -> tuple[float, float]:
    """The distance and the angle of the closed form's nearest miss."""
    arm, goal = arms[0], load(pose)
    q, branches = np.empty(len(seed)), on_stack(ONE_POSE)
    solve_branches(arm, goal, seed, FREE, branches)
    least = (math.inf, math.inf)
    for branch in range(arm.constants.branches):
        take(branches, branch, q)
        least = _nearer(arm.chain, rules[0], goal, q, least)
    return least


@entry
def shortfall_by_search(
    arms: Records, rules: Records, pose: Array, seed: Array
) -> tuple[float, float]:
    """The distance and the angle left over by least squares, from a few starts."""
    arm, goal, q = arms[0], load(pose), np.empty(len(seed))
    least = (math.inf, math.inf)
    for attempt in range(_STARTS):
        for joint in range(len(q)):
            q[joint] = arm.constants.starts[attempt, joint] if attempt else seed[joint]
        for _ in range(_DESCENTS):
            descend(arm.chain, goal, q, rules[0].position_only, np.False_, 1.0)
        least = _nearer(arm.chain, rules[0], goal, q, least)
    return least


@routine
def _nearer(
    chain: Record, rules: Record, goal: Frame, q: Array, least: tuple[float, float]
) -> tuple[float, float]:
    translation, rotation = pose_error(forward(chain, q), goal, rules.position_only)
    distance, angle = norm(translation), norm(rotation)
    if distance + chain.reach * angle < least[0] + chain.reach * least[1]:
        return distance, angle
    return least
