"""Feetech's firmware, with the habits that its users have reported.

Any goal switches the torque on. A goal beyond the stored limits is taken as that limit. The way to
a goal never crosses count 0, however much shorter that would be. A bad packet gets no reply.
"""

import math
from collections.abc import Iterator
from typing import ClassVar, Literal

from arm_controller.hardware.servo_bus.simulated.firmware import (
    PING,
    READ,
    SYNC_READ,
    WRITE,
    Firmware,
    Packet,
)

_BAUD_RATES = 1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400
_ID, _BAUD, _ANSWERS, _LOWEST, _HIGHEST = 5, 6, 8, 9, 11
_HOTTEST, _MOST_VOLTS, _LEAST_VOLTS = 13, 14, 15
_MOST_TORQUE, _UNLOADING, _P, _OFFSET, _MODE = 16, 19, 21, 31, 33
_TORQUE_ON, _ACCELERATION, _GOAL, _GOAL_SPEED, _TORQUE_LIMIT = 40, 41, 42, 46, 48
_POSITION, _SPEED, _LOAD, _VOLTS, _HEAT, _STATUS, _MOVING = 56, 58, 60, 62, 63, 65, 66
_MOST_ACCELERATION = 85
_VOLTAGE, _OVERHEAT, _OVERLOAD = 1, 4, 32
_READ_ONLY = {*range(5), *range(56, 78)}


