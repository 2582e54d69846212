"""Ticks as CSV: a row for each, in SI units."""

import csv
from typing import TextIO

import numpy as np

from arm_controller import Telemetry
from arm_description.model import ArmModel

_SIGNALS = ("command", "position", "error", "command_velocity", "velocity", "torque")


class CsvWriter:
    """Call it with each batch. `file` is opened with `newline=""`."""

    def __init__(self, file: TextIO, model: ArmModel) -> None:
        names = [
            "time",
            *(f"{joint}.{signal}" for joint in model.joint_names for signal in _SIGNALS),
        ]
        if model.gripper:
            names.append(f"{model.gripper.joint}.position")
        csv.writer(file, lineterminator="\n").writerow(map(_as_text, names))
        self._file, self._count = file, len(names)
        self._row = "%.4f" + ",%.10g" * (len(names) - 1) + "\n"

    def __call__(self, ticks: Telemetry) -> None:
        joints = np.stack([getattr(ticks, signal) for signal in _SIGNALS], axis=2)
        flat = joints.reshape(len(ticks), joints.shape[1] * len(_SIGNALS))
        rows = np.column_stack([ticks.time, flat, ticks.gripper])[:, : self._count]
        self._file.write(self._row * len(rows) % tuple(rows.ravel().tolist()))


def _as_text(name: str) -> str:
    """A spreadsheet would take a joint named like a formula for one."""
    return "'" + name if name.startswith(("=", "+", "-", "@", "\t", "\r")) else name
