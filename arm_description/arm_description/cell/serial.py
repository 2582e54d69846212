"""A `Cell` as JSON, for a client on a machine that does not have the cell's file."""

import json
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from arm_description.cell.bodies import Body, Shape
from arm_description.cell.model import Cell, Conveyor, Door, Part, Sensor, Signal, Tool
from arm_description.model import ArmModel

_KINDS = {kind.__name__: kind for kind in (Body, Conveyor, Door, Part, Sensor, Shape, Signal, Tool)}


def cell_to_json(cell: Cell) -> str:
    """All but its arm."""
    return json.dumps({key: _plain(value) for key, value in vars(cell).items() if key != "arm"})


def cell_from_json(text: str, arm: ArmModel) -> Cell:
    return Cell(arm, **{key: _whole(value) for key, value in json.loads(text).items()})


def _plain(value: Any) -> Any:
    """Each value that is no number or text becomes a pair: its kind, and its content."""
    if isinstance(value, np.ndarray):
        return ["array", value.tolist()]
    if type(value) is tuple:
        return ["tuple", list(map(_plain, value))]
    entries: Any
    if is_dataclass(value):
        entries = {field.name: getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, tuple | dict):
        entries = getattr(value, "_asdict", lambda: value)()
    else:
        return value
    return [type(value).__name__, {key: _plain(each) for key, each in entries.items()}]


def _whole(value: Any) -> Any:
    if not isinstance(value, list):
        return value
    kind, content = value
    if kind in ("array", "tuple"):
        return np.array(content) if kind == "array" else tuple(map(_whole, content))
    entries = {key: _whole(each) for key, each in content.items()}
    return entries if kind == "dict" else _KINDS[kind](**entries)
