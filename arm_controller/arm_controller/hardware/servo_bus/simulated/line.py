"""The wire and the USB adapter: a pseudo-terminal on which every byte takes its time."""

import fcntl
import os
import random
import struct
import termios
import tty
from contextlib import suppress
from pathlib import Path

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.simulated.firmware import SYNC_READ, Firmware, Packet

_TCGETS2 = 0x802C542A  # Linux's, which also gives a rate that has no constant
_SKEW = 3e-6  # s by which one servo's clock may differ from the next one's
_HOLDS = 4000  # bytes that a terminal keeps unread


class Line:
    """`path` becomes a link to the terminal. The owner tells `serve` what the time is."""

    def __init__(self, path: Path, servos: list[Firmware]) -> None:
        self.path, self.servos = path, servos
        self.latency = 0.001  # s that the adapter keeps what it has received
        self.noise = 0.0  # the share of replies that have a bit flipped
        self.lockstep = False  # the host reads only between two calls of `serve`
        self._random = random.Random(0)
        self._received = bytearray()
        self._replies: list[tuple[float, bytes]] = []  # each with the time that it ends
        self._free = 0.0  # when the wire is
        self.master = -1
        self.plug()

    def plug(self) -> None:
        if self.master >= 0:
            return
        # A link that leads nowhere is a killed simulation's. Anything else may be a real port.
        if self.path.is_symlink() and not self.path.exists():
            self.path.unlink()
        self.master, self._slave = os.openpty()
        tty.setraw(self._slave)
        os.set_blocking(self.master, False)
        try:
            self.path.symlink_to(os.ttyname(self._slave))
        except OSError as error:
            self._close()
            raise HardwareError(f"cannot make the port {self.path}: {error.strerror}") from None

    def unplug(self) -> None:
        if self.master >= 0:
            self.path.unlink(missing_ok=True)
            self._close()

    @property
    def due(self) -> float | None:
        """When the next reply reaches the host."""
        return self._replies[0][0] + self.latency if self._replies else None

    def serve(self, now: float) -> None:
        if self.master < 0:
            return
        while (due := self.due) is not None and due <= now:
            self._deliver(self._replies.pop(0)[1])
        with suppress(BlockingIOError):
            while True:
                self._received += os.read(self.master, 4096)
        for packet in self.servos[0].packets(self._received) if self.servos else ():
            self._carry(packet, now)

    def _carry(self, packet: Packet, now: float) -> None:
        rate = struct.unpack_from("I", fcntl.ioctl(self._slave, _TCGETS2, bytes(44)), 40)[0]
        byte_time = 10 / (rate or 1)
        began = max(now, self._free)
        if self._replies and not self.lockstep:  # after a pause of our own, packets come in a heap
            began = max(began, self._replies[-1][0])
        self._free = at = began + packet.size * byte_time
        if self._replies and self._replies[-1][0] > began:  # the host talks over a servo
            self._replies = [reply for reply in self._replies if reply[0] <= began]
            return
        listening = [each for each in self.servos if each.baud_rate == rate and not each.mute]
        said = [(each, reply) for each in listening if (reply := each.hear(packet))]
        in_turn = packet.instruction == SYNC_READ
        ids = packet.data[2 * self.servos[0].word :] if in_turn else sorted({s.id for s, _ in said})
        for id_ in ids:
            talkers = [(servo, reply) for servo, reply in said if servo.id == id_]
            if not talkers:  # those after it wait in vain for their turn
                break
            starts = [servo.reply_delay + i * _SKEW for i, (servo, _) in enumerate(talkers)]
            lags = [round(10 * (start - min(starts)) / byte_time) for start in starts]
            heard = self._disturbed(_together([reply for _, reply in talkers], lags))
            at += min(starts) + len(heard) * byte_time
            self._replies.append((at, heard))

    def _disturbed(self, reply: bytes) -> bytes:
        if self._random.random() >= self.noise:
            return reply
        damaged = bytearray(reply)
        damaged[self._random.randrange(len(reply))] ^= 1 << self._random.randrange(8)
        return bytes(damaged)

    def _deliver(self, data: bytes) -> None:
        expected = self._unread + len(data)
        if expected > _HOLDS:
            return
        os.write(self.master, data)
        # The kernel passes bytes on in its own time, which a simulated clock must not count.
        while self.lockstep and self._unread < expected:
            os.sched_yield()

    @property
    def _unread(self) -> int:
        return struct.unpack("i", fcntl.ioctl(self._slave, termios.FIONREAD, bytes(4)))[0]

    def _close(self) -> None:
        os.close(self.master)
        os.close(self._slave)
        self.master, self._replies = -1, []


def _together(replies: list[bytes], lags: list[int]) -> bytes:
    """What is heard of talkers that are so many bits late: a low level wins, and idle is high."""
    size = max(len(reply) + lag // 8 for reply, lag in zip(replies, lags, strict=True))
    heard = (1 << 8 * size) - 1
    for reply, lag in zip(replies, lags, strict=True):
        lows = int.from_bytes(reply, "little") ^ (1 << 8 * len(reply)) - 1
        heard &= ~(lows << lag)
    return heard.to_bytes(size, "little")
