"""Faults latch, say what happened, and clear."""

import os

import numpy as np
import pytest

from arm_controller import FaultError, RefusedError, SafetyLimits, StoppedError
from arm_motion import JointJog
from arm_motion.programs import parse_program
from support.campaign import survive
from support.controller import FAULTS, Tape, simulated

NUDGE = """
steps:
  - move_joint: {{to: {{joints: [{}, 0, 0, 0, -90, 0]}}}}
  - set_output: {{number: 0, value: on}}
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_RUNS", 2 * len(FAULTS)))))
def test_a_random_fault_in_a_random_program_is_survived(seed):
    assert survive(seed) in FAULTS


def test_a_fault_names_the_joint_the_value_and_the_limit_and_latches(arm):
    arm.inject("block", "joint_2")
    with pytest.raises(FaultError, match=r"joint_2 is 2\.9\d° from its command, .* 2\.9\d°") as end:
        arm.move_joint(arm.model.home + 0.4, 0.3)
    assert end.value.fault.value > end.value.fault.limit >= 0.05
    arm.sleep(1.0)
    assert arm.status.fault == end.value.fault
    with pytest.raises(RefusedError, match="reset the fault first"):
        arm.enable()


def test_a_motor_that_is_held_back_overheats(arm):
    arm.inject("push", "joint_1", 2.5 * 1.27 * 80)  # within its peak, far above its rating
    arm.sleep(5.0)
    assert (arm.status.fault.code, arm.status.fault.joint) == ("overload", "joint_1")


def test_a_joint_that_is_pushed_past_its_range_trips_and_can_be_driven_back():
    with simulated(limits=SafetyLimits(following_error=1.0, overspeed=10.0)) as arm:
        arm.move_joint(np.radians([170, 0, 0, 0, -90, 0]))
        arm.inject("push", "joint_1", duration=0.03)
        arm.sleep(0.5)
        assert arm.status.fault.code == "range"
        arm.reset()
        arm.enable()
        assert arm.joints[0] > np.radians(170) + 0.02
        arm.move_joint(arm.model.home)
        assert abs(arm.joints[0]) < 1e-4


@pytest.mark.parametrize("silence", [250, 40])
def test_a_silent_host_has_the_dsp_braking_on_the_path_within_the_set_ticks(silence):
    with simulated(limits=SafetyLimits(host_silence=silence)) as arm:
        arm.move_joint(arm.model.home + 1.0, 0.1, wait=False)
        arm.sleep(0.5)
        tape, stalled = Tape(arm), arm.status.time
        arm.inject("stalled_host")
        arm.sleep(1.5)
        ticks = tape.ticks
        speed = ticks.command_velocity[:, 0]
        slower = ticks.time[np.flatnonzero(speed < 0.999 * speed[0])[0]]
        assert silence <= round(1000 * (slower - stalled)) <= silence + 2
        assert np.ptp(ticks.command[speed > 0] - arm.model.home, axis=1).max() < 1e-5
        assert arm.status.fault.code == "host_silent"


def test_a_small_push_is_resisted_and_is_no_fault(arm):
    arm.inject("push", "joint_2", 30.0, duration=0.2)
    arm.sleep(1.0)
    assert arm.status.state == "ready"
    assert np.abs(arm.joints - arm.model.home).max() < 1e-4


def test_a_push_with_no_end_lets_go_when_the_arm_trips():
    with simulated() as arm:
        arm.inject("push", "joint_1")
        arm.sleep(2.0)
        assert arm.status.fault.joint == "joint_1"
        assert abs(arm.joints - arm.model.home).max() < 0.2
        arm.reset()
        arm.enable()


@pytest.mark.parametrize(
    "start",
    [
        lambda arm, step: arm.move_joint(arm.model.home + step * np.eye(6)[0]),
        lambda arm, step: arm.jog(JointJog({"joint_1": 0.2}, step=step)).wait(),
        lambda arm, step: arm.run(parse_program(NUDGE.format(np.degrees(step)))),
    ],
    ids=["move", "jog", "program"],
)
def test_a_motion_too_short_to_trip_fails_if_the_joint_does_not_come(arm, start):
    arm.inject("block", "joint_1")
    with pytest.raises(StoppedError, match=r"joint_1 did not arrive: it is 1\.15° .* 0\.57°"):
        start(arm, 0.02)
    assert not any(arm.status.outputs)
