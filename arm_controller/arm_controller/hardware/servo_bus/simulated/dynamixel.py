"""The X series on protocol 2, as its e-Manual describes it.

It has the items that bear on position control. Where the manual is silent, the worse is taken:
switched on, a servo goes to the goal that it last had.
"""

import math
from collections.abc import Iterator

from arm_controller.hardware.servo_bus.simulated.firmware import (
    PING,
    READ,
    SYNC_READ,
    WRITE,
    Firmware,
    Packet,
)

_MARK = b"\xff\xff\xfd"
_HEADER, _STUFFED = _MARK + b"\x00", _MARK + b"\xfd"
_BAUD_RATES = 9600, 57_600, 115_200, 1_000_000, 2_000_000, 3_000_000, 4_000_000, 4_500_000
_REBOOT, _STATUS = 8, 0x55
_BAD_INSTRUCTION, _BAD_CRC, _BAD_RANGE, _BAD_LENGTH, _BAD_LIMIT, _NO_ACCESS = range(2, 8)
_VOLTAGE, _OVERHEAT, _OVERLOAD = 1, 4, 32
_BOOT_TIME, _OVERLOAD_TIME = 0.3, 2.0  # s; the manual gives neither

_READ_ONLY = None
# Each item's address, size, first value, and the range that may be written.
_ITEMS: dict[str, tuple[int, int, int, tuple[int, int] | None]] = {
    "model": (0, 2, 0, _READ_ONLY),
    "firmware": (6, 1, 46, _READ_ONLY),
    "id": (7, 1, 1, (0, 252)),
    "baud": (8, 1, 1, (0, 7)),
    "delay": (9, 1, 250, (0, 254)),
    "mode": (11, 1, 3, (0, 16)),
    "offset": (20, 4, 0, (-1_044_479, 1_044_479)),
    "hottest": (31, 1, 72, (0, 100)),
    "most volts": (32, 2, 140, (31, 160)),
    "least volts": (34, 2, 35, (31, 160)),
    "pwm limit": (36, 2, 885, (0, 885)),
    "current limit": (38, 2, 1193, (0, 2047)),
    "highest": (48, 4, 4095, (0, 4095)),
    "lowest": (52, 4, 0, (0, 4095)),
    "shutdown": (63, 1, 52, (0, 63)),
    "torque": (64, 1, 0, (0, 1)),
    "led": (65, 1, 0, (0, 1)),
    "answers": (68, 1, 2, (0, 2)),
    "errors": (70, 1, 0, _READ_ONLY),
    "p": (84, 2, 0, (0, 16_383)),
    "watchdog": (98, 1, 0, (0, 127)),
    "pwm": (100, 2, 885, (-885, 885)),
    "profile acceleration": (108, 4, 0, (0, 32_767)),
    "profile velocity": (112, 4, 0, (0, 32_767)),
    "goal": (116, 4, 0, (-1_048_575, 1_048_575)),
    "load": (126, 2, 0, _READ_ONLY),
    "speed": (128, 4, 0, _READ_ONLY),
    "position": (132, 4, 0, _READ_ONLY),
    "speed trajectory": (136, 4, 0, _READ_ONLY),
    "position trajectory": (140, 4, 0, _READ_ONLY),
    "volts": (144, 2, 0, _READ_ONLY),
    "heat": (146, 1, 0, _READ_ONLY),
}
_NAMES = {item[0]: name for name, item in _ITEMS.items()}
_DEFINED = {address + i for address, size, _, _ in _ITEMS.values() for i in range(size)}
_RAM = 64  # the first address that is not stored
_TRIPPED = 255  # the watchdog's -1
_RPM = 0.229 * 4096 / 60  # counts per second in its unit of speed


def crc(data: bytes) -> bytes:
    """CRC-16 with the polynomial 0x8005, low byte first."""
    value = 0
    for byte in data:
        value = (value << 8 & 0xFFFF) ^ _CRC_STEPS[value >> 8 ^ byte]
    return value.to_bytes(2, "little")


def _crc_step(byte: int) -> int:
    value = byte << 8
    for _ in range(8):
        value = (value << 1 ^ (0x8005 if value & 0x8000 else 0)) & 0xFFFF
    return value


_CRC_STEPS = [_crc_step(byte) for byte in range(256)]


