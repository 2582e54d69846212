"""What every draft needs round `rewriting`: line endings, and numbers as people write them."""

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

RESOLUTION = 1e-6  # m or rad, to which taught values are written


def edited(text: str, change: Callable[[str], str]) -> str:
    """`change` sees lines that all end in a line feed. A file with CRLF keeps them."""
    lines = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    new = change(lines if lines.endswith("\n") else lines + "\n")
    return new.replace("\n", "\r\n") if "\r\n" in text else new


def written(value: float, unit: float) -> float:
    """A value in SI as a number of units, with no more decimals than `RESOLUTION` needs."""
    return round(float(value / unit), math.ceil(math.log10(unit / RESOLUTION) - 0.3))


def plain(data: Any) -> Any:
    """Lists for tuples and arrays, and whole numbers with no decimal point."""

    def number(text: str) -> float:
        return int(value) if (value := float(text)).is_integer() and abs(value) < 1e15 else value

    def listed(value: Any) -> Any:
        if not isinstance(value, np.ndarray | np.generic):
            raise TypeError
        return value.tolist()

    return json.loads(json.dumps(data, default=listed), parse_float=number)
