"""Which branch a joint vector is on, and how near it is to the singularities between branches."""

from typing import NamedTuple

import numpy as np

from arm_description.model import Array
from arm_kinematics.errors import InputError
from arm_kinematics.ik.solver import Solver

NEAR = 0.05  # a singularity's distance below which joints must move much faster than the tool

_WORDS = (("front", "back"), ("up", "down"), ("noflip", "flip"))


class Configuration(NamedTuple):
    """A branch's flags: +1 for front, up and noflip, -1 for their opposites, 0 if it has none."""

    shoulder: int = 0
    elbow: int = 0
    wrist: int = 0

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(
            pair[flag < 0] if flag else "" for flag, pair in zip(self, _WORDS, strict=True)
        )

    def __str__(self) -> str:
        return " ".join(filter(None, self.words))

    @classmethod
    def parse(cls, text: str) -> "Configuration":
        """The flags in words such as "front up noflip", in any order and letter case."""
        words = set(text.lower().split())
        known = {word for pair in _WORDS for word in pair}
        if not words <= known or any(words >= set(pair) for pair in _WORDS):
            choices = ", ".join("|".join(pair) for pair in _WORDS)
            raise InputError(f"{text!r} is not a configuration: use at most one each of {choices}")
        return cls(*((first in words) - (second in words) for first, second in _WORDS))


class Singularity(NamedTuple):
    """The nearest singularity. `distance` is 0 on it, and at most 1."""

    kind: str  # "shoulder", "elbow" or "wrist"; "arm" if there is no closed form to tell them apart
    distance: float

    @property
    def near(self) -> bool:
        return self.distance < NEAR


class Posture:
    """Three signed distances of an arm with a closed form. Each is zero on a singularity.

    - shoulder: how far the wrist centre is ahead of axis 1, over the length of the two long links
    - elbow: the sine of the bend between those links
    - wrist: the sine of joint 5's angle from where axes 4, 5 and 6 lie in a plane
    """

    def __init__(self, solver: Solver, up: Array) -> None:
        assert solver.table is not None
        self._table = table = solver.table
        geometry = solver.arm["constants"][0]
        self._length = geometry["a2"] + geometry["forearm"]
        self._forearm_angle = np.arctan2(*geometry["forearm_angle"][::-1])

        # The table's signs are arbitrary. Front is the side of the shoulder's offset, or else the
        # side of the wrist at q = 0; noflip bends the tool downwards from there.
        zero = np.zeros(len(table.a))
        frames = table.frames(zero)
        ahead = frames[1][:3, 0]
        hints = (table.a[0], self._ahead(frames), *ahead)
        self._front = next(np.sign(hint) for hint in hints if abs(hint) > 1e-3 * self._length)
        upright = 1.0 if table.base[:3, 2] @ up > -0.5 else -1.0
        self._up = -upright * np.sign(table.alpha[0])
        self._noflip = 0.0
        if len(zero) == 6:
            downwards = np.cross(upright * table.base[:3, 2], self._front * ahead)
            self._noflip = 1.0 if frames[4][:3, 2] @ downwards > -0.5 else -1.0
            self._noflip *= 1.0 if np.cos(table.offset[4]) > -1e-3 else -1.0

    def configuration(self, q: Array) -> Configuration:
        return Configuration(*(1 if x > -1e-12 else -1 for x in self._distances(q)))

    def singularity(self, q: Array) -> Singularity:
        distances = np.abs(self._distances(q))
        return Singularity(Configuration._fields[distances.argmin()], float(distances.min()))

    def _distances(self, q: Array) -> list[float]:
        table = self._table
        theta = table.sense * q + table.offset
        ahead = self._ahead(table.frames(q)) / self._length
        side = 1.0 if self._front * ahead > -1e-12 else -1.0
        bend = np.sin(theta[2] + self._forearm_angle)
        distances = [self._front * ahead, self._up * self._front * side * bend]
        return [*distances, self._noflip * np.sin(theta[4])] if len(q) == 6 else distances

    def _ahead(self, frames: list[Array]) -> float:
        centre = frames[5] if len(frames) == 7 else frames[3] @ self._table.tool
        return float((centre[:3, 3] - frames[0][:3, 3]) @ frames[1][:3, 0])
