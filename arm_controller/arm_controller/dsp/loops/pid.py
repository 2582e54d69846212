"""The PID position loop."""

from collections.abc import Mapping

import numpy as np

from arm_controller.dsp.loops.interface import PositionLoop, by_joint, check_lengths
from arm_controller.jit import kernel
from arm_controller.link.layout import Records, struct
from arm_description.model import ArmModel, Array

_PID = struct(
    kp="f8",  # 1/s
    ki="f8",  # 1/s2
    kd="f8",
    filter_time="f8",  # s, of the low-pass filter on the error's rate
    output_limit="f8",
    integral_limit="f8",
    # State
    integral="f8",
    rate="f8",
)


class PidLoop(PositionLoop):
    """`kp e + ki * integral(e) + kd de/dt`, within `output_limit`.

    Against windup, the integral term stays within `integral_limit`, and stops growing while the
    output is at its limit.
    """

    positive = ("kp", "output_limit")
    non_negative = ("ki", "kd", "filter_time", "integral_limit")
    tunable = ("kp", "ki", "kd", "output_limit")
    in_joint_units = ("output_limit", "integral_limit")

    def __init__(self, gains: Mapping[str, Array], period: float) -> None:
        super().__init__(gains, period)
        self._pids = by_joint(gains, _PID)

    @classmethod
    def default_gains(cls, model: ArmModel) -> dict[str, Array]:
        kp = np.array([2 * np.pi * drive.bandwidth / 6 for drive in model.drives])
        return {
            "kp": kp,
            "ki": kp / 4,
            "kd": np.full_like(kp, 0.2),
            "filter_time": np.full_like(kp, 0.001),
            "output_limit": model.max_velocity.copy(),
            "integral_limit": 0.01 * model.max_velocity,
        }

    def correct(self, error: Array, error_rate: Array, correction: Array) -> None:
        _correct(self._pids, error, error_rate, correction, self.period)


@kernel
def _correct(pids: Records, error: Array, rate: Array, correction: Array, period: float) -> None:
    check_lengths(pids, error, rate, correction)
    for j, pid in enumerate(pids):
        pid.rate += (rate[j] - pid.rate) * period / (pid.filter_time + period)
        wanted = pid.kp * error[j] + pid.integral + pid.kd * pid.rate
        correction[j] = min(max(wanted, -pid.output_limit), pid.output_limit)
        if correction[j] == wanted or wanted * error[j] < 0.0:
            integral = pid.integral + pid.ki * error[j] * period
            pid.integral = min(max(integral, -pid.integral_limit), pid.integral_limit)
