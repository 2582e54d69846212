"""Free moves on MotionBenchMaker's problems, beside OMPL's RRTConnect.

    python benchmarks/free.py [BASELINE [JUDGED]]

We plan every problem. The baseline plans every BASELINE-th, and the figures are compared on those.
Coal judges each tick of every JUDGED-th motion. Times are the thread's own.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from planners import Judge, Robot, rrt_connect
from scipy.interpolate import CubicHermiteSpline
from scipy.spatial.transform import Rotation

from arm_description import load_arm
from arm_description.cell.bodies import Body, Shape
from arm_description.model import SETPOINT_PERIOD, Array
from arm_motion import MoveError, Plan, Planner
from arm_motion.free.route import free_path
from arm_motion.moves import FreeMove, Target
from arm_motion.paths.placements import MoveContext

PROBLEMS = Path(__file__).parents[2] / "shared/planning"
TICK = 0.001  # s
LIMITS = {"speed": 2.2, "acceleration": 10}  # the files have placeholders, or none
UP = np.array([0.0, 0.0, 1.0])
Value = TypeVar("Value")


class Problem(NamedTuple):
    name: str
    start: Array
    goal: Array
    bodies: list[Body]


class Result(NamedTuple):
    """Seconds, but for the length."""

    scene: float  # to prepare it
    path: float  # from the request to the shortened, smooth and verified path
    plan: float  # the whole of `Planner.plan`, which also times it
    length: float


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    began = time.thread_time()
    return work(), time.thread_time() - began


def lines(arm: str) -> Iterator[dict]:
    return map(json.loads, (PROBLEMS / arm / "problems.jsonl").read_text().splitlines())


def problems(arm: str, joints: tuple[str, ...]) -> Iterator[Problem]:
    for each in lines(arm):
        bodies = []
        for shape in each["shapes"]:
            pose = np.eye(4)
            pose[:3, :3], pose[:3, 3] = (
                Rotation.from_quat(shape["quat_xyzw"]).as_matrix(),
                shape["xyz"],
            )
            if "box" in shape:
                form = Shape("box", tuple(shape["box"]))
            else:
                length, radius = shape["cylinder"]
                form = Shape("cylinder", (2 * radius, 2 * radius, length))
            bodies.append(Body(shape["name"], form, pose))
        start, goal = (np.array([each[end][j] for j in joints], float) for end in ("start", "goal"))
        yield Problem(f"{each['scene']} {each['number']}", start, goal, bodies)


def prepare(arm: str) -> Planner:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "arm.yaml")
        urdf = PROBLEMS / arm / f"{arm}.urdf"
        joints = dict.fromkeys(next(lines(arm))["start"], LIMITS)
        units = {"length": "m", "angle": "rad"}
        content = {"format": 1, "units": units, "urdf": str(urdf), "floor": False, "joints": joints}
        file.write_text(json.dumps(content))
        return Planner(load_arm(file))


def solve(empty: Planner, problem: Problem) -> tuple[Result, Plan]:
    state = replace(empty.state, added=tuple(problem.bodies))
    planner, scene = timed(partial(empty.in_cell, state))
    move = FreeMove(Target(problem.goal))
    place = planner.kinematics, np.eye(4), planner.collisions, planner.tolerance
    path, searching = timed(partial(free_path, MoveContext(move, problem.start, *place), UP))
    plan, planning = timed(partial(planner.plan, problem.start, [move]))
    steps = np.diff(path.values(np.linspace(0.0, path.length, 2000)), axis=0)
    return Result(scene, searching, planning, np.linalg.norm(steps, axis=1).sum()), plan


def ticks(plan: Plan) -> Array:
    """The servo's commands: the cubics through the setpoints."""
    times = SETPOINT_PERIOD * np.arange(round(plan.duration / SETPOINT_PERIOD) + 1)
    return CubicHermiteSpline(times, *plan.sample(times)[:2])(np.arange(0.0, times[-1], TICK))


def spread(seconds: Array) -> str:
    median, high = 1000 * np.percentile(seconds, [50, 95])
    return f"median {median:.2f} ms, 95 % {high:.2f} ms"


def run(arm: str, baseline: int, judged: int) -> None:
    (planner, preparing), robot = (
        timed(partial(prepare, arm)),
        Robot(PROBLEMS / arm / f"{arm}.urdf"),
    )
    valid, results, beside, theirs, checked, touching = 0, [], [], [], 0, 0
    rng = np.random.default_rng(0)
    for problem in problems(arm, planner.model.joint_names):
        judge = Judge(robot, problem.bodies)
        if not (judge.is_free(problem.start) and judge.is_free(problem.goal)):
            continue
        valid += 1
        try:
            result, plan = solve(planner, problem)
        except MoveError as error:
            print(f"  {problem.name}: {error}")
            continue
        results.append(result)
        if valid % judged == 0:
            rows = ticks(plan)
            checked, touching = checked + len(rows), touching + judge.count_contacts(rows)
            anywhere = rng.uniform(planner.model.lower, planner.model.upper, (5, rows.shape[1]))
            assert judge.count_contacts(anywhere) == sum(not judge.is_free(q) for q in anywhere)
        if valid % baseline == 0:
            beside.append(result)
            theirs.append(rrt_connect(judge, problem.start, problem.goal))

    scene, path, whole, length = np.transpose(results)
    print(f"{arm}: {len(results)} of {valid} valid problems solved. Target: all.")
    print(f"  Coal finds contact at {touching} of {checked} ticks. Target: 0.")
    print(f"  To load and prepare the arm: {preparing:.1f} s. Target: 10. A scene: {spread(scene)}")
    print(f"  The path: {spread(path)}, most {1000 * path.max():.0f} ms; {length.mean():.2f} rad")
    print(f"  The path and its timing: {spread(whole)}")
    _, path, whole, length = np.transpose(beside)
    searching, in_all, their_length = np.transpose(theirs)
    both = np.isfinite(their_length)
    print(f"  On {len(both)} of them, RRTConnect solves {both.sum()}: {spread(searching)}")
    print(f"    with simplification: {spread(in_all)}; our path: {spread(path)}")
    for name, slow, fast in (
        ("our path against its simplified one", in_all, path),
        ("our path against its search alone", searching, path),
        ("our timed plan against its simplified path", in_all, whole),
    ):
        median, high = np.percentile(slow, [50, 95]) / np.percentile(fast, [50, 95])
        print(f"    {name}: {median:.0f} and {high:.0f} times as fast. Targets: 30 and 10.")
    print(f"    length {length[both].mean():.2f} rad. Target: its {their_length[both].mean():.2f}.")


def main(baseline: int = 10, judged: int = 1) -> None:
    if not PROBLEMS.is_dir():
        print(f"Skipped: the problems are not in {PROBLEMS}.")
        return
    Planner(load_arm("simple3")).warm_up()  # compiling is done once for all arms
    for arm in ("panda", "ur5"):
        run(arm, baseline, judged)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
