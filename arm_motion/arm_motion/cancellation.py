"""Lets another thread call planning off. A long program can take a minute to check."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Value = TypeVar("Value")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


def unless_cancelled(work: Callable[[], Value], cancelled: Event) -> Value:
    """Do `work`, whose planning raises `CancelledError` soon after the event is set."""
    token = _cancelled.set(cancelled)
    try:
        return work()
    finally:
        _cancelled.reset(token)


def checkpoint() -> None:
    if (cancelled := _cancelled.get()) and cancelled.is_set():
        raise CancelledError
