"""Where each part is: lying, on a belt, or held."""

import copy
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from arm_description.cell.bodies import Body
from arm_description.cell.contact import bodies_touch
from arm_description.cell.model import Cell, Part
from arm_description.cell.schema import MAX_PARTS
from arm_description.model import Array
from arm_motion.cell.belts import Belt
from arm_motion.cell.pile import Pile, dropped


class Parts:
    """`lying` and `held` are replaced and never changed, so a copy is cheap."""

    def __init__(self, cell: Cell, timed: bool, parts: Mapping[str, Part]) -> None:
        self._cell = cell
        self.belts = [Belt(name, each, timed) for name, each in cell.conveyors.items()]
        self.held = {part.held_by: part for part in parts.values() if part.held_by}
        self._numbers = Counter[str]()
        self._taken = {*parts, *cell.parts, *cell.obstacles}
        self.lying = {
            n: part for n, part in parts.items() if not (part.held_by or self._board(part))
        }
        self.pile = Pile(map(_whole, self.lying.values()))

    def copy(self) -> "Parts":
        other = copy.copy(self)
        other.belts, other._numbers = [belt.copy() for belt in self.belts], self._numbers.copy()
        return other

    @property
    def blocking(self) -> bool:
        """Whether a part that was taken off a belt is still in the way there."""
        return any(rider.lifted for belt in self.belts for rider in belt.riders)

    def advance(self, time: float) -> None:
        for belt in self.belts:
            belt.advance(time, self._new_name)

    def next_change(self) -> float:
        return min((belt.next_change() for belt in self.belts), default=math.inf)

    def all(self, tip: Array) -> dict[str, Part]:
        others = (*self._riding(), *self.carried(tip))
        return self.lying | {part.name: part for part in others}

    def carried(self, tip: Array) -> Iterator[Part]:
        return (replace(part, pose=tip @ part.core.pose) for part in self.held.values())

    def near(self, point: Array, reach: float) -> Iterator[Part]:
        """Those that are not held, and may come within `reach` of a point."""
        yield from (self.lying[body.name] for body in self.pile.near(point, reach))
        yield from self.near_on_belts(point, reach)

    def near_on_belts(self, point: Array, reach: float) -> Iterator[Part]:
        return (part for belt in self.belts for part in belt.near(point, reach))

    def take(self, hand: str, part: Part, in_tip: Array) -> None:
        self.held = self.held | {hand: replace(part, held_by=hand, in_tip=in_tip)}
        if part.name in self.lying:
            self.lying = {name: each for name, each in self.lying.items() if name != part.name}
            self.pile = Pile(body for body in self.pile.bodies if body.name != part.name)
        for belt in self.belts:
            belt.lift(part.name)

    def let_go(self, hand: str, tip: Array, obstacles: Pile) -> None:
        """With no floor and nothing below it, the part is gone."""
        held, self.held = self.held[hand], {h: p for h, p in self.held.items() if h != hand}
        self.clear_belts(tip)
        loose = replace(held, pose=tip @ held.core.pose, held_by=None, in_tip=None)
        below = obstacles, self.pile, Pile(map(_whole, self._riding()))
        if (part := dropped(loose, below, self._cell.arm.floor)) and not self._board(part):
            self.lying = self.lying | {part.name: part}
            self.pile = Pile([*self.pile.bodies, _whole(part)])

    def clear_belts(self, tip: Array) -> None:
        now = {part.name: replace(part.core, pose=part.pose) for part in self.carried(tip)}
        for belt in self.belts:
            belt.clear(lambda was: was.name not in now or not bodies_touch(now[was.name], was.core))

    def _riding(self) -> Iterator[Part]:
        return (part for belt in self.belts for part in belt.parts())

    def _board(self, part: Part) -> bool:
        return any(belt.take(part) for belt in self.belts)

    def _new_name(self, kind: str) -> str | None:
        if len(self.lying) + sum(len(belt.riders) for belt in self.belts) >= MAX_PARTS:
            return None
        while True:
            self._numbers[kind] += 1
            name = f"{kind}_{self._numbers[kind]}"
            if name not in self._taken:
                return name


def touching(ball: Body, parts: Iterable[Part]) -> Iterator[Part]:
    return (part for part in parts if bodies_touch(ball, _whole(part)))


def _whole(part: Part) -> Body:
    return Body(part.name, part.shape, part.pose)
