"""Consecutive ticks as bytes: whole numbers, their differences, a byte at a time, then zlib.

Each column's unit is stored with it. They are far finer than any encoder, and never coarser than
1e-7 rad or m, 1e-5 a second, and 1/4096 of a drive's rated torque.
"""

import zlib
from typing import Any

import numpy as np

from arm_controller import Telemetry
from arm_description.model import ArmModel, Array

SIGNALS = ("command", "command_velocity", "position", "velocity", "torque")


def units(model: ArmModel) -> Array:
    """Of each column: the time, the gripper, then each signal's joints."""
    motion = np.repeat([1e-7, 1e-5, 1e-7, 1e-5], len(model.joint_names))
    return np.concatenate([[1e-6, 1e-7], motion, model.rated_torque / 4096])


def encode(ticks: Telemetry, units: Array) -> bytes:
    columns = np.column_stack([ticks.time, ticks.gripper, *(getattr(ticks, s) for s in SIGNALS)])
    whole = np.rint(np.nan_to_num(columns / units).clip(-1e17, 1e17)).astype("<i8").T
    steps = np.diff(whole)
    folded = np.ascontiguousarray((steps << 1) ^ (steps >> 63))  # small of either sign stays small
    width = (int(folded.max(initial=0)).bit_length() + 7) // 8
    planes = folded.view(np.uint8).reshape(-1, 8)[:, :width].T
    head = np.array([len(units), len(ticks)], "<i8"), units.astype("<f8"), whole[:, 0]
    return zlib.compress(b"".join(part.tobytes() for part in (*head, planes)))


def decode(chunk: bytes) -> Telemetry:
    data = zlib.decompress(chunk)
    count, ticks = np.frombuffer(data, "<i8", 2).tolist()
    units = np.frombuffer(data, "<f8", count, 16)
    whole = np.empty((count, ticks), np.int64)
    whole[:, 0] = np.frombuffer(data, "<i8", count, 16 + 8 * count)
    folded = np.zeros((count, ticks - 1), np.int64)
    if planes := data[16 + 16 * count :]:
        for i, plane in enumerate(np.frombuffer(planes, np.uint8).reshape(-1, count, ticks - 1)):
            folded |= plane.astype(np.int64) << 8 * i
    whole[:, 1:] = (folded >> 1) ^ -(folded & 1)
    columns = np.ascontiguousarray(whole.cumsum(axis=1).T * units)
    signals: dict[str, Any] = dict(zip(SIGNALS, np.split(columns[:, 2:], 5, axis=1), strict=True))
    return Telemetry(time=columns[:, 0], gripper=columns[:, 1], **signals)
