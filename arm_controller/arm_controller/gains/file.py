"""The gains file: any of the position loops' gains for one arm, in YAML."""

import json
import re
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from textwrap import indent
from typing import Any

import numpy as np
from pydantic import Field

from arm_controller.dsp.loops import BUILT_IN, GainError, find_loop
from arm_controller.fuzzy import FuzzyError, FuzzySystem, format_fis, parse_fis, read_fis
from arm_controller.fuzzy.packing import FIS, pack, unpack
from arm_controller.gains.values import Gains, changed_gains, default_gains, for_the_dsp
from arm_description.errors import ArmError, suggest
from arm_description.files.documents import (
    Document,
    Section,
    fold_key,
    parse_document,
    read_document,
)
from arm_description.files.units import STATE_THE_UNITS, Units
from arm_description.model import ArmModel, Array

DIGITS = 6  # significant ones, in a file that we write


class _GainsFile(Section):
    format: int = Field(default=1, ge=1)
    arm: str
    joints: list[str] | None = None  # in the order of each gain's entries
    units: Units = Units()
    loops: dict[str, dict[str, Any] | None] = Field(min_length=1)


def read_gains(path: str | PathLike[str], model: ArmModel) -> dict[str, Gains]:
    """The gains of each loop in a file. Those that it leaves out keep their defaults."""
    return _read(read_document(Path(path), _GainsFile), model, Path(path).parent)


def parse_gains(text: str, name: str, model: ArmModel) -> dict[str, Gains]:
    """As `read_gains`, for a file from elsewhere, which can name no file of this machine."""
    return _read(parse_document(text, _GainsFile, name=name), model, None)


def gains_with_system(
    system: FuzzySystem, name: str, model: ArmModel, loop: str | None
) -> dict[str, Gains]:
    """A loop's default gains, with the system of the file `name` for every joint."""
    suited = "fuzzy" if len(system.outputs) == 1 else "fuzzy_pid"
    gains = default_gains(model, loop := loop or suited)
    if FIS not in gains or (loop == "fuzzy" and suited != "fuzzy"):
        raise FuzzyError(f"{name} is not for the {loop} loop; choose the loop {suited}")
    gains = changed_gains(gains, {FIS: system})
    try:
        for_the_dsp(loop, gains)
    except GainError as error:
        raise FuzzyError(f"{name} {error.cause}") from None
    return {loop: gains}


def _read(document: Document[_GainsFile], model: ArmModel, folder: Path | None) -> dict[str, Gains]:
    file, joints = document.value, _joints(model)
    if not file.units.stated:
        raise document.error(STATE_THE_UNITS, "units")
    if file.arm.casefold() != model.name.casefold():
        raise document.error(f"these gains are for {file.arm}, not {model.name}", "arm")
    if file.joints is not None and [*map(fold_key, file.joints)] != [*map(fold_key, joints)]:
        raise document.error(f"the joints of {model.name} are {', '.join(joints)}", "joints")
    loaded = {}
    for typed in file.loops:
        loop = fold_key(typed) if fold_key(typed) in BUILT_IN else typed
        if loop in loaded:
            raise document.error(f"the {loop} loop is given twice", "loops", typed)
        try:
            loaded[loop] = _read_loop(document, typed, loop, model, folder)
        except GainError as error:
            raise document.error(str(error), "loops", typed, error.gain) from None
        except ArmError as error:
            raise document.error(str(error), "loops", typed) from None
    return loaded


def format_gains(model: ArmModel, loops: Mapping[str, Gains]) -> str:
    """The text of a file with these loops' gains."""
    lines = [
        "format: 1",
        f"arm: {_text(model.name)}",
        f"joints: [{', '.join(map(_text, _joints(model)))}]",
        "units: {length: mm, angle: deg}",
        "loops:",
    ]
    unit = Units().joints(model.prismatic)
    for loop, gains in loops.items():
        kind = find_loop(loop)
        lines.append(f"  {_text(loop)}:")
        systems = unpack(gains.get(FIS, pack([None])))
        idle = getattr(kind, "rule_gains", ()) if all(systems) else ()
        for name, value in gains.items():
            if name in (FIS, *idle):
                continue
            shown = value / unit if name in kind.in_joint_units else value
            rows = _rows(shown, kind.words.get(name, {}))
            if value.ndim < 2:
                lines.append(f"    {_text(name)}: {rows[0]}")
            else:
                lines += [f"    {_text(name)}:", *(f"      - {row}" for row in rows)]
        lines += _system_lines(systems, _joints(model))
    return "\n".join(lines) + "\n"


