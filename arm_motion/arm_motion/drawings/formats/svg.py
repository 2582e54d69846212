"""SVG, through svgelements: each shape's outline, with the origin at the page's lower left."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import svgelements as svg
from lxml import etree

from arm_description.errors import ArmError
from arm_description.model import Array
from arm_motion.drawings.drawing import Sheet, arc

PIXEL = 0.0254 / 96  # m
_LENGTH = re.compile(r"\s*[-+.\deE]+\s*(mm|cm|in|pt|pc)\s*")
_INKSCAPE = "{http://www.inkscape.org/namespaces/inkscape}"
_SHAPES = {"path", "rect", "circle", "ellipse", "line", "polyline", "polygon"}
_UNSEEN = {"marker", "mask", "metadata", "clipPath", "pattern", "foreignObject", "font"}
_NOT_LINES = {"text": "text that is not a path", "flowRoot": "text that is not a path"}
_NOT_LINES |= {"image": "an image"}
_HIDDEN = re.compile(r"display\s*:\s*none")
_NUMBER = re.compile(r"\d*\.\d+|\d+")
_NOT_PATH = re.compile(r"[^-+.,\s\deEMZLHVCSQTAmzlhvcsqta]")
_SIZES = ("x", "y", "x1", "y1", "x2", "y2", "cx", "cy", "r", "rx", "ry", "width", "height")
_SIZE = re.compile(r"([-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?(mm|cm|in|pt|pc|px|%)?|auto)?")
_TRANSFORMS = re.compile(
    r"((matrix|translate|scale|rotate|skew[XY])\s*\([-+.,\s\deE]+\)[\s,]*)*|none"
)
_MOST_NESTING = 100
_LINE, _LAYERS = "data-arm-line", "data-arm-layers"  # attributes, as svgelements keeps no others


def read(content: bytes, sheet: Sheet) -> None:
    """Layers are Inkscape's, or else the groups that have an id."""
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise sheet.error(error.lineno or 1, f"the SVG is broken: {error.msg}") from None
    if _tag(root) != "svg":
        raise sheet.error(root.sourceline, f"this is no SVG: it starts with <{_tag(root):.40}>")
    etree.strip_elements(root, etree.Entity)
    _size(root, {each.get("id"): each for each in root.iter()}, {}, sheet)
    _prepare(root, sheet)
    line = root.sourceline
    try:
        page = svg.SVG.parse(io.BytesIO(etree.tostring(root)), reify=False, on_error="raise")
        pixels = svg.Matrix(page.viewbox_transform).a if page.viewbox else 1.0  # in a user unit
        sheet.ordered, sheet.usual_unit = False, (PIXEL * pixels, "pixels, 96 to the inch")
        if any(_LENGTH.fullmatch(root.get(side, "")) for side in ("width", "height")):
            sheet.unit = PIXEL * pixels
        height = page.height if page.viewbox or root.get("height", "%")[-1:] != "%" else 0.0
        for shape in page.elements():
            if isinstance(shape, svg.Shape) and _seen(shape.values):
                line, m = int(shape.values[_LINE]), shape.transform
                matrix = np.array([[m.a, -m.b, 0], [m.c, -m.d, 0], [0, 0, 0]], dtype=float)
                layers = tuple(filter(None, shape.values.get(_LAYERS, "").split("\t")))
                for curves in _outlines(shape):
                    sheet.add((curves @ matrix + (m.e, height - m.f, 0)) / pixels, line, layers)
    except ArmError:
        raise
    except Exception as error:  # svgelements meets a broken file with any kind
        line = _broken_path(root) or line
        raise sheet.error(line, f"the SVG is broken: {str(error) or 'bad path data'}") from None


def _tag(element: Any) -> str:
    return element.tag.rpartition("}")[2]


def _seen(values: dict[str, str]) -> bool:
    return values.get("visibility") not in ("hidden", "collapse")


