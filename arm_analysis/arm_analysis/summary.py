"""The figures of a run, gathered a batch at a time."""

from collections.abc import Iterable

import numpy as np

from arm_controller import Event, Telemetry
from arm_description.model import ArmModel, Array
from arm_kinematics.forward import ForwardKinematics


class Summary:
    """Call it with each batch of ticks. Arrays have an entry for each joint, on the joint's side.

    Power is torque times the commanded speed, as one tick's measured speed is whole counts.
    """

    def __init__(self, model: ArmModel) -> None:
        self.model, self._kinematics = model, ForwardKinematics(model)
        drives = model.drives
        self.rated_torque, self.torque_limit = model.rated_torque, model.peak_torque
        self.rated_power = np.array([drive.rated_torque * drive.rated_speed for drive in drives])
        self.ticks = 0
        # Following error, torque and power of each joint; and the tool's distance from its command.
        self._peaks, self._squares = np.zeros((2, 3, len(drives)))
        self._tool_squares = self.peak_path_error = 0.0

    def __call__(self, ticks: Telemetry) -> tuple[Array, Array]:
        """Returns the tool's commanded and measured positions, as it has them anyway."""
        power = ticks.torque * (ticks.command_velocity @ self.model.to_motors.T)
        signals = np.abs([ticks.error, ticks.torque, power])
        self._peaks = np.maximum(self._peaks, signals.max(axis=1, initial=0.0))
        self._squares += (signals**2).sum(axis=1)
        wanted, actual = (
            self._kinematics.fk(np.ascontiguousarray(joints))[:, :3, 3]
            for joints in (ticks.command, ticks.position)
        )
        errors = np.linalg.norm(wanted - actual, axis=1)
        self.peak_path_error = float(errors.max(initial=self.peak_path_error))
        self._tool_squares += (errors**2).sum()  # a dot product would set BLAS threads spinning
        self.ticks += len(ticks)
        return wanted, actual

    @property
    def rms_path_error(self) -> float:
        """Of the tool's distance from where it is commanded to be in the same tick."""
        return float(np.sqrt(self._tool_squares / max(self.ticks, 1)))

    @property
    def peak_error(self) -> Array:
        return self._peaks[0]

    @property
    def peak_torque(self) -> Array:
        return self._peaks[1]

    @property
    def peak_power(self) -> Array:
        return self._peaks[2]

    @property
    def rms_torque(self) -> Array:
        return np.sqrt(self._squares[1] / max(self.ticks, 1))

    @property
    def rms_power(self) -> Array:
        return np.sqrt(self._squares[2] / max(self.ticks, 1))

    def table(self) -> list[list[str]]:
        """A heading, and a row for each joint against its motor's ratings."""
        rows = [["joint", "peak error", "RMS torque", "of rated", "peak torque", "of its limit"]]
        rows[0] += ["RMS power", "peak power", "of rated"]
        for j, name in enumerate(self.model.joint_names):
            sliding = self.model.prismatic[j]
            error = (
                f"{1000 * self.peak_error[j]:.3f} mm"
                if sliding
                else f"{np.degrees(self.peak_error[j]):.3f}°"
            )
            unit = "N" if sliding else "N m"
            rms, peak, power = self.rms_torque[j], self.peak_torque[j], self.peak_power[j]
            torques = [f"{rms:.3g} {unit}", _share(rms, self.rated_torque[j])]
            torques += [f"{peak:.3g} {unit}", _share(peak, self.torque_limit[j])]
            powers = [
                f"{self.rms_power[j]:.3g} W",
                f"{power:.3g} W",
                _share(power, self.rated_power[j]),
            ]
            rows.append([name, error, *torques, *powers])
        return rows


def cycle_time(events: Iterable[Event], duration: float) -> float:
    """From the first step to the arrival of the command: without planning and settling."""
    times: dict[str, float] = {}
    for event in events:
        times.setdefault(event.kind, event.time)
    return times.get("arrived", duration) - times.get("step", 0.0)


def _share(value: float, rating: float) -> str:
    return f"{100 * value / rating:.0f} %"
