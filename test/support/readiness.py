"""Use an arm in every way after its warm-up, and watch for a compiler, a cache or an import."""

import sys
import tempfile
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numba.core.dispatcher import Dispatcher

from arm_analysis import RunDatabase, Summary, render_report
from arm_analysis.runs import chunks
from arm_controller import Telemetry
from arm_description import ArmError
from arm_kinematics import Box, Kinematics
from arm_motion import JointJog, JointMove, LineMove, Planner, Target, ToolJog, smooth_recording
from arm_motion.jog import Jogger
from arm_motion.programs import parse_program, plan_program
from support.arms import arm, configurations
from support.geometries import random_pose
from support.motion import random_move
from support.programs import random_program

_RANDOM = np.random.default_rng(0)


@contextmanager
def nothing_loads():
    """A dispatcher gains a signature through `add_overload`, from the compiler or the cache."""
    loaded, modules, add = [], set(sys.modules), Dispatcher.add_overload

    def spy(dispatcher, result):
        loaded.append(f"{dispatcher.py_func.__name__}{result.signature.args}"[:150])
        add(dispatcher, result)

    with patch.object(Dispatcher, "add_overload", spy):
        yield
    assert not loaded, loaded
    assert not (imported := sorted(sys.modules.keys() - modules)), imported


def use_after_warming_up(source):
    """The planner's narrower warm-up comes first, so that it cannot lean on the other."""
    model = arm(source)
    planner = Planner(model)
    planner.warm_up()
    with nothing_loads():
        _plan(planner)
        _record_and_report(model)
    Jogger(planner).warm_up()
    with nothing_loads():
        _jog(planner)
    kinematics = Kinematics(model)
    kinematics.warm_up()
    with nothing_loads():
        _solve(kinematics)


def _odd(array):
    """The same numbers in each form that numba takes for another type."""
    frozen = array.copy()
    frozen.flags.writeable = False
    forms = [frozen, np.asfortranarray(array), np.repeat(array, 2, axis=-1)[..., ::2]]
    return [*forms, array.tolist(), array.astype(np.float32)]


def _poses(kinematics):
    """Ordinary, singular and out of reach."""
    model = kinematics.model
    poses = kinematics.fk([*configurations(model, 3), model.home, 0 * model.home])
    far = poses[0].copy()
    far[:3, 3] = 3 * kinematics.reach
    return np.array([*poses, far])


def _solve(kinematics):
    rows, poses = configurations(kinematics.model, 4), _poses(kinematics)
    for q in _odd(rows):
        for call in (kinematics.fk, kinematics.jacobian, kinematics.manipulability):
            call(q), call(q[0])
        kinematics.singularity(q[0]), kinematics.configuration(q[0]), kinematics.frames(q[0])
        kinematics.joint_speeds(q[0], kinematics.twist(q[0], q[1]))
    for pose, seed in zip(poses, [None, *_odd(rows[0])], strict=True):
        for only in (None, True, False):
            kinematics.ik_all(pose, seed, limits=False, position_only=only)
            with suppress(ArmError):
                kinematics.ik(pose, seed, position_only=only, max_step=1)
    for batch in _odd(poses):
        kinematics.ik_batch(batch)


def _plan(planner):
    model, rng = planner.model, _RANDOM
    tools = [None, random_pose(rng, 0.01), random_pose(rng, 0.3)]
    for pose in _poses(planner.kinematics):
        for target in (pose, Target(position=pose[:3, 3]), Target(pose=pose, joints=model.home)):
            for kind, tool in zip((JointMove, LineMove, LineMove), rng.permutation(3), strict=True):
                with suppress(ArmError):
                    planner.plan(model.home, [kind(target, 1, tool=tools[tool], acceleration=1)])
    crate = Box("crate", [0.1] * 3, planner.kinematics.fk(model.home))
    for world in (planner, planner.with_obstacles([crate])):
        for start in [model.home, *_odd(configurations(model, 1)[0])] * 3:
            moves = [random_move(planner, np.array(start), rng) for _ in range(2)]
            moves[0] = replace(moves[0], tool=tools[rng.integers(3)])
            with suppress(ArmError):
                plan = world.plan(start, moves)
                for times in [*_odd(np.linspace(0, 1, 5)), np.arange(3)]:
                    plan.sample(times)
    for seed in range(2):
        program = random_program(planner, seed, 5)
        plan_program(program, planner, first_step=2, single_step=bool(seed))
    for text in ("steps: [", "steps: [{move_lime: 1}]", "steps: [{move_line: {to: nowhere}}]"):
        with suppress(ArmError):
            plan_program(parse_program(f"format: 1\n{text}", "wrong"), planner)
    times = np.linspace(0, 1, 50)
    with suppress(ArmError):
        planner.plan(model.home, [smooth_recording(model, times, model.home + times[:, None] / 9)])


def _jog(planner):
    model, jogger, rng = planner.model, Jogger(planner), _RANDOM
    for start in [model.home, 0 * model.home, *_odd(configurations(model, 1)[0])]:
        state, jog = (start, np.zeros(len(start), int)), None
        for step in (None, 1, 0.01):
            twist, frame = rng.normal(size=(2, 3)) / 10, rng.choice(["base", "tool"])
            turns = [JointJog(rng.normal(size=len(start)), step), ToolJog(*twist, frame, step=step)]
            for command in (*turns, turns[1], None):
                jog = jogger.plan(command, state, jog, 0.02)
                state = tuple(rows[0] for rows in jog.sample(np.array([0.02])))


def _record_and_report(model):
    joints = configurations(model, 50)
    ticks = Telemetry(np.arange(50) / 1000, *[joints] * 5, np.zeros(50))
    Summary(model)(ticks)
    with tempfile.TemporaryDirectory() as folder, RunDatabase(Path(folder, "runs.db")) as database:
        number = database.begin(model, "move", "fuzzy", {}, 0.0)
        database.append(number, ticks, [], chunks.units(model))
        database.finish(number, "done", 0)
        render_report(database, database.runs())
