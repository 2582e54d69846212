"""Where each value of some YAML stands in its text, and how new values are written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

INDENT = "  "


@dataclass
class TextSpan:
    """The characters of one value.

    Attributes:
        head: Where its key starts; in a list, the same as `start`.
        key_end: Where its key ends, with any quotes.
        flow: Whether it is a list or mapping in brackets.
    """

    head: int
    start: int
    end: int
    key: str | None = None
    key_end: int = 0
    flow: bool = False
    alias: bool = False
    children: list["TextSpan"] = field(default_factory=list)


def outline(text: str) -> TextSpan:
    """The spans of a document that is known to be valid."""
    events = yaml.parse(text, Loader=yaml.CBaseLoader)
    return _span(next(e for e in events if isinstance(e, yaml.MappingStartEvent)), events)


def _span(event: Any, events: Iterator[Any]) -> TextSpan:
    start = event.start_mark.index
    span = TextSpan(start, start, event.end_mark.index, alias=isinstance(event, yaml.AliasEvent))
    if isinstance(event, yaml.CollectionStartEvent):
        span.flow = bool(event.flow_style)
        while not isinstance(first := next(events), yaml.CollectionEndEvent):
            if isinstance(event, yaml.MappingStartEvent):
                child = _span(next(events), events)
                child.head, child.key = first.start_mark.index, first.value
                child.key_end = first.end_mark.index
            else:
                child = _span(first, events)
            span.children.append(child)
        closed = first.end_mark.index > first.start_mark.index  # by a bracket
        span.end = first.end_mark.index if closed else span.children[-1].end
    return span


def comments(text: str, span: TextSpan) -> list[str]:
    """The comments between a span's key and its end."""
    gaps, position = [], span.head
    for start, end in _scalars(span):
        gaps.append(text[position:start])
        position = end
    gaps.append(text[position : span.end])
    return [found for gap in gaps for found in re.findall(r"(?<=\s)#.*", gap)]


def _scalars(span: TextSpan) -> Iterator[tuple[int, int]]:
    if span.key is not None:
        yield span.head, span.head + len(span.key)
    if not span.children and not span.flow:
        yield span.start, span.end
    for child in span.children:
        yield from _scalars(child)


def in_flow(key: str | None, value: Any) -> str:
    """An entry of a mapping, or with no key of a list, on one line."""
    entry = [value] if key is None else {key: value}
    style: Any = {"default_flow_style": True, "allow_unicode": True, "sort_keys": False}
    return str(yaml.safe_dump(entry, width=10**9, **style)).strip()[1:-1]


def in_block(key: str | None, value: Any) -> list[str]:
    """The lines of an entry of a mapping, or with no key of a list, which gets its dash."""
    if key is None:
        lines = _body(value) if value and isinstance(value, dict) else [in_flow(None, value)]
        return ["- " + lines[0], *(INDENT + line for line in lines[1:])]
    if not _is_tall(value):
        return [in_flow(key, value)]
    return [f"{in_flow(None, key)}:", *(INDENT + line for line in _body(value))]


def _body(value: Any) -> list[str]:
    entries = value.items() if isinstance(value, dict) else ((None, item) for item in value)
    return [line for key, item in entries for line in in_block(key, item)]


def _is_tall(value: Any) -> bool:
    """Whether it holds a list of lists or mappings, which reads best with a line for each."""
    if isinstance(value, dict):
        return any(map(_is_tall, value.values()))
    return isinstance(value, list) and any(isinstance(item, list | dict) for item in value)
