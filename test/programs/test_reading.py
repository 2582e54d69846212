"""What a program file may look like, and what is said about one that is wrong."""

import json
import pickle
from importlib.resources import files

import pytest

from arm_motion.programs import (
    ProgramError,
    cell_programs,
    example_programs,
    json_schema,
    load_program,
    parse_program,
)

CLEAN = """\
format: 1
arm: industrial6
units: {length: mm, angle: deg}
points:
  a: {xyz: [400, -100, 350], rpy: [180, 0, 0]}
steps:
  - move_line: {to: a, speed: 1000}
  - repeat:
      times: 2
      steps:
        - gripper: close
        - set_output: {number: 3, value: on}
"""


def data(program):
    return [step.data for step in program.steps]


def refusal(text):
    with pytest.raises(ProgramError) as caught:
        parse_program(text, "job.yaml")
    return caught.value


def test_steps_know_their_number_line_and_kind():
    steps = parse_program(CLEAN).steps
    assert [(step.number, step.line, step.kind, step.depth) for step in steps] == [
        ("1", 7, "move_line", 0),
        ("2", 8, "repeat", 0),
        ("2.1", 11, "gripper", 1),
        ("2.2", 12, "set_output", 1),
    ]
    assert steps[0].data == {"move_line": {"to": "a", "speed": 1000}}
    assert steps[3].data == {"set_output": {"number": 3, "value": True}}


def test_a_repeat_unrolls_in_order():
    assert [s.number for s in parse_program(CLEAN).unrolled()] == ["1", "2.1", "2.2", "2.1", "2.2"]


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("1000", "1e3"),
        CLEAN.replace("move_line", "Move_Line").replace("close", "CLOSE").replace(": on", ": On"),
        "---\n" + CLEAN.replace("\n", "  \n\n").rstrip(),
    ],
    ids=["crlf", "bom", "exponent", "letter case", "blank lines"],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(typed, tmp_path):
    (tmp_path / "job.yaml").write_bytes(typed.encode())
    assert data(load_program(tmp_path / "job.yaml")) == data(parse_program(CLEAN))
    assert data(parse_program(typed)) == data(parse_program(CLEAN))


@pytest.mark.parametrize("name", ["取料点", "on", "1", "010", "1e3", "no"])
def test_any_word_names_a_point(name):
    program = parse_program(CLEAN.replace(" a:", f" {name}:").replace("to: a", f"to: {name}"))
    assert program.point_names == (name,)
    assert program.steps[0].data["move_line"]["to"] == name


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("to: a", "to: aa", 7, "unknown point 'aa'; did you mean 'a'?"),
        ("speed", "sped", 7, "did you mean 'speed'?"),
        ("move_line", "move_lin", 7, "did you mean 'move_line'?"),
        ("points:", "pionts:", 4, "did you mean 'points'?"),
        ("rpy", "ryp", 5, "did you mean 'rpy'?"),
        ("to: a", "to: {xzy: [1, 2, 3]}", 7, "did you mean 'xyz'?"),
        ("speed: 1000", "speed: 1, speed: 2", 7, "'speed' is given twice"),
        ("steps:\n  - m", "  a: {joints: [0]}\nsteps:\n  - m", 6, "twice, first on line 5"),
        ("1000", "0", 7, "greater than 0"),
        ("1000", "-5", 7, "greater than 0"),
        ("1000", ".nan", 7, "expected max or a number"),
        ("move_line", "move_joint", 7, "less than or equal to 100"),
        ("1000", "10, duration: 2", 7, "a speed or a duration, not both"),
        ("format: 1", "format: 2\nnovelty: 1", 1, "format 2 is newer"),
        ("close", "shut", 11, "expected open, close or a number, not 'shut'"),
        ("number: 3", "number: 32", 12, "less than 32"),
        ("- set_output", "  set_output", 11, "begin each with a dash"),
        ("gripper: close", "gripper:", 11, "has no value"),
        ("xyz: [400, -100, 350], ", "", 7, "needs xyz too"),
        ("-100, 350", "-100", 5, "too few"),
        ("times: 2", "times: 1000000000000", 8, "limit of 100,000 steps"),
        ("times: 2", "times: -1", 9, "greater than or equal to 0"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_line(old, new, line, words):
    error = refusal(CLEAN.replace(old, new))
    assert (error.file, error.line, error.cause) == ("job.yaml", line, "invalid")
    assert str(error).startswith(f"job.yaml:{line}: ")
    assert words in str(error)


def nested(depth, times, core="{wait: 0}"):
    for _ in range(depth):
        core = f"{{repeat: {{times: {times}, steps: [{core}]}}}}"
    return f"steps: [{core}]"


def test_repeats_are_limited_in_depth_and_in_product():
    assert len(parse_program(nested(5, 10)).unrolled()) == 100_000
    assert "100,000 steps" in str(refusal(nested(6, 10)))
    assert "100,000 steps" in str(refusal(nested(2, 10**9, core="")))
    assert len(parse_program(nested(8, 1)).unrolled()) == 1
    assert "limit of 8" in str(refusal(nested(9, 1)))


def test_aliases_work_until_they_multiply_past_the_limit():
    lines = ["steps:", "  - &s0 {wait: 1}"]
    for level in range(1, 9):
        body = ", ".join([f"*s{level - 1}"] * 9)
        lines.append(f"  - &s{level} {{repeat: {{times: 1, steps: [{body}]}}}}")
    assert len(parse_program("\n".join(lines[:4])).unrolled()) == 1 + 9 + 81
    error = refusal("\n".join(lines))
    assert error.line == 8
    assert "aliases" in error.reason


def test_a_file_that_cannot_be_read_says_why(tmp_path):
    with pytest.raises(ProgramError, match=r"absent\.yaml: No such file"):
        load_program(tmp_path / "absent.yaml")
    assert str(refusal(b"format: 1\n# caf\xe9\n")).startswith("job.yaml:2: not UTF-8")
    assert str(refusal("")) == "job.yaml: the file is empty"


def test_a_refusal_survives_pickling():
    error = refusal(CLEAN.replace("to: a", "to: b"))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_the_bundled_json_schema_is_current():
    """docs/programs.md has the command that writes it anew."""
    bundled = files("arm_motion.programs") / "program.schema.json"
    assert json.loads(bundled.read_text()) == json_schema()


def test_the_json_schema_accepts_the_examples_and_refuses_mistakes():
    import jsonschema
    import yaml

    validator = jsonschema.Draft202012Validator(json_schema())
    validator.check_schema(json_schema())
    for path in (example_programs() | cell_programs()).values():
        validator.validate(yaml.safe_load(path.read_text()))
    assert validator.is_valid(yaml.safe_load(CLEAN.replace("1000", "max")))
    for old, new in [("speed", "sped"), ("1000", "0"), ("close", "[1]"), ("- set_", "  set_")]:
        assert not validator.is_valid(yaml.safe_load(CLEAN.replace(old, new)))