def _read_loop(
    document: Document[_GainsFile], typed: str, loop: str, model: ArmModel, folder: Path | None
) -> Gains:
    kind, defaults = find_loop(loop), default_gains(model, loop)
    names, changes = {fold_key(name): name for name in defaults}, {}
    for key, value in (document.value.loops[typed] or {}).items():
        name = names.get(fold_key(key), key)
        if name in changes:
            raise GainError(key, "is given twice")
        if name == FIS and name in defaults:
            changes[name] = _systems(value, _joints(model), folder)
        elif value is not None:
            changes[name] = _numbers(key, value, kind.words.get(name, {}))
    gains = changed_gains(defaults, changes)
    for name in changes.keys() & kind.in_joint_units:
        gains[name] *= document.value.units.joints(model.prismatic)
    for_the_dsp(loop, gains)
    return gains


def _systems(typed: Any, joints: list[str], folder: Path | None) -> list[FuzzySystem | None]:
    """One for every joint, or some joints' own under their names."""
    if not isinstance(typed, dict):
        return [_system(typed, folder)] * len(joints)
    systems: dict[str, FuzzySystem | None] = dict.fromkeys(map(fold_key, joints))
    for joint, each in typed.items():
        if fold_key(joint) not in systems:
            raise GainError(FIS, f"names no joint {joint[:40]!r}; {suggest(joint[:40], joints)}")
        systems[fold_key(joint)] = _system(each, folder)
    return list(systems.values())


def _system(typed: Any, folder: Path | None) -> FuzzySystem | None:
    """From a path, or from a `.fis` file's own text."""
    if typed is None:
        return None
    if not isinstance(typed, str):
        raise GainError(FIS, "needs a .fis file, or one under each joint's name")
    try:
        if "\n" in typed.strip():
            return parse_fis(typed, "its text")
        if folder is None:
            raise FuzzyError(f"{typed:.80} is a file of its own; load it by itself")
        return read_fis(folder / typed)
    except ArmError as error:
        raise GainError(FIS, f"cannot be read: {error}") from None


def _system_lines(systems: list[FuzzySystem | None], joints: list[str]) -> list[str]:
    """Systems are written out in full, so that the file stands alone."""

    def block(key: str, system: FuzzySystem, depth: int) -> str:
        return indent(f"{key}: |\n{indent(format_fis(system), '  ')}".rstrip(), " " * depth)

    if len(set(systems)) == 1:
        return [block(FIS, systems[0], 4)] if systems[0] else []
    own = zip(joints, systems, strict=True)
    return [f"    {FIS}:", *(block(_text(joint), system, 6) for joint, system in own if system)]


def _numbers(gain: str, typed: Any, words: Mapping[str, int]) -> Any:
    """Text, or lists of it, as numbers."""
    if isinstance(typed, list):
        return [_numbers(gain, item, words) for item in typed]
    if not isinstance(typed, str):
        raise GainError(gain, "needs a number or a list of them, with no gaps")
    if words:
        meanings = {word.casefold(): number for word, number in words.items()}
        if typed.casefold() not in meanings:
            raise GainError(gain, f"has no word {typed[:40]!r}; {suggest(typed[:40], words)}")
        return meanings[typed.casefold()]
    try:
        return float(typed)
    except ValueError:
        raise GainError(gain, f"needs numbers, not {typed[:40]!r}") from None


def _rows(value: Array, words: Mapping[str, int]) -> list[str]:
    """Each row as a list, with the columns of a table lined up."""
    spelling: dict[float, str] = {number: word for word, number in words.items()}
    cells = [[spelling.get(x, f"{x:.{DIGITS}g}") for x in row] for row in np.atleast_2d(value)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [f"[{', '.join(map(str.rjust, row, widths))}]" for row in cells]


def _joints(model: ArmModel) -> list[str]:
    return [name.removeprefix(model.prefix) for name in model.joint_names]


def _text(name: str) -> str:
    plain = re.fullmatch(r"\w[\w.-]*", name) and name.lower() != "null"
    return name if plain else json.dumps(name, ensure_ascii=False)
