"""A CSV of points: x, y and perhaps z, with a `stroke` column if the tool is to lift."""

import csv
import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from arm_description.files.units import METRES
from arm_motion.drawings.drawing import Sheet, polyline
from arm_motion.drawings.formats.text import lines_of

_AXIS = re.compile(r"([xyz])(?:[\s_(\[/]+(\w+)[)\]]?)?")
_UNITS = METRES | dict.fromkeys(("inch", "inches"), METRES["in"])
_MOST_TITLES = 50  # lines above the header


def read(content: bytes, sheet: Sheet) -> None:
    """Without a header, the columns are x, y and z."""
    lines = lines_of(content)
    sheet.expect(sum(map(bool, lines)) - _MOST_TITLES, len(lines))
    rows = list(_rows(lines, sheet))
    header = next((i for i, (_, row) in enumerate(rows[:_MOST_TITLES]) if _axes(row)), None)
    factors, label, width = np.ones(3), None, None
    if header is not None:
        (line, names), rows = rows[header], rows[header + 1 :]
        axes, width = _axes(names), len(names)
        columns, units = map(list, zip(*(axes[a] for a in "xyz" if a in axes), strict=True))
        if rows and _cell(rows[0][1], columns[0]).strip("()[]").isalpha():  # a row of units
            (line, below), rows = rows[0], rows[1:]
            units = [_cell(below, column).strip("()[]").lower() for column in columns]
        factors[: len(columns)] = _factors(units, line, sheet)
        if len(columns) == 3 and not any(_cell(row, columns[2]) for _, row in rows):
            columns.pop()
        label = next((i for i, name in enumerate(names) if name.lower() == "stroke"), None)
    elif not rows:
        return
    else:
        width = len(rows[0][1])
        columns = list(range(width))
        if width not in (2, 3):
            raise sheet.error(
                rows[0][0], "expected x, y and perhaps z, or a header that names them"
            )

    points, starts, stroke = np.zeros((len(rows), 3)), [], None
    for i, (line, row) in enumerate(rows):
        if len(row) > width:
            raise sheet.error(line, f"expected {width} values, not {len(row)}")
        points[i, : len(columns)] = [_number(_cell(row, column), line, sheet) for column in columns]
        if label is not None and _cell(row, label) not in ("", stroke):
            stroke = row[label]
            starts.append(i)
    numbers = np.array([line for line, _ in rows])
    for part in np.split(np.arange(len(rows)), starts):
        if len(part) == 1:
            sheet.leave_out("a stroke of one point", numbers[part[0]])
        sheet.add(polyline(points[part] * factors), numbers[part[1:]])


def _rows(lines: list[str], sheet: Sheet) -> Iterator[tuple[int, tuple[str, ...]]]:
    """The cells of each line that has any, without the empty ones at its end."""
    kept = [(n, text) for n, text in enumerate(lines, 1) if text.strip()[:1] not in ("", "#")]
    sample = kept[len(kept) // 2][1] if kept else ""
    delimiter = next((each for each in ";\t,|" if each in sample), " ")
    for line, text in kept:
        try:
            cells = next(csv.reader([text.strip(" ")], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise sheet.error(line, str(error)) from None
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield line, tuple(cells if delimiter == "," else (c.replace(",", ".") for c in cells))


def _cell(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def _axes(names: Sequence[str]) -> dict[str, tuple[int, str | None]]:
    """The column and the unit of each axis, if this is a header."""
    found = [(i, _AXIS.fullmatch(name.lower())) for i, name in enumerate(names)]
    axes = {match[1]: (i, match[2]) for i, match in reversed(found) if match}
    return axes if {"x", "y"} <= set(axes) else {}


def _factors(units: list[str | None], line: int, sheet: Sheet) -> list[float]:
    """Set the sheet's unit, and give each column's in that."""
    for unit in filter(None, units):
        if unit not in _UNITS:
            raise sheet.error(line, f"{unit[:40]!r} is no unit; choose from {', '.join(METRES)}")
        sheet.unit = sheet.unit or _UNITS[unit]
    return [_UNITS[unit] / sheet.unit if unit and sheet.unit else 1.0 for unit in units]


def _number(text: str, line: int, sheet: Sheet) -> float:
    try:
        number = float(text.replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise sheet.error(line, f"expected a number, not {text[:40]!r}")
    return number
