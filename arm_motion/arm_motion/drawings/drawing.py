"""A drawing: strokes of cubic Bezier curves, which any scale, turn or mirror maps exactly."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arm_description.errors import DescriptionError
from arm_description.model import Array
from arm_motion.cancellation import checkpoint

MAX_SEGMENTS = 250_000
ARC_STEP = math.pi / 12  # of one cubic, which then is within 1e-8 radii of its circle


class Stroke(NamedTuple):
    """What is drawn without lifting the tool."""

    curves: Array  # (N, 4, 3): the control points of each
    lines: Array  # (N,): where each stands in the file; 0 if that is not known
    layers: tuple[str, ...] = ()  # its own, and those that it lies within

    def points(self, error: float = 1e-5) -> Array:
        """(M, 3): a polyline that is within `error` of the stroke."""
        bend = np.linalg.norm(np.diff(self.curves, 2, axis=1), axis=2).max(axis=1)
        parts = np.ceil(np.sqrt(0.75 * bend / error)).clip(1, 1000).astype(int)
        t = (ranks(parts) + 1) / np.repeat(parts, parts)
        return np.vstack([self.curves[0, 0], bezier(np.repeat(self.curves, parts, axis=0), t)])

    def line_at(self, point: Array) -> int:
        """The file's line for the curve whose chord passes nearest to a point."""
        chords, offsets = self.curves[:, 3] - self.curves[:, 0], point - self.curves[:, 0]
        along = (chords * offsets).sum(axis=1) / ((chords**2).sum(axis=1) + 1e-300)
        misses = offsets - along.clip(0, 1)[:, None] * chords
        return int(self.lines[np.linalg.norm(misses, axis=1).argmin()])

    def backwards(self) -> "Stroke":
        """The same from its other end."""
        return Stroke(self.curves[::-1, ::-1], self.lines[::-1], self.layers)


@dataclass(frozen=True, eq=False)
class Drawing:
    """Strokes in metres, in the order in which they are drawn, and what to know of the file."""

    name: str
    strokes: tuple[Stroke, ...]
    notes: tuple[str, ...]


@dataclass
class Sheet:
    """What a format's reader fills in, in the numbers of the file."""

    name: str
    strokes: list[Stroke] = field(default_factory=list)
    unit: float | None = None  # metres in one of its numbers, if the file says
    usual_unit: tuple[float, str] | None = None  # or else by the format's standard, and in words
    ordered: bool = True  # or else strokes that meet are joined, whatever their order
    hidden: set[str] = field(default_factory=set)  # layers that are drawn only if asked for
    _left_out: dict[str, list[int]] = field(default_factory=dict)
    _count: int = 0

    def add(self, curves: Array, lines: ArrayLike, layers: tuple[str, ...] = ()) -> None:
        """Add a stroke."""
        if len(curves):
            stroke = Stroke(curves, np.full(len(curves), lines), layers)
            self._count += len(curves)
            self.expect(self._count, stroke.lines[-1])
            self.strokes.append(stroke)

    def expect(self, segments: int, line: int) -> None:
        """Refuse this many segments, if that is too many."""
        checkpoint()
        if segments > MAX_SEGMENTS:
            raise self.error(line, f"the drawing has more than {MAX_SEGMENTS:,} segments")

    def leave_out(self, what: str, line: int) -> None:
        """Note something that is in the file and cannot be traced."""
        self._left_out.setdefault(what, []).append(line)

    def remarks(self) -> list[str]:
        """A sentence for each kind of thing that was left out."""
        return [
            f"{place(self.name, lines[0])}: {what} is left out"
            + f", {len(lines)} times" * (len(lines) > 1)
            for what, lines in self._left_out.items()
        ]

    def error(self, line: int, cause: str) -> DescriptionError:
        """An error to raise about a line."""
        return DescriptionError(f"{place(self.name, line)}: {cause}")


def place(name: str, line: int) -> str:
    """`file:line`, or the file alone."""
    return f"{name}:{line}" if line else name


def ranks(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    """0 to n - 1 for each n of `counts`, end to end."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def bezier(curves: Array, t: Array) -> Array:
    """The point at `t[i]` of each curve."""
    weights = np.column_stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.einsum("nk,nkd->nd", weights, curves)


_THIRDS = np.array([[3, 0], [2, 1], [1, 2], [0, 3]]) / 3


def straight(ends: ArrayLike) -> Array:
    """The curves of lines, from (N, 2, 3) starts and ends."""
    return _THIRDS @ np.asarray(ends, dtype=float)


def polyline(points: ArrayLike) -> Array:
    """The curves of the lines from each point to the next."""
    corners = np.asarray(points, dtype=float).reshape(-1, 3)
    return straight(np.stack([corners[:-1], corners[1:]], axis=1))


def through(points: Array, steps: Array) -> Array:
    """The curves from each point to the next, whose slopes over one curve are `steps`."""
    handles = steps / 3
    controls = points[:-1], points[:-1] + handles[:-1], points[1:] - handles[1:], points[1:]
    return np.stack(controls, axis=1)


def arc(centre: ArrayLike, u: ArrayLike, v: ArrayLike, start: float, sweep: float) -> Array:
    """The curves of `centre + u cos(t) + v sin(t)`, as t goes from `start` by `sweep`."""
    count = max(math.ceil(abs(sweep) / ARC_STEP - 1e-9), 1)
    t = start + sweep / count * np.arange(count + 1)[:, None]
    cos, sin = np.cos(t), np.sin(t)
    return through(
        np.add(cos * u + sin * v, centre), 4 * math.tan(sweep / count / 4) * (cos * v - sin * u)
    )
