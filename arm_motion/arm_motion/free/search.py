"""RRT-Connect: a tree grows from each end, and each new node reaches for the other tree.

A node's step shrinks when it is blocked and its children's grow again, so the trees feel their way
out of a shelf or a grasp, and stride through open space.
"""

import math
from typing import Annotated, NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.kernels.compiled import copy_into, routine
from arm_kinematics.kernels.typed import Array2, Array3, lean_typed_entry
from arm_motion.free.space import Space, distance, is_free, mix, straighten

STRIDE = 1.0  # rad: the longest step
SHORTEST = 0.02  # rad
LOCAL = 0.2  # the share of steps that carry on from a recent node, and not towards open space
_MOST_STRIDES = 16  # towards the other tree, for one sample
_ROOM = 256  # nodes, at first


class Trees(NamedTuple):
    """The first axis is the tree: 0 from the start, 1 from the goal."""

    nodes: Array3
    parents: Annotated[np.ndarray, np.int64, 2]
    steps: Array2
    counts: Annotated[np.ndarray, np.int64, 1]


class Search:
    """One search between two ends, which can be carried on."""

    def __init__(self, space: Space, start: Array, goal: Array) -> None:
        self.space, self._random = space, np.random.default_rng(0)
        nodes, parents = np.empty((2, _ROOM, len(start))), np.zeros((2, _ROOM), np.int64)
        self._trees = Trees(nodes, parents, np.full((2, _ROOM), STRIDE), np.ones(2, np.int64))
        nodes[:, 0] = start, goal

    def graft(self, tree: int, way: Array) -> None:
        """Add rows of joints that are known to lead on from a tree's root."""
        nodes, parents, steps, counts = self._with_room(len(way))
        for i, q in enumerate(way):
            node = counts[tree]
            nodes[tree, node], steps[tree, node] = q, STRIDE
            parents[tree, node] = node - 1 if i else 0
            counts[tree] += 1

    def grow(self, samples: int) -> Array | None:
        """Try so many more samples. Returns the corners of a way, once there is one."""
        nodes, parents, _, _ = self._with_room(samples * _MOST_STRIDES)
        randoms = self._random.random((samples, nodes.shape[2] + 2))
        ends = _grow(self.space, self._trees, randoms, np.zeros((3, nodes.shape[2])))
        if ends[0] < 0:
            return None
        ways = [[ends[0]], [ends[1]]]
        for tree, way in enumerate(ways):
            while way[-1]:
                way.append(parents[tree, way[-1]])
        return np.concatenate([nodes[0, ways[0][::-1]], nodes[1, ways[1]]])

    def _with_room(self, more: int) -> Trees:
        nodes, parents, steps, counts = self._trees
        if (needed := counts.max() + more) > nodes.shape[1]:
            nodes, parents, steps = (_widened(each, 2 * needed) for each in (nodes, parents, steps))
            self._trees = Trees(nodes, parents, steps, counts)
        return self._trees


def _widened(array: np.ndarray, size: int) -> np.ndarray:
    wider = np.empty((2, size, *array.shape[2:]), array.dtype)
    wider[:, : array.shape[1]] = array
    return wider


@lean_typed_entry
def _grow(space: Space, trees: Trees, randoms: Array2, work: Array2) -> tuple[int, int]:
    """A node of each tree between which the way is free, or else (-1, -1)."""
    target, q, straight = work[0], work[1], work[2]
    for random in randoms:
        tree = int(trees.counts[1] <= trees.counts[0])
        for j in range(len(q)):
            target[j] = space.lower[j] + random[j] * (space.upper[j] - space.lower[j])
        if random[len(q)] < LOCAL:
            node = int((1.0 - random[len(q) + 1] ** 3) * (trees.counts[tree] - 0.5))
            here, last = trees.nodes[tree, node], trees.nodes[tree, trees.parents[tree, node]]
            pace = 1.0 / (distance(space.weights, here, last) + 1e-9)
            for j in range(len(q)):
                moved = (
                    here[j] + pace * (here[j] - last[j]) + (2 * random[j] - 1) / space.weights[j]
                )
                target[j] = min(max(moved, space.lower[j]), space.upper[j])
        else:
            node = _nearest(trees, tree, space.weights, target)

        step, new = trees.steps[tree, node], -1
        for _ in range(_MOST_STRIDES):
            origin = trees.nodes[tree, node]
            left = distance(space.weights, origin, target)
            arrives = new >= 0 and left <= step
            mix(origin, target, min(step / (left + 1e-12), 1.0), q)
            if space.upright.tilt < math.pi and not arrives:
                straighten(space.upright, space.lower, space.upper, q)
                if new >= 0 and distance(space.weights, q, target) > left - 0.2 * step:
                    break
            if not is_free(space, origin, q, 0.5 if arrives else 1.0, straight):
                if new < 0:
                    trees.steps[tree, node] = 0.95 * step if step > SHORTEST else STRIDE
                break
            if arrives:
                return (new, node) if tree else (node, new)
            node = _add(trees, tree, node, q, min(2.0 * step, STRIDE))
            if new < 0:  # now the other tree strides towards it
                copy_into(target, q)
                new, tree, step = node, 1 - tree, STRIDE
                node = _nearest(trees, tree, space.weights, target)
    return -1, -1


@routine
def _nearest(trees: Trees, tree: int, weights: Array, q: Array) -> int:
    nearest, least = 0, math.inf
    for node in range(trees.counts[tree]):
        squared = 0.0
        for j in range(len(q)):
            squared += (weights[j] * (trees.nodes[tree, node, j] - q[j])) ** 2
        if squared < least:
            nearest, least = node, squared
    return nearest


@routine
def _add(trees: Trees, tree: int, parent: int, q: Array, step: float) -> int:
    node = trees.counts[tree]
    trees.counts[tree] += 1
    trees.parents[tree, node], trees.steps[tree, node] = parent, step
    copy_into(trees.nodes[tree, node], q)
    return node
