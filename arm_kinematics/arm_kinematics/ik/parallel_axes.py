"""The Universal Robots layout: axes 2, 3 and 4 are parallel, and axes 5 and 6 meet in a point.

That point keeps its distance from the arm's plane, which gives joint 1. For the orientation the
parallel joints act as one, so their sum and joints 5 and 6 form a wrist. The sum then says where
axis 4 must be, and joints 2 and 3 reach for it.
"""

from arm_description.model import Array
from arm_kinematics.compiled import Record, routine
from arm_kinematics.ik.geometry import (
    angle,
    last_frame,
    put,
    put_fit,
    seed_angle,
    sign_of,
    theta_of,
)
from arm_kinematics.ik.subproblems import elbow, in_turn, into_next, shoulder, wrist
from arm_kinematics.spatial import Frame
from arm_kinematics.trig import Angle, from_radians, minus, plus


@routine
def solve_parallel_axes(arm: Record, goal: Frame, seed: Array, free: float, out: Record) -> None:
    x, _, z, centre = last_frame(arm, goal)
    seed1, seed2 = seed_angle(arm, seed, 0), seed_angle(arm, seed, 1)
    seed234 = from_radians(theta_of(arm, seed, 1) + theta_of(arm, seed, 2) + theta_of(arm, seed, 3))
    alpha1, alpha4, alpha5 = angle(arm.alpha1), angle(arm.alpha4), angle(arm.alpha5)
    axis4_to_centre = Angle(arm.a4, -alpha4.sin * arm.d5)  # in the plane, at theta234 = 0

    for branch in range(arm.branches):  # the compiler solves all eight at once
        theta1, faced = shoulder(centre, alpha1, arm.lateral, sign_of(branch, 0), seed1, free)
        x_in_1, z_in_1 = into_next(x, theta1, alpha1), into_next(z, theta1, alpha1)
        theta234, theta5, theta6, turned = wrist(
            x_in_1, z_in_1, alpha4, alpha5, sign_of(branch, 2), seed234, free
        )
        centre_in_1 = into_next(centre, theta1, alpha1)
        last_x, last_y = plus(axis4_to_centre, theta234)
        axis4_x, axis4_y = centre_in_1.x - arm.a1 - last_x, centre_in_1.y - last_y
        theta2, theta3, reached = elbow(
            axis4_x, axis4_y, arm.a2, arm.forearm, sign_of(branch, 1), seed2, free
        )
        put(arm, out, branch, 0, theta1)
        put(arm, out, branch, 1, theta2)
        put(arm, out, branch, 2, theta3)
        put(arm, out, branch, 3, minus(theta234, plus(theta2, theta3)))
        put(arm, out, branch, 4, theta5)
        put(arm, out, branch, 5, theta6)
        put_fit(arm, out, branch, in_turn(in_turn(faced, turned), reached))
