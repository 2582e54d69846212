"""The tree of links and joints, with the little geometry that loading needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np

from arm_description.model import ArmModel, Array, Joint, Pairs, all_positions, chain_to

_IDENTITY = np.eye(4)


class Tree:
    """Joints, parents before children. A body is a link with all that is fixed below it."""

    def __init__(self, root: str, joints: Iterable[Joint]) -> None:
        self.root = root
        self.joints = {joint.name: joint for joint in joints}
        self.links = [root, *(joint.child for joint in self.joints.values())]
        self.children: dict[str, list[Joint]] = defaultdict(list)
        for joint in self.joints.values():
            self.children[joint.parent].append(joint)

    def chain(self, link: str) -> list[Joint]:
        """The moving joints from the root to `link`."""
        return [joint for joint in chain_to(link, self.joints.values()) if joint.kind != "fixed"]

    def below(self, link: str, *, rigid: bool = False) -> Iterator[Joint]:
        """Every joint below `link`, or only those that hold its body together."""
        links = [link]
        for parent in links:
            for joint in self.children[parent]:
                if joint.kind == "fixed" or not rigid:
                    links.append(joint.child)
                    yield joint

    def body(self, link: str) -> list[str]:
        """The links of the body that starts at `link`."""
        return [link, *(joint.child for joint in self.below(link, rigid=True))]

    def branches(self, link: str) -> list[Joint]:
        """The moving joints on the body that starts at `link`."""
        joints = (joint for part in self.body(link) for joint in self.children[part])
        return [joint for joint in joints if joint.kind != "fixed"]

    def poses(self, given: dict[str, Any] | None = None) -> dict[str, Array]:
        """Every link in the root. Positions of shape (N,) give poses of shape (N, 4, 4)."""
        positions = all_positions(given or {}, self.joints.values())
        shape = np.broadcast_shapes(*(np.shape(q) for q in (given or {}).values()))
        poses: dict[str, Array] = {self.root: np.broadcast_to(np.eye(4), (*shape, 4, 4))}
        for joint in self.joints.values():
            poses[joint.child] = poses[joint.parent] @ joint.origin
            if joint.kind != "fixed":
                poses[joint.child] = poses[joint.child] @ motion(joint, positions[joint.name])
        return poses


def motion(joint: Joint, position: Any) -> Array:
    """The transform that a joint adds to its origin; for a turn, by Rodrigues' formula."""
    q, (x, y, z) = np.asarray(position)[..., None, None], joint.axis
    generator = np.zeros((4, 4))
    if joint.kind == "prismatic":
        generator[:3, 3] = x, y, z
        return _IDENTITY + q * generator
    generator[:3, :3] = (0, -z, y), (z, 0, -x), (-y, x, 0)
    return _IDENTITY + np.sin(q) * generator + (1 - np.cos(q)) * (generator @ generator)


def sampling_range(lower: Any, upper: Any) -> tuple[Array, Array]:
    """Joint ranges, with one turn in place of an endless one."""
    return np.where(np.isfinite(lower), lower, -np.pi), np.where(np.isfinite(upper), upper, np.pi)


def random_joints(model: ArmModel, count: int, seed: int = 0) -> Array:
    """(count, n): spread evenly over the ranges, and the same each time."""
    lower, upper = sampling_range(model.lower, model.upper)
    return np.random.default_rng(seed).uniform(lower, upper, (count, len(lower)))


def axes_between(model: ArmModel, first: str, second: str) -> int:
    """How many joints that the arm's motors move lie on the way from one link to another."""
    return len(_axes_above(model, first) ^ _axes_above(model, second))


def adjacent_pairs(model: ArmModel, links: Iterable[str]) -> Pairs:
    """Those with one such joint between them at most. No collision check looks at them."""
    axes = {link: _axes_above(model, link) for link in links}
    return frozenset(
        frozenset((a, b)) for a, b in combinations(axes, 2) if len(axes[a] ^ axes[b]) <= 1
    )


def _axes_above(model: ArmModel, link: str) -> set[Joint]:
    return {joint for joint in model.chain(link) if joint.leader in model.joint_names}


def tool_axis(tree: Tree, tip: str) -> tuple[float, float, float]:
    """The tip's axis that points out of the arm: its z, unless the last link runs another way."""
    poses, chain = tree.poses(), tree.chain(tip)
    rotation = poses[tip][:3, :3]
    offsets = [(poses[tip][:3, 3] - poses[j.child][:3, 3]) @ rotation for j in reversed(chain)]
    apart = [each for each in offsets if np.linalg.norm(each) > 1e-3]
    outward = apart[0] / np.linalg.norm(apart[0]) if apart else np.eye(3)[2]
    spindle = poses[chain[-1].child][:3, :3] @ chain[-1].axis @ rotation
    if np.linalg.norm(offsets[0]) <= 1e-3 and abs(spindle[2]) > 0.99 and abs(outward[2]) < 0.5:
        outward = np.eye(3)[2] * (-1 if rotation[2, 2] > 0.99 else 1)  # a SCARA's bare spindle
    i = 2 if outward[2] > 0.5 else np.abs(outward).argmax()
    x, y, z = (np.eye(3)[i] * np.sign(outward[i]) + 0.0).tolist()
    return x, y, z
