"""Lines at top speed, against toppra's optimum with no jerk limit."""

from contextlib import suppress

import numpy as np
import pytest
import toppra
from scipy.spatial.transform import Rotation, Slerp

from arm_motion import LineMove, MoveError
from support.motion import planner_for, tool_trace


def toppra_duration(planner, start, goal):
    """toppra's optimum on the same line, whose joint path is found here by plain IK."""
    model, first = planner.model, planner.tool_pose(start)
    along = np.linspace(0, 1, 100) ** 2  # closest at the start, which may be nearly singular
    turns = Slerp([0, 1], Rotation.from_matrix([first[:3, :3], goal[:3, :3]]))(along)
    joints = [start]
    for x, turn in zip(along[1:], turns[1:].as_matrix(), strict=True):
        place = (1 - x) * first + x * goal
        place[:3, :3] = turn
        joints.append(planner.kinematics.ik(place, joints[-1]))
    limits = [
        toppra.constraint.JointVelocityConstraint(model.max_velocity),
        toppra.constraint.JointAccelerationConstraint(model.max_acceleration),
    ]
    # Over the joints' travel: toppra's tolerances are absolute, and suit rates of about 1.
    travel = np.append(0, np.linalg.norm(np.diff(joints, axis=0), axis=1).cumsum())
    path = toppra.SplineInterpolator(travel, joints)
    grid = np.linspace(0, travel[-1], 400)
    rates = toppra.algorithm.TOPPRA(limits, path, grid).compute_parameterization(0, 0)[1]
    return (2 * np.diff(grid) / (rates[1:] + rates[:-1])).sum()


def assert_nearly_optimal(planner, start, joints):
    model, goal = planner.model, planner.tool_pose(joints)
    plan = planner.plan(start, [LineMove(goal, np.inf)])
    tool_trace(planner, plan)
    optimum = toppra_duration(planner, start, goal)
    ramp = (model.max_acceleration / model.max_jerk).max()
    assert optimum < plan.duration < 1.15 * optimum + 2 * ramp


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3", "ur5"])
def test_a_line_at_top_speed_is_close_to_toppras_optimum(name):
    planner, rng = planner_for(name), np.random.default_rng(1)
    home, compared = planner.model.home, 0
    for size in np.geomspace(0.02, 0.7, 16):
        with suppress(MoveError):
            assert_nearly_optimal(planner, home, home + size * rng.normal(size=len(home)))
            compared += 1
    assert compared >= 10


@pytest.mark.parametrize(
    ("start", "end"),
    [
        (
            [-2.578, -2.386, -0.226, 0.009, -0.019, -0.59],
            [-2.3, -2.35, -0.39, -0.12, -0.03, -0.22],
        ),
        ([2.354, -1.299, -1.607, 2.296, 0.076, -4.69], [2.348, -1.306, -1.6, 2.316, 0.165, -4.62]),
    ],
    ids=["wrist", "elbow"],
)
def test_it_is_as_close_beside_a_singularity(start, end):
    assert_nearly_optimal(planner_for("desktop6"), np.array(start), np.array(end))
