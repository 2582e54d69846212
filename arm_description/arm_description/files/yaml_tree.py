"""YAML text to a tree of text, lists and mappings with line numbers, within stated limits.

It is built from the parser's events, so that a file is refused as soon as it passes a limit, and
so that no scalar is given a type by its looks: `on` and `010` may well be names.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from arm_description.errors import DescriptionError

MAX_DEPTH = 64
MAX_VALUES = 1_000_000  # an alias counts as all that it stands for

_NOTHING = ("", "~", "null", "Null", "NULL")


@dataclass(slots=True)
class Node:
    """A value, its line, and the nodes of its entries by key or index."""

    value: Any
    line: int
    children: dict[Any, "Node"] = field(default_factory=dict)


def parse_yaml(text: str | bytes, name: str) -> Node:
    """The one document in `text`, whose top level is a mapping."""
    try:
        return _Builder(yaml.parse(text, Loader=yaml.CBaseLoader), name).document()
    except yaml.MarkedYAMLError as error:
        mark, start = error.problem_mark, error.context_mark
        cause = f"{error.problem}"
        if start:
            cause += f" ({error.context} from line {start.line + 1})"
        if mark is None:
            raise DescriptionError(f"{name}: not valid YAML: {cause}") from None
        if "cannot start any token" in cause:
            cause += "; indent with spaces, not tabs, and quote text that starts with a symbol"
        raise DescriptionError(f"{name}:{mark.line + 1}: not valid YAML: {cause}") from None
    except (yaml.YAMLError, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        raise DescriptionError(f"{name}: not UTF-8 text: {cause}") from None


class _Builder:
    def __init__(self, events: Iterator[Any], name: str) -> None:
        self.events = events
        self.name = name
        self.values = 0
        self.deepest = 0
        self.anchors: dict[str, tuple[Node, int, int]] = {}  # with its count of values and height

    def refuse(self, event: Any, cause: str) -> DescriptionError:
        return DescriptionError(f"{self.name}:{event.start_mark.line + 1}: {cause}")

    def document(self) -> Node:
        tree = None
        for event in self.events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            node = self.node(event, depth=1)
            if node.value is None:
                continue
            if tree is not None:
                raise self.refuse(event, "a second YAML document starts here; keep one to a file")
            if not isinstance(node.value, dict):
                raise self.refuse(event, "expected `key: value` pairs")
            tree = node
        if tree is None:
            raise DescriptionError(f"{self.name}: the file is empty")
        return tree

    def count(self, event: Any, values: int, depth: int) -> None:
        self.values += values
        self.deepest = max(self.deepest, depth)
        if depth > MAX_DEPTH:
            raise self.refuse(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self.values > MAX_VALUES:
            raise self.refuse(event, f"more than the limit of {MAX_VALUES:,} values, with aliases")

    def node(self, event: Any, depth: int) -> Node:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                raise self.refuse(event, f"*{event.anchor} names no finished &{event.anchor}")
            original, values, height = self.anchors[event.anchor]
            self.count(event, values, depth + height)
            return Node(original.value, line, original.children)
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            raise self.refuse(event, f"the tag {event.tag} is not understood")

        before, deepest, self.deepest = self.values, self.deepest, 0
        self.count(event, 1, depth)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(None if event.value in _NOTHING and not event.style else event.value, line)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = [self.node(item, depth + 1) for item in self.entries()]
            node = Node([item.value for item in items], line, dict(enumerate(items)))
        else:
            pairs = self.pairs(depth + 1)
            node = Node({key: child.value for key, child in pairs.items()}, line, pairs)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before, self.deepest - depth
        self.deepest = max(self.deepest, deepest)
        return node

    def entries(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event

    def pairs(self, depth: int) -> dict[str, Node]:
        pairs: dict[str, Node] = {}
        merged: dict[str, Node] = {}
        for key in self.entries():
            if not isinstance(key, yaml.ScalarEvent):
                raise self.refuse(key, "a key must be plain text")
            child = self.node(next(self.events), depth)
            child.line = key.start_mark.line + 1
            if key.value == "<<" and not key.style:
                for source in child.children.values() if isinstance(child.value, list) else [child]:
                    if not isinstance(source.value, dict):
                        raise self.refuse(key, "<< takes `key: value` pairs, or a list of them")
                    merged = source.children | merged
            elif (first := pairs.setdefault(key.value, child)) is not child:
                raise self.refuse(key, f"'{key.value}' is given twice, first on line {first.line}")
        return merged | pairs
