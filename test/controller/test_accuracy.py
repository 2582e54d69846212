"""How well the default loops follow, on the plant as it is."""

import numpy as np
import pytest

from support.arms import BUNDLED, REAL
from support.controller import Tape, dsp_of, simulated, tool_points
from support.motion import pose

PAYLOADS = pytest.mark.parametrize("payload", [0.0, 3.0])


def worst_error(arm, start, move):
    arm.move_joint(pose(start), 0.5)
    arm.sleep(0.3)
    tape = Tape(arm)
    move()
    arm.sleep(0.2)
    ticks = tape.ticks
    apart = tool_points(arm, ticks.command) - tool_points(arm, ticks.position)
    return np.linalg.norm(apart, axis=1).max()


@PAYLOADS
def test_the_tool_is_within_0_2_mm_on_the_line_and_the_circle(arm, payload):
    arm.set_payload(payload)
    line = worst_error(arm, (400, -150, 350), lambda: arm.move_line(pose((400, 150, 350)), 0.25))
    centre, up = [0.4, 0, 0.35], [0, 0, 1]
    circle = worst_error(arm, (450, 0, 350), lambda: arm.move_circle(centre, up, 2 * np.pi, 0.1))
    assert 0 < line < 0.0002 and 0 < circle < 0.0002


@PAYLOADS
def test_the_tool_is_within_0_3_mm_on_other_lines(arm, payload):
    arm.set_payload(payload)
    ends = np.random.default_rng(0).uniform([300, -200, 250], [480, 200, 450], (6, 2, 3))
    for start, end in ends:
        assert worst_error(arm, start, lambda end=end: arm.move_line(pose(end), 0.25)) < 0.0003


@PAYLOADS
def test_it_holds_within_3_counts_from_a_second_after_a_move(arm, payload):
    arm.set_payload(payload)
    arm.move_joint(np.radians([40, 60, 30, 50, -40, 90]))
    arm.sleep(0.9)
    tape = Tape(arm)
    arm.sleep(3)
    assert (abs(tape.ticks.error) <= 3 * dsp_of(arm).hardware.resolution).all()


@pytest.mark.parametrize("name", [*BUNDLED, *REAL])
def test_every_arm_runs_untuned_at_full_speed_with_either_loop(name):
    with simulated(name) as arm:
        model, tape = arm.model, Tape(arm)
        room = np.where(model.upper - model.home > model.home - model.lower, 1, -1)
        away = model.home + 0.25 * room * np.where(model.prismatic, 0.05, 1)
        for loop, payload, goal in [("fuzzy", model.max_payload, away), ("pid", 0, model.home)]:
            arm.set_loop(loop)
            arm.set_payload(payload)
            arm.move_joint(goal)
            arm.sleep(0.5)
            assert abs(arm.joints - goal).max() < 3e-4
        assert abs(tape.ticks.error).max() < 0.01
