"""What drives that follow positions are told between a stop at once and their going off."""

import numpy as np
import pytest

from arm_controller import FaultError
from arm_controller.link.codes import Phase
from support.controller import dsp_of, simulated
from support.drivers import declare_plugins


@pytest.fixture
def arm(tmp_path, monkeypatch):
    servos = "support.devices.position_servos:PositionServos"
    declare_plugins(tmp_path, "hardware", {"servos": servos})
    monkeypatch.syspath_prepend(tmp_path)
    with simulated(hardware="servos") as arm:
        arm.enable()
        yield arm


def while_clamping(arm):
    """A list that gets the position command of each tick of that phase."""
    dsp, targets = dsp_of(arm), []
    write = dsp.hardware.write

    def spy():
        write()
        if dsp.sequencer.phase is Phase.CLAMPING:
            targets.append(dsp.hardware.axes["position"].copy())

    dsp.hardware.write = spy
    return targets


def test_a_joint_that_trips_is_no_longer_pushed_against_what_blocks_it(arm):
    servos, targets = dsp_of(arm).hardware, while_clamping(arm)
    job = arm.move_joint(arm.model.home + 0.5, 0.1, wait=False)
    arm.sleep(0.4)
    servos.blocked[1] = True
    with pytest.raises(FaultError, match="joint_2"):
        job.wait()
    arm.sleep(1.2)
    assert np.abs(np.array(targets)[:, 1] - servos.position[1]).max() < 1e-6


def test_nor_is_any_other_once_the_commands_on_their_way_have_acted(arm):
    servos, targets = dsp_of(arm).hardware, while_clamping(arm)
    arm.move_joint(arm.model.home + np.array([1.5, 0.04, 0, 0, 0, 0]), 0.5, wait=False)
    servos.blocked[1] = True
    arm.sleep(0.6)
    arm.estop()
    pushes = np.array(targets)[:, 1] - servos.position[1]
    assert pushes[0] > 0.01 and np.abs(pushes[11:]).max() < 1e-6


@pytest.mark.parametrize("moment", [0.08, 0.15, 0.3, 0.6])
def test_a_joint_that_follows_is_neither_sent_on_nor_pulled_back(arm, moment):
    servos, targets = dsp_of(arm).hardware, while_clamping(arm)
    arm.move_joint(arm.model.home + np.eye(6)[0] * 1.5, wait=False)
    arm.sleep(moment)
    arm.estop()
    last_command = servos.targets[-len(targets) - 1]
    assert np.abs(targets - last_command).max() < 5e-4


def test_noisy_encoders_do_not_keep_the_drives_on(arm):
    dsp_of(arm).hardware.noise, targets = 5e-5, while_clamping(arm)
    arm.sleep(0.2)
    arm.estop()
    assert len(targets) <= 11  # the delay


def test_the_drives_stay_on_for_as_long_as_a_joint_moves(arm):
    servos = dsp_of(arm).hardware
    arm.move_joint(arm.model.home + np.eye(6)[0] * 1.5, wait=False)
    arm.sleep(0.4)
    arm.estop()
    assert np.abs(servos.position - servos.targets[-1]).max() < 2e-4


@pytest.mark.parametrize("order", ["close", "open"])
def test_a_stop_does_not_turn_back_a_gripper_that_only_opens_and_closes(arm, order):
    servos = dsp_of(arm).hardware
    arm.grip("open" if order == "close" else "close")
    arm.grip(order, wait=False)
    arm.sleep(0.04)
    assert servos.tool["gripper_velocity"] != 0
    arm.estop()
    assert servos.gripper_valve == (order == "close")
