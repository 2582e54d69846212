"""The DSP as a process of its own, ticking in real time.

Once it has its `Firmware`, the dual-port RAM, an inherited file descriptor with no name, is its
only tie to the host.
"""

import gc
import mmap
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing

from arm_controller import priority
from arm_controller.dsp.mailbox import reply_in_pieces
from arm_controller.dsp.servo import Dsp
from arm_controller.dsp.settings import Firmware
from arm_controller.link.codes import Phase
from arm_controller.link.ram import SIZE, DualPortRam

# Simulated hardware makes up for this much lost time. Any more, as after a suspend, is let go:
# running through it at once would outpace the host.
_MAX_BACKLOG = 0.1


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
        if dsp.ahead_of_host:
            deadline = now
        else:
            dsp.tick(now - deadline)
        deadline = max(deadline, now - backlog)
        if dsp.mailbox.shutting_down or os.getppid() != host_pid:
            dsp.mailbox.shutting_down = True
            if dsp.hardware.stop_cause is None:
                dsp.hardware.stop_cause = "exit"
            dsp.sequencer.disable()
        if dsp.sequencer.phase is Phase.OFF and dsp.ticks % 1000 == 0:
            gc.collect()  # a driver's garbage, while a pause harms nothing


def main(image: bytes, ram_descriptor: int, host_pid: int, booted: Callable[[], None]) -> None:
    firmware: Firmware = pickle.loads(image)
    ram = DualPortRam(mmap.mmap(ram_descriptor, SIZE))
    with ExitStack() as stack:
        try:
            hardware = firmware.open_hardware()
            dsp = Dsp(ram, stack.enter_context(closing(hardware)), firmware.limits)
            dsp.warm_up()
        except Exception as error:
            reply_in_pieces(ram, error)
            sys.exit(1)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: setattr(dsp.mailbox, "shutting_down", True))
        gc.freeze()
        gc.disable()
        priority.ask_for_priority(priority.DSP)
        booted()
        run(dsp, host_pid)
