"""Calls whose answers must be the same in many threads as in one."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from arm_analysis import Recorder, RunDatabase, render_report
from arm_kinematics import Box
from arm_motion import JointJog, LineMove, ToolJog, ViaMove
from arm_motion.jog import Jogger
from arm_motion.programs import parse_program
from support.arms import configurations
from support.controller import simulated
from support.heap import allocating
from support.kinematics import kinematics
from support.motion import planner_for, pose

LOOP = """
format: 1
steps:
  - repeat:
      times: 10000
      steps:
        - move_line: {to: {xyz: [400, 100, 350], rpy: [180, 0, 0]}}
        - move_line: {to: {xyz: [400, -100, 350], rpy: [180, 0, 0]}}
"""


def race(calls, runs):
    """Make each call alone, then `runs` times in four threads beside one that allocates."""
    expected = [call() for call in calls]

    def check(i):
        np.testing.assert_equal(calls[i](), expected[i])

    order = np.random.default_rng(0).permutation(runs * len(calls)) % len(calls)
    with allocating(), ThreadPoolExecutor(4) as pool:
        list(pool.map(check, order))


def race_kinematics(names, runs):
    for name in names:
        race(_kinematic_calls(kinematics(name)), runs)


def _kinematic_calls(kin):
    q = configurations(kin.model, 3001)
    poses = np.array([kin.fk(row) for row in (q[0], q[1], 0 * q[0])])  # the last is singular
    return [
        lambda: kin.fk(q),
        lambda: kin.jacobian(q[:300]),
        lambda: kin.ik_batch(poses),
        lambda: kin.ik(poses[0], q[0] + 0.01, position_only=True),
        lambda: _refusal(kin, pose([9000, 0, 0])),
    ]


def _refusal(kin, far):
    try:
        return kin.ik(far)
    except Exception as error:
        return str(error)


def race_motion(runs):
    planner = planner_for("industrial6").with_obstacles([Box("post", [0.1] * 3, pose([500, 0, 0]))])
    home, jogger, times = planner.model.home, Jogger(planner), np.linspace(0, 2, 50)
    corner = [LineMove(pose([400, 100, 350]), blend=0.02), LineMove(pose([300, 100, 300]))]
    q = configurations(planner.model, 20)
    race(
        [
            lambda: planner.plan(home, corner).sample(times),
            lambda: planner.plan(home, [ViaMove([home + 0.2, home - 0.1])]).sample(times),
            lambda: jogger.plan(ToolJog((0, 0.1, 0), step=0.02), (home, 0 * home)).sample(times),
            lambda: jogger.plan(JointJog([0.2] * 6), (home, 0 * home)).sample(times),
            lambda: [planner.collisions.contact(row) for row in q],
        ],
        runs,
    )


def open_reports(folder, count):
    """Of one finished run, while the arm loops and its recorder writes."""
    path, enough = Path(folder, "runs.db"), threading.Event()

    def report():
        with RunDatabase(path) as database:
            return render_report(database, [database.find("first")])

    with simulated() as arm, Recorder(arm, path, name="first"):
        arm.move_line(pose([400, 100, 350]))
        arm.sleep(0.1)
        job = arm.run(parse_program(LOOP, "loop"), wait=False)
        arm.sleep(0.6)

        def loop():
            while not enough.is_set():
                arm.sleep(0.01)

        with ThreadPoolExecutor(1) as pool:
            looping, began = pool.submit(loop), arm.status.time
            try:
                race([report], count)
            finally:
                enough.set()
            looping.result()
        assert not job.done and arm.status.time > began
