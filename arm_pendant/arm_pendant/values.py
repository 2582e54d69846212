"""What a form sends: new values by their paths, like `speed`, `sensor.radius` or `xyz.2`."""

from collections.abc import Mapping
from typing import Any

from arm_description.errors import ArmError

Value = bool | float | str | list[float] | dict[str, str] | None
Values = dict[str, Value]

_DEEPEST = 3


def with_values(data: dict[str, Any], values: Mapping[str, object]) -> dict[str, Any]:
    """None leaves a key out. A list that is not there yet begins as three zeros."""
    for path, value in values.items():
        data = _with(data, path.split(".", _DEEPEST), value) or {}
    return data


def _with(old: Any, keys: list[str], value: object) -> Any:
    if not keys:
        return value
    key, *deeper = keys
    if key in ("0", "1", "2"):
        numbers = list(old) if isinstance(old, list) else [0, 0, 0]
        if deeper or int(key) >= len(numbers):
            raise ArmError(f"there is no value {key} there")
        numbers[int(key)] = value
        return numbers
    old = old if isinstance(old, dict) else {}
    new = old | {key: _with(old.get(key), deeper, value)}
    return {name: each for name, each in new.items() if each is not None} or None
