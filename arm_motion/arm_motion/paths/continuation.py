"""Carry the tool along a shape by continuation: predict the next joints, then correct them.

A step is as long as the prediction stays good, so knots crowd where the joints turn sharply, the
path cannot jump to another branch, and a spline through the knots stays on the shape.
"""

from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics import Kinematics
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.kernels.compiled import Record, routine
from arm_kinematics.kernels.typed import Array1, Array2, Chains, typed_entry
from arm_motion.paths.curve import VALUE, Curve, evaluate, find_piece
from arm_motion.paths.newton import Method, linearise, settle

LONGEST_STEP = 0.01  # m
FIRST_STEP = 8e-6  # m: so short that it needs no prediction
SHORTEST_STEP = 1e-10  # m
SHORTEST_GLIDE = 2e-4  # m: a path that needs shorter steps is not gliding
PREDICTION_TOLERANCE = 1e-5  # m; the spline's error is several times smaller
PREDICTION_SWING = 2e-3  # rad or m of any joint
RANGE_PUSH = 20.0  # rad per metre of path, on a spare joint at the end of its range
MAX_KNOTS = 5_000_000

# A path that misses the wrist singularity by less than the tolerance goes straight through it,
# where the exact answer would swing the wrist half a turn.
GLIDING = Method(lever=0.02, angle_tolerance=1e-4, damping=1e-3, steps=8)
EXACT = Method(lever=0.02, angle_tolerance=1e-4, damping=1e-6, steps=50)
# With under six joints the position comes first, and the orientation is as near as it can be.
POSITION_FIRST = Method(lever=1e-4, angle_tolerance=np.inf, damping=1e-6, steps=50)
POSITION_ONLY = POSITION_FIRST._replace(lever=0.0)


class ToolTask(NamedTuple):
    """What `_march` follows, and what it does with joints to spare."""

    shape: Curve
    shortest_step: float
    detailed: bool  # no step is longer than the shape's own piece, so none skips a small feature
    redundant: bool
    goal: Array1  # the joints to drift towards; empty for none


class Tracker:
    """Follows shapes with one tool of one arm."""

    def __init__(self, tool: Kinematics) -> None:
        self._tool = tool
        self._work = Workspace.for_joints(len(tool.model.joint_names))
        self._redundant = len(tool.model.joint_names) > 6
        if len(tool.model.joint_names) >= 6:
            self._attempts = [(GLIDING, SHORTEST_GLIDE), (EXACT, SHORTEST_STEP)]
        else:
            self._attempts = [
                (POSITION_ONLY if tool.position_only else POSITION_FIRST, SHORTEST_STEP)
            ]

    def follow(
        self, shape: Curve, start: Array, goal: Array | None, detailed: bool = False
    ) -> tuple[Array, Array]:
        """Knots and their joints, from `start` for as far along the shape as the arm can go."""
        drift = np.empty(0) if goal is None else goal.copy()
        paths = []
        for method, shortest in self._attempts:
            task = ToolTask(shape, shortest, detailed, self._redundant, drift)
            paths.append(_march(self._tool.chain, method, task, start.copy(), self._work))
        # Near a singularity the exact path may swing and the gliding one may ripple. Both cost
        # knots, and would cost time.
        whole = [path for path in paths if path[0][-1] == shape.length]
        s, joints = min(whole, key=lambda path: len(path[0]), default=paths[-1])
        return np.array(s), np.array(joints).reshape(len(s), -1)

    def walk(self, goals: Array, start: Array) -> Array:
        """The joints at each of some close goals in turn, for as far as the arm can go."""
        joints = np.tile(start, (len(goals), 1))
        return joints[: _walk(self._tool.chain, self._attempts[-1][0], goals, joints, self._work)]

    def settle(self, goals: Array, seeds: Array) -> Array | None:
        """The joints close to each seed that put the tool on each goal, or None."""
        joints = seeds.copy()
        if _settle_each(self._tool.chain, self._attempts[0][0], goals, joints, self._work):
            return joints if np.abs(joints - seeds).max() < 0.3 else None
        return None


@typed_entry
def _settle_each(chains: Chains, method: Method, goals: Array2, q: Array2, work: Workspace) -> bool:
    settled = True
    for i in range(len(goals)):
        settled &= settle(chains[0], method, goals[i], q[i], work)
    return settled


