"""The moves and jogs that can be asked for: plain data in metres, radians and seconds.

Nothing is checked here. `Planner.plan` checks every move before it plans the first, and
`Jogger.plan` each jog.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

from numpy.typing import ArrayLike

JointProfile = Literal["jerk_limited", "parabolic", "cubic", "quintic"]
ViaProfile = Literal["cubic", "parabolic", "bspline"]
Relative = Literal["frame", "tool"]
FrameSpec = (
    str | ArrayLike | None
)  # the name of a link or of a cell's tool or frame, or a (4, 4) offset

DEFAULT_TOOL_SPEED = 0.25  # m/s
DEFAULT_CLEARANCE = 0.005  # m


@dataclass(frozen=True, eq=False)
class Target:
    """Where to go: `joints`, a (4, 4) `pose`, or a `position` that keeps the tool's orientation.

    Joints given together with a pose or a position are the taught configuration: they choose the
    branch and the turns. A bare array also serves as a target: (4, 4) is a pose, 1-D is joints.

    A `direction` beside a position is where the tool points. How it is turned about that is left
    to the arm, which with four or five joints has little choice.
    """

    joints: ArrayLike | None = None
    pose: ArrayLike | None = None
    position: ArrayLike | None = None
    direction: ArrayLike | None = None


@dataclass(frozen=True)
class Switch:
    """Switch an output as the tool passes the end of a move, with no loss of speed.

    Attributes:
        signal: An output's name in the cell, or its number.
        distance: Along the path from that end; negative is before it.
        time: Seconds from there, at whatever speed the arm then has; negative is before it.
    """

    signal: str | int
    value: bool
    distance: float = 0.0
    time: float = 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Move:
    """What every move has.

    Attributes:
        duration: The time to take, in place of a speed.
        acceleration: The share of the joints' acceleration limits to use.
        blend: How far before its end the tool may turn into the next move, without stopping.
        tool: The frame that moves, fixed to the tip. The tip itself if None.
        frame: The frame that targets are given in, fixed to the base. The base itself if None.
        relative: Targets are displacements from the start, along the axes of the frame or tool.
        switches: Outputs to switch on the way.
    """

    kind: ClassVar[str]

    if TYPE_CHECKING:  # each move declares it after its own targets, to be positional there

        @property
        def speed(self) -> float: ...

    duration: float | None = None
    acceleration: float = 1.0
    blend: float = 0.0
    tool: FrameSpec = None
    frame: FrameSpec = None
    relative: Relative | None = None
    switches: Sequence[Switch] = ()


@dataclass(frozen=True, eq=False)
class JointMove(Move):
    """A straight line in joint space. `speed` is a share of the joints' speed limits."""

    kind = "joint"

    to: Target | ArrayLike
    speed: float = 1.0
    profile: JointProfile = "jerk_limited"


@dataclass(frozen=True, eq=False)
class ViaMove(Move):
    """A curve in joint space that ends at the last of `points`.

    A cubic spline passes through the others. Parabolic blends and a B-spline pass near them, and
    never overshoot. `speed` is a share of the joints' speed limits.
    """

    kind = "via"

    points: Sequence[Target | ArrayLike]
    speed: float = 1.0
    profile: ViaProfile = "cubic"


@dataclass(frozen=True, eq=False)
class FreeMove(Move):
    """A short way round whatever is in between. `speed` is a share of the joints' speed limits.

    Attributes:
        clearance: The distance to keep from everything, except where an end is nearer.
        upright: The most that the tool may tilt from how it stands at the start, as an angle.
    """

    kind = "free"

    to: Target | ArrayLike
    speed: float = 1.0
    clearance: float = DEFAULT_CLEARANCE
    upright: float | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class CartesianMove(Move):
    """A move whose path is the tool's. `angular_speed` caps how fast the tool turns."""

    angular_speed: float | None = None


@dataclass(frozen=True, eq=False)
class LineMove(CartesianMove):
    """A straight line of the tool."""

    kind = "line"

    to: Target | ArrayLike
    speed: float = DEFAULT_TOOL_SPEED


@dataclass(frozen=True, eq=False)
class ArcMove(CartesianMove):
    """The circular arc through the position of `via`."""

    kind = "arc"

    via: Target | ArrayLike
    to: Target | ArrayLike
    speed: float = DEFAULT_TOOL_SPEED


@dataclass(frozen=True, eq=False)
class CircleMove(CartesianMove):
    """A right-handed turn by `angle` about the `axis` through `centre`; any number of times round.

    The tool keeps its orientation, or with `turn_tool` turns about the axis as well.
    """

    kind = "circle"

    centre: ArrayLike
    axis: ArrayLike
    angle: float
    speed: float = DEFAULT_TOOL_SPEED
    turn_tool: bool = False


@dataclass(frozen=True, eq=False)
class SplineMove(CartesianMove):
    """A smooth curve of the tool through each of `points`."""

    kind = "spline"

    points: Sequence[Target | ArrayLike]
    speed: float = DEFAULT_TOOL_SPEED


@dataclass(frozen=True, eq=False)
class TraceMove(CartesianMove):
    """A smooth curve of the tool through close `positions`, the first of which is where it is.

    Attributes:
        positions: (N, 3), four or more.
        rotation: (3, 3): the tool's orientation in the frame.
        turns: (N,): how far the tool is turned from that at each position, about its own axis.
        steady: Whether the speed matters, so that falling short of it deserves a note.
    """

    kind = "trace"

    positions: ArrayLike
    rotation: ArrayLike
    turns: ArrayLike
    speed: float = DEFAULT_TOOL_SPEED
    steady: bool = True


@dataclass(frozen=True, eq=False)
class JointJog:
    """Move joints at these velocities: one for each joint, or by name for some of them.

    With a `step`, the fastest of them covers that distance and stops.
    """

    velocities: ArrayLike | Mapping[str, float]
    step: float | None = None


@dataclass(frozen=True, eq=False)
class ToolJog:
    """Move the tool's point at a `linear` velocity, and turn the tool about that point.

    Attributes:
        frame: Whose axes the two velocities are along.
        tool: A link fixed to the tip, or a (4, 4) offset from it. The tip itself if None.
        step: Cover this distance and stop; or this angle, if `linear` is zero.
    """

    linear: ArrayLike = (0.0, 0.0, 0.0)
    angular: ArrayLike = (0.0, 0.0, 0.0)
    frame: Literal["base", "tool"] = "base"
    tool: FrameSpec = None
    step: float | None = None
