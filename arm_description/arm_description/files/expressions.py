"""Arithmetic, comparisons and logic over names. An expression can reach nothing else.

Python's parser reads the text, and only the few kinds of node below are given a meaning.
"""

import ast
import math
import operator
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any

from arm_description.errors import ArmError, suggest

MAX_LENGTH = 500  # characters
LEVELS = {"on": True, "off": False, "true": True, "false": False}

Lookup = Callable[[str], Any]

_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
_ORDER = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    **{each.__name__: each for each in (math.sqrt, math.floor, math.ceil, math.sin, math.cos)},
    "abs": abs,
    "min": min,
    "max": max,
    "round": lambda x: math.floor(x + 0.5),
}
_NODES = (
    *(ast.Constant, ast.Name, ast.Load, ast.Attribute, ast.Call, ast.IfExp),
    *(ast.BinOp, *_ARITHMETIC),
    *(ast.UnaryOp, ast.USub, ast.UAdd, ast.Not, ast.BoolOp, ast.And, ast.Or),
    *(ast.Compare, ast.Eq, ast.NotEq, *_ORDER),
)
_KEYWORD = re.compile(r"""('[^']*'|"[^"]*")|\b(and|or|not|if|else)\b""", re.IGNORECASE)


class ExpressionError(ArmError, ValueError):
    """An expression is malformed, or has no value."""


class Expression(str):
    """Its values are floats, on and off, texts, and places, which have an `xyz`."""

    @cached_property
    def tree(self) -> ast.expr:
        if len(self) > MAX_LENGTH:
            raise ExpressionError(f"an expression has {MAX_LENGTH} characters at most")
        text = _KEYWORD.sub(lambda found: found[1] or found[2].lower(), " ".join(self.splitlines()))
        try:
            tree = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            hint = "; compare with ==" * bool(re.search(r"(?<![<>=!])=(?!=)", self))
            raise ExpressionError(f"{self!r:.60} is not an expression{hint}") from None
        for node in ast.walk(tree):
            _admit(node, self)
        return tree

    @cached_property
    def names(self) -> frozenset[str]:
        """Those that it looks up."""
        nodes = list(ast.walk(self.tree))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        used = (node.id for node in nodes if isinstance(node, ast.Name) and node not in called)
        return frozenset(name for name in used if name.lower() not in LEVELS)

    def value(self, lookup: Lookup, radians: float = 1.0) -> Any:
        """`radians` are those in one unit of angle."""
        try:
            return _Evaluation(lookup, radians).of(self.tree)
        except ExpressionError:
            raise
        except ZeroDivisionError:
            raise ExpressionError(f"{self!r:.60} divides by zero") from None
        except (ArithmeticError, ValueError, RecursionError):
            raise ExpressionError(f"{self!r:.60} has no finite value") from None


def kind_of(value: Any) -> str:
    return {float: "a number", bool: "on or off", str: "a text"}.get(type(value), "a place")


def require(value: Any, kind: type, what: str) -> Any:
    if type(value) is not kind:
        raise ExpressionError(f"{what} must be {kind_of(kind())}, and is {kind_of(value)}")
    return value


def _admit(node: ast.AST, text: str) -> None:
    allowed = isinstance(node, _NODES)
    match node:
        case ast.Constant(value=value):
            allowed = type(value) in (int, float, bool, str)
        case ast.Attribute(attr=axis):
            allowed = axis in ("x", "y", "z")
        case ast.Call(func=ast.Name(id=name), args=arguments):
            if name.lower() not in _FUNCTIONS:
                raise ExpressionError(f"there is no function '{name}'; {suggest(name, _FUNCTIONS)}")
            several = name.lower() in ("min", "max")
            if not arguments or several != (len(arguments) > 1):
                raise ExpressionError(
                    f"{name} takes {'several values' if several else 'one value'}"
                )
        case ast.Call():
            allowed = False
    if not allowed:
        raise ExpressionError(f"{text!r:.60} has more than arithmetic, comparisons and logic")


class _Evaluation:
    def __init__(self, lookup: Lookup, radians: float) -> None:
        self._lookup, self._radians = lookup, radians

    def of(self, node: ast.expr) -> Any:
        match node:
            case ast.Name(id=name):
                return LEVELS[name.lower()] if name.lower() in LEVELS else self._lookup(name)
            case ast.Constant(value=value):
                return value if isinstance(value, bool | str) else _finite(value)
            case ast.BinOp(left=left, op=op, right=right):
                return _finite(_ARITHMETIC[type(op)](self._as(float, left), self._as(float, right)))
            case ast.Compare(left=left, ops=ops, comparators=others):
                pairs = zip(ops, [left, *others], others, strict=False)
                return all(self._compare(*pair) for pair in pairs)
            case ast.BoolOp(op=op, values=values):
                join = all if isinstance(op, ast.And) else any
                return join(self._as(bool, each) for each in values)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return not self._as(bool, operand)
            case ast.UnaryOp(op=op, operand=operand):
                return self._as(float, operand) * (-1 if isinstance(op, ast.USub) else 1)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                return self.of(then if self._as(bool, test) else otherwise)
            case ast.Call(func=ast.Name(id=name), args=arguments):
                unit = self._radians if name.lower() in ("sin", "cos") else 1.0
                numbers = (unit * self._as(float, each) for each in arguments)
                return _finite(_FUNCTIONS[name.lower()](*numbers))
        assert isinstance(node, ast.Attribute)
        if (xyz := getattr(self.of(node.value), "xyz", None)) is None:
            raise ExpressionError(f"{ast.unparse(node.value)} is no place with an xyz")
        return xyz["xyz".index(node.attr)]

    def _compare(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> bool:
        if type(op) in _ORDER:
            return _ORDER[type(op)](self._as(float, left), self._as(float, right))
        first, second = self.of(left), self.of(right)
        if type(first) is not type(second):
            raise ExpressionError(f"{kind_of(first)} cannot be compared with {kind_of(second)}")
        return (first == second) == isinstance(op, ast.Eq)

    def _as(self, kind: type, node: ast.expr) -> Any:
        value = self.of(node)
        return value if type(value) is kind else require(value, kind, ast.unparse(node))


def _finite(number: Any) -> float:
    if not math.isfinite(number):
        raise OverflowError
    return float(number)
