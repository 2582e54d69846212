"""Time the segments between two rests, and say where a joint held them back."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from arm_description.model import SETPOINT_PERIOD, ArmModel
from arm_motion.moves import CartesianMove, JointMove, Move, TraceMove
from arm_motion.paths.curve import SLOPE, Curve, join, resample
from arm_motion.paths.segment import Segment
from arm_motion.plan import LIMIT_SHARE, Leg, Note
from arm_motion.timing.parameterization import Timing, check_duration, time_path
from arm_motion.timing.profiles import Bounds, on_grid, rest_to_rest
from arm_motion.timing.reachability import Limits

# Where the jerk jumps by j between setpoints, the DSP's cubic overshoots by up to this times j.
OVERSHOOT_PER_JERK = 4 / 27 * SETPOINT_PERIOD


class Part(NamedTuple):
    """A segment in a leg, and the index of its move."""

    move_index: int
    segment: Segment


class Timed(NamedTuple):
    """A leg, with when each of its moves begins."""

    leg: Leg
    starts: dict[int, float]
    notes: list[Note]


def time_parts(model: ArmModel, parts: Sequence[Part]) -> Timed:
    """Run through the parts without stopping."""
    index, segment = parts[0]
    if len(parts) == 1 and isinstance(segment.move, JointMove):
        return _by_profile(model, index, segment, segment.move)
    path = join([part.segment.path for part in parts])
    limits = _limits(model, parts)
    ramp = float((model.max_acceleration / model.max_jerk).max())
    spans = _spans(parts)
    if len(parts) == 1 and segment.move.duration:
        timing, notes = _in_time(model, index, path, limits, ramp, on_grid(segment.move.duration))
        return Timed(Leg(path, timing.clock), {index: 0.0}, notes)

    for span in spans.values():
        if duration := span.move.duration:  # on the move, there is no speeding up to allow for
            pieces = slice(span.first, span.last)
            length = path.knots[span.last] - path.knots[span.first]
            limits.rate[pieces] = np.minimum(limits.rate[pieces], length / duration)
    timing = time_path(path, limits, ramp)
    reached = timing.clock.values(timing.clock.knots)[:, 0]
    begins = np.interp(
        path.knots[[span.first for span in spans.values()]], reached, timing.clock.knots
    )
    begins[0] = 0.0
    found = (_slowing(model, i, span, path, limits, timing) for i, span in spans.items())
    starts = dict(zip(spans, begins.tolist(), strict=True))
    return Timed(Leg(path, timing.clock), starts, [note for note in found if note])


def _by_profile(model: ArmModel, index: int, segment: Segment, move: JointMove) -> Timed:
    path = resample(segment.path, segment.path.knots[[0, -1]])
    slopes = np.abs(path.coefficients[0, SLOPE]) + 1e-300
    speed = min(1.0 if move.duration else move.speed, LIMIT_SHARE) * model.max_velocity / slopes
    acceleration = move.acceleration * model.max_acceleration / slopes
    jerk = min((model.max_jerk / slopes).min(), acceleration.min() / (2 * SETPOINT_PERIOD))
    usable = LIMIT_SHARE * acceleration.min()
    if move.profile == "jerk_limited":
        usable = min(usable, acceleration.min() - OVERSHOOT_PER_JERK * jerk)
    duration = on_grid(move.duration) if move.duration else 0.0
    clock = rest_to_rest(move.profile, path.length, Bounds(speed.min(), usable, jerk), duration)
    check_duration(clock.length)
    leg = Leg(path, clock)
    return Timed(leg, {index: 0.0}, _late(model, index, leg, duration) if duration else [])


def _limits(model: ArmModel, parts: Sequence[Part]) -> Limits:
    moves = [part.segment.move for part in parts]
    counts = [len(part.segment.rate) for part in parts]
    speeds = [1.0 if isinstance(m, CartesianMove) or m.duration else m.speed for m in moves]
    return Limits(
        velocity=LIMIT_SHARE * model.max_velocity,
        acceleration=LIMIT_SHARE * model.max_acceleration,
        rate=np.concatenate([part.segment.rate for part in parts]),
        velocity_share=np.repeat(np.minimum(np.array(speeds) / LIMIT_SHARE, 1.0), counts),
        acceleration_share=np.repeat([move.acceleration for move in moves], counts),
    )


class Span(NamedTuple):
    """The knots of a leg's path between which one move runs."""

    move: Move
    first: int
    last: int


