"""Real-time priorities, where the system grants them."""

import os
from contextlib import suppress

DSP, RELAY = 50, 40


def ask_for_priority(level: int) -> None:
    """For this thread and those that it starts. Linux needs an rtprio limit; macOS has none."""
    with suppress(AttributeError, PermissionError):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(level))
