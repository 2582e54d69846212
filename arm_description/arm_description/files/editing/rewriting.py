"""Change one value of some YAML, and leave every other character as the user typed it.

A round trip through a YAML library would respace the whole file, and would leave a comment behind
when the step under it moves. Each function takes valid text whose lines all end in a line feed.
"""

import re
from typing import Any

from arm_description.files.documents import Address, fold_key
from arm_description.files.editing.outline import (
    INDENT,
    TextSpan,
    comments,
    in_block,
    in_flow,
    outline,
)

DASH = re.compile(r" *-\s")


class Exact(str):
    """A key that is a user's name, so that its letter case counts."""


class Borrowed(LookupError):
    """The value is not written where it counts: an alias or a merge key brings it there."""


def update(text: str, address: Address, old: Any, new: Any) -> str:
    """Turn the value at `address` from `old` into `new`, touching only the parts that differ."""
    if old == new:
        return text
    span = _find(text, address)[-1]
    own = span.children and all(child.key != "<<" for child in span.children)
    if own and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts: list[Any] = list(range(len(new)))
    elif own and isinstance(old, dict) and isinstance(new, dict) and old.keys() & new.keys():
        parts = [key for key in new if key in old]
        for key in (key for key in new if key not in old):
            if _child(span, key) is None:
                text = insert(text, address, new[key], key=key)
            else:  # it was typed with no value
                text = _replace(text, (*address, key), new[key])
        for key in (key for key in old if key not in new):
            text = remove(text, (*address, key))
    else:
        return _replace(text, address, new)
    for part in parts:
        text = update(text, (*address, part), old[part], new[part])
    return text


def insert(
    text: str, address: Address, value: Any, *, key: str | None = None, index: int | None = None
) -> str:
    """Add to the list, or with a key to the mapping, at `address`: before `index`, or last."""
    *outer, span = _find(text, address)
    if span.alias:
        raise Borrowed
    if not span.children:
        if outer[-1].flow:
            return _replace(text, address, [value] if key is None else {key: value})
        margin = _margin(text, span.head) + INDENT
        text = _drop_brackets(text, span)
        return _add_lines(text, _line_after(text, span.head), margin, in_block(key, value))
    index = None if index == len(span.children) else index
    if span.flow and index is None:
        end = span.children[-1].end
        return f"{text[:end]}, {in_flow(key, value)}{text[end:]}"
    if span.flow and index is not None:
        head = span.children[index].head
        return f"{text[:head]}{in_flow(key, value)}, {text[head:]}"
    blocks = _blocks(text, span)
    position = blocks[-1][2] if index is None else blocks[index][0]
    first = span.children[0]
    margin = _margin(text, blocks[0][1]) if key is None else " " * _column(text, first.head)
    return _add_lines(text, position, margin, in_block(key, value))


def provide(text: str, address: Address, key: str, before: str | None = None) -> str:
    """Make sure that the mapping at `address` has `key`, if need be with an empty value."""
    span = _find(text, address)[-1]
    if _child(span, key) is not None:
        return text
    if any(child.key == "<<" for child in span.children):
        raise Borrowed
    return insert(text, address, [], key=key, index=_child(span, before) if before else None)


def remove(text: str, address: Address) -> str:
    """Take out an entry, with the comments on its own lines. Those above it stay."""
    *_, parent, span = _find(text, address)
    index = parent.children.index(span)
    if not parent.flow:
        _, start, end = _blocks(text, parent)[index]
        return text[:start] + text[end:]
    if comma := re.compile(r"(\s*(?:#.*\n\s*)*), *").match(text, span.end):
        last = index == len(parent.children) - 1
        return text[: span.head] + ("" if last else comma[1]) + text[comma.end() :]
    return re.sub(r", *\Z", "", text[: span.head]) + text[span.end :]


def move(text: str, address: Address, to: int) -> str:
    """Give an item another index in its list. The comments just above it go with it."""
    *_, parent, span = _find(text, address)
    if parent.flow:
        slots = [(child.head, child.end) for child in parent.children]
    else:
        slots = [(top, end) for top, _, end in _blocks(text, parent)]
    items = [text[start:end] for start, end in slots]
    items.insert(to, items.pop(parent.children.index(span)))
    pieces, position = [], 0
    for (start, end), item in zip(slots, items, strict=True):
        pieces += [text[position:start], item]
        position = end
    return "".join(pieces) + text[position:]


