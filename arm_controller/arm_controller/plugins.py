"""Finds drivers and position loops by name: ours, and those of other installed packages."""

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from arm_description.errors import ArmError


def load_plugin(kind: str, name: str, built_in: Mapping[str, str]) -> Any:
    """Import `name` from `built_in` or from the entry point group `arm_stack.<kind>`.

    Ours are not entry points because a colcon install has none.
    """
    group = f"arm_stack.{kind}"
    if name in built_in:
        return EntryPoint(name, built_in[name], group).load()
    installed = entry_points(group=group)
    if name not in installed.names:
        known = ", ".join([*built_in, *sorted(installed.names)])
        raise ArmError(f"unknown {kind} {name!r}; choose from: {known}")
    try:
        return installed[name].load()
    except Exception as error:
        raise ArmError(f"the {kind} {name!r} could not be imported: {error}") from error
