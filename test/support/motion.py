"""Planners, random moves and independent geometry for the tests of motion."""

from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from arm_motion import (
    ArcMove,
    CircleMove,
    JointMove,
    LineMove,
    MoveError,
    Planner,
    SplineMove,
    Target,
    ViaMove,
)
from support.arms import arm
from support.servo import assert_within_limits

SCARA = """
<robot name="scara">
  <link name="base"/><link name="upper"/><link name="fore"/><link name="quill"/><link name="tool0"/>
  <joint name="shoulder" type="revolute"><parent link="base"/><child link="upper"/>
    <origin xyz="0 0 0.4"/><axis xyz="0 0 1"/>
    <limit lower="-2.4" upper="2.4" velocity="4" effort="80"/></joint>
  <joint name="elbow" type="revolute"><parent link="upper"/><child link="fore"/>
    <origin xyz="0.3 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" velocity="6" effort="40"/></joint>
  <joint name="lift" type="prismatic"><parent link="fore"/><child link="quill"/>
    <origin xyz="0.25 0 0"/><axis xyz="0 0 -1"/>
    <limit lower="0" upper="0.2" velocity="0.8" effort="200"/></joint>
  <joint name="roll" type="continuous"><parent link="quill"/><child link="tool0"/>
    <origin xyz="0 0 -0.05"/><axis xyz="0 0 1"/><limit velocity="12" effort="5"/></joint>
</robot>
"""


@cache
def planner_for(name):
    """The planner of a bundled or real arm, with no obstacles."""
    return Planner(arm(name))


def pose(xyz_mm, rpy_deg=(180, 0, 0)):
    """A pose as people type it. By default the tool points down."""
    result = np.eye(4)
    result[:3, :3] = Rotation.from_euler("xyz", rpy_deg, degrees=True).as_matrix()
    result[:3, 3] = np.array(xyz_mm) / 1000
    return result


def angle_between(first, second):
    """Between the orientations of poses, or of stacks of them."""
    change = np.swapaxes(first[..., :3, :3], -1, -2) @ second[..., :3, :3]
    return Rotation.from_matrix(change).magnitude()


def tool_trace(planner, plan, tool=None):
    """The tool's poses and speeds at 1 kHz, once the plan has been found within every limit."""
    signal = assert_within_limits(planner.model, plan)
    poses = planner.tool_pose(signal.positions, tool)
    return poses, np.linalg.norm(np.gradient(poses[:, :3, 3], signal.times, axis=0), axis=1)


def distance_to_line(points, start, end):
    """From each point to the straight segment."""
    along = np.clip((points - start) @ (end - start) / ((end - start) @ (end - start)), 0, 1)
    return np.linalg.norm(points - start - np.outer(along, end - start), axis=1)


def distance_to_circle(points, first, second, third):
    """From each point to the circle through three points."""
    normal = np.cross(second - first, third - first)
    normal /= np.linalg.norm(normal)
    planes = np.array([2 * (second - first), 2 * (third - first), normal])
    sides = [second @ second - first @ first, third @ third - first @ first, normal @ first]
    centre = np.linalg.solve(planes, sides)
    height = (points - centre) @ normal
    radius = np.linalg.norm(points - centre - np.outer(height, normal), axis=1)
    return np.hypot(height, radius - np.linalg.norm(first - centre))


def random_move(planner, start, rng, kinds=6, blends=True):
    """A move of any kind, from a hair's breadth to half a radian long. It may well be refused."""
    model, size = planner.model, 10 ** rng.uniform(-2.5, 0.3)

    def joints():
        step = 0.3 * size * rng.normal(size=len(start)) * np.where(model.prismatic, 0.2, 1)
        return np.clip(start + step + 0.2 * size * (model.home - start), model.lower, model.upper)

    def place():
        return planner.kinematics.fk(joints())

    options = {
        "blend": rng.choice([0, 0, 0.0003, 0.003, 0.02, 0.5]) if blends else 0,
        "acceleration": rng.choice([1, 1, 0.3]),
        "duration": rng.uniform(0.05, 1.5) if rng.random() < 0.15 else None,
    }
    speed, share = rng.choice([0.05, 0.25, 1.0, np.inf]), rng.choice([0.3, 1.0])
    match rng.integers(kinds):
        case 0:
            return LineMove(place(), speed, **options)
        case 1:
            return ArcMove(place(), place(), speed, **options)
        case 2:
            return SplineMove([place() for _ in range(3)], speed, **options)
        case 3:
            centre, angle = 0.02 * size * rng.normal(size=3), rng.uniform(-8, 8)
            return CircleMove(centre, rng.normal(size=3), angle, speed, relative="frame", **options)
        case 4:
            profile = rng.choice(["jerk_limited", "parabolic", "cubic", "quintic"])
            return JointMove(joints(), share, profile, **options)
    points = [Target(joints=joints()) for _ in range(rng.integers(1, 5))]
    return ViaMove(points, share, rng.choice(["parabolic", "cubic", "bspline"]), **options)


def random_program(planner, rng, length, **options):
    """Moves that can be made one after another from home, each with the joints it starts at."""
    start, steps = planner.model.home, []
    for _ in range(4 * length):
        move = random_move(planner, start, rng, **options)
        try:
            end = planner.plan(start, [move]).end
        except MoveError:
            continue
        steps.append((start, move))
        start = end
        if len(steps) == length:
            return steps
    raise AssertionError("most random moves were refused")
