"""A position loop's gains: named vectors and tables, in SI units."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from arm_controller.dsp.loops import GainError, find_loop
from arm_controller.dsp.loops.surfaces import RuleLoop
from arm_controller.dsp.regulation.torques import SHARE
from arm_controller.errors import RefusedError
from arm_controller.fuzzy.packing import FIS, as_gain
from arm_description.errors import ArmError, suggest
from arm_description.model import ArmModel, Array

LARGEST = 1e12
_USUAL_LAG = 0.002  # s: the fake hardware's tick and delay, which the default gains allow for
_RINGING_ROOM = 16.0  # kp is a third of the bandwidth, z a quarter; the rate adds a third

Gains = dict[str, Array]


def default_gains(model: ArmModel, loop: str) -> Gains:
    """The gains that a loop derives from the model."""
    gains = find_loop(loop).default_gains(_as_it_rings(model)) | {
        SHARE: np.zeros(len(model.drives))
    }
    return {name: np.array(value, float) for name, value in gains.items()}


def _as_it_rings(model: ArmModel) -> ArmModel:
    """With drives that seem slow enough for the default gains to damp the arm's resonance.

    A position gain `kp` round a drive whose PI has its zero at `z` feeds any ringing below
    sqrt(kp z), or a little less with a gain on the rate.
    """
    if not model.resonance:
        return model
    most = (_RINGING_ROOM * model.resonance**2 / drive.bandwidth for drive in model.drives)
    drives = (
        replace(drive, bandwidth=min(drive.bandwidth, bandwidth))
        for drive, bandwidth in zip(model.drives, most, strict=True)
    )
    return replace(model, drives=tuple(drives))


def behind_a_lag(model: ArmModel, lag: float) -> ArmModel:
    """The arm as a loop sees it across `lag` seconds of tick and delay: with slower drives."""
    extra = 2 * np.pi * max(lag - _USUAL_LAG, 0.0)
    drives = (replace(d, bandwidth=d.bandwidth / (1 + extra * d.bandwidth)) for d in model.drives)
    return replace(model, drives=tuple(drives))


def changed_gains(gains: Gains, changes: Mapping[str, Any]) -> Gains:
    """`gains` with some replaced. One number stands for every joint, and a table may be flat."""
    if not isinstance(changes, Mapping):
        raise RefusedError(f"gains are given by name, such as {next(iter(gains), 'kp')!r}")
    result = dict(gains)
    for name, value in changes.items():
        if name not in gains:
            raise GainError(name, f"does not exist; {suggest(str(name), gains)}")
        shape = gains[name].shape
        result[name] = _systems(value, shape[0]) if name == FIS else _shaped(name, value, shape)
    return result


def for_the_dsp(loop: str, gains: Gains) -> Gains:
    """Check `gains`, and make what is sent over the link and given to the loop's constructor."""
    kind = find_loop(loop)
    for name, value in gains.items():
        _require(name, value, abs(value) <= LARGEST, f"finite, and at most {LARGEST:g}")
        if name in kind.positive:
            _require(name, value, value > 0, "above zero")
        if name in kind.non_negative:
            _require(name, value, value >= 0, "zero or more")
    if (share := gains.get(SHARE)) is None:
        return kind.prepare(gains)
    _require(SHARE, share, (share >= 0) & (share <= 1), "from 0 to 1")
    return kind.prepare(gains) | {SHARE: share}


def doubts_of(loop: str, gains: Gains) -> list[str]:
    """Of rules that can run, but look wrong."""
    kind = find_loop(loop)
    return kind.doubts(gains) if issubclass(kind, RuleLoop) else []


def _systems(value: object, joints: int) -> Array:
    try:
        return as_gain(value, joints)
    except (ArmError, ValueError) as error:
        raise GainError(FIS, f"cannot be read: {error}") from None


def _shaped(name: str, value: ArrayLike, shape: tuple[int, ...]) -> Array:
    needs = f"needs {' rows of '.join(map(str, shape)) or 1} numbers"
    try:
        array = np.array(value, float)
    except (TypeError, ValueError, OverflowError):
        raise GainError(name, needs) from None
    if array.shape in (shape, (np.prod(shape),)):
        return array.reshape(shape)
    if array.ndim == 0 and len(shape) == 1:
        return np.full(shape, array)
    raise GainError(name, f"{needs}, not {' rows of '.join(map(str, array.shape)) or 1}")


def _require(name: str, value: Array, holds: ArrayLike, what: str) -> None:
    if not np.all(holds):
        where = "" if value.ndim != 1 else f": see its entry number {np.argmin(holds) + 1}"
        raise GainError(name, f"must be {what}{where}")
