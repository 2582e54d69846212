"""What servos answer, and how a late answer is kept from passing for the next one."""

from dataclasses import dataclass, field

from arm_controller.hardware.servo_bus.servo import Register


@dataclass(frozen=True)
class Reply:
    id: int
    error: int  # the maker's status byte
    data: bytes


@dataclass
class Answers:
    """All that came back while one request was waited for."""

    replies: list[Reply] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)  # ids of whole packets with a bad checksum
    noise: bool = False  # there were bytes that made no packet

    @property
    def garbled(self) -> bool:
        return self.noise or bool(self.damaged)

    def to(self, id_: int, block: Register) -> list[Reply]:
        return [each for each in self.replies if each.id == id_ and len(each.data) == block.size]


class Barriers:
    """A reply tells its servo and its length, and not its address. But replies keep their order.

    So a servo that owes a reply is asked only for a barrier: a block whose length no reading has.
    Once that comes, the reply that was owed has come too, or never will. Two lengths take turns,
    as in the alternating bit protocol, since a barrier that was asked for twice may come twice.
    """

    def __init__(self, start: Register) -> None:
        self._blocks = [Register(start.address, times * start.size) for times in (2, 3)]
        self._turn: dict[int, int] = {}
        self._owed: dict[int, int] = {}  # the length of each servo's last reading
        self._in_step: set[int] = set()  # none at first, as an earlier program may be owed a reply

    def before(self, id_: int) -> Register | None:
        """What this servo must answer before it is asked for a reading, if anything."""
        return None if id_ in self._in_step else self._blocks[self._turn.get(id_, 0)]

    def expect(self, id_: int, block: Register) -> None:
        assert id_ in self._in_step and all(block.size != each.size for each in self._blocks)
        self._in_step.remove(id_)
        self._owed[id_] = block.size

    def note(self, reply: Reply) -> None:
        barrier = self.before(reply.id)
        if barrier and len(reply.data) in (barrier.size, self._owed.get(reply.id)):
            self._in_step.add(reply.id)
            self._turn[reply.id] = 1 - self._turn.get(reply.id, 0)
