"""An `ArmModel` as JSON, for a client on a machine that does not have the arm's files."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from arm_description.model import ArmModel, Drive, Gripper, Joint, Mimic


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
        joint_names=tuple(data["joint_names"]),
        estimates=tuple(data["estimates"]),
        estimated_shapes=frozenset(data["estimated_shapes"]),
    )
    return ArmModel(**data)


def _plain(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(value)
    return {"array": value.tolist()} if isinstance(value, np.ndarray) else value.item()


def _array(mapping: dict[str, Any]) -> Any:
    return np.array(mapping["array"]) if mapping.keys() == {"array"} else mapping
