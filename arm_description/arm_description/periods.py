"""The controller's own delays, which a dry run has to know too."""

HOST_CYCLE = 0.01  # s from one step of the host to the next
STALL_TIME = 0.25  # s without progress, after which the fingers have met something
