"""The distance between two solids, each of which is convex or else a tree of convex nodes."""

import math
from typing import NamedTuple

import numpy as np

from arm_kinematics.kernels.compiled import Record, Records, formula, on_stack, routine
from arm_kinematics.kernels.spatial import Frame, Vector, add, compose, dot, load, rotate
from arm_kinematics.proximity.convex import EXACT, SPHERE, Convex, away_from, gap

SOLID = np.dtype(
    [
        ("placement", "f8", (3, 4)),  # of the centre of its box, in its link
        ("half_size", "f8", (3,)),
        ("low", "f8", (3,)),  # the corners of a box round it, along its link's axes
        ("high", "f8", (3,)),
        ("radius", "f8"),  # of a sphere round it
        ("kind", "i8"),
        ("link", "i8"),
        ("mesh", "i8"),  # the serial number of its hierarchy, or 0
        ("root", "i8"),  # where that begins among the nodes
    ]
)
_PENDING = np.dtype([("a", "i8", (128,)), ("b", "i8", (128,))])  # enough for 2**60 triangles
_TIE = 1e-8  # m: what is no nearer than this is not worth finding


class Fineness(NamedTuple):
    """How far to open the nodes that are too near."""

    tolerance: float  # m: two that fit their meshes within this are taken as full
    rough: bool  # and so are two that are too near by more than their fit is thought to be off
    exact: bool  # find the least distance, and not only one that is too small


@routine
def separation(
    a: Record,
    b: Record,
    nodes: Records,
    hulls: Records,
    begin: Frame,
    end: Frame,
    enough: float,
    fineness: Fineness,
) -> float:
    """As `gap`, from b to all that a covers if each of its points goes straight between two poses.

    The poses are in b. Whatever the fineness, what is said to be further than `enough` is so.
    """
    pending, count, found = on_stack(_PENDING), 1, math.inf
    pending.a[0] = pending.b[0] = 0
    while count:
        count -= 1
        i, k = pending.a[count], pending.b[count]
        own, error_a, first_a, below_a = _node(a, nodes, i)
        fixed, error_b, first_b, below_b = _node(b, nodes, k)
        moving = Convex(compose(begin, own.frame), own.kind, own.radius, own.hull)
        leaves = below_a + below_b == 0
        exact = fineness.exact and leaves
        sure = EXACT if exact else (enough - error_a - error_b if fineness.rough else 0.0)
        distance = gap(moving, compose(end, own.frame), fixed, hulls, enough, sure)
        if distance > enough:
            continue
        open_a = below_b == 0 or (
            below_a > 0 and error_a - error_b > 0.2 * (fixed.radius - own.radius)
        )
        if exact and distance > _TIE:
            found, enough = distance, distance - _TIE
        elif leaves or error_a + error_b < fineness.tolerance or max(distance, 0.0) < sure:
            return distance
        else:
            first, below = (first_a, below_a) if open_a else (first_b, below_b)
            flip = False
            if below == 2:  # the nearer is tried first, as it most likely settles the matter
                at = (a.root if open_a else b.root) + first
                one, other = load(nodes[at].frame).origin, load(nodes[at + 1].frame).origin
                if open_a:
                    one = add(end.origin, rotate(end, one))
                    other = add(end.origin, rotate(end, other))
                one = away_from(fixed if open_a else moving, one)
                other = away_from(fixed if open_a else moving, other)
                flip = dot(one, one) < dot(other, other)
            for n in range(below):
                child = first + (1 - n if flip else n)
                pending.a[count], pending.b[count] = (child, k) if open_a else (i, child)
                count += 1
    return found


@formula
def _node(solid: Record, nodes: Records, index: int) -> tuple[Convex, float, int, int]:
    """A shape in the solid's frame, how ill it fits, its first child, and how many it has."""
    if solid.mesh:
        node = nodes[solid.root + index]
        shape = Convex(load(node.frame), node.kind, node.radius, node.hull)
        return shape, node.error, node.child, node.children
    full = 0.0 if solid.kind == SPHERE else 1.0
    x, y, z = full * solid.half_size[0], full * solid.half_size[1], full * solid.half_size[2]
    frame = Frame(
        Vector(x, 0.0, 0.0), Vector(0.0, y, 0.0), Vector(0.0, 0.0, z), Vector(0.0, 0.0, 0.0)
    )
    return Convex(frame, solid.kind, solid.radius, 0), 0.0, 0, 0
