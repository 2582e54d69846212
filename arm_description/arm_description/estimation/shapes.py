"""A robot's shape from nothing but its joint axes.

A spine runs from the floor to the tip: along each axis, then across to the next by their common
normal. Where it only crosses an axis, the joint is a hinge and gets a hub. Where it runs along
one, the joint is a swivel and parts that run between its two links, as on a real forearm. So
links that are not neighbours keep apart even where three axes meet.
"""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arm_description.model import Array, Joint
from arm_description.tree import Tree
from arm_description.urdf.solids import GRAPHITE, PAINT, STEEL, Solid, ball, between, tube

SLENDERNESS = 0.065  # the first link's radius, as a share of the spine's length
TAPER = 0.86  # each link's radius, as a share of the one before


@dataclass
class _Axis:
    """A joint at rest, in the root, and where the spine meets and leaves it."""

    joint: Joint
    direction: Array
    entry: Array
    exit: Array
    radius: float = 0.0
    split: float = 0.5  # the share of the run along the axis that belongs to the parent

    @property
    def seat(self) -> Array:
        """Where the parent ends and the child begins."""
        return self.entry + self.split * (self.exit - self.entry)

    @property
    def run(self) -> float:
        return math.dist(self.entry, self.exit)


def reach(tree: Tree, tip: str) -> float:
    """The arm's size in metres: from joint to joint to the tip, with half of each stroke."""
    poses, chain = tree.poses(), tree.chain(tip)
    points = [poses[link][:3, 3] for link in (*(joint.child for joint in chain), tip)]
    strokes = sum(joint.upper - joint.lower for joint in chain if joint.kind == "prismatic")
    return sum(math.dist(a, b) for a, b in pairwise(points)) + strokes / 2 or 0.1


def estimate_shapes(
    tree: Tree, foot: str, tip: str, thickness: float, centres: dict[str, Array]
) -> dict[str, list[Solid]]:
    """Solids for `foot` and for the child of every moving joint, each in that link's frame.

    `centres` are the links' centres of mass, as far as they are known.
    """
    poses = tree.poses()
    floor, end = poses[foot][:3, 3], poses[tip][:3, 3]
    axes = _spine(tree.chain(tip), poses, floor, end)
    radius = thickness / 2 or SLENDERNESS * reach(tree, tip)
    for index, axis in enumerate(axes):
        axis.radius = radius * TAPER**index
    _make_room(axes)

    solids = {foot: _pedestal(floor, axes[0])}
    for axis, following in zip(axes, [*axes[1:], None], strict=True):
        body = _joint_housing(axis, first=axis is axes[0])
        body += _limb(axis, following) if following else _last_limb(axis, end)
        solids[axis.joint.child] = body
    for joint in tree.joints.values():
        if joint.kind != "fixed" and joint.child not in solids:
            solids[joint.child] = _offshoot(
                tree, joint, poses, axes[-1], centres.get(joint.child, np.zeros(3))
            )
    for joint in tree.branches(axes[-1].joint.child):
        if joint.parent != axes[-1].joint.child:  # a palm, which is a link of its own
            knuckle, radius = poses[joint.child][:3, 3], 0.3 * axes[-1].radius
            solids.setdefault(joint.parent, []).extend(_tubes(end, knuckle, radius, GRAPHITE))
        elif joint.kind == "revolute":  # a jaw's hinge may stand well off the last link
            knuckle, radius = poses[joint.child][:3, 3], 0.3 * axes[-1].radius
            solids[joint.parent] += _tubes(axes[-1].seat, knuckle, radius, GRAPHITE)
    return {
        link: [solid.seen_from(poses[link]) for solid in body]
        for link, body in solids.items()
        if body
    }


def _spine(chain: list[Joint], poses: dict[str, Array], floor: Array, end: Array) -> list[_Axis]:
    axes = []
    for joint in chain:
        pose = poses[joint.child]
        axes.append(_Axis(joint, pose[:3, :3] @ joint.axis, pose[:3, 3], pose[:3, 3]))
    origins = [axis.entry for axis in axes]
    for (a, b), (start, stop) in zip(pairwise(axes), pairwise(origins), strict=True):
        step = stop - start
        along = np.array([step @ a.direction, 0.0])
        if abs(a.direction @ b.direction) < 0.9:  # else the common normal may be anywhere
            directions = np.column_stack([a.direction, b.direction])
            along = np.linalg.lstsq(directions, step, rcond=None)[0]
        a.exit, b.entry = start + along[0] * a.direction, stop - along[1] * b.direction
    first, last = axes[0], axes[-1]
    last.exit = origins[-1] + (end - origins[-1]) @ last.direction * last.direction
    if abs(first.direction[2]) > 0.9:
        first.entry = origins[0] + (floor - origins[0]) @ first.direction * first.direction
    if len(axes) > 1:
        last.split = 0.8
    for axis in axes:
        if axis.joint.kind == "prismatic":
            axis.split = 0.0
    return axes


