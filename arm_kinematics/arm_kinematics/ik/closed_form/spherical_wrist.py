"""The usual industrial arm: axes 2 and 3 are parallel, and axes 4, 5 and 6 meet in a point.

The wrist cannot move that point, so the first three joints place it, and the last three then turn
the tool. An arm of three joints is the first half alone.
"""

import math

from arm_description.model import Array
from arm_kinematics.ik.closed_form.branches import (
    ELBOW,
    SHOULDER,
    WRIST,
    keep,
    keep_angles,
    keep_fit,
    pair,
    poses_of,
    sign_of,
    to_positions,
    triple,
)
from arm_kinematics.ik.closed_form.geometry import angle, seed_angle
from arm_kinematics.ik.closed_form.subproblems import (
    Fit,
    elbow,
    in_turn,
    into_next,
    shoulder,
    wrist,
)
from arm_kinematics.kernels.compiled import Record, routine, use_widest_vectors
from arm_kinematics.kernels.trig import Angle, minus, plus, wrap

_SQUARE = 1e-13  # rad: a twist this near a right angle is one, but for rounding


@routine
def solve_spherical_wrist(arm: Record, seed: Array, free: float, block: Record) -> None:
    seed1, seed2 = seed_angle(arm, seed, 0), seed_angle(arm, seed, 1)
    seed4 = seed_angle(arm, seed, 3)
    square, halfway = abs(arm.alpha4[0]) + abs(arm.alpha5[0]) < _SQUARE, block.halfway
    for facing in (0, SHOULDER):
        _face_centre(arm, facing, seed1, free, block.goals, halfway)
        for branch in (facing, facing | ELBOW):
            _reach_centre(arm, branch, seed2, free, halfway)
            plain, flipped = block.answers[branch], block.answers[branch | WRIST]
            _turn_tool(arm, branch, seed4, free, halfway, plain)
            if square:
                _flip_wrist(arm, free, halfway, plain, flipped)
            else:
                _turn_tool(arm, branch | WRIST, seed4, free, halfway, flipped)


@routine
def solve_three_joints(arm: Record, seed: Array, free: float, block: Record) -> None:
    seed1, seed2, halfway = seed_angle(arm, seed, 0), seed_angle(arm, seed, 1), block.halfway
    for facing in (0, SHOULDER):
        _face_centre(arm, facing, seed1, free, block.goals, halfway)
        for branch in (facing, facing | ELBOW):
            _reach_centre(arm, branch, seed2, free, halfway)
            for i in poses_of(halfway.q):
                keep(block.answers[branch].q, i, triple(halfway.q, i))
                keep_fit(arm, block.answers[branch], i, Fit(*pair(halfway.fit, i)))


@routine
def _face_centre(
    arm: Record, branch: int, seed1: Angle, free: float, goals: Record, out: Record
) -> None:
    """Joint 1 turns the arm's plane onto the centre."""
    alpha1, front = angle(arm.alpha1), sign_of(branch, SHOULDER)
    use_widest_vectors()
    for i in poses_of(out.q):
        centre = triple(goals.centre, i)
        theta1, faced = shoulder(centre, alpha1, arm.lateral, front, seed1, free)

        keep_angles(out, i, 0, (theta1,))
        keep(out.shoulder_fit, i, faced)
        x, y, _ = into_next(centre, theta1, alpha1)
        keep(out.in_plane, i, (x - arm.a1, y))
        keep(out.x_in_1, i, into_next(triple(goals.x, i), theta1, alpha1))
        keep(out.z_in_1, i, into_next(triple(goals.z, i), theta1, alpha1))
    to_positions(arm, out, range(1), out.q)


@routine
def _reach_centre(arm: Record, branch: int, seed2: Angle, free: float, halfway: Record) -> None:
    """Joints 2 and 3 reach for it within that plane."""
    alpha3, up = angle(arm.alpha3), sign_of(branch, ELBOW)
    upper, fore, forearm_angle = arm.a2, arm.forearm, angle(arm.forearm_angle)
    use_widest_vectors()
    for i in poses_of(halfway.q):
        x, y = pair(halfway.in_plane, i)
        theta2, bend, reached = elbow(x, y, upper, fore, up, seed2, free)
        theta3 = minus(bend, forearm_angle)

        keep_angles(halfway, i, 1, (theta2, theta3))
        keep(halfway.fit, i, in_turn(Fit(*pair(halfway.shoulder_fit, i)), reached))
        theta23 = plus(theta2, theta3)
        keep(halfway.x_in_3, i, into_next(triple(halfway.x_in_1, i), theta23, alpha3))
        keep(halfway.z_in_3, i, into_next(triple(halfway.z_in_1, i), theta23, alpha3))
    to_positions(arm, halfway, range(1, 3), halfway.q)


@routine
def _turn_tool(
    arm: Record, branch: int, seed4: Angle, free: float, placed: Record, out: Record
) -> None:
    """Joints 4 to 6."""
    alpha4, alpha5, flip = angle(arm.alpha4), angle(arm.alpha5), sign_of(branch, WRIST)
    use_widest_vectors()
    for i in poses_of(out.q):
        x, z = triple(placed.x_in_3, i), triple(placed.z_in_3, i)
        theta4, theta5, theta6, turned = wrist(x, z, alpha4, alpha5, flip, seed4, free)

        keep(out.q, i, triple(placed.q, i))
        keep_angles(placed, i, 3, (theta4, theta5, theta6))
        keep_fit(arm, out, i, in_turn(Fit(*pair(placed.fit, i)), turned))
    to_positions(arm, placed, range(3, 6), out.q)


@routine
def _flip_wrist(arm: Record, free: float, placed: Record, plain: Record, out: Record) -> None:
    """The other answer of a wrist with right angles: theta4 + pi, -theta5, theta6 + pi."""
    level = -arm.sense[4] * arm.offset[4]  # the position of joint 5 at theta5 = 0
    use_widest_vectors()
    for i in poses_of(out.q):
        q4, q5, q6 = plain.q[3, i], plain.q[4, i], plain.q[5, i]
        x, y = pair(placed.z_in_3, i)
        if x * x + y * y >= free * free:  # or else both keep the seed's theta4
            q4, q5, q6 = wrap(q4 + math.pi), wrap(2 * level - q5), wrap(q6 + math.pi)
        q1, q2, q3 = triple(plain.q, i)
        keep(out.q, i, (q1, q2, q3, q4, q5, q6))
        out.margin[i], out.delicate[i] = plain.margin[i], plain.delicate[i]
