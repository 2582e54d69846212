"""The YAML files that people write: arms, programs and gains. Every error names its line."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from json import detect_encoding
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from arm_description.errors import DescriptionError, suggest
from arm_description.files.yaml_tree import Node, parse_yaml

__all__ = ["Document", "Section", "Word", "parse_document", "read_document"]

MAX_BYTES = 4_000_000

# What comes with text that is copied from a web page or a chat, and a parser cannot name.
_PASTED = {
    rb"[^#\"']*\xc2\xa0": "there is a no-break space in this line; type an ordinary one",
    rb"```": "this line is Markdown's fence round the text; delete it",
}

Schema = TypeVar("Schema", bound=BaseModel)
Address = tuple[str | int, ...]  # keys and indices, from the top of the file

Word = BeforeValidator(lambda text: text.lower() if isinstance(text, str) else text)
"""Annotates a `Literal` whose words may be typed in any letter case."""


def fold_key(key: object) -> str:
    """The one spelling of a key that may be typed in any case, and with spaces or hyphens."""
    return str(key).lower().replace("-", "_").replace(" ", "_")


@cache
def _keys_of(section: type[BaseModel]) -> dict[str, str]:
    keys = [field.alias or name for name, field in section.model_fields.items()]
    return {fold_key(key): key for key in keys}


class Section(BaseModel):
    """A mapping with fixed keys, in any letter case. A key with no value counts as left out."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _match_keys(cls, typed: Any) -> Any:
        if not isinstance(typed, dict):
            return typed
        keys, matched = _keys_of(cls), {}
        for key, value in typed.items():
            known = keys.get(key) or keys.get(fold_key(key))
            if known is None or known in matched:
                cause = "given twice" if known else f"unknown key; {suggest(key, keys.values())}"
                if value is None and str(key).isdigit():
                    cause = "this looks like a decimal comma; write a point"
                raise PydanticCustomError("key", "{cause}", {"cause": cause, "key": key})
            matched[known] = value
        return {key: value for key, value in matched.items() if value is not None}


@dataclass(frozen=True)
class Document(Generic[Schema]):
    """A validated file that still knows where each of its values stood."""

    name: str
    value: Schema
    tree: Node

    def line(self, *path: str | int) -> int:
        """The line of a value, by keys and indices, or of the nearest thing around it."""
        return _follow(self.tree, path)[0].line

    def place(self, *path: str | int) -> str:
        """As `line`, in the form `file:line`."""
        return f"{self.name}:{self.line(*path)}"

    def error(self, cause: str, *path: str | int) -> DescriptionError:
        """An error to raise about the value at `path`."""
        return DescriptionError(f"{self.place(*path)}: {cause}")


def read_bytes(path: Path, limit: int) -> bytes:
    """The content of a file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise DescriptionError(f"{path}: {error.strerror}") from None
    check_size(str(path), len(content), limit)
    return content


def decoded(content: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows may save."""
    return content.decode(detect_encoding(content), "replace")


def read_document(
    path: str | Path, schema: type[Schema], *, newest_format: int = 1
) -> Document[Schema]:
    """Read a YAML file and validate it against `schema`."""
    content = read_bytes(Path(path), MAX_BYTES)
    return parse_document(content, schema, name=str(path), newest_format=newest_format)


def parse_document(
    text: str | bytes, schema: type[Schema], *, name: str, newest_format: int = 1
) -> Document[Schema]:
    """Validate YAML text, which errors will call `name`. Scalars reach `schema` as text."""
    check_size(name, len(text), MAX_BYTES)
    try:
        return _validate(parse_yaml(text, name), schema, name, newest_format)
    except DescriptionError:
        content = text if isinstance(text, bytes) else text.encode(errors="replace")
        for line, row in enumerate(content.split(b"\n"), 1):
            for pattern, cause in _PASTED.items():
                if re.match(pattern, row):
                    raise DescriptionError(f"{name}:{line}: {cause}") from None
        raise


def _validate(tree: Node, schema: type[Schema], name: str, newest_format: int) -> Document[Schema]:
    _check_format(tree, name, newest_format)
    try:
        return Document(name, schema.model_validate(tree.value), tree)
    except ValidationError as invalid:
        problems = [_explain(tree, problem) for problem in invalid.errors(include_url=False)]
    # Of a union's alternatives, the one that got furthest is the one that the writer meant.
    _, line, cause = min(problems)
    raise DescriptionError(f"{name}:{line}: {cause}")


def check_size(name: str, size: int, limit: int) -> None:
    """Refuse a file of more than `limit` bytes."""
    if size > limit:
        raise DescriptionError(f"{name}: the file is larger than the limit of {limit / 1e6:g} MB")


def _check_format(tree: Node, name: str, newest: int) -> None:
    node, found = _follow(tree, ["format"])
    try:
        newer = found and float(node.value) > newest
    except (TypeError, ValueError):
        return  # the schema says what is wrong with it
    if newer:
        raise DescriptionError(
            f"{name}:{node.line}: format {node.value} is newer than this release, which reads "
            f"format {newest}; update Arm Stack"
        )


def _follow(node: Node, path: Iterable[str | int]) -> tuple[Node, list[str | int]]:
    """Go down `path`, passing over steps that are not in the file, such as a union's tags."""
    found = []
    for step in path:
        child = node.children.get(step)
        if child is None and isinstance(node.value, dict):
            child = {fold_key(key): each for key, each in node.children.items()}.get(fold_key(step))
        if child is not None:
            node = child
            found.append(step)
    return node, found


_CAUSES = {
    "float_parsing": "expected a number",
    "float_type": "expected a number",
    "finite_number": "expected a finite number",
    "int_parsing": "expected a whole number",
    "int_type": "expected a whole number",
    "bool_parsing": "expected true or false",
    "string_type": "expected a name or a word",
    "model_type": "expected `key: value` pairs",
    "dict_type": "expected `key: value` pairs",
    "list_type": "expected a list",
    "tuple_type": "expected a list",
}


def cause_of(problem: ErrorDetails) -> str:
    """What is wrong with one value, in our words."""
    if problem["type"] in ("key", "value_error"):
        return problem["msg"].removeprefix("Value error, ")
    cause = _CAUSES.get(problem["type"]) or problem["msg"].replace("Input should be", "must be")
    typed = problem["input"]
    return f"{cause}, not {typed[:40]!r}" if isinstance(typed, str) else cause


def _explain(tree: Node, problem: ErrorDetails) -> tuple[int, int, str]:
    """A problem's depth in the file, negated so that the deepest sorts first, line and cause."""
    kind, path, context = problem["type"], problem["loc"], problem.get("ctx", {})
    node, found = _follow(tree, (*path, context["key"]) if kind == "key" else path)
    if kind == "missing" and isinstance(path[-1], int):
        cause = f"there are too few values: {len(node.children)}"
    elif kind == "missing":
        cause = f"'{path[-1]}' is missing"
    elif kind == "too_long":
        cause = f"expected at most {context['max_length']} values, not {len(node.children)}"
    else:
        cause = cause_of(problem)
    where = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in found)
    return -len(found), node.line, f"{where.removeprefix('.')}: {cause}" if where else cause
