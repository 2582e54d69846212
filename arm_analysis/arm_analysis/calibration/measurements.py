"""A table of poses: the joints by name, then x, y and z. It is read as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from arm_description.errors import ArmError
from arm_description.files.documents import MAX_BYTES, decoded, read_bytes
from arm_description.files.units import METRES, Units
from arm_description.model import ArmModel, Array

MAX_POSES = 2000
_LARGEST = 1e7  # of any number in the table
_ANGLES = dict.fromkeys(("deg", "degrees", "°", "\ufffd"), np.pi / 180) | {"rad": 1.0}
_HEADING = re.compile(r"(.*?)\s*(?:[(\[]\s*(.*?)\s*[)\]])?", re.S)  # a name, then perhaps a unit
_COMMENT = re.compile(r"#(?![A-Z][A-Z/]|#)")  # and not a spreadsheet's #VALUE! or #N/A


class CalibrationError(ArmError):
    """The measurements cannot be read, or cannot be trusted to calibrate the arm."""


@dataclass(frozen=True, eq=False)
class Measurements:
    """In metres and radians. The points are in any one frame."""

    joints: Array  # (N, n)
    points: Array  # (N, 3): NaN where none is filled in, and 0 if one point was touched throughout
    lines: Array  # (N,): in the file
    name: str = "the measurements"

    def __len__(self) -> int:
        return len(self.joints)

    def only(self, rows: NDArray[np.bool_] | NDArray[np.intp]) -> "Measurements":
        return Measurements(self.joints[rows], self.points[rows], self.lines[rows], self.name)

    def error(self, cause: str) -> CalibrationError:
        return CalibrationError(f"{self.name}: {cause}")


def write_measurements(file: TextIO, model: ArmModel, joints: Array, points: Array) -> None:
    """In degrees and millimetres. A point of NaN is left empty, to be filled in."""
    table = csv.writer(file, lineterminator="\n")
    table.writerow([*model.joint_names, *"xyz"])
    for row in np.hstack([joints / Units().joints(model.prismatic), 1000 * points]):
        table.writerow(["" if np.isnan(x) else f"{round(x, 5) + 0.0:.12g}" for x in row])


def read_measurements(path: str | Path, model: ArmModel) -> Measurements:
    """Degrees and millimetres, unless a heading such as `x (m)` says otherwise."""
    text = decoded(read_bytes(Path(path), MAX_BYTES))
    if "\0" in text:
        raise CalibrationError(f"{path}: this is not UTF-8 text; save it as CSV UTF-8")
    try:
        (line, header), *rows = _table(text, model)
    except (csv.Error, ValueError) as error:
        raise CalibrationError(f"{path}: {error}") from None
    columns = _columns(header, model, f"{path}:{line}")
    typed = [
        (line, [row[i] if i < len(row) else "" for i, _ in columns.values()], row)
        for line, row in rows
        if row != header
    ]
    if len(typed) > MAX_POSES:
        raise CalibrationError(f"{path}: {len(typed)} poses are more than the limit of {MAX_POSES}")
    marks = Counter(re.sub(r"[^.,]", "", cell)[-1:] for _, cells, _ in typed for cell in cells)
    decimal, count = "," if marks[","] > marks["."] else ".", len(model.joint_names)
    values = np.zeros((len(typed), count + 3))
    for numbers, (line, cells, row) in zip(values, typed, strict=True):
        if any(row[len(header) :]):
            cause = f"{len(row)} values stand under {len(header)} headings"
            raise CalibrationError(f"{path}:{line}: {cause}; is a decimal comma among them?")
        if len(cells) > count and not any(cells[count:]):
            numbers[count:], cells = np.nan, cells[:count]
        for k, (cell, (name, (_, unit))) in enumerate(zip(cells, columns.items(), strict=False)):
            numbers[k] = unit * _number(cell, decimal, unit, f"{path}:{line}: {name}")
    lines = np.array([line for line, _, _ in typed])
    return Measurements(values[:, :count], values[:, count:], lines, str(path))


def _fold(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


def _heading(text: str) -> tuple[str, str]:
    match = _HEADING.fullmatch(text[:200])
    assert match
    return _fold(match[1].lstrip("#")), (match[2] or "").lower()


def _table(text: str, model: ArmModel) -> list[tuple[int, list[str]]]:
    """The rows with their lines, from the first that names a joint.

    Titles may stand above that one, and a row of units below it.
    """
    names = {_fold(name) for name in model.joint_names}
    for delimiter in ",;\t|":
        rows = list(_rows(text, delimiter))
        for index, (_, row) in enumerate(rows[:100]):
            if len(row) > 1 and any(_heading(cell)[0] in names for cell in row):
                below = [each for each in rows[index + 1 :] if not _COMMENT.match(each[1][0])]
                if below and _are_units(below[0][1]):
                    for k, unit in enumerate(below.pop(0)[1][: len(row)]):
                        row[k] += f" ({unit})" * (unit not in ("", "-"))
                return [rows[index], *below]
    raise ValueError(f"no row names the columns: {', '.join(model.joint_names)}, x, y, z")


def _are_units(cells: list[str]) -> bool:
    return not (METRES | _ANGLES).keys().isdisjoint(cells) and not _has_digits(cells)


def _has_digits(cells: list[str]) -> bool:
    return any(map(str.isdigit, "".join(cells)))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _columns(header: list[str], model: ArmModel, place: str) -> dict[str, tuple[int, float]]:
    """Where each joint and each coordinate stands, and its unit."""
    headings = [_heading(cell) for cell in header]
    wanted = list(zip(model.joint_names, model.prismatic, strict=True))
    if len(header) > len(wanted) and any(header[len(wanted) :]):
        wanted += [(axis, True) for axis in "xyz"]
    columns: dict[str, tuple[int, float]] = {}
    for name, is_length in wanted:
        found = [i for i, (heading, _) in enumerate(headings) if heading == _fold(name)]
        if name in model.joint_names and name in "xyz":  # a gantry's, which comes first
            found, name = (found[1:], f"measured {name}") if name in columns else (found[:1], name)
        if len(found) != 1:
            cause = f"{len(found)} columns are" if found else "no column is"
            raise CalibrationError(f"{place}: {cause} called {name}")
        units = METRES if is_length else _ANGLES
        unit = headings[found[0]][1] or next(iter(units))
        if unit not in units:
            known = "mm, cm, m or in" if is_length else "deg or rad"
            raise CalibrationError(f"{place}: the unit of {name} is {known}, not {unit!r:.40}")
        columns[name] = found[0], units[unit]
    return columns


def _number(cell: str, decimal: str, unit: float, place: str) -> float:
    """It may have its thousands set apart, and the column's own unit after it."""
    group, point = r"[ \xa0\u202f'" + ("," if decimal == "." else ".") + "]", re.escape(decimal)
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d*"
    number = rf"'?([-+]?(?:{whole})(?:{point}\d*)?(?:e[-+]?\d+)?)\s*(\D*)"
    match = re.fullmatch(number, cell[:100].lower().replace("\u2212", "-"), re.ASCII)
    if match and _has_digits(match[1].split("e")[:1]):
        value = float(re.sub(group, "", match[1]).replace(",", "."))
        suffix = match[2].strip()
        if abs(value) <= _LARGEST and (not suffix or (METRES | _ANGLES).get(suffix) == unit):
            return value
    cause = f"expected a number such as 12{decimal}5, not {cell!r:.40}" if cell else "it is empty"
    raise CalibrationError(f"{place}: {cause}")
