"""A position loop's gains: named vectors and tables."""

from collections.abc import Mapping
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from arm_controller.dsp.loops import find_loop
from arm_controller.errors import RefusedError
from arm_description.errors import suggest
from arm_description.model import ArmModel, Array

Gains = dict[str, Array]
#: A gains file, or for each loop's name the gains that differ from its defaults.
GainsSource = str | PathLike[str] | Mapping[str, Mapping[str, ArrayLike]]


def default_gains(model: ArmModel, loop: str) -> Gains:
    return find_loop(loop).default_gains(model)


def changed_gains(gains: Gains, changes: Mapping[str, ArrayLike]) -> Gains:
    """`gains` with some of them replaced. One number stands for every joint."""
    result = dict(gains)
    for name, value in changes.items():
        if name not in gains:
            raise RefusedError(f"there is no gain {name!r}; {suggest(str(name), gains)}")
        try:
            result[name] = np.broadcast_to(np.array(value, float), gains[name].shape).copy()
        except (TypeError, ValueError):
            raise RefusedError(f"the gain {name} needs {gains[name].size} numbers") from None
        if not np.isfinite(result[name]).all():
            raise RefusedError(f"the gain {name} must be finite")
    return result


def load_gains(model: ArmModel, source: GainsSource) -> dict[str, Gains]:
    """The complete gains of each loop that `source` names."""
    if not isinstance(source, Mapping):
        raise RefusedError("gains files cannot be read yet")
    return {
        loop: changed_gains(default_gains(model, loop), changes) for loop, changes in source.items()
    }


def for_the_dsp(loop: str, gains: Gains) -> Gains:
    """What is sent over the link, and given to the loop's constructor."""
    return find_loop(loop).prepare(gains)
