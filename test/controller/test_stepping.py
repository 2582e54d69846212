"""Stepping, running on, ending a loop, and step jogs. PLAYBACK_RUNS lengthens the campaign."""

import os
import random

import numpy as np
import pytest

from arm_controller import RefusedError
from arm_motion import JointJog, Planner, ToolJog
from arm_motion.programs import Motion, parse_program, plan_program
from support.controller import Tape, until

# joint_1 only ever rises, so its angle says how far the program has got.
STAIRS = parse_program("""
format: 1
units: {length: mm, angle: deg}
steps:
  - move_joint: {to: {joints: [20, 10, 0, 0, -90, 0]}, blend: 40}
  - move_joint: {to: {joints: [40, 10, 0, 0, -90, 0]}, blend: 40, profile: parabolic}
  - move_line: {to: {joints: [60, 0, 10, 0, -90, 0]}, speed: max}
  - move_joint: {to: {joints: [60, 0, 10, 0, -90, 0]}}
  - replay: {joints: [[60, 0, 10, 0, -90, 0], [70, 5, 10, 0, -90, 0], [80, 0, 10, 0, -90, 0]]}
  - wait: 0.1
  - move_joint: {to: {joints: [100, 10, 0, 0, -90, 0]}, blend: 40}
  - move_joint: {to: {joints: [120, 0, 0, 0, -90, 0]}}
""")
ENDS = [20, 40, 60, 60, 80, 80, 100, 120]
BLENDED = {1, 2, 7}


def angle(arm):
    return np.degrees(arm.status.command[0])


def come_to_rest(arm):
    until(arm, lambda: arm.status.state in ("paused", "ready"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("PLAYBACK_RUNS", 12))))
def test_a_step_is_one_step_whenever_the_program_was_paused(arm, seed):
    chance, tape = random.Random(seed), Tape(arm)
    job = arm.run(STAIRS, single_step=seed % 3 == 0, wait=False)
    while not job.done:
        arm.sleep(chance.uniform(0, 0.5))
        arm.pause()
        while not job.done and chance.random() < 0.6:
            step = int(arm.status.activity.step)
            arm.step()
            come_to_rest(arm)
            assert angle(arm) == pytest.approx(ENDS[step - 1], abs=2 if step in BLENDED else 1e-6)
            assert job.done if step == len(ENDS) else arm.status.activity.step == str(step + 1)
        arm.run_on()
    job.wait()
    ticks = tape.ticks
    assert angle(arm) == pytest.approx(120) and np.diff(ticks.command[:, 0]).min() > -1e-6
    accelerations = np.diff(ticks.command_velocity[::8], axis=0) / np.diff(ticks.time[::8])[:, None]
    assert (abs(accelerations) <= 1.02 * arm.model.max_acceleration).all()


def test_steps_after_a_pause_keep_to_the_path_that_was_checked(arm):
    first = plan_program(STAIRS, Planner(arm.model)).items[0]
    assert isinstance(first, Motion)
    path = first.trajectory.sample(np.linspace(0, first.duration, 5000))[0]
    tape = Tape(arm)
    arm.run(STAIRS, wait=False)
    with pytest.raises(RefusedError, match="only a paused program"):
        arm.step()
    arm.sleep(0.1)
    arm.pause()
    for _ in range(3):
        arm.step()
        come_to_rest(arm)
    commands = tape.ticks.command
    on_path = [np.interp(commands[:, 0], path[:, 0], joint) for joint in path.T]
    assert abs(commands - np.transpose(on_path)).max() < 1e-4


def test_running_on_brings_the_blends_back_and_resume_still_makes_one_step(arm):
    job = arm.run(STAIRS, single_step=True, wait=False)
    come_to_rest(arm)
    assert angle(arm) == pytest.approx(20)
    tape = Tape(arm)
    arm.run_on()
    job.wait()
    ticks = tape.ticks
    for corner in (40, 100):
        near = abs(np.degrees(ticks.command[:, 0]) - corner) < 1
        assert ticks.command_velocity[near, 0].min() > 0.05

    arm.move_joint(arm.model.home)
    arm.run(STAIRS, single_step=True, wait=False)
    come_to_rest(arm)
    arm.resume()
    come_to_rest(arm)
    assert angle(arm) == pytest.approx(40)


def test_a_loop_is_ended_with_its_cycle_or_begun_in_a_run(arm):
    with pytest.raises(RefusedError, match="no program"):
        arm.set_cycles(1)
    job = arm.run(STAIRS, wait=False)
    with pytest.raises(RefusedError, match="whole number"):
        arm.set_cycles(1.5)
    arm.set_cycles(0)
    until(arm, lambda: arm.status.activity.cycle == 3)
    tape = Tape(arm)
    arm.set_cycles(1)
    job.wait()
    assert angle(arm) == pytest.approx(120) and tape.events("step").count("8") == 1


@pytest.mark.parametrize("gap", [0.0, 0.02, 0.2])
def test_step_jogs_are_made_whole_however_soon_the_next_comes(arm, gap):
    start, pose = arm.status.command, arm.pose
    for joint in ("joint_1", "joint_1", "joint_2", "joint_1"):
        job = arm.jog(JointJog({joint: 0.2}, step=0.1))
        arm.sleep(gap)
    job.wait()
    assert arm.status.command - start == pytest.approx([0.3, 0.1, 0, 0, 0, 0], abs=1e-9)
    arm.move_joint(start)
    for way in ((0.1, 0, 0), (0, 0.1, 0), (0, 0, 0.1), (0, 0, -0.1)):
        job = arm.jog(ToolJog(way, step=0.03))
        arm.sleep(gap)
    job.wait()
    assert (arm.pose - pose)[:3, 3] == pytest.approx([0.03, 0.03, 0], abs=1e-4)


def test_only_so_many_steps_wait_and_a_stop_drops_them(arm):
    with pytest.raises(RefusedError, match="waiting already"):
        for sign in [1, -1] * 10:
            arm.jog(JointJog({"joint_1": sign * 0.2}, step=0.1))
    arm.stop()
    rest = arm.status.command
    arm.sleep(1.0)
    assert arm.status.state == "ready" and (arm.status.command == rest).all()
