"""Numbers in a file that may be given as expressions, and are worked out when they are used."""

import ast
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import GetPydanticSchema, ValidationError
from pydantic_core import core_schema

from arm_description.files.documents import Address, Section, cause_of
from arm_description.files.expressions import Expression, ExpressionError


class Formula(Expression):
    """`objection` says what is wrong with its text as a plain value."""

    objection = ""
    kind: type = float


def _number_or_formula(text: Any, as_number: Callable[[Any], Any]) -> Any:
    try:
        return as_number(text)
    except ValidationError as invalid:
        formula = Formula(text if isinstance(text, str) else "")
        formula.objection = cause_of(invalid.errors()[0])
        formula.kind = bool if invalid.errors()[0]["type"] == "bool_parsing" else float
        try:
            varies = formula.names and formula.lower() not in ("nan", "inf", "-inf", "infinity")
            if varies or isinstance(formula.tree, ast.BinOp | ast.Call):
                return formula
        except ExpressionError:
            if "(" in formula:  # so it was meant as one
                raise
        raise invalid from None


Calculated = GetPydanticSchema(
    lambda source, inner: core_schema.no_info_wrap_validator_function(
        _number_or_formula,
        inner(source),
        serialization=core_schema.plain_serializer_function_ser_schema(lambda value: value),
    ),
    lambda schema, inner: {"anyOf": [inner(schema), {"type": "string"}]},
)
"""Annotates a number that may be a `Formula`. It comes after the number's own constraints."""


def expressions_in(value: Any, *address: str | int) -> Iterator[tuple[Address, Expression]]:
    """With their keys. Lists of steps are not gone into."""
    if isinstance(value, Expression):
        yield address, value
    elif not isinstance(value, float | str):
        for key, entry in _entries(value):
            if not isinstance(entry, float):
                yield from expressions_in(entry, *address, key)


def worked_out(value: Any, number: Callable[[Formula], Any]) -> Any:
    """With a number for each formula, validated anew. What has no formula is not copied."""
    if isinstance(value, Formula):
        return number(value)
    old = dict(_entries(value))
    new = {key: worked_out(entry, number) for key, entry in old.items()}
    if all(new[key] is old[key] for key in old):
        return value
    if not isinstance(value, Section):
        return new if isinstance(value, dict) else type(value)(new.values())
    try:
        return value.model_validate(new)
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        cause = f"{cause_of(problem)}, and comes to {problem['input']!r:.40}"
        raise ExpressionError(f"{problem['loc'][0]} {cause}" if problem["loc"] else cause) from None


class Steps(list[Any]):
    """A list whose entries are each worked out in their own turn."""


def _entries(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, Section):
        fields = type(value).model_fields
        return ((fields[n].alias or n, getattr(value, n)) for n in value.model_fields_set)
    if isinstance(value, dict):
        return iter(value.items())
    return enumerate(value if type(value) in (list, tuple) else ())
