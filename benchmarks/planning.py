"""What planning costs, and how close its timing is to the optimum.

Times are of this thread, the best of several runs. Every plan includes its collision checks.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import ruckig
import toppra
from rich.console import Console
from rich.table import Table

from arm_description import load_arm
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_kinematics import Box
from arm_motion import ArcMove, JointMove, LineMove, Move, MoveError, Plan, Planner


def cost(job: Callable[[], object], runs: int) -> float:
    """The least time that a job takes, in seconds."""
    times = []
    for _ in range(runs):
        started = time.thread_time()
        job()
        times.append(time.thread_time() - started)
    return min(times)


def down(x: float, y: float, z: float) -> Array:
    """A pose in millimetres, with the tool pointing down."""
    return pose_from_rpy(np.array([x, y, z]) / 1000, rpy=[np.pi, 0, 0])


def program(steps: int, blend: float) -> list[Move]:
    """Laps of a joint move, three lines and an arc, each lap in a slightly different place."""
    moves: list[Move] = []
    for x in np.random.default_rng(0).uniform(380, 420, steps // 5):
        moves += [
            JointMove(down(x, -100, 400), 0.5, blend=blend),
            LineMove(down(x, -100, 320), 0.25, blend=blend),
            LineMove(down(x - 40, 0, 320), 0.25, blend=blend),
            ArcMove(down(x, 40, 320), down(x, 100, 320), 0.1, blend=blend),
            LineMove(down(x, 100, 400), 0.25, blend=blend),
        ]
    return moves


def costs(planner: Planner, table: Table) -> None:
    """A line, sampling, and long programs."""
    start = planner.kinematics.ik(down(400, -150, 350))
    line = partial(planner.plan, start, [LineMove(down(400, 150, 350))])
    table.add_row("Plan a 300 mm line", f"{1000 * cost(line, 20):.2f} ms", "under 20 ms")
    chunk = partial(line().sample, 0.5 + 0.004 * np.arange(25))
    table.add_row("Sample 25 setpoints", f"{1e6 * cost(chunk, 200):.0f} us", "")
    for name, blend in (("unblended", 0.0), ("blended", 0.01)):
        short, long = (partial(planner.plan, start, program(n, blend)) for n in (1000, 10_000))
        taken = cost(short, 2)
        share = f"{taken:.2f} s, {100 * taken / short().duration:.2f} % of its duration"
        table.add_row(f"Plan 1,000 moves, {name}", share, "under 1 %")
        table.add_row("  10,000 moves", f"{cost(long, 1) / taken:.1f} times that", "about 10")


def against_ruckig(planner: Planner, plan: Plan) -> float:
    """A joint move's duration over Ruckig's on the same straight path."""
    model = planner.model
    step = np.abs(plan.end - model.home)
    problem, answer = ruckig.InputParameter(1), ruckig.Trajectory(1)
    problem.current_position, problem.target_position = [0.0], [1.0]
    problem.max_velocity = [(model.max_velocity / step).min()]
    problem.max_acceleration = [(model.max_acceleration / step).min()]
    problem.max_jerk = [(model.max_jerk / step).min()]
    ruckig.Ruckig(1).calculate(problem, answer)
    return plan.duration / answer.duration


def against_toppra(planner: Planner, plan: Plan) -> float:
    """A line's duration, less two jerk ramps, over toppra's with no jerk limit."""
    model = planner.model
    joints = plan.sample(np.linspace(0.05, plan.duration - 0.05, 150))[0]
    joints = np.vstack([model.home, joints, plan.end])
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(joints, axis=0), axis=1)))
    limits = [
        toppra.constraint.JointVelocityConstraint(model.max_velocity),
        toppra.constraint.JointAccelerationConstraint(model.max_acceleration),
    ]
    grid = np.linspace(0, along[-1], 500)
    solver = toppra.algorithm.TOPPRA(limits, toppra.SplineInterpolator(along, joints), grid)
    rates = solver.compute_parameterization(0, 0)[1]
    ramp = (model.max_acceleration / model.max_jerk).max()
    return (plan.duration - 2 * ramp) / (2 * np.diff(grid) / (rates[1:] + rates[:-1])).sum()


def durations(planner: Planner, table: Table) -> None:
    """The worst ratio over random moves from home."""
    home, rng = planner.model.home, np.random.default_rng(0)
    goals = [home + size * rng.normal(size=len(home)) for size in np.geomspace(0.01, 1.0, 100)]
    joint_moves = [JointMove(goal) for goal in goals]
    lines = [LineMove(planner.tool_pose(goal), np.inf) for goal in goals]
    for name, moves, ratio, target in (
        ("Joint move / Ruckig", joint_moves, against_ruckig, "at most 1.01"),
        ("(Fastest line - 2 ramps) / toppra", lines, against_toppra, "at most 1.15"),
    ):
        ratios = []
        for move in moves:
            with suppress(MoveError):  # out of range, or into something
                ratios.append(ratio(planner, planner.plan(home, [move])))
        table.add_row(name, f"{max(ratios):.4f}, the worst of {len(ratios)}", target)


def main() -> None:
    """Print the table."""
    bench = Box("table", np.array([0.6, 0.8, 0.02]), pose_from_rpy([0.55, 0, 0.1]))
    planner = Planner(load_arm("industrial6"), [bench])
    planner.warm_up()
    table = Table("industrial6 over a table", "Measured", "Target")
    costs(planner, table)
    durations(planner, table)
    Console().print(table)


if __name__ == "__main__":
    main()
