"""The DSP's record of each joint: its limits, and what it remembers from tick to tick."""

import numpy as np

from arm_controller.dsp.settings import SafetyLimits, radian_of
from arm_controller.hardware.interface import Hardware
from arm_controller.link.layout import Records, struct

AXIS = struct(
    lower="f8",
    upper="f8",
    max_velocity="f8",
    max_acceleration="f8",
    resolution="f8",
    error_limit="f8",
    overtravel="f8",
    speed_limit="f8",
    jump_limit="f8",  # no real motion covers this distance in one tick
    rated_torque="f8",
    load_limit="f8",
    heating="f8",  # the tick, as a share of the thermal time constant
    # State
    origin="f8",  # the position at which `counts` was 0
    counts="i8",
    counter="i8",  # the last reading
    jump="f8",  # a step in this tick's reading that was not believed
    load="f8",  # the mean square of torque over rated torque
    feed_forward="f8",
    correction="f8",
    handover="f8",
)


def make_axes(hardware: Hardware, limits: SafetyLimits) -> Records:
    model = hardware.model
    scale = radian_of(model)
    axes = np.zeros(len(scale), AXIS)
    axes["lower"], axes["upper"] = model.lower, model.upper
    axes["max_velocity"], axes["max_acceleration"] = model.max_velocity, model.max_acceleration
    axes["resolution"] = hardware.resolution
    axes["error_limit"] = limits.following_error * scale
    axes["overtravel"] = limits.overtravel * scale
    one_count = hardware.resolution / hardware.period
    axes["speed_limit"] = limits.overspeed * model.max_velocity + one_count
    axes["jump_limit"] = 3 * axes["speed_limit"] * hardware.period
    axes["rated_torque"] = model.rated_torque
    axes["load_limit"] = limits.overload
    axes["heating"] = hardware.period / limits.thermal_time
    return axes
