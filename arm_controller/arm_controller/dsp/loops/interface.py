"""What a position loop must provide."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from arm_description.model import ArmModel, Array


class PositionLoop(ABC):
    """Runs in the DSP once every `period` seconds, for all joints. The DSP adds the feed-forward.

    A new instance is made at each enable and each change of gains, so state starts clean.
    """

    def __init__(self, gains: Mapping[str, Array], period: float) -> None:
        self.gains, self.period = gains, period

    @classmethod
    @abstractmethod
    def default_gains(cls, model: ArmModel) -> dict[str, Array]:
        """Gains by name, in SI units: vectors with an entry for each joint, or tables."""

    @abstractmethod
    def correct(self, error: Array, error_rate: Array, correction: Array) -> None:
        """Fill `correction` with a velocity for each joint. `error` is command minus position."""
