"""Choosing a home: in range, far from singular, elbow up, tool down, in round numbers."""

import math
from collections.abc import Callable
from itertools import islice

import numpy as np

from arm_description.estimation.shapes import reach
from arm_description.model import Array, Joint, Mimic, chain_to
from arm_description.tree import Tree, sampling_range

STEP = math.radians(15)
STARTS = 6
TRIALS = 400  # samples among which free starts are sought


def choose_home(
    tree: Tree,
    joints: list[Joint],
    tip: str,
    stated: list[float | None],
    stance: Array,
    is_free: Callable[[Array], bool] | None = None,
) -> Array:
    """The best configuration on a grid, by coordinate descent, keeping any stated positions.

    `stance` is the arm's foot in the root, with z the way that the arm rises from it. With
    `is_free`, the result is one that it accepts, if any that is tried is.
    """
    grids = [
        _grid(joint) if home is None else np.array([home])
        for joint, home in zip(joints, stated, strict=True)
    ]
    cost = _Cost(tree, joints, tip, stance)
    random = np.random.default_rng(0)
    samples = np.column_stack([random.choice(grid, 1500) for grid in grids])
    ranked = samples[np.argsort(cost(samples))]
    starts = list(islice(filter(is_free, ranked[:TRIALS]), STARTS)) if is_free else ranked[:STARTS]
    results = [_descend(cost, grids, start, is_free) for start in starts] or [ranked[0]]
    return results[np.argmin(cost(np.array(results)))]


def _grid(joint: Joint) -> Array:
    """Round positions that leave room to move both ways."""
    lower, upper = map(float, sampling_range(joint.lower, joint.upper))
    if joint.kind != "prismatic":
        margin = 0.15 * min(upper - lower, math.pi) if np.isfinite(joint.lower) else 0.0
        first = max(lower + margin, min(-math.pi, upper - margin - 2 * math.pi))
        last = min(upper - margin, first + 4 * math.pi)
        grid = STEP * np.arange(math.ceil(first / STEP), math.floor(last / STEP) + 1, dtype=float)
        if len(grid):
            return grid
    return np.array([(lower + upper) / 2])


def _descend(
    cost: "_Cost", grids: list[Array], q: Array, is_free: Callable[[Array], bool] | None
) -> Array:
    while True:
        moves = []
        for index, grid in enumerate(grids):
            moves.append(np.tile(q, (len(grid), 1)))
            moves[-1][:, index] = grid
            # Two neighbours turning together keep the tool's direction, which one alone cannot.
            for other in range(index):
                for step, other_step in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
                    move = q.copy()
                    move[index] = grid[np.argmin(np.abs(grid - q[index] - step * STEP))]
                    near = np.abs(grids[other] - q[other] - other_step * STEP)
                    move[other] = grids[other][np.argmin(near)]
                    moves.append(move[None])
        candidates = np.vstack([q, *moves])
        ranked = np.argsort(cost(candidates), kind="stable")
        best = next(i for i in ranked if i == 0 or not is_free or is_free(candidates[i]))
        if best == 0:
            return q
        q = candidates[best]


class _Cost:
    """How poor a home each of (N, n) configurations would be."""

    def __init__(self, tree: Tree, joints: list[Joint], tip: str, stance: Array) -> None:
        self.stance = stance
        self.chain = tree.chain(tip)
        needed = {j.name for joint in joints for j in chain_to(joint.child, tree.joints.values())}
        needed |= {joint.name for joint in chain_to(tip, tree.joints.values())}
        self.tree = Tree(tree.root, (j for j in tree.joints.values() if j.name in needed))
        self.names = [joint.name for joint in joints]
        self.tip = tip
        self.size = reach(tree, tip)
        # A planar arm has no more directions to lose than it ever has.
        anywhere = np.random.default_rng(1).uniform(-2, 2, (8, len(joints)))
        jacobians = self._jacobians(self._poses(anywhere))
        self.rank = np.linalg.matrix_rank(jacobians, tol=1e-3).max()
        self.position_rank = np.linalg.matrix_rank(jacobians[:, :3], tol=1e-3).max()

    def __call__(self, q: Array) -> Array:
        poses = self._poses(q)
        jacobians = self._jacobians(poses)
        # Small, round and facing forward; then dexterous; then clear of the floor and the base.
        cost = 0.02 * np.abs(q).sum(axis=1) + 0.1 * (q != 0).sum(axis=1) + 0.3 * np.abs(q[:, 0])
        cost += 0.5 * np.abs(q[:, -1]) * (len(self.names) >= 5)
        for rows, rank in ((jacobians, self.rank), (jacobians[:, :3], self.position_rank)):
            if rank:
                least = np.linalg.eigvalsh(rows @ rows.swapaxes(1, 2))[:, -rank]
                cost -= 0.5 * np.log(np.maximum(least, 1e-12))

        links = [joint.child for joint in self.chain]
        in_root = np.stack([poses[link][:, :3, 3] for link in (*links, self.tip)])
        points = (in_root - self.stance[:3, 3]) @ self.stance[:3, :3] / self.size
        points[..., :2] -= points[0, :, :2]
        tip, heights = points[-1], points[..., 2]
        cost += 0.8 * (tip[:, 0] < -0.1)
        cost += 10 * np.maximum(0.35 - tip[:, 2], 0)
        cost += 10 * np.maximum(0.40 - np.hypot(tip[:, 0], tip[:, 1]), 0)
        cost += 10 * np.maximum(-heights.min(axis=0), 0)
        cost -= 6 * heights[: len(links) // 2 + 1].max(axis=0)  # the elbow
        if len(self.names) >= 5:
            cost += 2 * np.arccos(-self._tool_rise(poses, in_root / self.size).clip(-1, 1))
        return cost.round(6)

    def _poses(self, q: Array) -> dict[str, Array]:
        return self.tree.poses(dict(zip(self.names, q.T, strict=True)))

    def _jacobians(self, poses: dict[str, Array]) -> Array:
        """(N, 6, n), with lengths as shares of the arm's size."""
        tip = poses[self.tip][:, :3, 3]
        jacobians = np.zeros((len(tip), 6, len(self.names)))
        for joint in self.chain:
            axis, origin = poses[joint.child][:, :3, :3] @ joint.axis, poses[joint.child][:, :3, 3]
            if joint.kind == "prismatic":
                twist = np.hstack([axis, 0 * axis])
            else:
                twist = np.hstack([np.cross(axis, tip - origin) / self.size, axis])
            mimic = joint.mimic or Mimic(joint.name)
            jacobians[:, :, self.names.index(mimic.leader)] += mimic.multiplier * twist
        return jacobians

    def _tool_rise(self, poses: dict[str, Array], points: Array) -> Array:
        """The upward part of the last axis, taken in the direction that leads out of the arm."""
        last = self.chain[-1]
        axis = poses[last.child][:, :3, :3] @ last.axis
        outward = np.sum(axis * (points[-1] - points[-3]), axis=1)
        if np.abs(outward).max() < 1e-6:  # the tip is the wrist's centre: go by the forearm
            outward = np.sum(axis * (points[-1] - points[-5]), axis=1)
        return np.sign(outward) * axis[:, 2]
