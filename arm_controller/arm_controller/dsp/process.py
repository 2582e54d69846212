"""The DSP as a process of its own, ticking in real time.

It reads a pickled `Boot` from standard input. From then on the dual-port RAM, an inherited file
descriptor with no name, is its only tie to the host.
"""

import gc
import mmap
import os
import pickle
import signal
import sys
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from arm_controller.dsp.mailbox import reply
from arm_controller.dsp.servo import Dsp
from arm_controller.dsp.settings import SafetyLimits
from arm_controller.hardware import find_hardware
from arm_controller.link.codes import Phase, Result
from arm_controller.link.ram import SIZE, DualPortRam
from arm_description.model import ArmModel

_PRIORITY = 50
# Simulated hardware makes up for this much lost time. Any more, as after a suspend, is let go:
# running through it at once would outpace the host.
_MAX_BACKLOG = 0.1


@dataclass(frozen=True)
class Boot:
    """What a real card would have in its firmware."""

    model: ArmModel
    hardware: str
    limits: SafetyLimits
    ram_descriptor: int
    host_pid: int


def run(dsp: Dsp, host_pid: int) -> None:
    """Tick on absolute deadlines until told to leave, or orphaned, and the brakes are closed."""
    period = dsp.hardware.period
    backlog = _MAX_BACKLOG if dsp.hardware.simulated else period
    deadline = time.monotonic()
    while not (dsp.mailbox.shutting_down and dsp.sequencer.phase is Phase.OFF):
        deadline += period
        now = time.monotonic()
        if now < deadline:
            time.sleep(deadline - now)
            now = time.monotonic()
        dsp.tick(now - deadline)
        deadline = max(deadline, now - backlog)
        if dsp.mailbox.shutting_down or os.getppid() != host_pid:
            dsp.mailbox.shutting_down = True
            dsp.sequencer.disable()


def main() -> None:
    boot: Boot = pickle.load(sys.stdin.buffer)
    ram = DualPortRam(mmap.mmap(boot.ram_descriptor, SIZE))
    with ExitStack() as stack:
        try:
            hardware = stack.enter_context(closing(find_hardware(boot.hardware)(boot.model)))
            dsp = Dsp(ram, hardware, boot.limits)
            dsp.warm_up()
        except Exception as error:
            reply(ram, Result.NOTICE, error=error)
            sys.exit(1)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(dsp.mailbox, "shutting_down", True))
        gc.freeze()
        gc.disable()
        # Not on macOS, and on Linux only with an rtprio limit.
        with suppress(AttributeError, PermissionError):
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))
        run(dsp, boot.host_pid)
