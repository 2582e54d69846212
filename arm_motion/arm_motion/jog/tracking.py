"""Integrate a twist into the commanded pose, and put the joints on that pose at every node.

The pose is the state and the joints only follow it, so their errors never add up: under a twist
with no linear part, the tool's point is not changed at all.
"""

import math
from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.damped import Workspace, least_squares
from arm_kinematics.kernels.compiled import Record, copy_into, routine
from arm_kinematics.kernels.spatial import (
    Frame,
    Vector,
    add,
    cross,
    load,
    norm,
    rotate,
    scale,
    store,
)
from arm_kinematics.kernels.typed import Array1, Array2, Array3, Chains, typed_entry
from arm_motion.paths.newton import Method, linearise

# Shares of each joint's acceleration limit.
RAMP_SHARE = 0.35  # for changing speed
CURVE_SHARE = 0.2  # for keeping the tool on its course; beyond it the tool slows
MOST_SHARE = 0.45  # for both; beyond it the path ends

SPEED_SHARE = 0.97  # of the top speed, which leaves time to slow when the joints' ratios change
TOLERANCE = 1e-10  # m
SLOW = 0.1  # of the top speed: a bend that is too sharp even for this is a singularity
DONE, TOO_FAST, SINGULAR, NO_FREEDOM = range(4)  # why the nodes end


class Aim(NamedTuple):
    """A twist to reach and hold, and within what."""

    twist: Array1  # (6,)
    gauge: Array1  # (6,): `gauge @ twist` is the speed along the step
    in_tool: bool  # are both along the tool's axes?
    distance: float  # to cover, or inf
    hold: float  # s to go on for, with room to brake after that; or inf
    period: float  # s between nodes
    method: Method
    haste: float  # the share that is used of the speed that the joints would allow
    top_speed: Array1
    max_acceleration: Array1


class Nodes(NamedTuple):
    """A row for each node. The caller fills the first."""

    joints: Array2
    velocities: Array2
    poses: Array3  # (4, 4) each
    twists: Array2  # along the base's axes
    rates: Array1  # of progress along the step


@typed_entry
def track(chains: Chains, aim: Aim, nodes: Nodes, work: Workspace) -> tuple[int, int]:
    """Fill in the nodes. Returns how many are good, and why there are no more."""
    chain, h = chains[0], aim.period
    twist, gauge = np.empty(6), np.empty(6)
    kept, wanted = np.empty(chain.joints), np.empty(chain.joints)
    progress = braking = 0.0
    for k in range(len(nodes.joints) - 1):
        q, v, u = nodes.joints[k], nodes.velocities[k], nodes.twists[k]
        next_q, next_v, next_u = nodes.joints[k + 1], nodes.velocities[k + 1], nodes.twists[k + 1]

        # Look one period ahead, at the joint speeds for the present twist and for the wanted one.
        ahead = _advance(load(nodes.poses[k]), u, u, h)
        _to_base(aim.twist, aim.in_tool, ahead, twist)
        _to_base(aim.gauge, aim.in_tool, ahead, gauge)
        for j in range(len(q)):
            next_q[j] = q[j] + h * v[j]
        linearise(chain, aim.method, next_q, work)
        _joint_speeds(aim, u, work, kept)
        _joint_speeds(aim, twist, work, wanted)
        if not _is_possible(aim, twist, gauge, wanted, work):
            return k + 1, NO_FREEDOM

        # Change the twist as far towards the wanted one as the joints allow.
        share = _speed_share(aim, v, kept, wanted)
        change = _change_share(aim, v, kept, wanted, share)
        for row in range(6):
            next_u[row] = u[row] + change * (share * twist[row] - u[row])
        for j in range(len(q)):
            next_q[j] += h / 2 * (kept[j] + change * (share * wanted[j] - kept[j]) - v[j])
        goal = _advance(load(nodes.poses[k]), u, next_u, h)
        settled = _settle(chain, aim, goal, next_q, work, nodes.poses[k + 1])
        _joint_speeds(aim, next_u, work, next_v)
        if not (settled and _is_gentle(aim, q, v, next_q, next_v)):
            return k + 1, TOO_FAST if _speed(aim, v) > SLOW else SINGULAR

        nodes.rates[k + 1] = _rate(aim, gauge, next_v, work)
        progress += h / 2 * (nodes.rates[k] + nodes.rates[k + 1])
        for j in range(len(q)):
            braking = max(braking, abs(next_v[j]) / (RAMP_SHARE * aim.max_acceleration[j]))
        if progress >= aim.distance or k * h >= aim.hold + braking / 2:
            return k + 2, DONE
    return len(nodes.joints), DONE


@typed_entry
def advance(pose: Array2, first: Array1, last: Array1, time: float, result: Array2) -> None:
    """Fill in the pose after a `time` in which the twist goes evenly from `first` to `last`."""
    store(_advance(load(pose), first, last, time), result)


@routine
def _advance(pose: Frame, first: Array, last: Array, time: float) -> Frame:
    shift = scale(time / 2, add(_part(first, 0), _part(last, 0)))
    turn = scale(time / 2, add(_part(first, 3), _part(last, 3)))
    x, y, z = _turned(pose.x, turn), _turned(pose.y, turn), _turned(pose.z, turn)
    return Frame(x, y, z, add(pose.origin, shift))


