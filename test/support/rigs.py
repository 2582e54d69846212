"""One controller with two clients, on each back end."""

import mmap
import os
import signal
import threading
import time
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from arm_controller import Arm
from arm_controller.link.ram import SIZE, DualPortRam
from support.controller import dsp_of, host_of
from support.processes import START_TIMEOUT, child_named


def ram_of(pid):
    """The nameless memory of a DSP's process, through its own descriptor."""
    (path,) = {
        str(path.readlink()): path
        for path in Path(f"/proc/{pid}/fd").iterdir()
        if path.stat().st_size == SIZE
    }.values()
    with path.open("rb") as file:
        return DualPortRam(mmap.mmap(file.fileno(), SIZE, access=mmap.ACCESS_READ))


def recent(ram):
    """The last four seconds of samples, whether or not the host has read them."""
    return np.sort(ram.telemetry.frames.copy(), order="tick")[-4000:]


class Live:
    realtime = True

    def __init__(self, file):
        self.arm = Arm.simulated(file, realtime=self.realtime)
        self.other = Arm(host_of(self.arm))
        self.ram = host_of(self.arm).runner.ram

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.arm.close()

    def time_passing(self):
        return nullcontext()

    def host_frozen(self):
        return host_of(self.arm).executive.lock

    def sample(self):
        """What the DSP last said, without the host."""
        return recent(self.ram)[-1]

    def ask_for_reset(self):
        """Returns once it is asked for, with a function that waits for the answer."""
        return host_of(self.other).order("reset").wait


class Lockstep(Live):
    realtime = False

    @contextmanager
    def time_passing(self):
        def turn():
            while not finished.wait(0.01):
                self.arm.sleep(0.01)

        finished = threading.Event()
        clock = threading.Thread(target=turn)
        clock.start()
        try:
            yield
        finally:
            finished.set()
            clock.join()

    @contextmanager
    def host_frozen(self):
        with host_of(self.arm).runner._turn, super().host_frozen():
            yield

    def sample(self):
        for _ in range(10):
            dsp_of(self.arm).tick()
        return super().sample()


class OverRos(Live):
    def __init__(self, file):
        from support.ros import new_namespace, start_node

        self.namespace = new_namespace()
        self.node = start_node("arm_controller.ros.node", self.namespace, arm=file)
        self.arm, self.other = (Arm.connect(self.namespace, timeout=START_TIMEOUT) for _ in "ab")
        self.ram = ram_of(child_named(self.node.pid, "arm_dsp"))

    def __exit__(self, *_):
        with self.node, self.arm, self.other:
            pass
        assert self.node.returncode == 0 and "Traceback" not in self.node.output

    def host_frozen(self):
        return frozen(self.node.pid)

    def ask_for_reset(self):
        from arm_controller.ros.messages import from_outcome

        client = host_of(self.other)
        answer = client._call("order", order="reset")
        client._link.do(lambda: None).result()

        def wait():
            if isinstance(end := from_outcome(answer.result().outcome), Exception):
                raise end

        return wait


@contextmanager
def frozen(pid):
    os.kill(pid, signal.SIGSTOP)
    try:
        while Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "T":
            time.sleep(0)
        yield
    finally:
        os.kill(pid, signal.SIGCONT)


RIGS = {"lockstep": Lockstep, "live": Live, "ros": OverRos}
