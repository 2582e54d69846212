"""Where an arm's links are on a path, and how far they can stray from a straight line.

While the joints move smoothly over an interval of length h, a point p stays within
`max|p''| h^2 / 8` of the chord between its two ends. The joints' rates and their levers bound p''.
"""

import math

import numpy as np

from arm_description.model import MAX_JOINTS, Array
from arm_kinematics.kernels.compiled import Record, Records, formula, routine
from arm_kinematics.kernels.spatial import Frame, compose, load, screw
from arm_kinematics.kernels.trig import from_radians

MAX_LINKS = 32
# Here a link is all that moves as one. Link 0 is the base, and each other's z is its joint's axis.
LINK = np.dtype(
    [
        ("origin", "f8", (3, 4)),  # in its parent
        ("parent", "i8"),
        ("driver", "i8"),  # as in `CHAIN`
        ("turn", "f8"),
        ("slide", "f8"),
        ("offset", "f8"),  # the furthest that its origin can be from its parent's
        ("sideways", "f8"),  # and from its parent's axis
        ("reach", "f8"),  # the furthest that its solids go from its origin
        ("lever", "f8"),  # and from its axis
        ("centre", "f8", (3,)),  # of a sphere round its solids
        ("radius", "f8"),
        ("first", "i8"),  # its solids are those from this to before `last`
        ("last", "i8"),
        ("partners", "i8"),  # a bit for each earlier link that it is checked against
    ]
)
POSTURE = np.dtype([("q", "f8", (MAX_JOINTS,)), ("frames", "f8", (MAX_LINKS, 3, 4))])
STRETCH = np.dtype(
    [
        ("begin", "f8"),  # values of s
        ("end", "f8"),
        ("piece", "i8"),  # that holds `begin`
        ("slope", "f8", (MAX_JOINTS,)),  # the most |q'|
        ("bend", "f8", (MAX_JOINTS,)),  # the most |q''|
        ("travel", "f8", (MAX_LINKS,)),  # the furthest that a point of each link can go
        ("stray", "f8", (MAX_LINKS, MAX_LINKS)),  # from its chord, as an earlier link sees it
    ]
)
_MOST_TURN = 0.7  # rad of all joints together, in one stretch


@routine
def place(
    links: Records, count: int, knots: Array, cubics: Array, piece: int, s: float, out: Record
) -> None:
    """Fill a `POSTURE` with the first `count` links at `s`, which is in `piece` or a later one."""
    while piece + 1 < len(cubics) and knots[piece + 1] < s:
        piece += 1
    x = s - knots[piece]
    for j in range(cubics.shape[2]):
        value = cubics[piece, 3, j] * x + cubics[piece, 2, j]
        out.q[j] = (value * x + cubics[piece, 1, j]) * x + cubics[piece, 0, j]
    _put(load(links[0].origin), out.frames[0])
    for i in range(1, count):
        link = links[i]
        value = out.q[link.driver]
        at_zero = compose(load(out.frames[link.parent]), load(link.origin))
        _put(screw(at_zero, from_radians(link.turn * value), link.slide * value), out.frames[i])


@routine
def next_stretch(links: Records, knots: Array, cubics: Array, stretch: Record) -> None:
    """Move a `STRETCH` on to as much of the path after it as `_MOST_TURN` allows."""
    begin = stretch.begin = stretch.end
    while stretch.piece + 1 < len(cubics) and knots[stretch.piece + 1] <= begin:
        stretch.piece += 1
    for j in range(cubics.shape[2]):
        stretch.slope[j] = stretch.bend[j] = 0.0
    for piece in range(stretch.piece, len(cubics)):
        width, slopes, bends = knots[piece + 1] - knots[piece], 0.0, 0.0
        for j in range(cubics.shape[2]):
            c, b, a = cubics[piece, 1, j], cubics[piece, 2, j], cubics[piece, 3, j]
            # The slope lies within its Bezier control points.
            slope = max(abs(c), abs(c + b * width), abs(c + (2.0 * b + 3.0 * a * width) * width))
            stretch.slope[j] = max(stretch.slope[j], slope)
            stretch.bend[j] = max(stretch.bend[j], 2.0 * abs(b), abs(2.0 * b + 6.0 * a * width))
            slopes, bends = slopes + stretch.slope[j], bends + stretch.bend[j]
        parts = (knots[piece + 1] - begin) * math.sqrt(slopes * slopes + bends) / _MOST_TURN
        if parts > 1.0:
            if piece == stretch.piece:
                stretch.end = begin + (knots[piece + 1] - begin) / math.ceil(parts)
            break
        stretch.end = knots[piece + 1]
    _bound_motion(links, stretch)


@formula
def _bound_motion(links: Records, stretch: Record) -> None:
    """Going inwards, a joint adds its own acceleration, and turns the velocity of those beyond."""
    h = stretch.end - stretch.begin
    span = spin = 0.0
    for link in links:
        span += 2.0 * (link.offset + link.reach)
    speed = acceleration = 0.0
    for link in links:
        lever = abs(link.turn) * span + abs(link.slide)
        spin += abs(link.turn) * stretch.slope[link.driver]
        speed += lever * stretch.slope[link.driver]
        acceleration += lever * stretch.bend[link.driver]
    across_branches = (acceleration + 2.0 * spin * speed) * h * h / 8.0

    for a in range(1, len(links)):
        for b in range(a):
            stretch.stray[a, b] = across_branches
        at, reach, radial = a, links[a].reach, links[a].lever
        speed = acceleration = 0.0
        while at:
            link = links[at]
            slope, lever = stretch.slope[link.driver], abs(link.turn) * radial + abs(link.slide)
            acceleration += stretch.bend[link.driver] * lever
            acceleration += abs(link.turn) * slope * (slope * lever + 2.0 * speed)
            speed += slope * lever
            at, reach, radial = link.parent, reach + link.offset, reach + link.sideways
            stretch.stray[a, at] = acceleration * h * h / 8.0
        stretch.travel[a] = speed * h


@formula
def _put(frame: Frame, matrix: Array) -> None:
    for column, vector in enumerate(frame):
        matrix[0, column], matrix[1, column], matrix[2, column] = vector
