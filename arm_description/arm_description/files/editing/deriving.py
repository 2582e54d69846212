"""A new arm file from any arm: the same one, with some keys added or replaced."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from arm_description import NAMED_ARMS
from arm_description.cell.file import open_cell
from arm_description.errors import DescriptionError
from arm_description.files.arm_file import ArmFile
from arm_description.files.documents import MAX_BYTES, decoded, fold_key, parse_document, read_bytes
from arm_description.files.editing import rewriting
from arm_description.files.editing.outline import INDENT, in_block, in_flow
from arm_description.files.editing.text import edited, plain
from arm_description.files.sources import bundled_text
from arm_description.files.yaml_tree import parse_yaml
from arm_description.urdf.packages import Packages

Keys = Mapping[tuple[str | int, ...], Any]  # by their places in the file; None takes one out


def derive_arm_file(
    arm: str | Path,
    target: str | Path,
    keys: Callable[[ArmFile], Keys],
    *,
    base: str | None = None,
    tip: str | None = None,
    args: Mapping[str, str] | None = None,
) -> str:
    """The text of a file to be saved at `target`. Of a cell, it describes the arm alone.

    `keys` is given the old file, and returns values in its units: `{("payload", "mass"): 2.5}`.
    The options, those with which the arm was loaded, go into the file. Comments stay.
    """
    if cell := open_cell(arm):
        arm = cell.arm
    text, path = _text_of(arm)
    file = parse_document(text, ArmFile, name=str(arm)).value
    kept: dict[tuple[str | int, ...], Any] = {("base",): base, ("tip",): tip}
    kept |= {("args", name): value for name, value in (args or {}).items()}
    if file.dh:
        kept["name",] = file.name or path.stem  # by which programs know it
    if not file.units.stated:
        kept["units",] = file.units.model_dump()
    for key in ("urdf", "joint_limits", "srdf"):
        kept[key,] = _moved(getattr(file, key), path, Path(target))
    changes = {place: value for place, value in kept.items() if value is not None}
    if file.tcp and tip:  # in a file, `tip` is the link to which `tcp` adds its own
        changes |= {("tip",): file.tip} if tip.startswith("tcp") else {("tcp",): None}
    changes |= keys(file)
    text = edited(text, lambda lines: _changed(lines, changes))
    parse_document(text, ArmFile, name=str(target))
    return text


def _text_of(arm: str | Path) -> tuple[str, Path]:
    """The arm's file and its path; for a URDF, the file that would stand beside it."""
    if isinstance(arm, str) and (name := arm.lower()) in NAMED_ARMS:
        return bundled_text(name), Path(name)
    path = Path(arm).expanduser()
    if path.suffix.lower() in (".yaml", ".yml"):
        return decoded(read_bytes(path, MAX_BYTES)), path
    lines = ["format: 1", *in_block("urdf", path.name)]
    return "\n".join(lines), path


def _moved(uri: str | None, source: Path, target: Path) -> str | None:
    """How `target` names the file that `source` calls `uri`, if it must do so in another way."""
    found = Packages(source).resolve(uri, guess=False) if uri else None
    there = Packages(target)
    if not (uri and found) or there.resolve(uri, guess=False) == found:
        return None
    return os.path.relpath(found, there.folder)


def _changed(text: str, changes: Keys) -> str:
    old = new = parse_yaml(text, "").value
    for place, value in changes.items():
        new = _with(new, place, plain(value))
    added = {key: value for key, value in new.items() if key not in old and _holds_mappings(value)}
    rest = {key: value for key, value in new.items() if key not in added}
    with suppress(rewriting.Borrowed, DescriptionError):
        text = rewriting.update(text, (), old, rest) + _written(added)
        if parse_yaml(text, "").value == parse_yaml(_written(new), "").value:
            return text
    return _written(new)  # as when an alias shares what is changed


def _holds_mappings(value: Any) -> bool:
    return isinstance(value, dict) and any(isinstance(each, dict) for each in value.values())


def _written(data: dict[str, Any], margin: str = "") -> str:
    """A mapping of mappings gets a line for each."""
    text = ""
    for key, value in data.items():
        if _holds_mappings(value):
            text += f"{margin}{in_flow(None, key)}:\n{_written(value, margin + INDENT)}"
        else:
            text += "".join(f"{margin}{line}\n" for line in in_block(key, value))
    return text


def _with(data: Any, place: tuple[str | int, ...], value: Any) -> Any:
    """A copy of `data` with `value` at `place`. A key keeps the spelling that it has."""
    if not place:
        return value
    step, rest = place[0], place[1:]
    if isinstance(step, int):
        return [_with(each, rest, value) if i == step else each for i, each in enumerate(data)]
    data = dict(data or {})
    key = step if step in data else next((k for k in data if fold_key(k) == step), step)
    data[key] = _with(data.get(key), rest, value)
    return {name: each for name, each in data.items() if each is not None or name != key}
