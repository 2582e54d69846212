"""`python -m arm_controller.dsp RAM_DESCRIPTOR FIRMWARE_DESCRIPTOR HOST_PID`."""

import sys

from arm_controller.dsp.boot import boot

boot(*map(int, sys.argv[1:]))
