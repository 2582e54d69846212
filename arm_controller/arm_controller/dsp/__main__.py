"""`python -m arm_controller.dsp RAM_DESCRIPTOR HOST_PID`, with a pickled `Firmware` as input."""

import os
import sys
import threading
import time

ram_descriptor, host_pid = map(int, sys.argv[1:])
booted = threading.Event()


def _leave_if_orphaned() -> None:
    """The first boot compiles for many seconds. No drive is on yet, so it may just end."""
    while not booted.is_set():
        if os.getppid() != host_pid:
            os._exit(1)
        time.sleep(0.1)


threading.Thread(target=_leave_if_orphaned, daemon=True).start()

from arm_controller.dsp.process import main  # noqa: E402

main(ram_descriptor, host_pid, booted.set)