@routine
def _turned(axis: Vector, turn: Vector) -> Vector:
    """Rodrigues' formula, for a rotation vector."""
    angle = max(norm(turn), 1e-100)
    once = cross(turn, axis)
    versed = 2 * (math.sin(angle / 2) / angle) ** 2
    return add(add(axis, scale(math.sin(angle) / angle, once)), scale(versed, cross(turn, once)))


@routine
def _part(twist: Array, row: int) -> Vector:
    return Vector(twist[row], twist[row + 1], twist[row + 2])


@routine
def _to_base(twist: Array, in_tool: bool, tool: Frame, result: Array) -> None:
    for row in range(0, 6, 3):
        part = rotate(tool, _part(twist, row)) if in_tool else _part(twist, row)
        result[row], result[row + 1], result[row + 2] = part


@routine
def _joint_speeds(aim: Aim, twist: Array, work: Workspace, result: Array) -> None:
    for row in range(6):
        work.error[row] = twist[row] * (aim.method.lever if row >= 3 else 1.0)
    least_squares(aim.method.damping, work)
    copy_into(result, work.step)


@routine
def _achieved(aim: Aim, row: int, speeds: Array, work: Workspace) -> float:
    """One row of the twist that these joint speeds give."""
    total = 0.0
    for j in range(len(speeds)):
        total += work.jacobian[row, j] * speeds[j]
    return total if row < 3 else total / max(aim.method.lever, 1e-100)


@routine
def _rate(aim: Aim, gauge: Array, speeds: Array, work: Workspace) -> float:
    total = 0.0
    for row in range(6):
        total += gauge[row] * _achieved(aim, row, speeds, work)
    return total


@routine
def _is_possible(aim: Aim, twist: Array, gauge: Array, speeds: Array, work: Workspace) -> bool:
    """Whether the tool's point can do just as asked, and a pure turn be within 45 degrees of it."""
    asked = missed = size = 0.0
    for row in range(6):
        asked += gauge[row] * twist[row]
        size += abs(twist[row])
        if row < 3:
            missed += abs(_achieved(aim, row, speeds, work) - twist[row])
    return missed < 1e-3 * size and _rate(aim, gauge, speeds, work) > asked / 2


@routine
def _speed(aim: Aim, speeds: Array) -> float:
    """The greatest share of its top speed that any joint has."""
    share = 0.0
    for j in range(len(speeds)):
        share = max(share, abs(speeds[j]) / aim.top_speed[j])
    return share


@routine
def _speed_share(aim: Aim, v: Array, kept: Array, wanted: Array) -> float:
    """How much of the wanted twist the joints' speeds and the curve of their path allow."""
    curve = 0.0
    for j in range(len(v)):
        curve = max(curve, abs(kept[j] - v[j]) / (aim.period * aim.max_acceleration[j]))
    allowed = SPEED_SHARE
    if curve > CURVE_SHARE / 100:  # that acceleration grows with the square of the speed
        allowed = min(allowed, _speed(aim, kept) * math.sqrt(CURVE_SHARE / curve))
    return min(aim.haste * allowed / _speed(aim, wanted), 1.0)


@routine
def _change_share(aim: Aim, v: Array, kept: Array, wanted: Array, share: float) -> float:
    """How much of the way from the present twist to the allowed one fits in a period."""
    change = 1.0
    for j in range(len(v)):
        gap = share * wanted[j] - kept[j]
        room = RAMP_SHARE * aim.max_acceleration[j] * aim.period
        room -= (kept[j] - v[j]) * math.copysign(1.0, gap)
        if abs(gap) * change > room:
            change = room / abs(gap) if room > 0 else 0.0
    return change


@routine
def _settle(chain: Record, aim: Aim, goal: Frame, q: Array, work: Workspace, pose: Array) -> bool:
    """Newton steps to the goal, which becomes `pose`. With under six joints, to its point alone."""
    for _ in range(aim.method.steps):
        actual = linearise(chain, aim.method, q, work)
        if len(q) < 6:
            goal = Frame(actual.x, actual.y, actual.z, goal.origin)
        turn = add(add(cross(actual.x, goal.x), cross(actual.y, goal.y)), cross(actual.z, goal.z))
        error = 0.0
        for axis in range(3):
            work.error[axis] = goal.origin[axis] - actual.origin[axis]
            work.error[3 + axis] = aim.method.lever * turn[axis] / 2
            error += abs(work.error[axis]) + abs(work.error[3 + axis])
        if error < TOLERANCE:
            store(goal, pose)
            return True
        least_squares(aim.method.damping, work)
        for j in range(len(q)):
            q[j] += work.step[j]
    return False


@routine
def _is_gentle(aim: Aim, q: Array, v: Array, next_q: Array, next_v: Array) -> bool:
    """Whether the cubic between two nodes keeps to the speeds and accelerations of a jog."""
    h, gentle = aim.period, True
    for j in range(len(q)):
        mean = (next_v[j] - v[j]) / h
        swing = 6 * ((next_q[j] - q[j]) / h - (v[j] + next_v[j]) / 2) / h
        gentle &= abs(mean) + abs(swing) <= MOST_SHARE * aim.max_acceleration[j]
        gentle &= abs(next_v[j]) <= max(aim.top_speed[j], abs(v[j]))
    return gentle