class Sts(Firmware):
    word = 1
    order: ClassVar[Literal["little", "big"]] = "little"
    lock = 55
    protection = 34, 35, 36  # the torque that is left in %, after this time in 10 ms, above this %
    full_error = 50 * 32  # counts at which the duty is full, times the gain
    instructions: ClassVar[tuple[int, ...]] = PING, READ, WRITE, SYNC_READ

    @staticmethod
    def packets(received: bytearray) -> Iterator[Packet]:
        while (start := received.find(b"\xff\xff")) >= 0 and len(received) >= start + 6:
            end = start + 4 + max(received[start + 3], 2)
            if len(received) < end:
                return
            body = bytes(received[start + 2 : end])
            del received[:end]
            yield Packet(body[0], body[2], body[3:-1], sum(body) % 256 == 255, end - start)

    def fill_table(self, id_: int, baud_rate: int | None) -> None:
        table = self.table
        table[_ID], table[_BAUD] = id_, _BAUD_RATES.index(baud_rate or 1_000_000)
        table[_ANSWERS], table[_HOTTEST], table[_UNLOADING], table[_P] = 1, 70, 44, self.rating.gain
        table[_MOST_VOLTS], table[_LEAST_VOLTS], table[_MOST_ACCELERATION] = 80, 40, 50
        for address, value in zip(self.protection, (20, 200, 80), strict=True):
            table[address] = value
        for address, value in ((3, self.rating.number), (_HIGHEST, self.counts - 1)):
            self.set(address, value)
        self.set(_MOST_TORQUE, 1000)

    def power_up(self) -> None:
        self.table[:] = self.stored
        self.set(_TORQUE_LIMIT, self.get(_MOST_TORQUE))
        self.table[self.lock] = 1
        self._strained = self._profile = self._profile_speed = 0.0

    def get(self, address: int, sign_bit: int = 16) -> int:
        word = int.from_bytes(self.table[address : address + 2], self.order)
        return (word & ~(1 << sign_bit)) * (-1 if word >> sign_bit & 1 else 1)

    def set(self, address: int, value: int, sign_bit: int = 15) -> None:
        word = abs(value) + ((1 << sign_bit) if value < 0 else 0)
        self.table[address : address + 2] = word.to_bytes(2, self.order)

    def obey(self, packet: Packet) -> bytes | None:
        instruction, data, answer = packet.instruction, packet.data, b""
        if not packet.sound or instruction not in self.instructions:
            return None
        if instruction == WRITE:
            self._write(data[0], data[1:])
            if not self.table[_ANSWERS]:
                return None
        elif instruction != PING:
            self._measure()
            answer = bytes(self.table[data[0] : data[0] + data[1]])
        body = bytes([self.id, len(answer) + 2, self.table[_STATUS]]) + answer
        return b"\xff\xff" + body + bytes([255 - sum(body) % 256])

    def aim(self, seconds: float) -> float:
        """A trapezoid, by the goal's speed and acceleration."""
        most = self.table[_MOST_ACCELERATION]
        acceleration = 100 * min(self.table[_ACCELERATION] or most, most)
        left, change = self.goal - self._profile, acceleration * seconds
        top = min(self.get(_GOAL_SPEED) or math.inf, self.top_speed)
        wanted = min(top, math.sqrt(2 * acceleration * abs(left)), abs(left) / seconds)
        more = math.copysign(wanted, left) - self._profile_speed
        self._profile_speed += min(max(more, -change), change)
        self._profile += self._profile_speed * seconds
        return self._profile

    def protect(self, seconds: float) -> None:
        table, (_, time, threshold) = self.table, self.protection
        self._strained = self._strained + seconds if abs(self.duty) * 100 > table[threshold] else 0
        table[_STATUS] = (
            table[_STATUS] & _OVERLOAD
            | _OVERLOAD * (self._strained > table[time] / 100)
            | _OVERHEAT * (self.temperature > table[_HOTTEST])
            | _VOLTAGE * (not table[_LEAST_VOLTS] <= 10 * self.voltage <= table[_MOST_VOLTS])
        )
        if table[_STATUS] & table[_UNLOADING] & ~_OVERLOAD:
            table[_TORQUE_ON] = 0

    @property
    def id(self) -> int:
        return self.table[_ID]

    @property
    def baud_rate(self) -> int:
        return _BAUD_RATES[self.table[_BAUD] % 8]

    @property
    def reply_delay(self) -> float:
        return 1e-4

    @property
    def on(self) -> bool:
        return self.table[_TORQUE_ON] == 1 and not self.table[_MODE]

    @property
    def stiffness(self) -> float:
        return self.table[_P] / self.full_error

    @property
    def most_duty(self) -> float:
        overloaded = self.table[_STATUS] & _OVERLOAD
        return min(self._limit, self.table[self.protection[0]] / 100 if overloaded else 1.0)

    @property
    def _limit(self) -> float:
        return self.get(_TORQUE_LIMIT) / 1000

    def _present(self, shaft: float) -> int:
        return (round(shaft) - self.get(_OFFSET, 11)) % self.counts

    def _measure(self) -> None:
        self.set(_POSITION, self._present(self.shaft + self.flicker))
        self.set(_SPEED, round(self.speed / 50) * 50)
        self.set(_LOAD, round(1000 * self.duty), 10)
        self.table[_VOLTS], self.table[_HEAT] = round(10 * self.voltage), round(self.temperature)
        self.table[_MOVING] = abs(self.speed) > 25

    def _write(self, first: int, data: bytes) -> None:
        table, was_on, goal = self.table, self.on, self.get(_GOAL, 15)
        written = range(first, min(first + len(data), len(table)))
        for address, byte in zip(written, data, strict=False):
            if address not in _READ_ONLY:
                table[address] = byte
                if address < _TORQUE_ON and not table[self.lock]:
                    self.stored[address] = byte
        if _GOAL in written:
            table[_TORQUE_ON] = 1
            table[_STATUS] &= ~(_OVERLOAD * (goal != self.get(_GOAL, 15)))
        if not was_on:
            self._profile, self._profile_speed = self.shaft, 0.0
        allowed = min(max(self.get(_GOAL, 15), self.get(_LOWEST)), self.get(_HIGHEST))
        self.goal = round(self.shaft) + allowed - self._present(self.shaft)


class Scs(Sts):
    """High byte first, a potentiometer with no offset, no ramp, and no synchronised read."""

    counts, span, order, lock = 1024, math.radians(300), "big", 48
    protection, full_error, instructions = (37, 38, 39), 15 * 15, (PING, READ, WRITE)

    def fill_table(self, id_: int, baud_rate: int | None) -> None:
        super().fill_table(id_, baud_rate)
        self.set(_LOWEST, 20)
        self.set(_HIGHEST, 1003)

    def aim(self, seconds: float) -> float:
        reach = (self.get(_GOAL_SPEED) or math.inf) * seconds
        self._profile += min(max(self.goal - self._profile, -reach), reach)
        return self._profile

    @property
    def _limit(self) -> float:
        return self.get(_MOST_TORQUE) / 1000

    def _present(self, shaft: float) -> int:
        return min(max(round(shaft), 0), self.counts - 1)
