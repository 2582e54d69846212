"""Keeps the servos' readings fresh, with one request in each tick and no waiting."""

from collections.abc import Iterator, Mapping, Sequence

from arm_controller.hardware.servo_bus.bus import Bus, BusError
from arm_controller.hardware.servo_bus.discovery import listed, silence
from arm_controller.hardware.servo_bus.replies import Reply
from arm_controller.hardware.servo_bus.servo import Register, Servo
from arm_controller.link.codes import Fault

_LEAST_MISSES = 3  # or one lost reply and a pause of our own would make a fault


class Polling:
    """`names` has each id's joint. A servo that is not heard for `timeout` seconds is a fault."""

    def __init__(
        self, bus: Bus, servos: Sequence[Servo], names: Mapping[int, str], timeout: float
    ) -> None:
        self._bus, self._names, self._timeout = bus, names, timeout
        self._servos = {servo.id: servo for servo in servos}
        self._order = list(self._servos)
        self.together = all(servo.reads_together for servo in servos)
        self._requests = self._schedule()
        self._asked: tuple[list[int], Register] | None = None
        #: When the oldest of the newest positions was asked for.
        self.stamp = self._sent = bus.clock.monotonic()
        self._unheard_since: dict[int, float] = {}  # the first request that each has not answered
        self._last_asked = dict.fromkeys(self._order, self._sent)
        self._misses = 0  # requests that lacked a reply, since all were last heard
        self._garbled: set[int] = set()
        self._placed: dict[int, float] = {}
        self._owed: dict[int, tuple[Register, float]] = {}  # each one's last reading, and when

    @property
    def busy(self) -> bool:
        """Whether replies are on their way, so that nothing may be sent."""
        return self._asked is not None

    def send(self) -> None:
        ids, block = next(self._requests)
        in_step = [id_ for id_ in ids if not self._bus.barriers.before(id_)]
        self._bus.request(ids, block)
        self._asked, self._sent = (ids, block), self._bus.clock.monotonic()
        self._last_asked |= dict.fromkeys(ids, self._sent)
        self._owed |= dict.fromkeys(in_step, (block, self._sent))

    def receive(self) -> None:
        if self._asked is None:
            return
        (ids, block), self._asked = self._asked, None
        if (answers := self._bus.collect()) is None:
            self._asked = ids, block
            return
        missing = [id_ for id_ in ids if not answers.to(id_, block)]
        for reply in answers.replies:
            if reply.id in self._owed:
                self._take(reply, *self._owed[reply.id])
        for id_ in set(ids).difference(missing):
            self._heard(id_)
        for id_ in missing:
            self._unheard_since.setdefault(id_, self._sent)
        self._misses = self._misses + bool(missing) if self._unheard_since else 0
        if missing:
            self._garbled.update(answers.damaged or missing * answers.noise)
            # A servo waits for the one before it, so a silent one must not stay in front.
            if self.together:
                self._order.sort(key=lambda id_: id_ == missing[0])
        # Positions of different ages under one stamp would pass for a burst of speed.
        alike = not self.together or len(set(self._placed.values())) == 1
        if alike and len(self._placed) == len(self._servos):
            self.stamp, self._placed = min(self._placed.values()), {}

    def check(self) -> None:
        """Raise the fault, if a servo has let a run of requests go by."""
        since, now = self._unheard_since, self._bus.clock.monotonic()
        began = min(since.values(), default=now)
        if self.busy or now - began < self._timeout or self._misses < _LEAST_MISSES:
            return
        if min(self._last_asked.values()) < began:  # or a dead bus would pass for some dead servos
            return
        lost = [id_ for id_ in self._servos if id_ in since]
        if garbled := [id_ for id_ in lost if id_ in self._garbled]:
            text = f"no sound reply from {listed(garbled, self._names)} for {self._timeout:g} s"
            raise BusError(Fault.BAD_CHECKSUM, text, list(self._servos).index(garbled[0]))
        raise silence(self._bus, lost, self._names, list(self._servos).index(lost[0]))

    def _take(self, reply: Reply, block: Register, sent: float) -> None:
        """A reading that comes late is still good, as of the time when it was asked for."""
        if len(reply.data) == block.size:
            servo = self._servos[reply.id]
            servo.take(block, reply)
            if 0 <= servo.position.address - block.address < block.size:
                self._placed[reply.id] = sent
                self._garbled.discard(reply.id)
            self._heard(reply.id)

    def _heard(self, id_: int) -> None:
        """A poor cable lets short replies through, so after a spoilt one only a position counts."""
        if id_ not in self._garbled:
            self._unheard_since.pop(id_, None)

    def _schedule(self) -> Iterator[tuple[list[int], Register]]:
        blocks = next(iter(self._servos.values())).blocks
        while True:
            for block in blocks:
                if self.together:
                    yield from self._in_step(self._order, block)
                else:
                    for id_ in self._order:
                        yield from self._in_step([id_], block)

    def _in_step(self, ids: list[int], block: Register) -> Iterator[tuple[list[int], Register]]:
        """The barriers that any of these need, and then the block of those that need none."""
        before = self._bus.barriers.before
        for barrier in dict.fromkeys(filter(None, map(before, ids))):
            if behind := [id_ for id_ in ids if before(id_) == barrier]:
                yield behind, barrier
        if ready := [id_ for id_ in ids if not before(id_)]:
            yield ready, block
