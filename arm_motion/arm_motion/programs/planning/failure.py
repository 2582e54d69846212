"""When a run and a dry run end in failure, and in what words."""

from typing import Any

from arm_motion.programs.items import Fail, Item, Motion, WaitInput


def failure(item: Item, outcome: Any) -> str | None:
    """Why a program ends with this item, given how that went."""
    if isinstance(item, Fail):
        return item.text
    step = item.step
    named = getattr(step.value, "until", step.value)
    signal = getattr(named, "line", named)
    signal = f"input {signal}" if isinstance(signal, int) else signal
    if isinstance(item, WaitInput) and not outcome and step.value.on_timeout is None:
        within = f"did not turn {_level(item.value)} within {item.timeout or 0:g} s"
        return f"{signal} {within if item.timeout else f'would never turn {_level(item.value)}'}"
    until = isinstance(item, Motion) and item.request and item.request.until
    if until and outcome is None and step.value.on_miss is None:
        return f"{signal} did not turn {_level(until[1])} on the way"
    return None


def _level(value: bool) -> str:
    return "on" if value else "off"