def rename(text: str, address: Address, key: str) -> str:
    """Give an entry of a mapping another key."""
    span = _find(text, address)[-1]
    return text[: span.head] + in_flow(None, key) + text[span.key_end :]


def transplant(text: str, source: Address, target: Address) -> str:
    """Take out the item at `source`, and give its own lines to its copy at `target`.

    If either list is in brackets, the copy stays as it was written.
    """
    (*_, old_list, old), (*_, new_list, new) = _find(text, source), _find(text, target)
    if old_list.flow or new_list.flow:
        return remove(text, source)
    top, start, end = _blocks(text, old_list)[old_list.children.index(old)]
    _, new_start, new_end = _blocks(text, new_list)[new_list.children.index(new)]
    indent, margin = len(_margin(text, start)), _margin(text, new_start)
    lines = re.sub(rf"(?m)^ {{0,{indent}}}(?=.)", margin, text[top:end])
    edits = [(top, end, ""), (new_start, new_end, lines)]
    for first, last, replacement in sorted(edits, reverse=True):
        text = text[:first] + replacement + text[last:]
    return text


def _replace(text: str, address: Address, value: Any) -> str:
    """Write a value anew. Comments from inside it are kept on lines above it."""
    *_, parent, span = _find(text, address)
    if parent.flow:
        entry = in_flow(span.key, value)
    else:
        lines = in_block(span.key, value)
        if span.key is None:  # its dash is there already
            lines = [line[len(INDENT) :] for line in lines]
        entry = ("\n" + " " * _column(text, span.head)).join(lines)
    kept = comments(text, span)
    text = text[: span.head] + entry + text[span.end :]
    return _add_lines(text, span.head - _column(text, span.head), _margin(text, span.head), kept)


def _find(text: str, address: Address) -> list[TextSpan]:
    """The spans from the whole document down to the value at `address`."""
    spans = [outline(text)]
    for part in address:
        index = part if isinstance(part, int) else _child(spans[-1], part)
        if index is None or spans[-1].alias:
            raise Borrowed
        spans.append(spans[-1].children[index])
    return spans


def _child(span: TextSpan, key: str) -> int | None:
    typed = [child.key or "" for child in span.children]
    if key not in typed and not isinstance(key, Exact):
        typed = list(map(fold_key, typed))
    return typed.index(key) if key in typed else None


def _blocks(text: str, span: TextSpan) -> list[tuple[int, int, int]]:
    """For each entry of a block, in whole lines: the comments above it, its start and its end."""
    blocks = []
    floor = span.start - _column(text, span.start)
    for child in span.children:
        start = child.head - _column(text, child.head)
        while child.key is None and start > floor and not DASH.match(text, start):
            start -= 1 + _column(text, start - 1)  # the dash stands on a line of its own
        top = start
        while top and text[(above := top - 1 - _column(text, top - 1)) : top].lstrip()[:1] == "#":
            top = above
        floor = _line_after(text, child.end - 1)
        blocks.append((top, start, floor))
    return blocks


def _drop_brackets(text: str, empty: TextSpan) -> str:
    """Leave only the key of an entry that is `[]`, `{}` or null."""
    kept = "".join(f"  {comment}" for comment in comments(text, empty))
    return text[: text.index(":", empty.head) + 1] + kept + text[empty.end :]


def _add_lines(text: str, position: int, margin: str, lines: list[str]) -> str:
    return text[:position] + "".join(f"{margin}{line}\n" for line in lines) + text[position:]


def _column(text: str, position: int) -> int:
    return position - text.rfind("\n", 0, position) - 1


def _margin(text: str, position: int) -> str:
    """The spaces that begin the line of `position`."""
    line = text[position - _column(text, position) : _line_after(text, position)]
    return line[: len(line) - len(line.lstrip(" "))]


def _line_after(text: str, position: int) -> int:
    return text.index("\n", position) + 1
