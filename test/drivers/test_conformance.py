"""`arm check-driver` finds a driver's mistakes, and the DSP survives them."""

import time

import pytest

from arm_controller import FaultError, conformance
from arm_controller.conformance import check_driver
from support.arms import arm as model_of
from support.controller import dsp_of, simulated
from support.drivers import can_settings, settings_file
from support.processes import run_arm


@pytest.mark.parametrize(
    ("mistake", "subject", "words"),
    [
        ("negative resolution", "interface", "resolution"),
        ("raises in write", "ticks", "OSError: the port is gone"),
        ("blocks", "ticks", "the limit is half"),
        ("never reads", "readings", "1000 ms"),
        ("powers up", "drives", "joint_2"),
        ("releases a brake", "commands", "joint_4"),
        ("unreferenced", "positions", "joint_1: not referenced"),
        ("degrees", "positions", "joint_5: out of range"),
        ("wrong sign", "motion", "joint_"),
    ],
)
def test_each_mistake_is_named(tmp_path, monkeypatch, mistake, subject, words):
    if mistake == "blocks":  # which a busy machine only makes plainer
        monkeypatch.setattr(conformance, "time", time)
    settings = settings_file(tmp_path, mistake=mistake)
    verdicts = check_driver(model_of("industrial6"), "faulty", settings, move="joint_1")
    (failure,) = [verdict for verdict in verdicts if not verdict.passed]
    assert failure.subject == subject and words in failure.detail


def test_the_drives_stay_off_unless_a_joint_is_named(tmp_path, monkeypatch):
    from support.devices.can_nodes import DISABLED, Drive

    seen, act = set(), Drive.act
    monkeypatch.setattr(
        Drive, "act", lambda self, period: act(self, period) or seen.add(self.state)
    )
    model, settings = model_of("industrial6"), can_settings(tmp_path, period=0.02)
    verdicts = list(check_driver(model, "can_lockstep", settings))
    assert all(verdict.passed for verdict in verdicts), verdicts
    assert seen == {DISABLED}
    verdicts = list(check_driver(model, "can_lockstep", settings, move="joint_2"))
    assert all(verdict.passed for verdict in verdicts) and len(seen) == 4, verdicts


def test_the_fake_hardware_passes_on_the_command_line():
    done = run_arm("check-driver", "--move", "joint_3")
    assert done.returncode == 0, done.stdout
    assert "joint_3 went to 2.00" in done.stdout or "joint_3 went to 1.99" in done.stdout


@pytest.mark.parametrize(
    ("mistake", "code", "words"),
    [
        ("raises in read", "driver", "OSError: the port is gone"),
        ("raises in write", "driver", "OSError: the port is gone"),
        ("never reads", "hardware_silent", "no new reading"),
    ],
)
def test_a_driver_that_fails_in_mid_move_leaves_the_drives_off(tmp_path, mistake, code, words):
    with simulated(hardware="faulty", hardware_settings=settings_file(tmp_path)) as arm:
        arm.enable()
        job = arm.move_joint(arm.model.home + 0.5, 0.2, wait=False)
        arm.sleep(0.3)
        hardware = dsp_of(arm).hardware
        hardware.mistake = mistake
        with pytest.raises(FaultError, match=words) as raised:
            job.wait()
        arm.sleep(1.2)
        assert raised.value.fault.code == code
        assert not hardware.axes["power"].any() and hardware.axes["brake"].all()