@typed_entry
def _walk(chains: Chains, method: Method, goals: Array2, q: Array2, work: Workspace) -> int:
    for i in range(len(goals)):
        for j in range(q.shape[1]):
            q[i, j] = q[max(i - 1, 0), j]
        if not settle(chains[0], method, goals[i], q[i], work):
            return i
    return len(goals)


@typed_entry
def _march(
    chains: Chains, method: Method, task: ToolTask, start: Array1, work: Workspace
) -> tuple[list[float], list[float]]:
    """The knots, and their joints one after another."""
    chain, n, length = chains[0], len(start), task.shape.knots[-1]
    knots, joints = [0.0], [start[j] for j in range(n)]
    guess, q, point = np.empty(n), np.empty(n), np.empty((3, 7))
    step = min(FIRST_STEP, length / 8)
    while knots[-1] < length and len(knots) < MAX_KNOTS:
        if task.detailed:
            piece = find_piece(task.shape.knots, knots[-1])
            step = min(step, task.shape.knots[piece + 1] - task.shape.knots[piece])
        steps_left = np.ceil((length - knots[-1]) / step - 1e-6)
        step = (length - knots[-1]) / steps_left
        s = knots[-1] + step if steps_left > 1 else length
        _extrapolate(knots, joints, s, guess)
        for j in range(n):
            q[j], start[j] = guess[j], joints[j - n]
        if task.redundant:
            _steer_spare_joints(chain, method, task, start, q, step, 1.0 / steps_left, work)
        evaluate(task.shape, find_piece(task.shape.knots, s), s, point)
        miss = _miss(guess, q, work) if settle(chain, method, point[VALUE], q, work) else np.inf
        if miss <= 1.0:
            knots.append(s)
            for j in range(n):
                joints.append(q[j])
            step = min(step * min(0.85 / miss ** (1 / 3), 3.0), LONGEST_STEP, length / 8)
        elif step < min(task.shortest_step, SHORTEST_STEP + 0.01 * knots[-1]):
            break
        else:
            step *= 0.5
    return knots, joints


@routine
def _extrapolate(knots: list[float], joints: list[float], s: float, guess: Array) -> None:
    """Lagrange's polynomial through the last three knots, at `s`."""
    recent = range(max(len(knots) - 3, 0), len(knots))
    guess.fill(0.0)
    for i in recent:
        weight = 1.0
        for k in recent:
            if k != i:
                weight *= (s - knots[k]) / (knots[i] - knots[k])
        for j in range(len(guess)):
            guess[j] += weight * joints[i * len(guess) + j]


@routine
def _miss(guess: Array, q: Array, work: Workspace) -> float:
    """How far a guess was from the answer, in tolerances, at the joints and at the tool."""
    swing = squares = 0.0
    for row in range(6):
        moved = 0.0
        for j in range(len(q)):
            swing = max(swing, abs(q[j] - guess[j]))
            moved += work.jacobian[row, j] * (q[j] - guess[j])
        squares += moved**2
    return max(swing / PREDICTION_SWING, np.sqrt(squares) / PREDICTION_TOLERANCE)


@routine
def _steer_spare_joints(
    chain: Record,
    method: Method,
    task: ToolTask,
    before: Array,
    q: Array,
    step: float,
    share: float,
    work: Workspace,
) -> None:
    """Keep what the step from `before` to `q` does to the tool, and choose the rest of it anew.

    The rest is this `share` of the way to the goal, or with no goal a push from the range ends.
    """
    middle = np.empty(len(q))
    for j in range(len(q)):
        middle[j] = 0.5 * (before[j] + q[j])
    linearise(chain, method, middle, work)
    work.error.fill(0.0)
    for j in range(len(q)):
        wish, span = 0.0, chain.upper[j] - chain.lower[j]
        if len(task.goal):
            wish = share * (task.goal[j] - before[j])
        elif span < np.inf:
            wish = -RANGE_PUSH * step * (2.0 * (middle[j] - chain.lower[j]) / span - 1.0) ** 9
        for row in range(6):
            work.error[row] += work.jacobian[row, j] * (q[j] - before[j] - wish)
        q[j] = before[j] + wish
    least_squares(EXACT.damping, work)
    for j in range(len(q)):
        q[j] += work.step[j]
