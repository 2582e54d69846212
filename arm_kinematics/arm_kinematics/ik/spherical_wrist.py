"""The usual industrial arm: axes 2 and 3 are parallel, and axes 4, 5 and 6 meet in a point.

The wrist cannot move that point, so the first three joints place it, and the last three then turn
the tool. An arm of three joints is the first half alone.
"""

from arm_description.model import Array
from arm_kinematics.compiled import Record, formula, routine
from arm_kinematics.ik.geometry import angle, last_frame, put, put_fit, seed_angle, sign_of
from arm_kinematics.ik.subproblems import Fit, elbow, in_turn, into_next, shoulder, wrist
from arm_kinematics.spatial import Frame, Vector
from arm_kinematics.trig import Angle, minus, plus


@formula
def place_centre(
    arm: Record, centre: Vector, branch: int, seed1: Angle, seed2: Angle, free: float
) -> tuple[Angle, Angle, Angle, Fit]:
    """Theta 1 to 3, and their fit: turn the arm's plane onto `centre`, then reach within it."""
    alpha1 = angle(arm.alpha1)
    theta1, turned = shoulder(centre, alpha1, arm.lateral, sign_of(branch, 0), seed1, free)
    x, y, _ = into_next(centre, theta1, alpha1)
    theta2, bend, reached = elbow(
        x - arm.a1, y, arm.a2, arm.forearm, sign_of(branch, 1), seed2, free
    )
    return theta1, theta2, minus(bend, angle(arm.forearm_angle)), in_turn(turned, reached)


@routine
def solve_spherical_wrist(arm: Record, goal: Frame, seed: Array, free: float, out: Record) -> None:
    x, _, z, centre = last_frame(arm, goal)
    seed1, seed2, seed4 = (
        seed_angle(arm, seed, 0),
        seed_angle(arm, seed, 1),
        seed_angle(arm, seed, 3),
    )
    alpha1, alpha3 = angle(arm.alpha1), angle(arm.alpha3)
    alpha4, alpha5 = angle(arm.alpha4), angle(arm.alpha5)

    for branch in range(arm.branches):  # the compiler solves all eight at once
        theta1, theta2, theta3, placed = place_centre(arm, centre, branch, seed1, seed2, free)
        theta23 = plus(theta2, theta3)
        x_in_3 = into_next(into_next(x, theta1, alpha1), theta23, alpha3)
        z_in_3 = into_next(into_next(z, theta1, alpha1), theta23, alpha3)
        theta4, theta5, theta6, turned = wrist(
            x_in_3, z_in_3, alpha4, alpha5, sign_of(branch, 2), seed4, free
        )
        put(arm, out, branch, 0, theta1)
        put(arm, out, branch, 1, theta2)
        put(arm, out, branch, 2, theta3)
        put(arm, out, branch, 3, theta4)
        put(arm, out, branch, 4, theta5)
        put(arm, out, branch, 5, theta6)
        put_fit(arm, out, branch, in_turn(placed, turned))


@routine
def solve_three_joints(arm: Record, goal: Frame, seed: Array, free: float, out: Record) -> None:
    tip = last_frame(arm, goal).origin
    seed1, seed2 = seed_angle(arm, seed, 0), seed_angle(arm, seed, 1)
    for branch in range(arm.branches):
        theta1, theta2, theta3, placed = place_centre(arm, tip, branch, seed1, seed2, free)
        put(arm, out, branch, 0, theta1)
        put(arm, out, branch, 1, theta2)
        put(arm, out, branch, 2, theta3)
        put_fit(arm, out, branch, placed)
