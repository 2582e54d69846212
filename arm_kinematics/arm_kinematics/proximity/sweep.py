"""Find where a joint path first comes too near to something. It holds at every instant.

Over a stretch of the path, a solid stays within a known distance of the hull of its first and last
poses. If that hull is far enough from another solid, the pair is done with. If not, that pair alone
takes shorter steps. The distance falls with the square of the step, so sliding past is cheap.
"""

import math
from typing import Annotated, NamedTuple

from arm_description.model import Array
from arm_kinematics.kernels.compiled import Record, Records, formula, on_stack
from arm_kinematics.kernels.spatial import (
    Frame,
    Vector,
    add,
    compose,
    load,
    norm,
    relative,
    rotate,
    scale,
    store,
    subtract,
)
from arm_kinematics.kernels.typed import Array1, Array2, Array3, lean_typed_entry
from arm_kinematics.proximity.convex import HALF_SPACE, HULL
from arm_kinematics.proximity.hierarchy import NODE
from arm_kinematics.proximity.links import LINK, POSTURE, STRETCH, next_stretch, place
from arm_kinematics.proximity.separation import SOLID, Fineness, separation

FIRST = 0  # find the first place that is too near
ANY = 1  # or any, which is quicker
ROUGH = 2  # or any that seems to be, which is quicker still. It misses none.
MEASURE = 3  # find each distance, on a path of no length
RESOLUTION = 1e-5  # m: a step that moves no point further than this is judged by its end
EASING = 0.3  # rad from an end, over which a margin grows from its least to its most


class World(NamedTuple):
    """The solids of the arm and the floor, in the order of their links, and then the obstacles."""

    links: Annotated[Records, LINK, 1]
    solids: Annotated[Records, SOLID, 1]
    nodes: Annotated[Records, NODE, 1]
    hulls: Annotated[Records, HULL, 1]


class Margins(NamedTuple):
    """The distance to keep between each solid of the arm and each solid; -inf for no check."""

    least: Array2  # it holds at the `ends`; `MEASURE` lowers it to the distances that it finds
    most: Array2
    widest: float  # of them all
    ends: Array2  # rows of joints


class Pair(NamedTuple):
    """Two solids, over one stretch."""

    a: int
    b: int
    at: Frame  # a's link in b, at its beginning
    to: Frame  # and at its end
    start: Record  # the `POSTURE` at its beginning


@lean_typed_entry
def sweep(
    world: World, margins: Margins, knots: Array1, cubics: Array3, mode: int
) -> tuple[float, int, int]:
    """An s and two solids that are within their margin there, or else (inf, -1, -1)."""
    links, solids = world.links, world.solids
    stretch, before, after = on_stack(STRETCH), on_stack(POSTURE), on_stack(POSTURE)
    stretch.end, stretch.piece = knots[0], 0
    place(links, len(links), knots, cubics, stretch.piece, stretch.end, before)
    hit = math.inf, -1, -1
    while True:
        next_stretch(links, knots, cubics, stretch)
        place(links, len(links), knots, cubics, stretch.piece, stretch.end, after)
        for link in range(len(links) - 1, 0, -1):
            own = links[link]
            # The other links, and before them the obstacles, which stand in the base.
            for other in range(-1, link if own.first < own.last else -1):
                if other >= 0 and not own.partners >> other & 1:
                    continue
                holder = max(other, 0)
                begin = relative(load(before.frames[holder]), load(before.frames[link]))
                end = relative(load(after.frames[holder]), load(after.frames[link]))
                stray = stretch.stray[link, holder]
                low, high = _swept_bounds(own, begin, end, stray + margins.widest)
                first = links[len(links) - 1].last if other < 0 else links[other].first
                for b in range(first, len(solids) if other < 0 else links[other].last):
                    if not _overlaps(solids[b], low, high):
                        continue
                    placement = load(solids[b].placement)
                    at, to = relative(placement, begin), relative(placement, end)
                    for a in range(own.first, own.last):
                        enough = margins.most[a, b] + stray
                        if _clearly_apart(solids[a], at, to, solids[b], enough):
                            continue
                        pair = Pair(a, b, at, to, before)
                        s = _follow(world, margins, knots, cubics, stretch, pair, hit[0], mode)
                        if s < hit[0]:
                            hit = s, a, b
                            if mode in (ANY, ROUGH):
                                return hit
        if hit[1] >= 0 or not stretch.end < knots[len(knots) - 1]:
            return hit
        before, after = after, before


