"""One servo as the driver knows it: where its table has what, and a copy of the last readings."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from arm_controller.hardware.servo_bus.bus import Bus
    from arm_controller.hardware.servo_bus.replies import Reply

_STORING_TIME = 0.02  # s


class Register(NamedTuple):
    """A value in a servo's control table, or a block of them."""

    address: int
    size: int
    sign_bit: int | None = None  # if it has a sign


class Servo(ABC):
    """A subclass is one series. A count is the encoder's, before any offset stored in the servo."""

    counts: ClassVar[int]  # from end to end
    span: ClassVar[float]  # the same in radians
    endless: ClassVar[bool] = True  # its counts wrap, where a potentiometer's end
    reads_together: ClassVar[bool] = True  # it answers a synchronised read
    full_effort: int

    id_register: ClassVar[Register]
    baud_register: ClassVar[Register]
    torque_switch: ClassVar[Register]
    goal: ClassVar[Register]
    effort: ClassVar[Register]
    gain: ClassVar[Register]
    position: ClassVar[Register]
    voltage_register: ClassVar[Register]
    temperature_register: ClassVar[Register]
    #: What to read in successive ticks, over and over.
    blocks: ClassVar[tuple[Register, ...]]

    def __init__(self, id_: int, model: str) -> None:
        self.id, self.model = id_, model
        self.offset = 0  # what it adds to its count, in positions and goals
        self.limits: tuple[int, int] | None = None  # of its goal, unless it counts many turns
        self.reply_delay = 0.0  # s
        self.status = 0  # the byte that came with its last reply
        self._table = bytearray(256)

    def take(self, block: Register, reply: "Reply") -> None:
        self._table[block.address : block.address + block.size] = reply.data
        self.status = reply.error

    def refresh(self, bus: "Bus") -> None:
        for block in dict.fromkeys(self.blocks):
            self.take(block, bus.read(self.id, block))

    def __getitem__(self, register: Register) -> int:
        return self.decode(register, self._table[register.address :][: register.size])

    @property
    def count(self) -> int:
        return self[self.position] - self.offset

    @property
    def powered(self) -> bool:
        return self[self.torque_switch] == 1

    @property
    def temperature(self) -> float:
        return self[self.temperature_register]

    @property
    def voltage(self) -> float:
        return self[self.voltage_register] / 10

    @property
    @abstractmethod
    def load(self) -> float:
        """From -1 to 1, and positive towards higher counts."""

    @property
    @abstractmethod
    def alarms(self) -> list[str]: ...

    @property
    @abstractmethod
    def goal_here(self) -> int:
        """The goal that would keep it where it is."""

    @abstractmethod
    def decode(self, register: Register, data: bytes | bytearray) -> int: ...

    @abstractmethod
    def encode(self, register: Register, value: int) -> bytes: ...

    @abstractmethod
    def prepare(self, bus: "Bus") -> None:
        """Have it follow a stream of goals, and clear its alarms. Nothing is stored for good."""

    @abstractmethod
    def make_room(self, bus: "Bus", low: int, high: int) -> bool:
        """Store what it needs to go from one count to another. True if anything had to change."""

    def rename(self, bus: "Bus", id_: int, baud_rate: int) -> None:
        """Store a new id and baud rate. The bus is left at that rate."""
        code = bus.baud_rates[baud_rate]
        for register, value in ((self.id_register, id_), (self.baud_register, code)):
            bus.write_all(register, {self.id: bytes([value])})
            bus.clock.sleep(_STORING_TIME)
            self.id = id_
        bus.set_baud_rate(baud_rate)

    @property
    def window(self) -> tuple[int, int] | None:
        """Its limits as counts."""
        return self.limits and (self.limits[0] - self.offset, self.limits[1] - self.offset)

    def reach(self, near: float) -> tuple[float, float]:
        """The lowest and highest count that it takes a goal for, in the turn nearest a count."""
        if not self.window:
            return -math.inf, math.inf
        low, high = self.window
        turns = round((near - (low + high) / 2) / self.counts) * self.endless
        return low + turns * self.counts, high + turns * self.counts

    def reaches(self, low: int, high: int) -> bool:
        """Whether it takes a goal for every count between these."""
        lowest, highest = self.reach((low + high) / 2)
        return lowest <= low and high <= highest
