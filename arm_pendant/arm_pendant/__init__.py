"""A teach pendant in the browser."""

from arm_pendant.server import Pendant

__all__ = ["Pendant"]