def _prepare(root: Any, sheet: Sheet) -> None:
    """Mark lines and layers, and take out what svgelements would draw and a browser would not."""
    inkscape = any(each.get(f"{_INKSCAPE}groupmode") == "layer" for each in root.iter())
    for element in list(root.iter())[1:]:
        tag, parent = _tag(element), element.getparent()
        _check_attributes(element, sheet)
        if tag in _UNSEEN or tag in _NOT_LINES:
            parent.remove(element)
            if tag in _NOT_LINES and root in (parent, *parent.iterancestors()):
                sheet.leave_out(_NOT_LINES[tag], element.sourceline)
        elif tag == "symbol":
            if element.get("viewBox"):
                sheet.leave_out("the viewBox of a symbol", element.sourceline)
            etree.SubElement(parent, "defs").append(element)
        elif tag in _SHAPES:
            element.set(_LINE, str(element.sourceline))
            if tag == "path" and not element.get("d"):
                parent.remove(element)
        elif tag == "g" and (element.get(f"{_INKSCAPE}groupmode") == "layer" or not inkscape):
            _mark_layer(element, sheet)


def _check_attributes(element: Any, sheet: Sheet) -> None:
    """svgelements passes over what it cannot read, and would draw something else."""
    tag, line = _tag(element), element.sourceline
    forms = {"transform": _TRANSFORMS}
    if tag in _SHAPES:
        forms |= dict.fromkeys(_SIZES, _SIZE)
        if found := _NOT_PATH.search(element.get("d", element.get("points", ""))):
            raise sheet.error(line, f"{found[0]!r} has no place in a {tag}")
    for name, value in element.attrib.items():
        if name in forms and not forms[name].fullmatch(value.strip()):
            raise sheet.error(line, f"{name} is {value[:40]!r}, which cannot be read")


def _mark_layer(group: Any, sheet: Sheet) -> None:
    """A hidden layer is read too, for a step that asks for it."""
    if name := group.get(f"{_INKSCAPE}label") or group.get("id"):
        outer = next((up.get(_LAYERS) for up in group.iterancestors() if up.get(_LAYERS)), "")
        group.set(_LAYERS, f"{outer}\t{name}")
        style, hidden = _HIDDEN.subn("", group.get("style", ""))
        if group.attrib.pop("display", None) == "none" or hidden:
            group.set("style", style)
            sheet.hidden.add(name)


def _size(element: Any, ids: dict, sizes: dict, sheet: Sheet, depth: int = 0) -> int:
    """About how many segments an element stands for. Clones of clones can be any number."""
    if depth > _MOST_NESTING:
        raise sheet.error(element.sourceline, "the element contains itself, or lies too deep")
    if element not in sizes:
        inner = list(element)
        link = element.get("href") or element.get("{http://www.w3.org/1999/xlink}href") or ""
        if _tag(element) == "use":
            if link[1:] in ids:
                inner.append(ids[link[1:]])
            else:
                sheet.leave_out("a clone of what is not in the file", element.sourceline)
        numbers = len(_NUMBER.findall(element.get("d", element.get("points", ""))))
        size = 1 + numbers // 3
        for each in inner:
            size += _size(each, ids, sizes, sheet, depth + 1)
            sheet.expect(size, each.sourceline)
        sizes[element] = size
    return sizes[element]


def _broken_path(root: Any) -> int | None:
    for element in root.iter("{*}path"):
        try:
            list(_outlines(svg.Path(element.get("d"))))
        except Exception:
            return element.sourceline
    return None


def _outlines(shape: Any) -> Iterator[Array]:
    """The curves of each subpath, before the shape's transform."""
    controls: list[complex] = []
    for segment in [*shape.segments(transformed=False), svg.Move()]:
        if isinstance(segment, svg.Move):
            if controls:
                flat = np.array(controls).reshape(-1, 4)
                yield np.stack([flat.real, flat.imag, np.zeros(flat.shape)], axis=2)
            controls = []
        else:
            controls += _controls(segment)


def _controls(segment: Any) -> list[complex]:
    a, d = complex(segment.start), complex(segment.end)
    if isinstance(segment, svg.CubicBezier):
        return [a, complex(segment.control1), complex(segment.control2), d]
    if isinstance(segment, svg.QuadraticBezier):
        middle = 2 * complex(segment.control)
        return [a, (a + middle) / 3, (d + middle) / 3, d]
    if isinstance(segment, svg.Arc) and segment.sweep:
        centre = complex(segment.center)
        u = complex(segment.prx) - centre
        v = 1j * u * segment.ry / segment.rx
        start = np.arctan2(((a - centre) / v).real, ((a - centre) / u).real)
        return list(arc(centre, u, v, start, segment.sweep).ravel())
    return [a, (2 * a + d) / 3, (a + 2 * d) / 3, d]
