"""DXF, through ezdxf: the model space, with its blocks in place."""

import io
import logging
import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from ezdxf.document import Drawing as Document
from ezdxf.filemanagement import dxf_stream_info
from ezdxf.lldxf.tagger import binary_tags_loader
from ezdxf.math import arc_angle_span_deg
from scipy.interpolate import BSpline

from arm_description.errors import ArmError
from arm_description.model import Array
from arm_motion.drawings.drawing import ARC_STEP, Sheet, arc, polyline, straight, through
from arm_motion.drawings.formats.text import lines_of

# Metres in one unit, by $INSUNITS.
_UNITS = {1: 0.0254, 2: 0.3048, 4: 1e-3, 5: 0.01, 6: 1.0, 7: 1e3, 9: 2.54e-5, 10: 0.9144}
_UNITS |= {13: 1e-6, 14: 0.1}
_PARTS = {"VERTEX", "SEQEND", "ATTRIB"}  # of the entity before them
_MOST_NESTING = 20
_SPAN_PARTS = 16  # cubics for one span of a spline that is not itself cubic
_X, _Y, _Z = np.eye(3)

logging.getLogger("ezdxf").addHandler(logging.NullHandler())


def read(content: bytes, sheet: Sheet) -> None:
    """Layers that are off or frozen are hidden."""
    binary = content.startswith(b"AutoCAD Binary DXF")
    texts = [] if binary else [text.rstrip() for text in lines_of(content)]
    lines, has_units = _survey(texts, sheet) if texts else ([], b"$INSUNITS" in content)
    line = 0
    try:
        document = _load(content, texts)
        sheet.ordered = False
        sheet.unit = _UNITS.get(document.header.get("$INSUNITS", 0)) if has_units else None
        sheet.hidden = {
            each.dxf.name.upper() for each in document.layers if each.is_off() or each.is_frozen()
        }
        entities = list(document.modelspace())
        lines = lines if len(lines) == len(entities) else [0] * len(entities)
        sizes: dict[str, int] = {}
        total = 0
        for entity, line in zip(entities, lines, strict=True):
            total += _size(entity, sizes, line, sheet)
            sheet.expect(total, line)
        for entity, line in zip(entities, lines, strict=True):
            for curves, layers in _strokes(entity, (), line, sheet):
                sheet.add(curves, line, layers)
    except ArmError:
        raise
    except Exception as error:  # ezdxf meets a broken file with any kind
        if found := re.search(r"line:? (\d+)", str(error)):
            line = int(found[1])
        raise sheet.error(line, f"the DXF is broken: {str(error)[:200] or repr(error)}") from None


def _survey(texts: list[str], sheet: Sheet) -> tuple[list[int], bool]:
    """The line of each entity in the model space, which ezdxf forgets; and if units are stated."""
    lines: list[int] = []
    section = kind = ""
    has_units, count = False, 0
    for i in range(0, len(texts) - 1, 2):
        code = texts[i].strip()
        if code == "0":
            kind = texts[i + 1].strip()
            if kind == "EOF":
                return lines, has_units
            if section == "ENTITIES" and kind not in _PARTS and kind != "ENDSEC":
                lines.append(i + 2)
            section = "" if kind == "ENDSEC" else section
        elif code == "10":
            count += 1
            sheet.expect(count, i + 1)
        elif code == "2" and kind == "SECTION" and not section:
            section = texts[i + 1].strip()
        elif code == "9":
            has_units |= texts[i + 1].strip() == "$INSUNITS"
        elif code == "67" and section == "ENTITIES" and kind not in _PARTS:
            del lines[len(lines) - (texts[i + 1].strip() == "1") :]  # it is in the paper space
        elif not code.isdecimal() and any(map(str.strip, texts[i:])):
            raise sheet.error(i + 1, f"expected a DXF group code, not {code[:40]!r}")
    raise sheet.error(len(texts), "the DXF ends before its EOF mark")


def _load(content: bytes, texts: list[str]) -> Document:
    if not texts:
        return Document.load(binary_tags_loader(content))
    text = "\n".join(texts)
    if "\ufffd" in text:  # an old file, which names its code page
        encoding = dxf_stream_info(io.StringIO(text)).encoding
        text = content.decode(encoding, errors="replace")
    return Document.read(io.StringIO(text, newline=None))


