"""Join the loose lines and arcs of a CAD drawing into strokes, wherever their ends meet."""

from collections import deque
from collections.abc import Sequence

import numpy as np
from scipy.spatial import KDTree

from arm_description.model import Array
from arm_motion.drawings.drawing import Stroke, straight

_NEIGHBOURS = 8  # of an end, that are looked at


def joined(strokes: Sequence[Stroke], gap: float, ordered: bool) -> list[Stroke]:
    """Each stroke keeps the direction, and the place in the order, of its first part in the file.

    If they are `ordered`, a stroke is only ever joined to the next.
    """
    ends = np.array([(each.curves[0, 0], each.curves[-1, 3]) for each in strokes])
    if ordered:
        apart = np.linalg.norm(ends[1:, 0] - ends[:-1, 1], axis=1) > gap
        chains = np.split(2 * np.arange(len(strokes)), np.flatnonzero(apart) + 1)
    else:
        chains = _chains(ends, gap)
    return [
        _bridged([strokes[end // 2].backwards() if end % 2 else strokes[end // 2] for end in chain])
        for chain in chains
    ]


def _chains(ends: Array, gap: float) -> list:
    """The end at which each part is entered: 2 i is the start of stroke i, and 2 i + 1 its end."""
    # Ends in one place share a point of the tree, which would crawl through heaps of them.
    spots, inverse = np.unique(ends.reshape(-1, 3), axis=0, return_inverse=True)
    spot_of = inverse.ravel().tolist()
    near = KDTree(spots).query(spots, _NEIGHBOURS, distance_upper_bound=gap)[1].tolist()
    waiting: list[deque[int]] = [deque() for _ in range(len(spots) + 1)]
    closed = (np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1) == 0).tolist()
    for end, spot in enumerate(spot_of):
        if not closed[end // 2]:
            waiting[spot].append(end)
    used = [False] * len(ends)

    def onward(end: int) -> list[int]:
        entries: list[int] = []
        while True:
            for spot in near[spot_of[end]]:
                queue = waiting[spot]
                while queue and used[queue[0] // 2]:
                    queue.popleft()
                if queue:
                    break
            else:
                return entries
            entries.append(queue[0])
            used[queue[0] // 2], end = True, queue[0] ^ 1

    chains = []
    for first in range(len(ends)):
        if not used[first]:
            used[first] = True
            after, before = ([], []) if closed[first] else map(onward, (2 * first + 1, 2 * first))
            chains.append([end ^ 1 for end in reversed(before)] + [2 * first, *after])
    return chains


def _bridged(parts: Sequence[Stroke]) -> Stroke:
    """One stroke, with a line across each gap."""
    curves = np.concatenate([part.curves for part in parts])
    lines = np.concatenate([part.lines for part in parts])
    pairs = np.stack([curves[:-1, 3], curves[1:, 0]], axis=1)
    gaps = np.flatnonzero(np.abs(pairs[:, 0] - pairs[:, 1]).max(axis=1) > 1e-9)
    if len(gaps):
        curves = np.insert(curves, gaps + 1, straight(pairs[gaps]), axis=0)
        lines = np.insert(lines, gaps + 1, lines[gaps])
    return Stroke(curves, lines, parts[0].layers)
