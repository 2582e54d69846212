"""Programs that a caller's arguments make or change. So `Arm` needs no second interpreter."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from arm_description.errors import suggest
from arm_description.files.editing import rewriting
from arm_description.files.editing.outline import in_flow
from arm_description.files.editing.text import edited, plain
from arm_description.poses import rpy_from_pose
from arm_kinematics.inputs import as_pose
from arm_motion.programs.errors import ProgramError
from arm_motion.programs.program import Program


def with_variables(program: Program, values: Mapping[str, Any]) -> Program:
    """The program with other first values. Each is as its file would have it."""
    text, known = program.text, program.document.value.variables
    for name, value in values.items():
        if name not in known:
            reason = f"there is no variable '{name}'; {suggest(str(name), known)}"
            raise ProgramError(program.name, None, reason)
        address, new = ("variables", rewriting.Exact(name)), _plain(value, program.name)
        try:
            text = edited(text, lambda lines: rewriting.update(lines, address, object(), new))  # noqa: B023
        except rewriting.Borrowed:
            raise ProgramError(program.name, None, f"{name} comes from a YAML alias") from None
    return Program(text, program.name, program.path)


def one_step(kind: str, keys: Mapping[str, Any]) -> Program:
    """A program of one step, in metres and radians. A (4, 4) array may stand for a pose."""
    keys = {key: _placed(value, key) for key, value in keys.items() if value is not None}
    step = in_flow(kind, _plain(keys, kind))
    return Program(f"{{units: {{length: m, angle: rad}}, steps: [{{{step}}}]}}", kind, Path(kind))


def _placed(value: Any, name: str) -> Any:
    if not (isinstance(value, np.ndarray) and value.ndim == 2):
        return value
    return dict(zip(("xyz", "rpy"), rpy_from_pose(as_pose(value, name)), strict=True))


def _plain(value: Any, program: str) -> Any:
    try:
        return plain(value)
    except (TypeError, ValueError, RecursionError):
        raise ProgramError(program, None, f"{value!r:.60} cannot be written in a program") from None
