from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arm_description.errors import DescriptionError
from arm_description.files.documents import Section, Word, parse_document, read_document


class Step(Section):
    to: str
    top_speed: float = 1
    kind: Annotated[Literal["line", "arc"], Word] = "line"


class Plan(Section):
    format: int = 1
    points: dict[str, tuple[float, float]] | None = None
    steps: tuple[Step, ...] = ()


PLAN = """\
format: 1
points: {on: [1e3, 2], 010: [3, 4], A: [0, 0], a: [0, 1]}
steps:
  - {to: on, top_speed: 5}
  - to: 010
    kind: arc
"""
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
TOWER = "a0: &a0 x\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(99))


def parse(text):
    return parse_document(text, Plan, name="plan.yaml")


def test_names_stay_as_typed_and_numbers_become_numbers():
    plan = parse(PLAN).value
    assert plan.points == {"on": (1000, 2), "010": (3, 4), "A": (0, 0), "a": (0, 1)}
    assert [step.to for step in plan.steps] == ["on", "010"]
    assert parse("points: {'<<': [1, 2]}").value.points == {"<<": (1, 2)}


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf" + PLAN.replace("\n", "\r\n").encode(),
        "\ufeff" + PLAN,
        PLAN.encode("utf-16"),
        "---\n\n" + PLAN.replace("\n", "  # note\n\n") + "---\n",
        PLAN.replace("steps", "STEPS").replace("top_speed", "Top-Speed").replace("arc", "Arc"),
        PLAN + "    top_speed:\n",
        PLAN.replace("{to: on, top_speed: 5}", "{<<: [&s {top_speed: 5, to: x}, *s], to: 'on'}"),
    ],
)
def test_the_same_file_saved_another_way_reads_the_same(text):
    assert parse(text).value == parse(PLAN).value


def test_any_value_can_be_traced_to_its_line():
    document = parse(PLAN.replace("kind", "Kind"))
    assert document.place("steps", 1, "kind") == "plan.yaml:6"
    assert document.line("steps", 1, "top_speed") == 5
    assert str(document.error("too far", "points", "on")) == "plan.yaml:2: too far"


MISTAKES = {
    "empty": ("# nothing\n", "plan.yaml: the file is empty"),
    "list": ("- 1", ":1: expected `key: value` pairs"),
    "key": (PLAN.replace("kind", "knid"), r":6: steps\[1\].knid: unknown key; did you mean 'kind'"),
    "missing": (PLAN.replace("to: on, ", ""), r":4: steps\[0\]: 'to' is missing"),
    "word": (PLAN.replace("arc", "bow"), ":6: .*must be 'line' or 'arc', not 'bow'"),
    "infinite": (PLAN.replace("1e3", "1e999"), r":2: points.on\[0\]: expected a finite number"),
    "long": (PLAN.replace("3, 4", "3, 4, 5"), ":2: .*at most 2 values, not 3"),
    "twice": (PLAN + "steps: []", ":7: 'steps' is given twice, first on line 3"),
    "twice by case": (PLAN + "Steps: []", ":7: Steps: given twice"),
    "tab": (PLAN.replace("  - {", "\t- {"), ":4: not valid YAML: .*not tabs"),
    "unclosed": (PLAN.replace("5}", "5"), ":5: not valid YAML: .*from line 4"),
    "encoding": (PLAN.encode() + b"# 90\xb0", "plan.yaml: not UTF-8 text"),
    "two documents": (PLAN + "---\n" + PLAN, ":8: a second YAML document"),
    "newer": (PLAN.replace("format: 1", "format: 2\nshiny: yes"), ":1: format 2 is newer"),
    "tag": ("format: !degrees 1", ":1: the tag !degrees is not understood"),
    "own alias": ("steps: &a [*a]", r":1: \*a names no finished &a"),
    "deep": ("steps: " + "[" * 65 + "]" * 65, ":1: nested deeper than the limit of 64"),
    "bottomless": ("steps: " + "[" * 1_000_000, ":1: .*nest"),
    "deep by aliases": (TOWER, "nested deeper than the limit of 64"),
    "aliases": (LAUGHS, "more than the limit of 1,000,000 values"),
    "huge": (PLAN + " " * 4_000_000, "larger than the limit of 4 MB"),
}


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_refused_with_its_line_and_cause(case):
    text, message = MISTAKES[case]
    with pytest.raises(DescriptionError, match=message):
        parse(text)


def test_a_folder_is_no_file(tmp_path):
    with pytest.raises(DescriptionError, match="Is a directory"):
        read_document(tmp_path, Plan)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(PLAN)), st.integers(0, 9), st.text("[]{}:,-&*!<?|'\"#\n a1~", max_size=6))
def test_a_damaged_file_is_read_or_refused_by_name(start, length, insertion):
    try:
        assert isinstance(parse(PLAN[:start] + insertion + PLAN[start + length :]).value, Plan)
    except DescriptionError as error:
        assert str(error).startswith("plan.yaml:")
