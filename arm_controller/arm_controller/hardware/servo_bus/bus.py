"""A half-duplex serial line with servos on it. The maker's SDK builds and checks every packet."""

import fcntl
import os
import termios
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import Any, ClassVar, Protocol

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.replies import Answers, Barriers, Reply
from arm_controller.hardware.servo_bus.servo import Register, Servo
from arm_controller.link.codes import Fault

_GLANCE = 0.0005  # s between two looks at the port, while a call waits
_LINGER = 0.002  # s: more than the longest reply delay
_TRIES = 3
_BRIEF = 0.25  # of the timeout, so that three more requests can be made within it

BUSY = "on a busy computer, raise `timeout` (for `arm bus`, `--timeout`)"


class BusError(HardwareError):
    """A named fault of the bus."""

    def __init__(self, fault: Fault, text: str, joint: int = -1) -> None:
        super().__init__(f"{fault.name.lower().replace('_', ' ')}: {text}")
        self.fault, self.joint = fault, joint


class Clock(Protocol):
    """The `time` module, or a simulation's."""

    def monotonic(self) -> float: ...

    def sleep(self, seconds: float, /) -> None: ...


class Bus(ABC):
    """`request` and `collect` never block, and serve the DSP's tick. The other calls wait.

    The SDKs' own round trips spin on the processor until a reply comes, so they are not used.
    """

    name: ClassVar[str]  # of the driver, and of its extra
    sdk_module: ClassVar[str]
    sdk_package: ClassVar[str]
    baud_rates: ClassVar[Mapping[int, int]]  # with the code that a servo stores for each
    overhead: ClassVar[int]  # bytes of a reply beside its data
    #: The id, the baud rate and the reply delay. No reading has its length: it needs no barrier.
    identity: ClassVar[Register]
    fingerprint: ClassVar[Register]  # what two servos of one model do not share: the position
    offset_sign: ClassVar[int]  # with which a servo adds its homing offset to its count
    servos_reverse: ClassVar[bool] = False  # a servo can be set to count the other way

    def __init__(self, port: str, baud_rate: int, timeout: float, clock: Clock) -> None:
        """`timeout` is how many seconds late a reply may be."""
        try:
            self.sdk = import_module(self.sdk_module)
            self.port = self.sdk.PortHandler(port)
            self.packets = self._packet_handler()
        except (ImportError, AttributeError):
            raise HardwareError(
                f"this needs the {self.name} extra: pip install {self.sdk_package}, "
                f"and no other package that provides {self.sdk_module}"
            ) from None
        self.path, self.clock, self._timeout = port, clock, timeout
        self.barriers = Barriers(self.fingerprint)
        self.late: set[int] = set()  # ids that were heard after a request had been given up
        self._unheard: list[int] = []  # of the ids in the last request
        self._block, self._answers, self._deadline = self.identity, Answers(), 0.0
        self._lock = _claim(port)
        try:
            self.set_baud_rate(baud_rate)
        except HardwareError:
            self.close()
            raise

    def set_baud_rate(self, baud_rate: int) -> None:
        if baud_rate not in self.baud_rates:
            rates = ", ".join(map(str, sorted(self.baud_rates)))
            raise HardwareError(f"the baud rate must be one of {rates}, not {baud_rate}")
        with self._plugged():
            self.port.setBaudRate(baud_rate)
        self.baud_rate = baud_rate
        with suppress(ValueError):  # only some adapters have it; an FTDI otherwise waits 16 ms
            self.port.ser.set_low_latency_mode(True)

    def close(self) -> None:
        if self.port.is_open:
            self.port.closePort()
        if self._lock >= 0:
            os.close(self._lock)
        self._lock = -1

    def wire_time(self, size: int) -> float:
        """Seconds that so many bytes take, each with a start and a stop bit."""
        return 10 * size / self.baud_rate

    def request(self, ids: Sequence[int], block: Register, *, patient: bool = False) -> None:
        """Ask one servo for a block of its table, or several in one synchronised read.

        Of a servo that has a barrier before it, only that or its `identity` may be asked.
        """
        for id_ in ids:
            if block not in (self.identity, self.barriers.before(id_)):
                self.barriers.expect(id_, block)
        with self._plugged():
            self._send_read(list(ids), block.address, block.size)
        self._unheard, self._block, self._answers = list(ids), block, Answers()
        patience = self._timeout * (1 if patient else _BRIEF)
        self._deadline = self.clock.monotonic() + self.wire_time(2 * self._expected) + patience

    def collect(self) -> Answers | None:
        """What came back, late replies included, or None while it is still worth waiting."""
        if self._awaited:
            return None
        answers, known, overdue = self._answers, len(self._answers.replies), self._overdue
        with self._plugged():
            while self.port.getBytesAvailable():
                self.port.setPacketTimeoutMillis(-1)  # take what is there, and wait for no more
                self._receive(answers)
        for reply in answers.replies[known:]:
            self.barriers.note(reply)
            if reply.id in self._unheard and len(reply.data) == self._block.size:
                self._unheard.remove(reply.id)
            elif reply.data:  # with none, it reports an error
                self.late.add(reply.id)
        return answers if overdue or answers.garbled or not self._unheard else None

    def write_all(self, register: Register, data: Mapping[int, bytes]) -> None:
        """One synchronised write, by id, which no servo answers."""
        rows = [byte for id_, each in data.items() for byte in (id_, *each)]
        if rows:
            with self._plugged():
                self._send_sync_write(register.address, register.size, rows)

    def ask(
        self, id_: int, block: Register, *, linger: bool = False, patient: bool = False
    ) -> Answers:
        """Read once. Any reply that is given is to this very request.

        With `linger`, listen on after the first reply, in case there is a second.
        """
        if barrier := self.barriers.before(id_):
            answers = self._exchange(id_, barrier, linger, patient)
            if self.barriers.before(id_):
                return replace(answers, replies=[])
        answers = self._exchange(id_, block, linger, patient)
        return replace(answers, replies=answers.to(id_, block))

    def is_there(self, id_: int) -> bool:
        """Whether a sound reply comes from an id, which two servos in perfect step also give."""
        return bool(self._exchange(id_, self.identity, False, False).to(id_, self.identity))

    def read(self, id_: int, block: Register) -> Reply:
        for _ in range(_TRIES):
            if (answers := self.ask(id_, block, patient=True)).replies:
                return answers.replies[0]
        if answers.garbled:
            raise BusError(Fault.BAD_CHECKSUM, f"every reply of id {id_} is damaged")
        raise BusError(Fault.SERVO_SILENT, f"id {id_} does not answer; {BUSY}")

    def get(self, servo: Servo, register: Register) -> int:
        return servo.decode(register, self.read(servo.id, register).data)

    def put(self, servo: Servo, register: Register, value: int) -> None:
        """Write a register and read it back, which works whether or not writes are answered."""
        for _ in range(_TRIES):
            self.write_all(register, {servo.id: servo.encode(register, value)})
            if self.get(servo, register) == value:
                return
        raise HardwareError(f"id {servo.id} refuses {value} at address {register.address}")

    def _exchange(self, id_: int, block: Register, linger: bool, patient: bool) -> Answers:
        self.request([id_], block, patient=patient or id_ in self.late)
        while True:
            while self._awaited:
                self.clock.sleep(_GLANCE)
            if linger:
                self.clock.sleep(_LINGER + self.wire_time(self._expected))
            if answers := self.collect():
                return answers

    @property
    def _expected(self) -> int:
        return len(self._unheard) * (self.overhead + self._block.size)

    @property
    def _overdue(self) -> bool:
        return self.clock.monotonic() >= self._deadline

    @property
    def _awaited(self) -> bool:
        with self._plugged():
            return not self._overdue and self.port.getBytesAvailable() < self._expected

    @contextmanager
    def _plugged(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error):
            raise BusError(Fault.CABLE_UNPLUGGED, f"{self.path} is gone") from None
        finally:
            self.port.is_using = False  # or the SDK refuses to send until it has read a reply

    @abstractmethod
    def identify(self, id_: int) -> Servo:
        """The servo at an id, with what it stores about its range."""

    @abstractmethod
    def _packet_handler(self) -> Any: ...

    @abstractmethod
    def _send_read(self, ids: list[int], address: int, size: int) -> None: ...

    @abstractmethod
    def _send_sync_write(self, address: int, size: int, rows: list[int]) -> None: ...

    @abstractmethod
    def _receive(self, answers: Answers) -> None:
        """Take one packet from the port."""


def _claim(port: str) -> int:
    """Two programs on one bus would each take the other's replies."""
    try:
        descriptor = os.open(port, os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
    except FileNotFoundError:
        text = f"there is no {port}; `ls /dev/serial/by-id` lists the adapters"
        raise BusError(Fault.CABLE_UNPLUGGED, text) from None
    except OSError as error:
        advice = "; join the group dialout" * isinstance(error, PermissionError)
        raise HardwareError(f"{port}: {error.strerror}{advice}") from None
    problem = "" if os.isatty(descriptor) else "is not a serial port"
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        problem = "is in use by another program"
    if problem:
        os.close(descriptor)
        raise HardwareError(f"{port} {problem}")
    return descriptor
