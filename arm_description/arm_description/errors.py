"""The errors that a user can cause, and so must be able to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class ArmError(Exception):
    """Base of every refusal and fault. Its message is complete without a traceback."""


class DescriptionError(ArmError):
    """An arm or another file could not be understood. The message names the place and cause."""


def suggest(wrong: str, valid: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest valid one, or else all of them."""
    names = {name.lower(): name for name in valid}
    if close := get_close_matches(wrong.lower(), names, n=1):
        return f"did you mean '{names[close[0]]}'?"
    if not names:
        return "there are none"
    return "choose from " + ", ".join(list(names.values())[:30]) + ", ..." * (len(names) > 30)
