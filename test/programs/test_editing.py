"""An edit changes what was asked, and nothing else."""

import copy
import random
import re
from pathlib import Path

import pytest

from arm_motion.programs import Draft, ProgramError

TEXT = """\
# Cell 3, 第三
format: 1
points:
  a:   {xyz: [400, -1e2, 350]}   # the left one
  "#b": {joints: [0, 0, 0, 0, -90, 0]}
steps:
  # go in
  - move_line: {to: a, speed: 250}   # gently

  # let it settle
  - wait: 0.50
  - repeat:
      times: 3   # one for each layer
      steps:
      - gripper: close   # firmly
      -
        Move_Line:
          to: "#b"   # not a
          speed: 100
  - repeat: {times: 2, steps: [{wait: 1}, wait: 2, {payload: 1}]}
# the end
"""


def changed(draft):
    """The lines that went, and those that came."""
    old, new = TEXT.splitlines(), draft.text.splitlines()
    return [line for line in old if line not in new], [line for line in new if line not in old]


def top(draft):
    return [step.data for step in draft.program.steps if step.depth == 0]


def test_adding_a_step_adds_one_line():
    draft = Draft(TEXT).add_step({"move_line": {"to": "a", "speed": 50.0}})
    assert draft.text == TEXT.replace("# the end", "  - move_line: {to: a, speed: 50}\n# the end")


def test_a_step_goes_in_above_the_comment_of_the_next():
    draft = Draft(TEXT).add_step({"gripper": "open"}, before=2)
    assert "  - gripper: open\n  # let it settle\n  - wait" in draft.text


def test_replacing_a_step_rewrites_only_the_values_that_differ():
    draft = Draft(TEXT).replace_step("3.2", {"move_line": {"to": "#b", "speed": 75, "blend": 5}})
    assert changed(draft) == (
        ["          speed: 100"],
        ["          speed: 75", "          blend: 5"],
    )
    repeat = Draft(TEXT).program.step(3).data
    repeat["repeat"]["times"] = 4
    assert Draft(TEXT).replace_step(3, repeat).text == TEXT.replace("times: 3", "times: 4")


def test_a_key_that_was_typed_with_no_value_can_be_given_one():
    text = "steps:\n- move_joint:\n    speed:\n    to: home\n"
    draft = Draft(text).replace_step(1, {"move_joint": {"to": "home", "speed": 5}})
    assert draft.text == text.replace("speed:", "speed: 5")


def test_comments_inside_a_replaced_step_are_kept_above_it():
    draft = Draft(TEXT).replace_step("3.2", {"wait": 1})
    assert draft.program.step("3.2").data == {"wait": 1}
    assert sorted(re.findall("# .*", draft.text)) == sorted(re.findall("# .*", TEXT))


def test_a_moved_step_takes_its_comments_along():
    draft = Draft(TEXT).move_step(2, by=-1)
    assert "steps:\n  # let it settle\n  - wait: 0.50\n\n  # go in\n  - move_line" in draft.text
    assert draft.move_step(1, by=1).text == TEXT
    assert Draft(TEXT).move_step(1, by=-5).text == TEXT


def test_deleting_a_step_keeps_the_comment_above_it():
    assert changed(Draft(TEXT).delete_step(2)) == (["  - wait: 0.50"], [])


def test_windows_line_ends_are_kept():
    draft = Draft("\ufeff" + TEXT.replace("\n", "\r\n").rstrip()).add_step({"wait": 1})
    assert draft.text == Draft(TEXT).add_step({"wait": 1}).text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "text",
    ["format: 1", "steps:", "steps: [] # none", "Steps: ~\narm: x", "{format: 1}", '{"steps": []}'],
)
def test_the_first_step_can_be_added_to_any_empty_program(text):
    assert top(Draft(text).add_step({"wait": 1})) == [{"wait": 1}]


