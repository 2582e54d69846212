"""Angles as a cosine and a sine, and the conversions to and from radians.

The C library's functions take one number at a time. These are plain arithmetic, as accurate to
within a few roundings, so the compiler can evaluate them for several poses at once.
"""

import math
from typing import NamedTuple

import numpy as np

from arm_kinematics.kernels.compiled import formula

TURN = 2 * math.pi

# Highest power first. Taylor series in x^2 of sin(x)/x and cos(x), for |x| <= pi/4.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(9)))
# Chebyshev fit in x^2 of atan(x)/x, for |x| <= tan(pi/8).
_ARCTANGENT = (
    0.021135373157693246,
    -0.04348052215716462,
    0.056883492268090106,
    -0.06640233930429408,
    0.07689953496306857,
    -0.09090773074808414,
    0.11111106180455946,
    -0.14285714180976467,
    0.1999999999885511,
    -0.3333333333332844,
    1.0,
)
_TAN_EIGHTH_PI = math.tan(math.pi / 8)
# pi/2 in two parts. The first has few enough bits for its multiples to be exact.
_QUARTER_HIGH = float(np.float32(math.pi / 2))
_QUARTER_LOW = (math.pi / 2 - _QUARTER_HIGH) + math.cos(math.pi / 2)


class Angle(NamedTuple):
    cos: float
    sin: float


@formula
def plus(a: Angle, b: Angle) -> Angle:
    return Angle(a.cos * b.cos - a.sin * b.sin, a.sin * b.cos + a.cos * b.sin)


@formula
def minus(a: Angle, b: Angle) -> Angle:
    return Angle(a.cos * b.cos + a.sin * b.sin, a.sin * b.cos - a.cos * b.sin)


@formula
def wrap(radians: float) -> float:
    """The same angle, between -pi and pi."""
    return radians - TURN * np.rint(radians * (1 / TURN))


@formula
def from_radians(radians: float) -> Angle:
    quarters = np.rint(radians * (2 / math.pi))
    x = (radians - quarters * _QUARTER_HIGH) - quarters * _QUARTER_LOW
    cos, sin = _polynomial(_COSINE, x * x), x * _polynomial(_SINE, x * x)
    quadrant = quarters - 4.0 * np.floor(quarters * 0.25)
    cos, sin = (-sin, cos) if (quadrant == 1.0) | (quadrant == 3.0) else (cos, sin)
    sign = -1.0 if quadrant >= 2.0 else 1.0
    return Angle(sign * cos, sign * sin)


@formula
def to_radians(angle: Angle) -> float:
    """`atan2(sin, cos)`. The pair need not have unit length."""
    x, y = abs(angle.cos), abs(angle.sin)
    steep = y > x
    small, large = (x, y) if steep else (y, x)
    # atan(t) = pi/4 + atan((t - 1) / (t + 1)) brings the ratio within the polynomial's range.
    shifted = small > _TAN_EIGHTH_PI * large
    above, below = (small - large, small + large) if shifted else (small, large)
    ratio = above / (below + 1e-300)
    radians = ratio * _polynomial(_ARCTANGENT, ratio * ratio) + (math.pi / 4 if shifted else 0.0)
    radians = math.pi / 2 - radians if steep else radians
    radians = math.pi - radians if angle.cos < 0.0 else radians
    return -radians if angle.sin < 0.0 else radians


@formula
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    """Horner's rule for the even and the odd powers side by side, as each step waits for the last.

    The degree must be even.
    """
    even, odd = coefficients[0], coefficients[1]
    for k in range(2, len(coefficients) - 1, 2):
        even, odd = even * (x * x) + coefficients[k], odd * (x * x) + coefficients[k + 1]
    return even * (x * x) + (odd * x + coefficients[-1])
