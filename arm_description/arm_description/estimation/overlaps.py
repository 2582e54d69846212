"""Which of an arm's real shapes touch, so that its home is free and a coarse mesh is named."""

from collections import Counter
from itertools import combinations

import numpy as np

from arm_description.cell.contact import touch
from arm_description.cell.model import FLOOR
from arm_description.estimation.estimates import Estimates
from arm_description.model import ArmModel, Array
from arm_description.tree import Tree, adjacent_pairs, axes_between, random_joints
from arm_description.urdf.geometry import ALWAYS, SAMPLES, floor_geometry, geometries

Pair = tuple[str, str]

OFTEN = 50  # of the samples: links that touch in so many look built to overlap
OFTEN_AT_HOME = 20  # and in so many, if they touch in the best home too


class Overlaps:
    """The pairs that `Collisions` checks, in plain Python: no compiler is waited for."""

    def __init__(self, model: ArmModel) -> None:
        self._model, self._tree = model, Tree(model.root, model.joints)
        self._shapes = list(geometries(model))
        self._balls = np.zeros((len(self._shapes), 4))  # around each shape: its centre and radius
        for ball, (_, geometry, _) in zip(self._balls, self._shapes, strict=True):
            geometry.computeLocalAABB()
            ball[:] = *geometry.aabb_center, geometry.aabb_radius
        links = list(dict.fromkeys(link for link, *_ in self._shapes))
        ignored = model.may_touch | adjacent_pairs(model, links)
        self._pairs = [pair for pair in combinations(links, 2) if frozenset(pair) not in ignored]
        moving = [link for link in links if axes_between(model, model.root, link)]
        self._pairs += [(link, FLOOR) for link in moving if model.floor]
        samples = self._touching(random_joints(model, SAMPLES))
        self._counts = Counter(pair for found in samples for pair in found)
        self._pairs = [pair for pair in self._pairs if self._counts[pair] < ALWAYS]

    def at(self, q: Array) -> list[Pair]:
        return self._touching(q[None])[0]

    def is_free(self, q: Array) -> bool:
        return not self.at(q)

    def doubt(self, ideal: Array, home: Array, estimates: Estimates) -> None:
        """Name the links that stand in each other's way, given the home wanted and that had."""
        spoil_ideal, spoil_home = self.at(ideal), self.at(home)
        suspects = [
            pair
            for pair in self._pairs
            if self._counts[pair] >= (OFTEN_AT_HOME if pair in spoil_ideal else OFTEN)
            or pair in spoil_home
        ]
        if pairs := [pair for pair in suspects if FLOOR not in pair]:
            shares = (f"{a} and {b} in {100 * self._counts[a, b] // SAMPLES} %" for a, b in pairs)
            listed = ", ".join(f"[{a}, {b}]" for a, b in pairs)
            estimates.doubt(
                f"Some links touch{' at home, and' * bool(spoil_home)} in a share of all poses: "
                f"{', '.join(shares)}. If they are built to overlap, say so in an arm file: "
                f"`may_touch: [{listed}]`"
            )
        for link in (link for link, other in spoil_home if other == FLOOR):
            estimates.doubt(
                "At home the floor is hit by {}. Raise the arm in an arm file, with "
                "`mount: {xyz: [0, 0, HEIGHT]}`, or say `floor: false`",
                link,
            )

    def _touching(self, rows: Array) -> list[list[Pair]]:
        model, found = self._model, [dict[Pair, None]() for _ in rows]
        given = dict(zip(model.joint_names, rows.T, strict=True))
        if model.gripper:
            given[model.gripper.joint] = np.array(model.gripper.open)
        poses, pairs = self._tree.poses(given), set(self._pairs)
        placed = [
            (link, geometry, pose, pose[:, :3] @ (*ball[:3], 1), ball[3])
            for (link, geometry, origin), ball in zip(self._shapes, self._balls, strict=True)
            for pose in [poses[link] @ origin]
        ]
        floor = floor_geometry()
        for i, (link, geometry, pose, centre, radius) in enumerate(placed):
            below = FLOOR, floor, poses[model.root], centre * (1, 1, 0), 0.0
            for other, its_geometry, its_pose, its_centre, its_radius in (*placed[i + 1 :], below):
                if (link, other) not in pairs:
                    continue
                near = np.linalg.norm(centre - its_centre, axis=1) < radius + its_radius
                for row in np.flatnonzero(near | ((other == FLOOR) & (centre[:, 2] < 0))):
                    if touch(geometry, pose[row], its_geometry, its_pose[row]):
                        found[row][link, other] = None
        return list(map(list, found))
