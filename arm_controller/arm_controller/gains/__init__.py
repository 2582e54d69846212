"""The position loops' gains, from their defaults, a mapping or a file."""

import logging
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from arm_controller.errors import RefusedError
from arm_controller.fuzzy.fis import read_fis
from arm_controller.gains.file import gains_with_system, read_gains
from arm_controller.gains.values import Gains, changed_gains, default_gains, doubts_of, for_the_dsp
from arm_description.model import ArmModel

__all__ = ["Gains", "GainsSource", "default_gains", "load_gains"]

#: A gains file, a `.fis` file, or for each loop's name the gains that differ from its defaults.
GainsSource = str | PathLike[str] | Mapping[str, Mapping[str, Any]]


def load_gains(model: ArmModel, source: GainsSource, wanted: str | None = None) -> dict[str, Gains]:
    """The complete, checked gains of each loop that `source` names.

    A file must have the loop `wanted`, or its defaults would run in place of what the user tuned.
    Rules that can run, but look wrong, are logged as a warning.
    """
    loaded, name = _load(model, source, wanted), "gains" if isinstance(source, Mapping) else source
    for loop, gains in loaded.items():
        for doubt in doubts_of(loop, gains):
            logging.getLogger(__name__).warning("%s: %s", name, doubt)
    return loaded


def _load(model: ArmModel, source: GainsSource, wanted: str | None) -> dict[str, Gains]:
    if not isinstance(source, Mapping):
        if Path(source).suffix.lower() == ".fis":
            return gains_with_system(read_fis(source), str(source), model, wanted)
        loaded = read_gains(source, model)
        if wanted and wanted not in loaded:
            raise RefusedError(
                f"{source} has no gains for the {wanted} loop; "
                f"choose the loop {' or '.join(loaded)}, or add a section for {wanted}"
            )
        return loaded
    loaded = {}
    for loop, changes in source.items():
        loaded[loop] = changed_gains(default_gains(model, loop), changes)
        for_the_dsp(loop, loaded[loop])
    return loaded
