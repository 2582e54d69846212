"""What the servo receives, while a user pauses, resumes and changes the override at random."""

import numpy as np
import pytest

from arm_motion import ArcMove, LineMove
from support.controller import Tape, simulated, tool_points
from support.motion import distance_to_circle, distance_to_line, planner_for, pose
from support.programs import random_program
from support.servo import assert_within_limits, signal_from_commands


def meddle(arm, job, seed):
    rng = np.random.default_rng(seed)
    while not job.done:
        arm.sleep(rng.uniform(0.01, 0.3))
        if rng.random() < 0.3:
            arm.pause()
            arm.resume()
        else:
            arm.set_override(rng.choice([0.3, 0.7, 1.0, 1.0]))
    job.wait()


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3", "ur5"])
def test_random_programs_stay_within_every_limit(name, seed):
    with simulated(name) as arm:
        program, tape = random_program(planner_for(name), seed, 4), Tape(arm)
        meddle(arm, arm.run(program, wait=False), seed)
        assert_within_limits(arm.model, signal_from_commands(tape.ticks.command))


@pytest.mark.parametrize("speed", [0.25, 10.0])
def test_lines_and_arcs_keep_to_their_geometry(arm, speed):
    a, b, c = pose((400, -150, 350)), pose((480, 0, 400)), pose((400, 150, 350))
    points = [each[:3, 3] for each in (a, b, c)]
    arm.move_joint(a)
    for move, distance in [
        (LineMove(c, speed), lambda path: distance_to_line(path, *points[::2])),
        (ArcMove(b, a, speed), lambda path: distance_to_circle(path, *points)),
    ]:
        tape = Tape(arm)
        meddle(arm, arm.move(move, wait=False), seed=1)
        assert distance(tool_points(arm, tape.ticks.command)).max() < 1e-5
        assert_within_limits(arm.model, signal_from_commands(tape.ticks.command))
