"""The first thing that the DSP's process runs, before its libraries are loaded."""

import os
import sys
import threading
import time


def boot(ram_descriptor: int, firmware_descriptor: int, host_pid: int) -> None:
    """Wait for a pickled `Firmware`, then run the DSP. With none, just end."""
    booted = threading.Event()

    def leave_if_orphaned() -> None:
        """The first boot compiles for many seconds. No drive is on yet, so it may just end."""
        while not booted.is_set():
            if os.getppid() != host_pid:
                os._exit(1)
            time.sleep(0.1)

    threading.Thread(target=leave_if_orphaned, daemon=True).start()
    with os.fdopen(firmware_descriptor, "rb") as pipe:
        image = pipe.read()
    if image:
        from arm_controller.dsp.process import main

        main(image, ram_descriptor, host_pid, booted.set)


if __name__ == "__main__":
    boot(*map(int, sys.argv[1:]))
