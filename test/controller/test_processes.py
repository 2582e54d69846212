"""The host and the DSP as real processes, one of which dies or stands still."""

import mmap
import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

from arm_controller import FaultError
from arm_controller.link.codes import Fault, Phase
from arm_controller.link.ram import SIZE, DualPortRam
from support.controller import host_of, simulated
from support.processes import Process, descendants, is_running, wait_until

HOST = """
from arm_controller import Arm
with Arm.simulated(realtime=True) as arm:
    job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
    while arm.status.command_velocity[0] < 0.1:
        arm.sleep(0.01)
    arm.sleep(0.3)
    print("moving", flush=True)
    job.wait()
"""


def ram_of(pid):
    """The nameless memory, through the DSP's own descriptor."""
    number = Path(f"/proc/{pid}/cmdline").read_text().split("\0")[3]
    with Path(f"/proc/{pid}/fd/{number}").open("rb") as file:
        return DualPortRam(mmap.mmap(file.fileno(), SIZE, access=mmap.ACCESS_READ))


def recent(ram):
    return np.sort(ram.telemetry.frames.copy(), order="tick")[-4000:]


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "stopped"])
def test_without_its_host_the_dsp_brakes_on_the_path_and_switches_off(number):
    with Process([sys.executable, "-c", HOST]) as host:
        host.wait_for_output("moving")
        (dsp,) = descendants(host.pid)
        ram = ram_of(dsp)
        host.send_signal(number)
        state = Path(f"/proc/{host.pid}/stat")
        wait_until(lambda: state.read_text().rpartition(") ")[2][0] in "TZ", pause=lambda: None)
        silenced = ram.dsp_heartbeat.item()
        wait_until(lambda: recent(ram)["phase"][-1] == Phase.OFF)
        samples = recent(ram)
        assert samples["tick"][samples["phase"] == Phase.HALTING][0] - silenced <= 251
        joints = samples["joints"][:, :6]
        moved = joints["command"][joints["command_velocity"][:, 0] > 0] - [
            0,
            0,
            0,
            0,
            -np.pi / 2,
            0,
        ]
        assert np.ptp(moved, axis=1).max() < 1e-5
        if number == signal.SIGSTOP:
            assert samples["fault"][-1] == Fault.HOST_SILENT
            host.send_signal(signal.SIGCONT)
            host.wait_for_output("the host was silent for 250 ticks")
        wait_until(lambda: not is_running(dsp))


def test_the_host_notices_a_dsp_that_stands_still_and_then_one_that_is_dead():
    with simulated(realtime=True) as arm:
        dsp = host_of(arm).runner.process
        for number in signal.SIGSTOP, signal.SIGKILL:
            job = arm.move_joint(arm.model.home + 1.0, 0.05, wait=False)
            wait_until(lambda: arm.status.command_velocity[0] > 0.1, 180)
            os.kill(dsp.pid, number)
            with pytest.raises(FaultError, match="the DSP has stopped ticking"):
                job.wait(20)
            if number == signal.SIGSTOP:
                os.kill(dsp.pid, signal.SIGCONT)
                wait_until(lambda: not host_of(arm).executive.monitor.dsp_silent)
                arm.reset()
                arm.enable()