class XSeries(Firmware):
    word = 2

    @staticmethod
    def packets(received: bytearray) -> Iterator[Packet]:
        while (start := received.find(_HEADER)) >= 0 and len(received) >= start + 10:
            end = start + 7 + max(int.from_bytes(received[start + 5 : start + 7], "little"), 3)
            if len(received) < end:
                return
            whole = bytes(received[start:end])
            del received[:end]
            body = whole[7:-2].replace(_STUFFED, _MARK)
            yield Packet(whole[4], body[0], body[1:], crc(whole[:-2]) == whole[-2:], len(whole))

    def __getitem__(self, name: str) -> int:
        address, size, _, _ = _ITEMS[name]
        return int.from_bytes(self.table[address : address + size], "little", signed=size > 1)

    def __setitem__(self, name: str, value: int) -> None:
        address, size, _, _ = _ITEMS[name]
        self.table[address : address + size] = value.to_bytes(size, "little", signed=size > 1)

    def fill_table(self, id_: int, baud_rate: int | None) -> None:
        for name, item in _ITEMS.items():
            self[name] = item[2]
        self["model"], self["p"], self["id"] = self.rating.number, self.rating.gain, id_
        self["baud"] = _BAUD_RATES.index(baud_rate or 57_600)

    def power_up(self) -> None:
        self.table[:] = self.stored
        self._turns: int | None = None  # of the shaft, which its position leaves out
        self._booting = self._strained = self._unheard = self._profile = 0.0

    def hear(self, packet: Packet) -> bytes | None:
        self._unheard = 0.0
        return None if self._booting > 0 else super().hear(packet)

    def obey(self, packet: Packet) -> bytes | None:
        instruction, data, error, answer = packet.instruction, packet.data, 0, b""
        address, id_ = int.from_bytes(data[:2], "little"), self.id
        if not packet.sound:
            error = _BAD_CRC
        elif instruction == PING:
            answer = bytes(self.table[:2] + self.table[6:7])
        elif instruction in (READ, SYNC_READ):
            self._measure()
            end = address + int.from_bytes(data[2:], "little")
            defined = _DEFINED.issuperset(range(address, end))
            error, answer = (0, bytes(self.table[address:end])) if defined else (_NO_ACCESS, b"")
        elif instruction == WRITE:
            error = self._write(address, data[2:])
        elif instruction == _REBOOT:
            self.power_up()
            self._booting = _BOOT_TIME
        else:
            error = _BAD_INSTRUCTION
        if self["answers"] < {PING: 0, READ: 1, SYNC_READ: 1}.get(instruction, 2):
            return None
        body = (bytes([_STATUS, error | 0x80 * bool(self["errors"])]) + answer).replace(
            _MARK, _STUFFED
        )
        whole = _HEADER + bytes([id_]) + (len(body) + 2).to_bytes(2, "little") + body
        return whole + crc(whole)

    def aim(self, seconds: float) -> float:
        reach = (self["profile velocity"] * _RPM or math.inf) * seconds
        self._profile += min(max(self.goal - self._profile, -reach), reach)
        return self._profile

    def protect(self, seconds: float) -> None:
        self._booting, self._unheard = self._booting - seconds, self._unheard + seconds
        self._strained = self._strained + seconds if abs(self.current) > 0.7 else 0.0
        self["errors"] |= (
            _OVERLOAD * (self._strained > _OVERLOAD_TIME)
            | _OVERHEAT * (self.temperature > self["hottest"])
            | _VOLTAGE * (not self["least volts"] <= 10 * self.voltage <= self["most volts"])
        )
        if self["errors"] & self["shutdown"]:
            self["torque"] = 0
        if self.on and 0 < self["watchdog"] < min(self._unheard / 0.02, _TRIPPED):
            self["watchdog"], self.goal = _TRIPPED, self.shaft

    @property
    def id(self) -> int:
        return self["id"]

    @property
    def baud_rate(self) -> int:
        return _BAUD_RATES[self["baud"]]

    @property
    def reply_delay(self) -> float:
        return 2e-6 * self["delay"] + 5e-5

    @property
    def on(self) -> bool:
        return self["torque"] == 1 and self["mode"] in (3, 4, 5)

    @property
    def stiffness(self) -> float:
        return self["p"] / 128 / 885

    @property
    def most_duty(self) -> float:
        return abs(self["pwm"]) / 885

    @property
    def _origin(self) -> int:
        """The shaft's count at position 0."""
        if self._turns is None:
            self._turns = round(self.shaft) // self.counts
        ignored = self["mode"] == 3 and abs(self["offset"]) > 1024
        return self._turns * self.counts - (0 if ignored else self["offset"])

    def _measure(self) -> None:
        self["position"] = round(self.shaft + self.flicker) - self._origin
        full = 1000 if self["model"] == 1060 else self["current limit"]  # an XL430 gives its load
        self["load"], self["speed"] = round(full * self.current), round(self.speed / _RPM)
        self["volts"], self["heat"] = round(10 * self.voltage), round(self.temperature)

    def _write(self, address: int, data: bytes) -> int:
        """Returns the error's number. The items before a refused one stay written."""
        while data:
            if address not in _NAMES:
                return _NO_ACCESS
            _, size, _, allowed = _ITEMS[name := _NAMES[address]]
            if len(data) < size:
                return _BAD_LENGTH
            value = int.from_bytes(data[:size], "little", signed=size > 1)
            if allowed is _READ_ONLY or (address < _RAM and self["torque"]):
                return _NO_ACCESS
            tripped = name in ("goal", "pwm") and self["watchdog"] == _TRIPPED
            if tripped or not allowed[0] <= value <= allowed[1]:
                return _BAD_RANGE
            limited = name == "goal" and self["mode"] == 3
            if limited and not self["lowest"] <= value <= self["highest"]:
                return _BAD_LIMIT
            self._take(name, value)
            address, data = address + size, data[size:]
        return 0

    def _take(self, name: str, value: int) -> None:
        if name == "torque" and value and not self["torque"]:
            if self["errors"] & self["shutdown"]:
                return
            self._profile, self._turns = self.shaft, None if self["mode"] == 3 else self._turns
        self[name] = value
        if name == "mode":
            self._turns = None
        self.stored[:_RAM] = self.table[:_RAM]
        self.goal = self["goal"] + self._origin