def _size(entity: Any, sizes: dict[str, int], line: int, sheet: Sheet, depth: int = 0) -> int:
    """About how many segments an entity stands for. Blocks of blocks can be any number."""
    match entity.dxftype():
        case "LWPOLYLINE" | "POLYLINE":
            return max(len(entity) - 1, 1)
        case "SPLINE":
            return max(len(entity.control_points) // 3, len(entity.fit_points), 1)
        case "CIRCLE":
            return round(math.tau / ARC_STEP)
        case kind if kind != "INSERT":
            return 1
    name, block = entity.dxf.name, entity.block()
    if block is None or depth > _MOST_NESTING:
        cause = "is missing" if block is None else "contains itself"
        raise sheet.error(line, f"the block {name!r:.40} {cause}")
    if name not in sizes:
        sizes[name] = 1 + sum(_size(each, sizes, line, sheet, depth + 1) for each in block)
    return sizes[name] * max(entity.dxf.row_count, 1) * max(entity.dxf.column_count, 1)


def _strokes(
    entity: Any, within: tuple[str, ...], line: int, sheet: Sheet
) -> Iterator[tuple[Array, tuple[str, ...]]]:
    kind = entity.dxftype()
    if not entity.dxf.is_supported("layer"):
        return sheet.leave_out(kind[:40], line)
    layer = entity.dxf.layer.upper()
    layers = within if within and layer == "0" else (*within, layer)
    if entity.dxf.invisible:
        return None
    if kind == "INSERT":
        block = entity.block()
        inner = [stroke for each in block for stroke in _strokes(each, layers, line, sheet)]
        for insert in entity.multi_insert() if entity.mcount > 1 else [entity]:
            matrix = np.array(list(insert.matrix44().rows()))
            yield from ((curves @ matrix[:3, :3] + matrix[3, :3], on) for curves, on in inner)
    elif (curves := _curves(entity)) is not None:
        yield curves, layers
    elif kind not in ("ATTDEF", "VIEWPORT"):
        sheet.leave_out(kind[:40], line)
    return None


def _curves(entity: Any) -> Array | None:
    dxf = entity.dxf
    match entity.dxftype():
        case "LINE":
            return straight([(dxf.start.xyz, dxf.end.xyz)])
        case "CIRCLE" | "ARC" as kind:
            angles = (dxf.start_angle, dxf.end_angle) if kind == "ARC" else (0.0, 360.0)
            start, sweep = np.radians([angles[0], arc_angle_span_deg(*angles)])
            radius = abs(dxf.radius)
            return _from_ocs(entity, arc(dxf.center.xyz, radius * _X, radius * _Y, start, sweep))
        case "ELLIPSE":
            ellipse = entity.construction_tool()
            axes = ellipse.major_axis.xyz, ellipse.minor_axis.xyz
            return arc(dxf.center.xyz, *axes, ellipse.start_param, ellipse.param_span)
        case "LWPOLYLINE":
            rows = np.array(entity.get_points("xyb")).reshape(-1, 3)
            return _from_ocs(entity, _bulging(rows, entity.closed) + dxf.elevation * _Z)
        case "POLYLINE" if entity.is_2d_polyline or entity.is_3d_polyline:
            kept = [each.dxf for each in entity.vertices if not each.dxf.flags & 16]  # no frame
            if entity.is_3d_polyline:
                return polyline([each.location.xyz for each in kept + kept[: entity.is_closed]])
            rows = np.array([(*each.location.vec2, each.bulge) for each in kept]).reshape(-1, 3)
            height = dxf.elevation.z or (kept[0].location.z if kept else 0.0)
            return _from_ocs(entity, _bulging(rows, entity.is_closed) + height * _Z)
        case "SPLINE":
            return _spline(entity.construction_tool())
    return None


def _from_ocs(entity: Any, curves: Array) -> Array:
    """From the entity's own plane. A mirrored arc has one that faces down."""
    ocs = entity.ocs()
    return curves @ np.array([ocs.ux.xyz, ocs.uy.xyz, ocs.uz.xyz]) if ocs.transform else curves


def _bulging(rows: Array, closed: bool) -> Array:
    """A polyline from x, y and bulge: the tangent of a quarter of the arc to the next vertex."""
    rows = np.vstack([rows, rows[: int(closed)]])
    points = rows * (1.0, 1.0, 0.0)
    lines, parts, done = polyline(points), [], 0
    for i in np.flatnonzero(np.abs(rows[:-1, 2]) > 1e-7).tolist():
        bulge, chord = rows[i, 2], points[i + 1] - points[i]
        spoke = np.array([chord[1], -chord[0], 0.0]) * (1 - bulge**2) / (4 * bulge) - chord / 2
        across = (-spoke[1], spoke[0], 0.0)
        parts += [lines[done:i], arc(points[i] - spoke, spoke, across, 0.0, 4 * math.atan(bulge))]
        done = i + 1
    return np.concatenate([*parts, lines[done:]])


def _spline(spline: Any) -> Array:
    """A cubic spline exactly, span by span; any other by many short cubics."""
    points, degree = np.array([each.xyz for each in spline.control_points]), spline.degree
    weights = np.array(spline.weights() or np.ones(len(points)))[:, None]
    knots = np.array(spline.knots())
    curve = BSpline(knots, np.hstack([points * weights, weights]), degree)
    spans = np.unique(knots[degree : len(points) + 1])
    parts = 1 if degree <= 3 and np.ptp(weights) == 0 else _SPAN_PARTS
    edges = np.linspace(spans[:-1], spans[1:], parts + 1)
    t = np.stack([edges[:-1].T.ravel(), np.nextafter(edges[1:].T.ravel(), -np.inf)])
    values, slopes = curve(t), curve(t, 1)
    ends = values[..., :3] / values[..., 3:]
    steps = (slopes[..., :3] - ends * slopes[..., 3:]) / values[..., 3:] * (t[1] - t[0])[:, None]
    return through(ends, steps)[0].transpose(1, 0, 2)
