"""An `ArmModel` as JSON, for a client on a machine that does not have the arm's files."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np

from arm_description.model import ArmModel, Drive, Gripper, Joint, Mimic, Tolerance

_KINDS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("joint_names", "estimates", "doubts", "tool_axis"), tuple),
    **dict.fromkeys(("estimated_shapes", "weak_joints", "lost_meshes"), frozenset),
    "may_touch": lambda pairs: frozenset(map(frozenset, pairs)),
    "tolerance": lambda figures: Tolerance(*figures),
}


def model_to_json(model: ArmModel) -> str:
    """Exact. An endless range is written as Python's json writes it: `Infinity`."""
    return json.dumps(asdict(model), default=_plain)


def model_from_json(text: str) -> ArmModel:
    data = json.loads(text, object_hook=_array)
    for joint in data["joints"]:
        joint["mimic"] = joint["mimic"] and Mimic(**joint["mimic"])
    data.update(
        joints=tuple(Joint(**joint) for joint in data["joints"]),
        drives=tuple(Drive(**drive) for drive in data["drives"]),
        gripper=data["gripper"] and Gripper(**data["gripper"]),
    )
    # A model from an earlier release lacks the later fields, which then take their defaults.
    return ArmModel(**{name: _KINDS.get(name, _as_it_is)(value) for name, value in data.items()})


def _as_it_is(value: Any) -> Any:
    return value


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(_plain(each) if isinstance(each, frozenset) else each for each in value)
    return {"array": value.tolist()} if isinstance(value, np.ndarray) else value.item()


def _array(mapping: dict[str, Any]) -> Any:
    return np.array(mapping["array"]) if mapping.keys() == {"array"} else mapping
