"""Feetech's STS, SMS and SCS servos, through the maker's `ftservo-python-sdk`."""

import math
from typing import Any, ClassVar, Literal

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.bus import Bus
from arm_controller.hardware.servo_bus.driver import ServoBusHardware
from arm_controller.hardware.servo_bus.replies import Answers, Reply
from arm_controller.hardware.servo_bus.servo import Register, Servo

MODEL, LOWEST, HIGHEST = Register(3, 2), Register(9, 2), Register(11, 2)
OFFSET, MODE = Register(31, 2, 11), Register(33, 1)
ACCELERATION, MOST_ACCELERATION = Register(41, 1), Register(85, 1)
GOAL_TIME, GOAL_SPEED, LOAD = Register(44, 2), Register(46, 2), Register(60, 2, 10)

_NAMES = {(9, 3): "STS3215", (9, 11): "STS3250", (8, 44): "SM8512BL", (5, 4): "SCS0009"}
_ALARMS = {1: "a wrong voltage", 2: "a bad sensor", 4: "heat", 8: "overcurrent", 32: "overload"}


class _Feetech(Servo):
    byte_order: ClassVar[Literal["little", "big"]]
    lock: ClassVar[Register]  # while it is 1, what is written is forgotten with the power
    top_speed: ClassVar[int]
    full_effort = 1000
    id_register, baud_register = Register(5, 1), Register(6, 1)
    torque_switch, goal, gain = Register(40, 1), Register(42, 2), Register(21, 1)
    position = Register(56, 2, 15)
    voltage_register, temperature_register = Register(62, 1), Register(63, 1)
    blocks = (Register(40, 24),)

    @property
    def load(self) -> float:
        return self[LOAD] / 1000

    @property
    def alarms(self) -> list[str]:
        return [text for bit, text in _ALARMS.items() if self.status & bit]

    @property
    def goal_here(self) -> int:
        return self[self.position] % self.counts

    def decode(self, register: Register, data: bytes | bytearray) -> int:
        word, sign = int.from_bytes(data, self.byte_order), 1 << (register.sign_bit or 16)
        return -(word ^ sign) if word & sign else word

    def encode(self, register: Register, value: int) -> bytes:
        word = abs(value) | (value < 0) << (register.sign_bit or 0)
        return word.to_bytes(register.size, self.byte_order)

    def prepare(self, bus: Bus) -> None:
        if not self.limits or self.limits[0] >= self.limits[1]:
            raise HardwareError(f"id {self.id} is not in position mode; `arm bus zero` sets that")
        for register, value in ((self.lock, 1), (GOAL_TIME, 0), (GOAL_SPEED, self.top_speed)):
            bus.put(self, register, value)
        if self.alarms and self.limits[0] <= self.goal_here <= self.limits[1]:
            # A new goal ends its overload protection, and also switches it on.
            bus.write_all(self.goal, {self.id: self.encode(self.goal, self.goal_here)})
            bus.write_all(self.torque_switch, {self.id: bytes([self.powered])})

    def rename(self, bus: Bus, id_: int, baud_rate: int) -> None:
        bus.put(self, self.lock, 0)
        super().rename(bus, id_, baud_rate)
        bus.put(self, self.lock, 1)

    def _store(self, bus: Bus, values: dict[Register, int]) -> None:
        bus.put(self, self.lock, 0)
        for register, value in values.items():
            bus.put(self, register, value)
        bus.put(self, self.lock, 1)
        self.limits = values[LOWEST], values[HIGHEST]


class Sts(_Feetech):
    """With a magnetic encoder."""

    counts, span, byte_order, top_speed = 4096, 2 * math.pi, "little", 10_000
    lock, effort = Register(55, 1), Register(48, 2)

    def prepare(self, bus: Bus) -> None:
        super().prepare(bus)
        for register in (MOST_ACCELERATION, ACCELERATION):  # its own ramp would add to the lag
            bus.write_all(register, {self.id: bytes([254])})

    def make_room(self, bus: Bus, low: int, high: int) -> bool:
        if self.limits and self.reaches(low, high):
            return False
        stored = max(((low + high) // 2) % self.counts - self.counts // 2, -2047)
        self._store(bus, {MODE: 0, OFFSET: stored, LOWEST: 0, HIGHEST: self.counts - 1})
        self.offset = -stored
        return True


class Scs(_Feetech):
    """With a potentiometer."""

    counts, span, byte_order, top_speed = 1024, math.radians(300), "big", 1500
    endless = reads_together = False
    lock, effort = Register(48, 1), Register(16, 2)

    def make_room(self, bus: Bus, low: int, high: int) -> bool:
        if self.reaches(low, high):
            return False
        self._store(bus, {LOWEST: 0, HIGHEST: self.counts - 1})
        return True


class FeetechBus(Bus):
    name, sdk_module, sdk_package = "feetech", "scservo_sdk", "ftservo-python-sdk"
    # The servos also offer 76800, which the SDK does not.
    baud_rates: ClassVar = {
        1_000_000: 0, 500_000: 1, 250_000: 2, 128_000: 3, 115_200: 4, 57_600: 6, 38_400: 7
    }  # fmt: skip
    overhead, identity, fingerprint, offset_sign = 6, Register(5, 3), Sts.position, -1

    def identify(self, id_: int) -> Servo:
        major, minor = self.read(id_, MODEL).data
        if major not in (5, 8, 9):
            raise HardwareError(f"id {id_} is of model {major}.{minor}: no STS, SMS or SCS servo")
        name = _NAMES.get((major, minor), f"{major}.{minor}")
        servo = Scs(id_, name) if major == 5 else Sts(id_, name)
        servo.limits = self.get(servo, LOWEST), self.get(servo, HIGHEST)
        if isinstance(servo, Sts):
            servo.offset = -self.get(servo, OFFSET)
            servo.limits = None if self.get(servo, MODE) else servo.limits
        servo.refresh(self)
        return servo

    def _packet_handler(self) -> Any:
        return self.sdk.sms_sts(self.port)  # for both series, as the data goes through it as bytes

    def _send_read(self, ids: list[int], address: int, size: int) -> None:
        if len(ids) == 1:
            self.packets.readTx(ids[0], address, size)
        else:
            self.packets.syncReadTx(address, size, ids, len(ids))

    def _send_sync_write(self, address: int, size: int, rows: list[int]) -> None:
        self.packets.syncWriteTxOnly(address, size, rows, len(rows))

    def _receive(self, answers: Answers) -> None:
        packet, result = self.packets.rxPacket()
        if result == self.sdk.COMM_SUCCESS:
            answers.replies.append(Reply(packet[2], packet[4], bytes(packet[5:-1])))
        elif len(packet) >= self.overhead and len(packet) == packet[3] + 4:
            answers.damaged.append(packet[2])
        else:
            answers.noise = True


class FeetechHardware(ServoBusHardware):
    bus_type = FeetechBus
