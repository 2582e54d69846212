"""The geometry that every closed form is made of: a shoulder, an elbow and a wrist.

Frames are those of standard Denavit-Hartenberg, `Rz(theta) Tz(d) Tx(a) Rx(alpha)`. Each problem
has two answers, and `sign` picks one. Where it has none, the nearest miss is returned.

Where a target lies within `free` of a joint's axis, any angle will do, and the seed's is kept.
"""

import math
from typing import NamedTuple

from arm_kinematics.kernels.compiled import formula
from arm_kinematics.kernels.spatial import Vector
from arm_kinematics.kernels.trig import Angle, minus

_TINY = 1e-150  # with this, a vector of no length has an angle of zero


class Fit(NamedTuple):
    """How comfortably a problem was solved. Both numbers are zero on a singularity."""

    margin: float  # m or rad: how far the target is inside what can be reached; negative outside
    determinant: float  # this problem's factor of the Jacobian's determinant


@formula
def in_turn(first: Fit, second: Fit) -> Fit:
    """The fit of two problems, of which the second uses the first's answer.

    Near the first's singularity a slight change of the pose moves that answer far, so a miss of
    the second counts for that much less.
    """
    margin = second.margin * first.determinant if second.margin < 0.0 else second.margin
    return Fit(min(first.margin, margin), first.determinant * second.determinant)


@formula
def into_next(v: Vector, theta: Angle, alpha: Angle) -> Vector:
    """A direction in one frame, seen from the next: `Rx(-alpha) Rz(-theta) v`."""
    x = theta.cos * v.x + theta.sin * v.y
    y = theta.cos * v.y - theta.sin * v.x
    return Vector(x, alpha.cos * y + alpha.sin * v.z, alpha.cos * v.z - alpha.sin * y)


@formula
def turn_between(from_x: float, from_y: float, to_x: float, to_y: float, lengths: float) -> Angle:
    """`atan2(to_y, to_x) - atan2(from_y, from_x)`, given the product of the vectors' lengths."""
    turn, inverse = minus(Angle(to_x, to_y), Angle(from_x, from_y)), 1.0 / (lengths + _TINY)
    return Angle((turn.cos + _TINY) * inverse, turn.sin * inverse)


@formula
def shoulder(
    target: Vector, alpha: Angle, lateral: float, sign: float, seed: Angle, free: float
) -> tuple[Angle, Fit]:
    """Turn about z until `target` has the coordinate `lateral` along the next axis.

    Seen from above, the target is then `side` to the left of the next frame's x axis, and
    `ahead` along it: in front for a positive sign, or else behind.
    """
    side = (alpha.cos * target.z - lateral) * (1.0 / alpha.sin)
    radius = math.sqrt(target.x * target.x + target.y * target.y)
    margin = radius - abs(side)
    ahead = sign * math.sqrt(max(margin, 0.0) * (radius + abs(side)))
    theta = turn_between(ahead, side, target.x, target.y, radius * max(radius, abs(side)))
    return (seed if radius < free else theta), Fit(margin, abs(ahead))


@formula
def elbow(
    x: float, y: float, upper: float, fore: float, sign: float, seed: Angle, free: float
) -> tuple[Angle, Angle, Fit]:
    """The two angles of a planar arm, with links `upper` and `fore`, whose end is at (x, y).

    The law of cosines gives the bend. Its sine comes from the distances to full stretch and to
    full fold, which keeps its accuracy where `1 - cos^2` would lose it.
    """
    distance = math.sqrt(x * x + y * y)
    stretched, folded = upper + fore, abs(upper - fore)
    margin = min(stretched - distance, distance - folded)
    r = min(max(distance, folded), stretched)
    per_area = 0.5 / (upper * fore)
    heron = (stretched - r) * (stretched + r) * (r - folded) * (r + folded)
    bend = Angle(
        (r * r - upper * upper - fore * fore) * per_area, sign * math.sqrt(heron) * per_area
    )
    along = (r * r + (upper - fore) * stretched) * (0.5 / upper)  # `upper + fore cos(bend)`
    lift = turn_between(along, fore * bend.sin, x, y, r * distance)
    return (seed if distance < free else lift), bend, Fit(margin, abs(bend.sin))


@formula
def wrist(
    x: Vector, z: Vector, alpha4: Angle, alpha5: Angle, sign: float, seed: Angle, free: float
) -> tuple[Angle, Angle, Angle, Fit]:
    """Solve `Rz(theta4) Rx(alpha4) Rz(theta5) Rx(alpha5) Rz(theta6) = [x y z]`.

    In frame 4, z is `(sin alpha5 sin theta5, -sin alpha5 cos theta5, cos alpha5)`. Its last
    coordinate is fixed, so theta4 is the shoulder's problem again, and the other two give theta5.
    With right angles for the alphas, these are the Euler angles.
    """
    theta4, fit = shoulder(z, alpha4, alpha5.cos, sign, seed, free)
    u, v, _ = into_next(z, theta4, alpha4)
    theta5 = turn_between(0.0, -alpha5.sin, u, v, abs(alpha5.sin) * math.sqrt(u * u + v * v))
    x_in_5 = into_next(into_next(x, theta4, alpha4), theta5, alpha5)
    return theta4, theta5, Angle(x_in_5.x, x_in_5.y), fit
