"""From a file to strokes in metres, and from there to their place in a frame."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path

import numpy as np

from arm_description.errors import DescriptionError, suggest
from arm_description.files.documents import read_bytes
from arm_description.files.units import METRES, Units
from arm_description.model import Array
from arm_description.poses import pose_from_rpy
from arm_motion.drawings.drawing import Drawing, Sheet, Stroke
from arm_motion.drawings.joining import joined
from arm_motion.drawings.schema import Follow, Unit

MAX_BYTES = 32_000_000
MAX_SIZE = 100.0  # m, of any point from the origin
MAX_LENGTH = 5000.0  # m, of all strokes together
DEFAULT_TOLERANCE = 2e-5  # m
TOLERANCES = (1e-5, 0.05)  # m
DOT = 1e-5  # m: a stroke that is smaller goes nowhere
FORMATS = {
    "dxf": (".dxf",),
    "svg": (".svg",),
    "gcode": (".nc", ".ngc", ".gcode", ".gc", ".g", ".tap", ".cnc"),
    "points": (".csv", ".tsv"),
}


def read_drawing(
    path: str | Path,
    *,
    unit: Unit | None = None,
    assume: Unit = "mm",
    layers: Sequence[str] | None = None,
    scale: float = 1.0,
    below: float | None = None,
    flat: bool = False,
    gap: float = DEFAULT_TOLERANCE,
) -> Drawing:
    """The strokes of a DXF, SVG, G-code or CSV file. It is read again only once it has changed.

    Args:
        unit: Of the file's numbers, in place of what it says.
        assume: Their unit if nothing says, which a note then tells.
        layers: Those to draw. All that are visible if None.
        below: Keep only what is below this z, in the numbers of the file.
        flat: Put every point at z = 0.
        gap: Ends that are this near, in metres, are joined.

    Raises:
        DescriptionError: The file is missing, broken, empty or too large.
    """
    path = Path(path)
    try:
        status = path.stat()
    except (OSError, ValueError) as error:
        raise DescriptionError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if not path.is_file():
        raise DescriptionError(f"{path}: this is not a file")
    stamp = status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size
    return _drawing(path, stamp, unit, assume, tuple(layers or ()), scale, below, flat, gap)


def placed(follow: Follow, units: Units, folder: Path) -> Drawing:
    """The drawing of a step, in its frame."""
    drawing = read_drawing(
        folder / follow.drawing,
        unit=follow.unit,
        assume=units.length,
        layers=follow.layers,
        scale=follow.scale,
        below=follow.below,
        flat=follow.flat,
        gap=tolerance_of(follow, units),
    )
    turn = pose_from_rpy(rpy=(0, 0, follow.rotate * units.radians))[:3, :3]
    shift = np.multiply(follow.offset, units.metres)
    strokes = [each._replace(curves=each.curves @ turn.T + shift) for each in drawing.strokes]
    return replace(drawing, strokes=tuple(strokes))


def preview(follow: Follow, units: Units, folder: Path) -> list[Array]:
    """Each stroke of a step's drawing as an (N, 3) polyline, in metres in its frame."""
    return [stroke.points(5e-5) for stroke in placed(follow, units, folder).strokes]


def tolerance_of(follow: Follow, units: Units) -> float:
    """A step's tolerance in metres."""
    tolerance = DEFAULT_TOLERANCE if follow.tolerance is None else follow.tolerance * units.metres
    least, most = TOLERANCES
    if not least <= tolerance <= most:
        raise DescriptionError(f"the tolerance must be {1000 * least:g} to {1000 * most:g} mm")
    return tolerance


@lru_cache(maxsize=4)
def _sheet(path: Path, stamp: object) -> Sheet:
    kind = next((kind for kind, ends in FORMATS.items() if path.suffix.lower() in ends), None)
    if kind is None:
        known = ", ".join(end for ends in FORMATS.values() for end in ends)
        raise DescriptionError(f"{path}: a drawing's name ends in one of {known}")
    sheet = Sheet(str(path))
    with np.errstate(all="ignore"):  # wild numbers are refused once they have a unit
        import_module(f"arm_motion.drawings.formats.{kind}").read(
            read_bytes(path, MAX_BYTES), sheet
        )
    return sheet


