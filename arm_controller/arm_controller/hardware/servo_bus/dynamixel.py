"""Dynamixel's X series and the MX on protocol 2, through the maker's `dynamixel-sdk`."""

import math
from typing import Any, ClassVar

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.bus import Bus
from arm_controller.hardware.servo_bus.driver import ServoBusHardware
from arm_controller.hardware.servo_bus.replies import Answers, Reply
from arm_controller.hardware.servo_bus.servo import Register, Servo

MODEL, REPLY_DELAY = Register(0, 2), Register(9, 1)
MODE, OFFSET = Register(11, 1), Register(20, 4, 31)
PWM_LIMIT, CURRENT_LIMIT = Register(36, 2), Register(38, 2)
HIGHEST, LOWEST = Register(48, 4), Register(52, 4)
ERRORS, WATCHDOG = Register(70, 1), Register(98, 1)
PROFILE_ACCELERATION, PROFILE_VELOCITY = Register(108, 4), Register(112, 4)
LOAD = Register(126, 2, 15)  # or the current, on a model that measures it
_MOTION = Register(126, 21)

_POSITION_MODES = _ONE_TURN, _MANY_TURNS, _CURRENT_BASED = 3, 4, 5
_ALARMS = {1: "a wrong voltage", 4: "heat", 8: "a bad sensor", 16: "a shock", 32: "overload"}
_BOOT_TIME, _BOOT_GLANCE = 0.5, 0.02  # s at most, and from one look to the next

# All of these have the same table and 4096 counts.
_WITH_LOAD = {
    30: "MX-28", 1060: "XL430-W250", 1070: "XC430-W150", 1080: "XC430-W240", 1090: "2XL430-W250",
    1160: "2XC430-W250",
}  # fmt: skip
_WITH_CURRENT = {
    311: "MX-64", 321: "MX-106", 1000: "XH430-W350", 1010: "XH430-W210", 1020: "XM430-W350",
    1030: "XM430-W210", 1040: "XH430-V350", 1050: "XH430-V210", 1100: "XH540-W270",
    1110: "XH540-W150", 1120: "XM540-W270", 1130: "XM540-W150", 1140: "XH540-V270",
    1150: "XH540-V150", 1190: "XL330-M077", 1200: "XL330-M288", 1210: "XC330-T181",
    1220: "XC330-T288", 1230: "XC330-M181", 1240: "XC330-M288",
}  # fmt: skip


class XSeries(Servo):
    counts, span = 4096, 2 * math.pi
    id_register, baud_register = Register(7, 1), Register(8, 1)
    torque_switch, gain, effort = Register(64, 1), Register(84, 2), Register(100, 2)
    goal, position = Register(116, 4, 31), Register(132, 4, 31)
    voltage_register, temperature_register = Register(144, 2), Register(146, 1)
    # A read may not cross an address that has no meaning.
    blocks = (*[_MOTION] * 3, torque_switch, *[_MOTION] * 3, ERRORS)
    mode, full_load = _ONE_TURN, 1000

    @property
    def load(self) -> float:
        return self[LOAD] / self.full_load

    @property
    def alarms(self) -> list[str]:
        return [text for bit, text in _ALARMS.items() if self[ERRORS] & bit]

    @property
    def goal_here(self) -> int:
        # With no torque it counts turns in any mode, and may forget them when the torque comes on.
        turns = self.count // self.counts if self.mode == _ONE_TURN else 0
        return self[self.position] - turns * self.counts

    def decode(self, register: Register, data: bytes | bytearray) -> int:
        return int.from_bytes(data, "little", signed=bool(register.sign_bit))

    def encode(self, register: Register, value: int) -> bytes:
        return value.to_bytes(register.size, "little", signed=bool(register.sign_bit))

    def prepare(self, bus: Bus) -> None:
        if self.mode not in _POSITION_MODES:
            raise HardwareError(f"id {self.id} is not in position mode; `arm bus zero` sets that")
        if self.alarms and not self.powered:  # it has shut down, which only a reboot ends
            assert isinstance(bus, DynamixelBus)
            bus.reboot(self.id)
        for register in (WATCHDOG, PROFILE_ACCELERATION, PROFILE_VELOCITY):
            bus.put(self, register, 0)

    @property
    def window(self) -> tuple[int, int] | None:
        """In the mode that has limits, it also never passes the encoder's wrap."""
        ends = super().window
        return ends and (max(ends[0], 0), min(ends[1], self.counts - 1))

    def make_room(self, bus: Bus, low: int, high: int) -> bool:
        if self.mode in _POSITION_MODES and self.reaches(low, high):
            return False
        bus.put(self, MODE, _MANY_TURNS)
        self.mode, self.limits, self.offset = _MANY_TURNS, None, bus.get(self, OFFSET)
        return True


class DynamixelBus(Bus):
    name, sdk_module, sdk_package = "dynamixel", "dynamixel_sdk", "dynamixel-sdk"
    baud_rates: ClassVar = {
        1_000_000: 3, 57_600: 1, 115_200: 2, 2_000_000: 4, 3_000_000: 5, 4_000_000: 6, 9600: 0
    }  # fmt: skip
    overhead, identity, fingerprint, offset_sign = 11, Register(7, 3), XSeries.position, 1
    servos_reverse = True

    def identify(self, id_: int) -> Servo:
        number = int.from_bytes(self.read(id_, MODEL).data, "little")
        if not (name := (_WITH_LOAD | _WITH_CURRENT).get(number)):
            raise HardwareError(f"id {id_} is of model {number}, whose control table is not known")
        servo = XSeries(id_, name)
        servo.mode, servo.offset = self.get(servo, MODE), self.get(servo, OFFSET)
        servo.reply_delay = 2e-6 * self.get(servo, REPLY_DELAY)
        servo.full_effort = self.get(servo, PWM_LIMIT)
        if number in _WITH_CURRENT:
            servo.full_load = self.get(servo, CURRENT_LIMIT) or 1
        if servo.mode == _ONE_TURN:
            servo.limits = self.get(servo, LOWEST), self.get(servo, HIGHEST)
            servo.offset *= abs(servo.offset) <= 1024  # it ignores a larger one in this mode
        servo.refresh(self)
        return servo

    def reboot(self, id_: int) -> None:
        with self._plugged():
            self.packets.reboot(self.port, id_)
        deadline = self.clock.monotonic() + _BOOT_TIME
        while self.clock.monotonic() < deadline:
            self.clock.sleep(_BOOT_GLANCE)
            if self.is_there(id_):
                break

    def _packet_handler(self) -> Any:
        return self.sdk.Protocol2PacketHandler()

    def _send_read(self, ids: list[int], address: int, size: int) -> None:
        if len(ids) == 1:
            self.packets.readTx(self.port, ids[0], address, size)
        else:
            self.packets.syncReadTx(self.port, address, size, ids, len(ids), False)

    def _send_sync_write(self, address: int, size: int, rows: list[int]) -> None:
        self.packets.syncWriteTxOnly(self.port, address, size, rows, len(rows))

    def _receive(self, answers: Answers) -> None:
        packet, result = self.packets.rxPacket(self.port, False)
        end = 7 + int.from_bytes(packet[5:7], "little")
        if result == self.sdk.COMM_SUCCESS:
            answers.replies.append(Reply(packet[4], packet[8], bytes(packet[9 : end - 2])))
        elif len(packet) == end >= self.overhead:
            answers.damaged.append(packet[4])
        else:
            answers.noise = True


class DynamixelHardware(ServoBusHardware):
    bus_type = DynamixelBus
