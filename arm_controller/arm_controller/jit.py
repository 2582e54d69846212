"""`@kernel` for code that runs in every tick."""

from arm_kinematics.jit import kernel_with

# Without numba's runtime a kernel cannot allocate, and calling it costs half as much. These are
# over in a microsecond, so giving up the GIL would only mean waiting to get it back.
kernel = kernel_with(_nrt=False, nogil=False)