@pytest.mark.parametrize(
    "text",
    [TEXT, "{steps: [ # all\n {wait: 1}, # first\n {wait: 2} # second\n ]}", "steps:\n- wait: 1"],
    ids=["block", "flow", "flush"],
)
@pytest.mark.parametrize("seed", range(4))
def test_random_edits_do_to_the_file_what_they_do_to_a_list(text, seed):
    rng, draft = random.Random(seed), Draft(text)
    expected = top(draft)
    choices = [
        {"wait": 3},
        {"move_joint": {"to": "home"}},
        {"move_joint": {"to": {"joints": [1, 2]}, "speed": 10, "blend": 1e-05}},
        {"move_spline": {"points": [{"xyz": [1, 2, 3]}, "home"]}},
        {"repeat": {"times": 2, "steps": [{"wait": 4}, {"gripper": "open"}]}},
    ]
    for _ in range(40):
        new, action = copy.deepcopy(rng.choice(choices)), rng.randrange(5)
        if action == 0 or not expected:
            draft = draft.add_step(new)
            expected.append(new)
            continue
        step = rng.choice(draft.program.steps)
        *outer, index = (int(part) - 1 for part in step.number.split("."))
        steps = expected
        for place in outer:
            steps = steps[place]["repeat"]["steps"]
        if action == 1 and step.kind == "repeat":
            draft = draft.add_step(new, inside=step.number)
            steps[index]["repeat"]["steps"].append(new)
        elif action == 1:
            draft = draft.add_step(new, before=step.number)
            steps.insert(index, new)
        elif action == 2:
            draft, steps[index] = draft.replace_step(step.number, new), new
        elif action == 3:
            by = rng.choice([-2, -1, 1, 2])
            draft = draft.move_step(step.number, by)
            steps.insert(max(index + by, 0), steps.pop(index))
        else:
            draft = draft.delete_step(step.number)
            del steps[index]
        assert top(draft) == expected, draft.text


def test_a_bad_edit_is_refused():
    draft = Draft(TEXT)
    for edit, words in [
        (lambda: draft.add_step({"move_line": {"to": "nowhere"}}), "unknown point"),
        (lambda: draft.add_step({"wait": float("nan")}), "a number"),
        (lambda: draft.add_step({"wait": object()}), "only words"),
        (lambda: draft.add_step({"wait": 1}, inside=1), "no repeat"),
        (lambda: draft.delete_step(9), "no step 9"),
        (lambda: draft.delete_point("a"), r"step 1 \(move_line\): it uses 'a'"),
        (lambda: draft.delete_point("z"), "no point"),
    ]:
        with pytest.raises(ProgramError, match=words):
            edit()


def test_an_unused_point_can_be_deleted():
    draft = Draft(TEXT).delete_step(1).delete_point("a")
    assert draft.program.point_names == ("#b",)


def test_a_step_that_an_alias_brings_is_not_edited_through_it():
    draft = Draft("steps:\n- &twice {repeat: {times: 2, steps: [wait: 1]}}\n- *twice\n")
    with pytest.raises(ProgramError, match="alias"):
        draft.delete_step("2.1")
    assert top(draft.replace_step(2, {"wait": 5})) == [top(draft)[0], {"wait": 5}]


def test_saving_keeps_the_mode_and_a_link(tmp_path):
    real, link = tmp_path / "real.yaml", tmp_path / "link.yaml"
    real.write_text("steps:\n")
    real.chmod(0o640)
    link.symlink_to(real)
    Draft(TEXT).save(link)
    assert link.is_symlink()
    assert Draft.open(real).text == TEXT
    assert real.stat().st_mode & 0o777 == 0o640


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "job.yaml").write_text("steps:\n")
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(ProgramError, match="No space left"):
        Draft(TEXT).save(tmp_path / "job.yaml")
    assert {p.name: Path.read_text(p) for p in tmp_path.iterdir()} == {"job.yaml": "steps:\n"}


def test_a_point_is_renamed_wherever_it_is_used():
    draft = Draft(TEXT).rename_point("#b", "on: top").rename_point("a", "home")
    assert draft.program.point_names == ("home", "on: top")
    assert changed(draft)[1] == [
        "  home:   {xyz: [400, -1e2, 350]}   # the left one",
        "  'on: top': {joints: [0, 0, 0, 0, -90, 0]}",
        "  - move_line: {to: home, speed: 250}   # gently",
        "          to: 'on: top'   # not a",
    ]
    homing = Draft(TEXT).add_step({"move_joint": {"to": "home"}})
    for taken in ("#b", "home"):
        with pytest.raises(ProgramError, match="in use"):
            homing.rename_point("a", taken)


def test_a_step_goes_into_a_repeat_and_out_again_with_its_comments():
    def waits(draft):
        return [step.number for step in draft.program.steps if step.data == {"wait": 0.5}]

    inside = Draft(TEXT).relocate_step(2, before="3.1")
    assert waits(inside) == ["2.1"]
    assert "      # let it settle\n      - wait: 0.50\n      - gripper" in inside.text
    assert inside.relocate_step("2.1", before=2).text == TEXT
    assert waits(inside.relocate_step("2.1", inside=3)) == ["3.4"]
    assert waits(inside.relocate_step("2.1")) == ["4"]
    assert top(Draft(TEXT).relocate_step(4, inside=3))[2]["repeat"]["steps"][2] == top(inside)[2]
    with pytest.raises(ProgramError, match="inside itself"):
        inside.relocate_step(2, before="2.2")


def test_an_error_numbers_its_step_as_all_else_does():
    with pytest.raises(ProgramError, match=r":19: step 3\.2, move_line\.speed: "):
        Draft(TEXT.replace("speed: 100", "speed: fast"))
