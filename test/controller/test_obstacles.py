"""Boxes that are set while a program runs."""

import numpy as np
import pytest

from arm_controller import StoppedError
from arm_description.poses import pose_from_rpy
from arm_kinematics import Box, Collisions
from arm_motion.programs import ProgramError, parse_program
from arm_motion.programs.planning.motions import Motions
from support.controller import Tape, until

UNITS = "units: {length: mm, angle: deg}"
TO_AND_FRO = """
steps:
  - wait: 0.1
  - KIND: {to: {joints: [90, 0, 0, 0, -90, 0]}}
  - wait: 0.1
  - KIND: {to: {joints: [0, 0, 0, 0, -90, 0]}}
"""


def to_and_fro(arm, kind, cycles=1):
    program = parse_program(UNITS + TO_AND_FRO.replace("KIND", kind))
    return arm.run(program, cycles=cycles, wait=False)


@pytest.fixture
def crate(arm):
    """Where the tool is, half-way."""
    return Box("crate", np.full(3, 0.04), arm.kinematics.fk(np.radians([45, 0, 0, 0, -90, 0])))


def test_a_move_that_was_planned_before_the_box_came_does_not_start(arm, crate):
    job = to_and_fro(arm, "move_joint")
    arm.set_obstacles([crate])
    with pytest.raises(ProgramError, match="crate"):
        job.wait()
    assert (arm.status.command == arm.model.home).all()


def test_free_moves_go_round_it_in_every_later_cycle(arm, crate):
    job = to_and_fro(arm, "move_free", cycles=3)
    until(arm, lambda: arm.status.activity.cycle == 2)
    arm.set_obstacles([crate])
    tape = Tape(arm)
    job.wait()
    commands = tape.ticks.command[::4]
    assert np.count_nonzero(np.diff(commands[:, 0] > np.radians(45))) == 4
    assert Collisions(arm.model, [crate]).first_contact(commands) is None


def test_a_loop_keeps_its_plans_again_once_they_are_of_the_new_boxes(arm, crate, monkeypatch):
    job = to_and_fro(arm, "move_free", cycles=5)
    arm.set_obstacles([crate])
    until(arm, lambda: arm.status.activity.cycle == 3)
    made, make = [], Motions.make
    monkeypatch.setattr(Motions, "make", lambda *given: made.append(given) or make(*given))
    job.wait()
    assert not made


@pytest.mark.parametrize("crate_comes", [False, True])
def test_boxes_that_come_faster_than_plans_hold_up_only_a_move_that_they_cross(
    arm, crate, monkeypatch, crate_comes
):
    def make_slowly(*given, make=Motions.make):
        made.append(given)
        assert len(made) < 10
        arm.set_obstacles([Box("far", crate.size, far), *[crate] * crate_comes])
        return make(*given)

    far, made, tape = pose_from_rpy((2, 0, 1), (0, 0, 0)), [], Tape(arm)
    job = to_and_fro(arm, "move_free")
    arm.set_obstacles([Box("far", crate.size, far)])
    monkeypatch.setattr(Motions, "make", make_slowly)
    job.wait()
    hit = Collisions(arm.model, [crate]).first_contact(tape.ticks.command[::4])
    assert (hit is None) == crate_comes


def test_a_paused_move_does_not_go_on_into_it(arm, crate):
    job = to_and_fro(arm, "move_joint")
    until(arm, lambda: arm.status.command[0] > 0.01)
    arm.pause()
    arm.set_obstacles([crate])
    arm.resume()
    with pytest.raises(StoppedError, match=r"the cell has changed, and \w+ would hit crate"):
        job.wait()
    assert Collisions(arm.model, [crate]).contact(arm.joints) is None


def test_nor_does_a_paused_search(arm):
    line = "{to: {xyz: [0, 300, 0]}, relative: frame, speed: 100, until: {number: 0}, on_miss: []}"
    pose = arm.pose
    job = arm.run(parse_program(f"{UNITS}\nsteps: [move_line: {line}]"), wait=False)
    arm.sleep(0.1)
    arm.pause()
    pose[1, 3] += 0.2
    arm.set_obstacles([Box("crate", np.full(3, 0.04), pose)])
    arm.resume()
    with pytest.raises(StoppedError, match="would hit crate"):
        job.wait()