def _spans(parts: Sequence[Part]) -> dict[int, Span]:
    spans: dict[int, Span] = {}
    knot = 0
    for index, segment in parts:
        first = spans[index].first if index in spans else knot
        knot += len(segment.rate)
        spans[index] = Span(segment.move, first, knot)
    return spans


def _in_time(
    model: ArmModel, index: int, path: Curve, limits: Limits, ramp: float, duration: float
) -> tuple[Timing, list[Note]]:
    """Bisect for the slowest steady cruise that arrives in time; stretch away what is left."""

    def cruising(rate: float, at_least: float = 0.0) -> Timing:
        return time_path(path, limits._replace(rate=np.minimum(limits.rate, rate)), ramp, at_least)

    fastest = cruising(math.inf)
    if fastest.clock.length >= duration:
        return fastest, _late(model, index, Leg(path, fastest.clock), duration)
    slow, fast = path.length / duration, float(fastest.rate.max())
    while fast > 1.02 * slow:
        middle = math.sqrt(slow * fast)
        slow, fast = (middle, fast) if cruising(middle).clock.length > duration else (slow, middle)
    return cruising(fast, duration), []


def _late(model: ArmModel, index: int, leg: Leg, duration: float) -> list[Note]:
    """A note if a leg takes longer than was asked, naming the joint that works hardest."""
    taken = leg.clock.length
    if taken < duration + 1e-9:
        return []
    times = np.linspace(0.0, taken, 101)
    velocities = leg.sample(times)[1]
    accelerations = np.diff(velocities, axis=0) / times[1]
    load = np.maximum(
        np.abs(velocities).max(axis=0) / model.max_velocity,
        np.abs(accelerations).max(axis=0) / model.max_acceleration,
    )
    joint = model.joint_names[load.argmax()]
    text = f"it takes {taken:.3f} s, not {duration:.3f} s, because of the limits of {joint}"
    return [Note(index, "slowed", text, joint)]


def _slowing(
    model: ArmModel, index: int, span: Span, path: Curve, limits: Limits, timing: Timing
) -> Note | None:
    """Where a move falls furthest short of the speed that it asked for, if it does."""
    if not isinstance(span.move, CartesianMove) and not span.move.duration:
        return None
    if isinstance(span.move, TraceMove) and not span.move.steady:
        return None
    begin, end = path.knots[span.first], path.knots[span.last]
    first, last = timing.s.searchsorted([begin, end])
    asked = limits.rate[span.first : span.last].min()
    rates, ceilings = timing.rate[first : last + 1], timing.ceiling[first : last + 1]
    binding = (ceilings < 0.99 * asked) & (rates > 0.7 * ceilings)
    held = 1 + np.flatnonzero(binding[1:-1])  # at either end, the next move's speed may bind
    if len(held):
        node = held[rates[held].argmin()]
    elif rates.max() < 0.99 * asked:
        node = rates.argmax()
    else:
        return None

    s, rate = timing.s[first + node], rates[node]
    _, slopes, bends = np.abs(path.at(s)[:, 0])
    if len(held):
        loads = {
            "speed": slopes * rate / model.max_velocity,
            "acceleration": np.sqrt(bends / model.max_acceleration) * rate,
        }
    else:
        loads = {"acceleration": slopes / model.max_acceleration}
    limit = max(loads, key=lambda name: loads[name].max())
    joint = model.joint_names[loads[limit].argmax()]
    place = f"{100 * (s - begin) / (end - begin):.0f} % along"
    text = f"the {limit} limit of {joint} holds it to {1000 * rate:.1f} mm/s, {place}"
    return Note(index, "slowed", text, joint)
