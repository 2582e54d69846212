"""Gather an arm's solids and those round it into what `sweep` takes.

A program asks for this at nearly every motion, with much the same things as the time before. So the
work on each thing is done once, and kept for as long as that thing lives.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import FLOOR
from arm_description.model import ArmModel, Array, Pairs
from arm_kinematics.kernels.compiled import Records
from arm_kinematics.proximity.convex import HULL
from arm_kinematics.proximity.hierarchy import NODE, Hierarchy
from arm_kinematics.proximity.scene import Scene
from arm_kinematics.proximity.separation import SOLID
from arm_kinematics.proximity.solids import Solid, read_arm, solid_of_shape
from arm_kinematics.proximity.sweep import World

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


class SceneBuilder:
    """Makes the scenes of one arm. Threads may share it."""

    def __init__(self, model: ArmModel, floor: bool, real: bool, estimated: bool) -> None:
        kinds = [False] * real + [True] * estimated
        self.links, self.arm, self._anchors = read_arm(model, floor, kinds)
        self._real, self._estimated = real, model.estimated_shapes
        self._known: WeakKeyDictionary[Any, Solid] = WeakKeyDictionary()
        self._holding = lru_cache(maxsize=8)(self._arm_with)

    def build(self, things: Iterable[Any], ignored: Pairs) -> Scene:
        """`things` are boxes, which are in the base, and a cell's bodies."""
        known = self._known.get
        solids = [known(thing) or self._learn(thing) for thing in things]
        held = tuple([each for each in solids if each.link]) if self._real else ()
        links, arm, unchecked_in_arm = self._holding(held, ignored)
        solids = arm + [each for each in solids if not each.link]
        records = _records(solids)
        meshes = {each.hierarchy for each in solids}
        nodes, hulls, serials, roots = _pool(frozenset(meshes))
        records["root"] = roots[serials.searchsorted(records["mesh"])]
        unchecked = np.zeros((len(arm), len(solids)))
        unchecked[:, : len(arm)] = unchecked_in_arm
        return Scene(World(links, records, nodes, hulls), solids, unchecked)

    def _learn(self, thing: Any) -> Solid:
        if isinstance(thing, Body):
            link, origin = self._anchors[thing.held]
            solid = solid_of_shape(thing.name, thing.shape, link, origin @ thing.pose)
        else:
            solid = solid_of_shape(thing.name, Shape("box", tuple(thing.size)), 0, thing.pose)
        self._known[thing] = solid
        return solid

    def _arm_with(
        self, held: tuple[Solid, ...], ignored: Pairs
    ) -> tuple[Records, list[Solid], Array]:
        arm = sorted([*self.arm, *held], key=lambda solid: solid.link)
        links, records = self.links.copy(), _records(arm)
        unchecked = np.full((len(arm), len(arm)), -np.inf)
        for (i, a), (k, b) in product(enumerate(arm), repeat=2):
            # The one further out comes first, since that is the one that is said to hit the other.
            names = frozenset((a.owner, b.owner))
            guessed = names & self._estimated and FLOOR not in names  # too rough for that
            if a.link > b.link and names not in ignored and not guessed:
                unchecked[i, k] = 0.0
                links["partners"][a.link] |= 1 << b.link
        for index, link in enumerate(links):
            link["first"], link["last"] = records["link"].searchsorted([index, index + 1])
            if index and link["first"] < link["last"]:
                _enclose(link, records[link["first"] : link["last"]])
        return links, arm, unchecked


def _records(solids: Sequence[Solid]) -> Records:
    return np.frombuffer(bytearray().join([each.packed for each in solids]), SOLID)


def _enclose(link: Any, solids: Records) -> None:
    placements = solids["placement"]
    corners = (solids["half_size"][:, None] * _CORNERS) @ placements[:, :, :3].transpose(0, 2, 1)
    corners = (corners + placements[:, None, :, 3]).reshape(-1, 3)
    link["centre"] = centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    spans = corners - centre, corners, corners[:, :2]
    link["radius"], link["reach"], link["lever"] = (np.linalg.norm(x, axis=1).max() for x in spans)


@lru_cache(maxsize=4)
def _pool(meshes: frozenset[Hierarchy | None]) -> tuple[Records, Records, Array, Array]:
    """All their nodes and hulls; and their serial numbers, in order, with where each begins."""
    trees = sorted(filter(None, meshes), key=lambda tree: tree.serial)
    nodes = np.concatenate([np.zeros(1, NODE), *(tree.nodes for tree in trees)])
    roots = np.cumsum([0, 1, *(len(tree.nodes) for tree in trees)])
    hulls = [np.zeros(1, HULL)]
    for tree, root in zip(trees, roots[1:], strict=False):
        numbers = nodes["hull"][root : root + len(tree.nodes)]
        numbers[numbers > 0] += sum(map(len, hulls)) - 1
        hulls.append(tree.hulls)
    return nodes, np.concatenate(hulls), np.array([0, *(tree.serial for tree in trees)]), roots
