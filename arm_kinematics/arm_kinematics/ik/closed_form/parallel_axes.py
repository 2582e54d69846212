"""The Universal Robots layout: axes 2, 3 and 4 are parallel, and axes 5 and 6 meet in a point.

That point keeps its distance from the arm's plane, which gives joint 1. For the orientation the
parallel joints act as one, so their sum and joints 5 and 6 form a wrist. The sum then says where
axis 4 must be, and joints 2 and 3 reach for it.
"""

from arm_description.model import Array
from arm_kinematics.ik.closed_form.branches import (
    ELBOW,
    SHOULDER,
    WRIST,
    keep,
    keep_fit,
    pair,
    poses_of,
    sign_of,
    triple,
)
from arm_kinematics.ik.closed_form.geometry import angle, position, seed_angle, theta_of
from arm_kinematics.ik.closed_form.subproblems import (
    Fit,
    elbow,
    in_turn,
    into_next,
    shoulder,
    wrist,
)
from arm_kinematics.kernels.compiled import Record, routine, use_widest_vectors
from arm_kinematics.kernels.trig import Angle, from_radians, minus, plus


@routine
def solve_parallel_axes(arm: Record, seed: Array, free: float, block: Record) -> None:
    seed234 = from_radians(theta_of(arm, seed, 1) + theta_of(arm, seed, 2) + theta_of(arm, seed, 3))
    seeds, seed2 = (seed_angle(arm, seed, 0), seed234), seed_angle(arm, seed, 1)
    for turning in (0, SHOULDER, WRIST, SHOULDER | WRIST):
        _turn_tool(arm, turning, seeds, free, block.goals, block.halfway)
        for branch in (turning, turning | ELBOW):
            _reach_axis4(arm, branch, seed2, free, block.halfway, block.answers[branch])


@routine
def _turn_tool(
    arm: Record, branch: int, seeds: tuple[Angle, Angle], free: float, goals: Record, out: Record
) -> None:
    """Joints 1, 5 and 6, and the sum of the parallel ones."""
    alpha1, alpha4, alpha5 = angle(arm.alpha1), angle(arm.alpha4), angle(arm.alpha5)
    axis4_to_centre = Angle(arm.a4, -alpha4.sin * arm.d5)  # in the plane, at theta234 = 0
    front, flip = sign_of(branch, SHOULDER), sign_of(branch, WRIST)
    use_widest_vectors()
    for i in poses_of(out.q):
        centre = triple(goals.centre, i)
        theta1, faced = shoulder(centre, alpha1, arm.lateral, front, seeds[0], free)
        x = into_next(triple(goals.x, i), theta1, alpha1)
        z = into_next(triple(goals.z, i), theta1, alpha1)
        theta234, theta5, theta6, turned = wrist(x, z, alpha4, alpha5, flip, seeds[1], free)

        q = position(arm, 0, theta1), position(arm, 4, theta5), position(arm, 5, theta6)
        keep(out.q, i, q)
        keep(out.fit, i, in_turn(faced, turned))
        keep(out.theta234, i, theta234)
        centre_x, centre_y, _ = into_next(centre, theta1, alpha1)
        last_x, last_y = plus(axis4_to_centre, theta234)
        keep(out.in_plane, i, (centre_x - arm.a1 - last_x, centre_y - last_y))


@routine
def _reach_axis4(
    arm: Record, branch: int, seed2: Angle, free: float, turned: Record, out: Record
) -> None:
    """Joints 2 and 3, and joint 4 for the rest of the sum."""
    up = sign_of(branch, ELBOW)
    use_widest_vectors()
    for i in poses_of(out.q):
        x, y = pair(turned.in_plane, i)
        theta2, theta3, reached = elbow(x, y, arm.a2, arm.forearm, up, seed2, free)
        theta4 = minus(Angle(*pair(turned.theta234, i)), plus(theta2, theta3))

        q1, q5, q6 = triple(turned.q, i)
        q2, q3, q4 = position(arm, 1, theta2), position(arm, 2, theta3), position(arm, 3, theta4)
        keep(out.q, i, (q1, q2, q3, q4, q5, q6))
        keep_fit(arm, out, i, in_turn(Fit(*pair(turned.fit, i)), reached))
