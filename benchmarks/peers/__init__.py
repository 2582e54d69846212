"""Other IK libraries, each set up for one of our arms and called the quickest way that it offers.

Inputs are converted to each library's own form beforehand, so that no conversion is timed.
"""

import runpy
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ik_geo
import numpy as np
import py_opw_kinematics as opw
from eaik.IK_HP import HPRobot

from arm_description.model import Array
from arm_kinematics import Kinematics


@dataclass(frozen=True)
class Calls:
    """A function, and the arguments of one call for each row of joints."""

    function: Callable[..., Any]
    arguments: Sequence[tuple]


@dataclass(frozen=True)
class Contender:
    name: str
    ik: Calls
    rows: Callable[[Any], Any]  # the joint vectors in an answer of `ik`
    fk: Calls
    ik_batch: Callable[[], object] | None = None
    fk_batch: Callable[[], object] | None = None


def ours(kin: Kinematics, q: Array) -> Contender:
    poses = kin.fk(q)
    ik = Calls(kin.ik_all, [(pose, None, False) for pose in poses])
    fk = Calls(kin.fk, list(zip(q)))
    return Contender("Arm Stack", ik, list, fk, partial(kin.ik_batch, poses), partial(kin.fk, q))


def peers(kin: Kinematics, q: Array) -> list[Contender]:
    spherical = kin.solver.name == "spherical_wrist"
    return [make(kin, q) for make in (_eaik, _ik_geo, *[_opw] * spherical, _ssik)]


def _axes_and_offsets(kin: Kinematics, q: Array) -> tuple[Array, Array, Array]:
    """H and P of the product of exponentials, and the poses of a tool that is unrotated at zero."""
    table, zero = kin.solver.table, np.zeros(6)
    frames, tip = np.array(table.frames(zero)), kin.fk(zero)
    points = frames[:6, :3, 3]
    points[3 if kin.solver.name == "spherical_wrist" else 4 :] = points[5]
    offsets = np.diff([np.zeros(3), *points, tip[:3, 3]], axis=0)
    poses = kin.fk(q)
    poses[:, :3, :3] = poses[:, :3, :3] @ tip[:3, :3].T
    return frames[:6, :3, 2] * table.sense[:, None], offsets, poses


def _eaik(kin: Kinematics, q: Array) -> Contender:
    axes, offsets, poses = _axes_and_offsets(kin, q)
    robot = HPRobot(axes, offsets)
    ik, fk = Calls(robot.IK, list(zip(poses))), Calls(robot.fwdKin, list(zip(q)))
    batch = partial(robot.IK_batched, list(poses), num_worker_threads=1)
    return Contender("EAIK", ik, lambda answer: answer.Q, fk, batch)


def _ik_geo(kin: Kinematics, q: Array) -> Contender:
    axes, offsets, poses = _axes_and_offsets(kin, q)
    if kin.solver.name == "spherical_wrist":
        robot = ik_geo.Robot.spherical_two_parallel(axes, offsets)
    else:
        robot = ik_geo.Robot.three_parallel_two_intersecting(axes, offsets)
    ik = Calls(robot.get_ik, [(pose[:3, :3].T.tolist(), pose[:3, 3].tolist()) for pose in poses])
    fk = Calls(robot.forward_kinematics, list(zip(q.tolist())))
    return Contender("IK-Geo", ik, lambda answer: [row for row, _ in answer], fk)


def _opw(kin: Kinematics, q: Array) -> Contender:
    """An arm with the same links, in this library's own frames."""
    table = kin.solver.table
    lengths = {"a1": table.a[0], "a2": table.a[2], "c2": table.a[1], "c3": abs(table.d[3])}
    robot = opw.Robot(opw.KinematicModel(**lengths, c1=0.3, c4=0.1), degrees=False)
    poses = robot.batch_forward(q)
    return Contender(
        "py-opw-kinematics",
        Calls(robot.inverse, [(poses[i],) for i in range(len(q))]),
        list,
        Calls(robot.forward, [(tuple(row),) for row in q.tolist()]),
        partial(robot.reach, poses, [(9.0, 10.0)] * 6),  # out of range, so that it skips its SVD
        partial(robot.batch_forward, q),
    )


def _ssik(kin: Kinematics, q: Array) -> Contender:
    """With the solver that `ssik build` generates for the arm, which is its quickest."""
    model = kin.model
    with TemporaryDirectory() as folder:
        urdf, module = Path(folder, "arm.urdf"), Path(folder, "arm_ik.py")
        urdf.write_text(model.urdf)
        build = [Path(sys.executable).with_name("ssik"), "build", urdf, "--no-validate"]
        options = ["--base", model.base, "--ee", model.tip, "--out", module]
        subprocess.run([*build, *options], check=True, stdout=subprocess.DEVNULL)
        built = runpy.run_path(str(module))
    ik = Calls(partial(built["solve"], respect_limits=False), list(zip(kin.fk(q))))
    fk = Calls(built["fk"], list(zip(q)))
    return Contender("ssik", ik, lambda answer: [solution.q for solution in answer], fk)
