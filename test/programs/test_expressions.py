"""Expressions give what Python gives, and reach nothing."""

import random

import pytest

from arm_description.files.expressions import Expression, ExpressionError

NAMES = {"a": 3.0, "b": -2.5, "yes": True, "no": False}


def number(rng, depth):
    if not depth:
        return rng.choice(["a", "b", "2", "0.5", "7"])
    x, y = number(rng, depth - 1), number(rng, rng.randrange(depth))
    forms = [f"({x} {rng.choice(['+', '-', '*', '/', '//', '%'])} {y})", f"{x} - {y} * a"]
    forms += [f"min({x}, {y})", f"abs({x})", f"-{x}", f"({x} if {truth(rng, depth - 1)} else {y})"]
    return rng.choice(forms)


def truth(rng, depth):
    if not depth:
        return rng.choice(["yes", "no"])
    order = f"({number(rng, depth - 1)} {rng.choice(['<', '<=', '==', '!='])} a > b)"
    p, q = truth(rng, depth - 1), truth(rng, 0)
    return rng.choice([order, f"({p} and not {q})", f"({p} or {q})"])


def test_random_expressions_have_the_values_that_python_gives_them():
    rng = random.Random(0)
    for _ in range(1000):
        text = rng.choice([number, truth])(rng, 3)
        try:
            expected = eval(text, dict(NAMES))
        except ZeroDivisionError:
            with pytest.raises(ExpressionError, match="divides by zero"):
                Expression(text).value(NAMES.__getitem__)
        else:
            assert Expression(text).value(NAMES.__getitem__) == pytest.approx(expected), text


def test_words_may_be_in_any_case_and_angles_are_in_the_files_unit():
    text = Expression("NOT no AND On AND Round(2 * SIN(30)) == 1 and 'Or' != 'or'")
    assert text.value(NAMES.__getitem__, radians=0.017453292519943295) is True


@pytest.mark.parametrize(
    "text",
    [
        *("__import__('os')", "open('/etc/passwd')", "a.__class__", "a.real", "(lambda: 1)()"),
        *("[1][0]", "{1: 2}", "(c := 1)", "f'{a}'", "'x' * 99", "'%s' % a", "a in b", "a is b"),
        *("1 << 99", "9 ** 9 ** 9", "1e308 * 10", "1e999", "sqrt(b)", "(-1) ** 0.5", "1j", "None"),
        *("min(*a)", "abs(x=a)", "yes + 1", "a and yes", "a == yes", "a.x", "a = 1", "", "\0"),
        *("(" * 240 + "1" + ")" * 240, "1+" * 300 + "1", "9" * 400),
    ],
    ids=lambda text: repr(text[:20]),
)
def test_anything_else_is_refused(text):
    with pytest.raises(ExpressionError):
        Expression(text).value(NAMES.__getitem__)
