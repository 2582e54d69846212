"""What crosses the wire. The board answers each command with one report."""

import struct
from typing import NamedTuple

POWER, HOME, CLEAR_ALARM, CLOSE_GRIPPER, FOLLOW = 1, 2, 4, 8, 16  # flags of a command
POWERED, HOMED = 1, 2  # flags of a report


class Frame(NamedTuple):
    """Commands and reports have the same shape."""

    time: float  # s on the driver's clock; a report repeats its command's
    flags: int
    lines: int  # outputs going down, inputs coming up
    stalled: int  # in a report, a bit for each motor
    steps: tuple[int, ...]  # targets going down, positions coming up

    def pack(self) -> bytes:
        return struct.pack(f"<d3I{len(self.steps)}i", *self[:4], *self.steps)

    @classmethod
    def unpack(cls, data: bytes, motors: int) -> "Frame":
        time, flags, lines, stalled, *steps = struct.unpack(f"<d3I{motors}i", data)
        return cls(time, flags, lines, stalled, tuple(steps))