def _make_room(axes: list[_Axis]) -> None:
    """Thin and shift the parts that would otherwise share one place."""
    if len(axes) >= 5 and axes[-1].run > 0:
        for axis in axes[-2:]:  # a short wrist is a slim one, so that its flange stands clear
            axis.radius = min(axis.radius, max(0.42 * axes[-1].run, 0.5 * axis.radius))
    for axis, following in pairwise(axes):
        if axis.joint.kind != "prismatic" or math.dist(axis.exit, following.entry) > axis.radius:
            continue
        sideways = np.cross(axis.direction, following.direction)
        if np.linalg.norm(sideways) > 0.5:
            if following.joint.kind == "prismatic":  # slides pass beside each other
                shift = 2.2 * axis.radius * sideways
                axis.entry, axis.exit = axis.entry + shift, axis.exit + shift
        elif following.run < following.radius and following is not axes[-1]:
            # A ram ends short of a wrist that turns on its axis.
            middle = (axis.joint.lower + axis.joint.upper) / 2 - axis.joint.rest
            outward = np.sign((axis.exit - axis.entry) @ axis.direction + middle) * axis.direction
            axis.exit = following.entry = axis.exit - 3.5 * following.radius * outward


def _tubes(start: Array, end: Array, radius: float, colour: str = PAINT) -> list[Solid]:
    """One tube, or none if it would be too short to see."""
    return [tube(start, end, radius, colour)] if math.dist(start, end) > 0.05 * radius else []


def _disc(centre: Array, normal: Array, radius: float, height: float, colour: str) -> Solid:
    return tube(centre - normal * height / 2, centre + normal * height / 2, radius, colour)


def _pedestal(floor: Array, first: _Axis) -> list[Solid]:
    radius, joint, up = first.radius, first.joint, np.array([0.0, 0.0, 1.0])
    below = np.array([*first.entry[:2], floor[2]])
    solids = [tube(below, below + 0.25 * radius * up, 1.7 * radius, GRAPHITE)]
    for start, end in pairwise([below, first.entry, first.seat]):
        solids += _tubes(start, end, 1.15 * radius, GRAPHITE)
    if joint.kind == "prismatic":
        ends = [first.exit + (q - joint.rest) * first.direction for q in (joint.lower, joint.upper)]
        far = max(ends, key=lambda point: math.dist(point, first.entry))
        solids += _tubes(ends[0], ends[1], 0.6 * radius, STEEL)
        solids += _tubes(first.entry, far, 0.5 * radius, STEEL)
    return solids


def _joint_housing(axis: _Axis, first: bool) -> list[Solid]:
    radius, joint, direction = axis.radius, axis.joint, axis.direction
    if joint.kind == "prismatic":
        if first:  # a carriage on the pedestal's rail
            return [_disc(axis.exit, direction, radius, 2 * radius, PAINT)]
        # A ram, long enough to stay in its sleeve over the whole stroke.
        stops = [axis.entry - (q - joint.rest) * direction for q in (joint.lower, joint.upper)]
        points = sorted([axis.exit, *stops], key=lambda point: point @ direction)
        return _tubes(points[0], points[-1], 0.55 * radius, STEEL) or [ball(axis.exit, radius)]
    if axis.run < radius:
        return [
            _disc(axis.seat, direction, radius, 2.0 * radius, PAINT),
            _disc(axis.seat, direction, 0.72 * radius, 2.3 * radius, GRAPHITE),
        ]
    collar = axis.seat + (axis.exit - axis.seat) * min(0.3 * radius / axis.run, 0.3)
    return [
        tube(axis.seat, collar, 0.92 * radius, STEEL if first else GRAPHITE),
        tube(collar, axis.exit, (0.95 if first else 0.74) * radius),
    ]


def _beam(axis: _Axis, end: Array, radius: float) -> list[Solid]:
    """From where the spine leaves an axis, across to `end`."""
    length = math.dist(axis.exit, end)
    if length < 0.3 * radius:
        return []
    pose = between(axis.exit, end, axis.direction)
    beam = Solid("box", (1.6 * radius, 1.5 * radius, length), pose)
    if axis.run < axis.radius:
        return [beam]
    return [beam, _disc(axis.exit, axis.direction, axis.radius, 1.8 * radius, PAINT)]


def _limb(axis: _Axis, following: _Axis) -> list[Solid]:
    radius, entry = following.radius, following.entry
    solids = _beam(axis, entry, radius)
    if following.joint.kind == "prismatic":
        return [*solids, _disc(entry, following.direction, radius, 2.0 * radius, GRAPHITE)]
    if following.run >= radius:
        if solids:  # the corner, where the motor of a real arm sits
            solids.append(_disc(entry, following.direction, 1.15 * radius, 2.2 * radius, PAINT))
        solids += _tubes(entry, following.seat, 0.85 * radius)
    return solids


def _last_limb(axis: _Axis, end: Array) -> list[Solid]:
    radius = TAPER * axis.radius
    length = math.dist(axis.exit, end)
    if length < radius:
        return []
    neck = end + (axis.exit - end) * 0.3 * radius / length
    return [*_beam(axis, neck, 0.8 * radius), tube(neck, end, 0.85 * radius, STEEL)]


def _offshoot(
    tree: Tree, joint: Joint, poses: dict[str, Array], last: _Axis, centre: Array
) -> list[Solid]:
    """A finger or the like: a rod to each joint that it carries, or else straight on."""
    start, radius = poses[joint.child][:3, 3], 0.25 * last.radius
    if joint.kind == "prismatic":  # a slide's origin may be anywhere, even beside the other jaw
        start = poses[joint.child][:3] @ (*centre, 1)
    solids = [ball(start, 1.3 * radius, STEEL)]
    for branch in tree.children[joint.child]:
        solids += _tubes(start, poses[branch.child][:3, 3], radius, STEEL)
    if len(solids) == 1 and last.run > 0:
        outward = (last.exit - last.entry) / last.run
        solids.append(tube(start, start + 6 * radius * outward, radius, STEEL))
    return solids