@lru_cache(maxsize=16)
def _drawing(
    path: Path,
    stamp: object,
    unit: Unit | None,
    assume: Unit,
    layers: tuple[str, ...],
    scale: float,
    below: float | None,
    flat: bool,
    gap: float,
) -> Drawing:
    sheet = _sheet(path, stamp)
    metres, notes = _unit(sheet, unit, assume)
    notes += sheet.remarks()
    factors = metres * scale * np.array([1.0, 1.0, not flat])
    strokes = _on(layers, sheet)
    if below is not None:
        strokes = [part for each in strokes for part in _below(each, below)]
    with np.errstate(all="ignore"):
        strokes = [each._replace(curves=each.curves * factors) for each in strokes]
    if strokes:
        _check_size(sheet, strokes)
        strokes = joined(strokes, gap, sheet.ordered)
    drawn = [each for each in strokes if np.abs(each.curves - each.curves[0, 0]).max() > DOT]
    if not drawn:
        raise sheet.error(0, "; ".join(["there is nothing to draw", *sheet.remarks()]))
    if dots := len(strokes) - len(drawn):
        notes.append(f"{sheet.name}: strokes with no length are left out: {dots}")
    for each in drawn:
        each.curves.flags.writeable = False  # the next caller gets the same
    return Drawing(sheet.name, tuple(drawn), tuple(notes))


def _unit(sheet: Sheet, unit: Unit | None, assume: Unit) -> tuple[float, list[str]]:
    if unit is not None:
        if sheet.unit is None or math.isclose(sheet.unit, METRES[unit], rel_tol=1e-4):
            return METRES[unit], []
        text = f"its own unit is {1000 * sheet.unit:.4g} mm, and is read as 1 {unit} as asked"
        return METRES[unit], [f"{sheet.name}: {text}"]
    if sheet.unit is not None:
        return sheet.unit, []
    metres, words = sheet.usual_unit or (METRES[assume], assume)
    return metres, [f"{sheet.name} states no units, so it is read in {words}; `unit` sets them"]


def _on(layers: Sequence[str], sheet: Sheet) -> list[Stroke]:
    """The strokes on some layers, or on all that are visible."""
    if not layers:
        return [each for each in sheet.strokes if sheet.hidden.isdisjoint(each.layers)]
    known = {name.lower(): name for each in sheet.strokes for name in each.layers}
    for name in layers:
        if name.lower() not in known:
            raise sheet.error(0, f"nothing is on a layer {name!r}; {suggest(name, known.values())}")
    wanted = {name.lower() for name in layers}
    return [each for each in sheet.strokes if not wanted.isdisjoint(map(str.lower, each.layers))]


def _below(stroke: Stroke, height: float) -> list[Stroke]:
    """The parts of a stroke whose segments have both ends below a height."""
    low = stroke.curves[:, ::3, 2].max(axis=1) < height
    parts = np.split(np.arange(len(low)), np.flatnonzero(np.diff(low)) + 1)
    return [Stroke(stroke.curves[i], stroke.lines[i], stroke.layers) for i in parts if low[i[0]]]


def _check_size(sheet: Sheet, strokes: Sequence[Stroke]) -> None:
    curves = np.concatenate([each.curves for each in strokes])
    lines = np.concatenate([each.lines for each in strokes])
    if (far := ~(np.abs(curves).max(axis=(1, 2)) <= MAX_SIZE)).any():
        cause = f"a point is not within {MAX_SIZE:g} m of the origin; check the unit and the scale"
        raise sheet.error(lines[far.argmax()], cause)
    lengths = np.linalg.norm(np.diff(curves, axis=1), axis=2).sum(axis=1).cumsum()
    if lengths[-1] > MAX_LENGTH:
        cause = f"the drawing is more than {MAX_LENGTH:g} m long; check the unit and the scale"
        raise sheet.error(lines[lengths.searchsorted(MAX_LENGTH)], cause)
