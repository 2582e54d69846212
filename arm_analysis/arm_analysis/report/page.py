"""What every report is made of. Text goes in as text: lxml escapes it."""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from lxml import html
from lxml.html import builder as tag
from numpy.typing import ArrayLike

from arm_description.model import ArmModel

Element = Any


def page(title: str, parts: Iterable[Element], figures: Sequence[dict[str, Any]] = ()) -> str:
    """The n-th of `figures` is drawn in the n-th `figure()` among the parts."""
    folder = files(__package__) / "static"
    script = (folder / "report.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    head = tag.HEAD(
        tag.META(charset="utf-8"),
        tag.META({"http-equiv": "Content-Security-Policy"}, content=policy),
        tag.META(name="viewport", content="width=device-width, initial-scale=1"),
        tag.TITLE(plain(title)),
        tag.STYLE((folder / "report.css").read_text("utf-8")),
    )
    data = tag.SCRIPT(id="figures", type="application/json")
    body = tag.BODY(tag.H1(plain(title)), *parts, data, tag.SCRIPT(script, type="module"))
    text = html.tostring(
        tag.HTML(head, body, lang="en"), encoding="unicode", doctype="<!doctype html>"
    )
    # Put in afterwards, as libxml2 limits the length of a text.
    before, opening, after = text.rpartition('<script id="figures" type="application/json">')
    return before + opening + json.dumps(figures).replace("<", "\\u003c") + after


def table(rows: Sequence[Sequence[str]], marks: Sequence[str] = (), **attributes: str) -> Element:
    """The first row is the heading. `marks` are the CSS classes of the others."""
    element = tag.TABLE(tag.TR(*(tag.TH(plain(cell)) for cell in rows[0])))
    for i, row in enumerate(rows[1:]):
        element.append(
            tag.TR(*(tag.TD(plain(cell)) for cell in row), tag.CLASS(marks[i] if marks else ""))
        )
    return tag.DIV(element, tag.CLASS("table"), **attributes)


def heading(text: str, **attributes: str) -> Element:
    return tag.H2(plain(text), **attributes)


def paragraph(text: str) -> Element:
    return tag.P(plain(text))


def caveats(model: ArmModel) -> list[Element]:
    """Warnings, if the arm's files look wrong, or its masses or motors are not its real ones."""
    doubts, sentences = [paragraph(f"Warning: {each}") for each in model.doubts], model.estimates
    if not sentences:
        return doubts
    warning = "These figures rest on estimates. State them in an arm file before you size a motor."
    return [
        *doubts,
        tag.DETAILS(
            tag.SUMMARY(warning), tag.UL(*(tag.LI(plain(each)) for each in sentences)), open=""
        ),
    ]


def figures(count: int, side_by_side: bool = False) -> Element:
    places = (tag.E.figure() for _ in range(count))
    return tag.DIV(*places, tag.CLASS("pair" if side_by_side else "stack"))


def packed(values: ArrayLike) -> str:
    """Little-endian float32, in base64."""
    return base64.b64encode(np.asarray(values, "<f4").tobytes()).decode()


def plain(text: str) -> str:
    """Without the characters that HTML cannot hold."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)
