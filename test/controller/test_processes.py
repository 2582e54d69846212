"""The host and the DSP as real processes, one of which dies or stands still."""

import os
import signal
import sys
import time

import numpy as np
import pytest

from arm_controller import FaultError
from arm_controller.link.codes import Fault, Phase
from support.controller import host_of, simulated
from support.drivers import declare_plugins
from support.processes import ROOT, Process, descendants, is_running, wait_until
from support.rigs import frozen, ram_of, recent

HOST = """
import sys
from arm_controller import Arm, SafetyLimits
with Arm.simulated(realtime=True, hardware=sys.argv[1], limits=SafetyLimits(lateness=2.0)) as arm:
    arm.enable()
    job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
    while arm.status.command_velocity[0] < 0.1:
        arm.sleep(0.01)
    arm.sleep(0.3)
    print("moving", flush=True)
    job.wait()
    print("arrived", flush=True)
"""


@pytest.fixture
def with_a_driver(tmp_path):
    declare_plugins(tmp_path, "hardware", {"unwaiting": "support.devices.faulty:Unwaiting"})
    paths = [str(tmp_path), str(ROOT / "test"), os.environ.get("PYTHONPATH", "")]
    return {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}


def assert_halted_on_the_path(ram, silenced):
    wait_until(lambda: recent(ram)["phase"][-1] == Phase.OFF)
    samples = recent(ram)
    assert samples["tick"][samples["phase"] == Phase.HALTING][0] - silenced <= 251
    joints = samples["joints"][:, :6]
    moved = joints["command"][joints["command_velocity"][:, 0] > 0] - [0, 0, 0, 0, -np.pi / 2, 0]
    assert np.ptp(moved, axis=1).max() < 1e-5


def test_when_its_host_is_killed_the_dsp_brakes_on_the_path_and_ends():
    with Process([sys.executable, "-c", HOST, "fake"]) as host:
        host.wait_for_output("moving")
        (dsp,) = descendants(host.pid)
        ram = ram_of(dsp)
        host.kill()
        host.wait()
        assert_halted_on_the_path(ram, ram.dsp_heartbeat.item())
        wait_until(lambda: not is_running(dsp))


def test_with_a_driver_it_does_so_too_when_its_host_stands_still(with_a_driver):
    with Process([sys.executable, "-c", HOST, "unwaiting"], env=with_a_driver) as host:
        host.wait_for_output("moving")
        (dsp,) = descendants(host.pid)
        ram = ram_of(dsp)
        with frozen(host.pid):
            assert_halted_on_the_path(ram, ram.dsp_heartbeat.item())
            assert recent(ram)["fault"][-1] == Fault.HOST_SILENT
        host.wait_for_output("the host was silent for 250 ticks")
        wait_until(lambda: not is_running(dsp))


def test_a_simulation_waits_for_a_host_that_stands_still():
    with Process([sys.executable, "-c", HOST, "fake"]) as host:
        host.wait_for_output("moving")
        ram = ram_of(*descendants(host.pid))
        with frozen(host.pid):
            silenced = ram.dsp_heartbeat.item()
            time.sleep(1.0)  # the silence itself
            assert ram.dsp_heartbeat.item() - silenced <= 101
        host.wait_for_output("arrived")


def test_an_injected_stall_still_trips_a_simulation_in_real_time():
    with simulated(realtime=True) as arm:
        job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
        wait_until(lambda: arm.status.command_velocity[0] > 0.1)
        arm.inject("stalled_host")
        with pytest.raises(FaultError, match="the host was silent for 250 ticks"):
            job.wait(20)


def test_the_host_notices_a_dsp_that_stands_still_and_then_one_that_is_dead():
    with simulated(realtime=True) as arm:
        dsp = host_of(arm).runner.process
        for number in signal.SIGSTOP, signal.SIGKILL:
            job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
            wait_until(lambda: arm.status.command_velocity[0] > 0.1, 180)
            os.kill(dsp.pid, number)
            with pytest.raises(FaultError, match="the DSP has stopped ticking"):
                job.wait(60)
            if number == signal.SIGSTOP:
                os.kill(dsp.pid, signal.SIGCONT)
                wait_until(lambda: not host_of(arm).executive.monitor.dsp_silent)
                arm.reset()
                arm.enable()
