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
        plugin = EntryPoint(name, built_in[name], group)
    elif name in (installed := entry_points(group=group)).names:
        plugin = installed[name]
    else:
        known = ", ".join([*built_in, *sorted(installed.names)])
        raise ArmError(f"unknown {kind} {name!r:.60}; choose from: {known}")
    try:
        return plugin.load()
    except Exception as error:
        raise ArmError(f"the {kind} {name!r} could not be imported: {error}") from error
