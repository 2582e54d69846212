"""The course of a jog: where the joints would go over time if nothing ever stopped them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arm_description.model import SETPOINT_PERIOD, ArmModel, Array
from arm_kinematics.damped import Workspace
from arm_motion.jog.request import HOLD_TIME, STILL, JogSpec
from arm_motion.jog.tracking import DONE, RAMP_SHARE, TOO_FAST, Aim, Nodes, advance, track
from arm_motion.paths.curve import Curve, hermite
from arm_motion.paths.newton import Method
from arm_motion.plan import LIMIT_SHARE
from arm_motion.planner import Planner

STEP_NODES = 500  # a slow step spreads its nodes out, so that it is as quick to plan as a fast one
LONGEST_PERIOD = 0.1  # s
SPARE_NODES = 10_000  # for a step that the joints' limits make slower than was asked
FAINT_LEVER = 1e-4  # m: with under six joints, the orientation yields to the position


@dataclass(frozen=True, eq=False)
class Course:
    """Nodes at even times, joined by cubics.

    Attributes:
        rates: The speed along the request's step at each node.
        tool_nodes: For a jog of the tool, the last nodes with their commanded poses and twists.
        ending: Why there are no more nodes, as `track` has it.
    """

    request: JogSpec
    period: float
    joints: Array
    velocities: Array
    rates: Array
    tool_nodes: Nodes | None = None
    ending: int = DONE

    @cached_property
    def times(self) -> Array:
        """Of the nodes."""
        return self.period * np.arange(len(self.joints), dtype=float)

    @cached_property
    def path(self) -> Curve:
        """The joints over those times."""
        return hermite(self.times, self.joints, self.velocities)

    @cached_property
    def progress(self) -> Array:
        """The distance along the step at each node."""
        return _integral(0.0, self.rates, self.period)

    def progress_at(self, time: float) -> float:
        """The distance along the step."""
        curve = hermite(self.times, self.progress[:, None], self.rates[:, None])
        return float(curve.values(time)[0, 0])

    def time_at(self, distance: float) -> float:
        """When the step has first covered a distance; inf if it never does."""
        reached = np.flatnonzero(self.progress >= distance)
        if not reached.size:
            return math.inf
        node = reached[0] - 1
        left, rate = distance - self.progress[node], self.rates[node]
        gain = (self.rates[node + 1] - rate) / self.period
        return float(self.times[node] + 2 * left / (rate + math.sqrt(rate**2 + 2 * gain * left)))

    def tool_at(self, time: float) -> tuple[Array, Array] | None:
        """The commanded pose and twist, if the course is following them at that time."""
        if (nodes := self.tool_nodes) is None or len(nodes.poses) < 2:
            return None
        place = time / self.period - (len(self.joints) - len(nodes.poses))
        if place < 0:
            return None
        node = min(int(place), len(nodes.poses) - 2)
        first, last = nodes.twists[node : node + 2]
        twist, pose = first + (place - node) * (last - first), np.empty((4, 4))
        advance(nodes.poses[node], first, twist, (place - node) * self.period, pose)
        return pose, twist


class Navigator:
    """Lays out courses for one arm."""

    def __init__(self, planner: Planner) -> None:
        self._kinematics = planner.kinematics
        self._max_acceleration = np.array(planner.model.max_acceleration)
        self._top_speed = _top_speed(planner.model)
        self._ramp = RAMP_SHARE * self._max_acceleration
        lever = self._kinematics.reach
        if len(self._ramp) < 6:
            lever = 0.0 if self._kinematics.position_only else FAINT_LEVER
        self._method = Method(float(lever), angle_tolerance=math.inf, damping=1e-6, steps=6)

    def joint_course(self, request: JogSpec, joints: Array, velocities: Array) -> Course:
        """Change evenly to the velocities asked for, or to as much of them as the limits allow."""
        wanted = request.velocity / max((np.abs(request.velocity) / self._top_speed).max(), 1.0)
        period, speed = self._period(request, velocities), request.gauge @ wanted
        ramp = max(math.ceil((np.abs(wanted - velocities) / self._ramp).max() / period), 1)
        if request.step is None:
            fastest = np.maximum(np.abs(wanted), np.abs(velocities))
            time = HOLD_TIME + (fastest / self._ramp).max() / 2
        else:
            backwards = max(-float(request.gauge @ velocities), 0.0) * ramp * period
            time = ramp * period + (request.step + backwards) / speed
        count = min(math.ceil(time / period) + 2, _capacity(request, period))
        speeds = _change(velocities, wanted, ramp, count)
        positions = _integral(joints, speeds, period)
        return Course(request, period, positions, speeds, speeds @ request.gauge)

    def tool_course(
        self, request: JogSpec, joints: Array, velocities: Array, tool: tuple[Array, Array] | None
    ) -> Course:
        """Change evenly to the twist asked for, from the commanded pose and twist in `tool`.

        Without those the joints first come to rest, as no twist need describe what they do now.
        """
        period = self._period(request, velocities)
        halt = 0
        if tool is None and np.abs(velocities).max() > STILL:
            halt = math.ceil((np.abs(velocities) / self._ramp).max() / period)
        speeds = _change(velocities, np.zeros(len(joints)), max(halt, 1), halt + 1)
        positions = _integral(joints, speeds, period)
        if tool is None:
            tool = self._kinematics.fk(positions[-1]) @ request.tool, np.zeros(6)

        hold = HOLD_TIME - halt * period
        nodes, ending = self._track(request, period, hold, positions[-1], speeds[-1], *tool)
        return Course(
            request,
            period,
            np.concatenate([positions[:-1], nodes.joints]),
            np.concatenate([speeds[:-1], nodes.velocities]),
            np.concatenate([np.zeros(halt), nodes.rates]),
            nodes,
            ending,
        )

    def _track(
        self, request: JogSpec, period: float, hold: float, *first: Array
    ) -> tuple[Nodes, int]:
        """The nodes that follow the `first` one's joints, velocities, pose and twist."""
        *_, pose, twist = first
        gauge = request.gauge
        if request.frame == "tool":
            gauge = (gauge.reshape(2, 3) @ pose[:3, :3].T).ravel()
        room = _capacity(request, period)
        if request.step is None:
            room = math.ceil((HOLD_TIME + (self._top_speed / self._ramp).max() / 2) / period) + 3
        rows = (*first, gauge @ twist)
        nodes = Nodes(*(np.empty((room, *np.shape(row))) for row in rows))
        for column, row in zip(nodes, rows, strict=True):
            column[0] = row

        chain = self._kinematics.chain.copy()
        chain["tip_origin"][0] = chain["tip_origin"][0] @ request.tool
        aim = Aim(
            twist=request.velocity,
            gauge=request.gauge,
            in_tool=request.frame == "tool",
            distance=math.inf if request.step is None else float(request.step),
            hold=hold if request.step is None else math.inf,
            period=period,
            method=self._method,
            haste=1.0,
            top_speed=self._top_speed,
            max_acceleration=self._max_acceleration,
        )
        work = Workspace.for_joints(len(self._ramp))
        for haste in (1.0, 0.5, 0.25, 0.1):
            count, ending = track(chain, aim._replace(haste=haste), nodes, work)
            if ending != TOO_FAST or request.step is None:  # the next held command goes on
                break
        return Nodes(*(column[:count] for column in nodes)), ending

    def _period(self, request: JogSpec, velocities: Array) -> float:
        if request.step is None:
            return SETPOINT_PERIOD
        # Nodes must stay close while the joints still move fast: a millimetre or milliradian apart.
        close = 1e-3 / max(np.abs(velocities).max(), STILL)
        spread = request.step / request.speed / STEP_NODES
        return float(max(min(spread, close, LONGEST_PERIOD), SETPOINT_PERIOD))


def _capacity(request: JogSpec, period: float) -> int:
    return math.ceil((request.step or 0.0) / request.speed / period) + SPARE_NODES


def _top_speed(model: ArmModel) -> Array:
    """Below the limits by as much as the DSP's cubic can overshoot where a ramp ends."""
    overshoot = 0.2 * model.max_acceleration * SETPOINT_PERIOD
    return np.maximum(LIMIT_SHARE * model.max_velocity - overshoot, model.max_velocity / 2)


def _change(first: Array, last: Array, ramp: int, count: int) -> Array:
    """`count` rows that go evenly from `first` to `last` in `ramp` periods, and then stay."""
    return first + np.minimum(np.arange(count) / ramp, 1.0)[:, None] * (last - first)


def _integral(start: Array | float, rates: Array, period: float) -> Array:
    """By the trapezoid rule, which is exact for rates that change evenly between nodes."""
    return start + period * (np.cumsum(rates, axis=0) - (rates + rates[0]) / 2)
