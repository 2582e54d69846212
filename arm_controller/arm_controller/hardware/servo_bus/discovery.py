"""Finds the servos on a bus, and says why one is not found."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Literal

from arm_controller.hardware.interface import HardwareError
from arm_controller.hardware.servo_bus.bus import BUSY, Bus, BusError
from arm_controller.hardware.servo_bus.servo import Servo
from arm_controller.link.codes import Fault

Presence = Literal["sound", "silent", "damaged", "doubled"]

TROUBLES: dict[Presence, str] = {
    "silent": f"servo silent: it answered once, and then no more; {BUSY}",
    "damaged": "bad checksum: every reply is damaged",
    "doubled": "duplicate id: more than one servo answers; give each its own with `arm bus set-id`",
}
_TRIES = 3


def presence(bus: Bus, id_: int, tries: int = _TRIES) -> Presence:
    """How an id answers.

    Two that talk at once break the packet's frame. In perfect step they spare that, and also
    what they agree on, such as their id.
    """
    heard = []
    for _ in range(tries):
        answers = bus.ask(id_, bus.fingerprint, linger=True)
        if answers.replies:
            return "doubled" if len(answers.replies) > 1 else "sound"
        heard += [answers] * answers.garbled
    if len(heard) < min(tries, 2):  # once, it may be the tail of another's late reply
        return "silent"
    framed = all(answers.damaged == [id_] and not answers.noise for answers in heard)
    return "damaged" if framed and not bus.is_there(id_) else "doubled"


def scan(bus: Bus, ids: Iterable[int], tries: int = _TRIES) -> Iterator[tuple[int, Presence]]:
    """Each of these that answers at all, at the bus's baud rate."""
    for id_ in ids:
        if presence(bus, id_, tries) != "silent":
            yield id_, presence(bus, id_)


def scan_all_rates(bus: Bus, last_id: int) -> Iterator[tuple[int, Presence]]:
    """The bus is at each servo's rate while it is given. There is at least one.

    A second round asks again at the rates that are in use, and for the ids that were heard late.
    """
    ids, found = set(range(last_id + 1)), {rate: set[int]() for rate in bus.baud_rates}
    for again in (False, True):
        for rate, here in found.items():
            wanted = ids - here if here or not again else ids & bus.late.difference(*found.values())
            bus.set_baud_rate(rate)
            for id_, how in scan(bus, sorted(wanted), tries=1):
                here.add(id_)
                yield id_, how
    if not any(found.values()):
        raise _nobody(bus)


def find_all(bus: Bus, last_id: int, least: int) -> list[Servo]:
    """Every servo at the bus's baud rate, of which there must be so many."""
    ids = range(last_id + 1)
    found, rate = dict(scan(bus, ids)), bus.baud_rate
    for _ in range(_TRIES):  # on a busy computer, a reply may come too late
        if 0 < len(found) < least or bus.late - found.keys():
            found = dict(sorted([*found.items(), *scan(bus, ids)]))
    if not found:
        id_, _ = next(scan_all_rates(bus, last_id))
        raise (
            _wrong_rate(f"id {id_}", bus.baud_rate, rate) if bus.baud_rate != rate else _nobody(bus)
        )
    for id_, how in found.items():
        if how != "sound":
            raise HardwareError(f"id {id_}: {TROUBLES[how]}")
    if len(found) < least:
        text = f"{least} are needed, and only these ids answer: {', '.join(map(str, found))}"
        raise BusError(Fault.SERVO_SILENT, f"{text}; {BUSY}")
    return [bus.identify(id_) for id_ in found]


def find_servos(bus: Bus, names: Mapping[int, str]) -> list[Servo]:
    """The servos with these ids, in this order; or else the fault. `names` are their joints'."""
    found = {id_: presence(bus, id_) for id_ in names}
    found |= {
        id_: presence(bus, id_) for id_ in names if found[id_] == "silent" and id_ in bus.late
    }

    def which(*kinds: Presence) -> list[int]:
        return [id_ for id_ in names if found[id_] in kinds]

    silent, garbled = which("silent"), which("doubled", "damaged")
    # Noise hits all ids alike. Where one is missing, its servo is likely behind a garbled one.
    if garbled and (silent or (which("doubled") and len(garbled) < len(names))):
        text = f"more than one servo answers to {listed(garbled, names)}"
        text += f", and none to {listed(silent, names)}" * bool(silent)
        raise BusError(Fault.DUPLICATE_ID, f"{text}; give each its own with `arm bus set-id`")
    if garbled:
        raise BusError(Fault.BAD_CHECKSUM, f"every reply of {listed(garbled, names)} is damaged")
    if silent and (rate := _other_rate(bus, silent[0])):
        raise _wrong_rate(listed(silent[:1], names), rate, bus.baud_rate)
    if silent:
        raise silence(bus, silent, names)
    return [bus.identify(id_) for id_ in names]


def silence(bus: Bus, silent: list[int], names: Mapping[int, str], joint: int = -1) -> BusError:
    if len(silent) == len(names):
        return _nobody(bus)
    return BusError(Fault.SERVO_SILENT, f"no answer from {listed(silent, names)}; {BUSY}", joint)


def listed(ids: Iterable[int], names: Mapping[int, str]) -> str:
    return ", ".join(f"id {id_} ({names[id_]})" for id_ in ids)


def _nobody(bus: Bus) -> BusError:
    text = f"no servo answers on {bus.path}; check their power and the first one's cable; {BUSY}"
    return BusError(Fault.CABLE_UNPLUGGED, text)


def _wrong_rate(servo: str, rate: int, wanted: int) -> BusError:
    text = f"{servo} answers at {rate}, and not at {wanted}; `arm bus set-id` changes that"
    return BusError(Fault.WRONG_BAUD_RATE, text)


def _other_rate(bus: Bus, id_: int) -> int | None:
    own = bus.baud_rate
    try:
        for rate in bus.baud_rates:
            bus.set_baud_rate(rate)
            if rate != own and bus.is_there(id_):
                return rate
        return None
    finally:
        bus.set_baud_rate(own)