@lean_typed_entry
def link_frames(world: World, knots: Array1, cubics: Array3, frames: Array3) -> None:
    """Fill `frames` with each link's pose on a path of no length."""
    posture = on_stack(POSTURE)
    piece = len(cubics) - 1
    place(world.links, len(world.links), knots, cubics, piece, knots[piece], posture)
    for i in range(len(frames)):
        store(load(posture.frames[i]), frames[i])


@formula
def _follow(
    world: World,
    margins: Margins,
    knots: Array,
    cubics: Array,
    stretch: Record,
    pair: Pair,
    before: float,
    mode: int,
) -> float:
    """Where one pair is too near in a stretch, if that is `before` some s; or else inf."""
    a, b, at, to, start = pair
    mover, other, posture = world.solids[a], world.solids[b], on_stack(POSTURE)
    least, most = margins.least[a, b], margins.most[a, b]
    width, offset = stretch.end - stretch.begin, load(mover.placement)
    at, to = compose(at, offset), compose(to, offset)
    done, step = 0.0, 1.0  # shares of the stretch
    margin_at = margin_to = most
    if least < most:
        margin_at = least + (most - least) * _ease(margins.ends, start.q)
    standing = width == 0.0  # whether the last step failed, and its end is to be looked at alone
    while done < 1.0 and stretch.begin + done * width < before:
        s = stretch.begin + (done + step) * width
        if least < most or (step < 1.0 and not standing):
            place(world.links, mover.link + 1, knots, cubics, stretch.piece, s, posture)
            link = relative(load(posture.frames[other.link]), load(posture.frames[mover.link]))
            to = relative(load(other.placement), compose(link, offset))
        if least < most:
            margin_to = least + (most - least) * _ease(margins.ends, posture.q)
        stray = 0.0 if standing else stretch.stray[mover.link, other.link] * step * step
        enough = margin_to if standing else max(margin_at, margin_to) + stray
        begin = to if standing else at
        fineness = Fineness(stray, mode == ROUGH, mode == MEASURE)
        distance = separation(mover, other, world.nodes, world.hulls, begin, to, enough, fineness)
        if mode == MEASURE:
            margins.least[a, b] = min(distance, least)
            break
        short = step * stretch.travel[mover.link] < RESOLUTION
        if distance <= enough and standing:
            return s
        if distance <= enough and (short or mode in (ANY, ROUGH)):
            standing = True
        elif distance > enough and (short or not standing):
            done, at, margin_at, standing = done + step, to, margin_to, False
            step = min(1.5 * step, 1.0 - done)
        else:
            step, standing = 0.5 * step, False
    return math.inf


@formula
def _ease(ends: Array, q: Array) -> float:
    share = 1.0
    for row in range(len(ends)):
        squared = 0.0
        for j in range(ends.shape[1]):
            squared += (q[j] - ends[row, j]) ** 2
        share = min(share, squared / EASING**2)
    return share


@formula
def _swept_bounds(link: Record, begin: Frame, end: Frame, room: float) -> tuple[Vector, Vector]:
    """The corners of a box round a link's sphere at two poses, with room to spare."""
    centre, r = Vector(link.centre[0], link.centre[1], link.centre[2]), link.radius + room
    p, q = add(begin.origin, rotate(begin, centre)), add(end.origin, rotate(end, centre))
    low = Vector(min(p.x, q.x) - r, min(p.y, q.y) - r, min(p.z, q.z) - r)
    return low, Vector(max(p.x, q.x) + r, max(p.y, q.y) + r, max(p.z, q.z) + r)


@formula
def _overlaps(solid: Record, low: Vector, high: Vector) -> bool:
    above = (solid.high[0] >= low.x) & (solid.high[1] >= low.y) & (solid.high[2] >= low.z)
    return above & (solid.low[0] <= high.x) & (solid.low[1] <= high.y) & (solid.low[2] <= high.z)


@formula
def _clearly_apart(a: Record, at: Frame, to: Frame, b: Record, enough: float) -> bool:
    """Whether a's sphere keeps from b's box, as its link goes between two poses in b."""
    centre = load(a.placement).origin
    p, q = add(at.origin, rotate(at, centre)), add(to.origin, rotate(to, centre))
    if b.kind == HALF_SPACE:
        return min(p.z, q.z) - a.radius > enough
    middle = scale(0.5, add(p, q))
    x, y = max(abs(middle.x) - b.half_size[0], 0.0), max(abs(middle.y) - b.half_size[1], 0.0)
    outside = Vector(x, y, max(abs(middle.z) - b.half_size[2], 0.0))
    return norm(outside) - norm(subtract(p, middle)) - a.radius > enough
