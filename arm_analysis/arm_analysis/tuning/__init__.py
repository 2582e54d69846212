"""The step bench, and the tuner that improves a position loop's gains on it."""

from arm_analysis.tuning.bench import Bench, StepResponse
from arm_analysis.tuning.tuner import Tuning, tune

__all__ = ["Bench", "StepResponse", "Tuning", "tune"]
