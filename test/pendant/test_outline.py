"""Edits to a program with logic, with no browser."""

import pytest

from arm_motion.programs import Draft, ProgramError
from arm_pendant.programs.outline import rows, slot_after, slot_beside

TEXT = """points:
  pick: {xyz: [400, 0, 300]}
variables: {Count: 0, first: pick}
patterns:
  few: [pick, home]
routines:
  put:   # it down
    takes: [place]
    steps:
      - move_line: {to: place}
steps:
  # This one travels.
  - wait: 7
  - if:
      when: Count > 1
      then:
        - wait_input: {number: 0, timeout: 1}
  - for_each:
      name: slot
      in: few
      steps:
        - wait_input:
            number: 0
            timeout: 1
            on_timeout:
              - set: {Count: Count + 1}
  - call: {routine: put, with: {place: pick}}
"""


def traveller(draft):
    return next(step for step in draft.program.steps if step.kind == "wait")


def test_a_step_goes_down_through_every_body_and_up_again():
    draft, visited = Draft(TEXT), []
    for by in (1, -1):
        while slot := slot_beside(draft.program, traveller(draft), by):
            draft = draft.relocate_step(traveller(draft).number, **slot.place)
            assert traveller(draft).number == slot.number
            visited.append(slot.number)
    down = ["1.1", "1.2", "1.else.1", "2", "2.1", "2.1.1", "2.1.2", "2.2", "3", "4"]
    assert visited == [*down, *down[-2::-1], "1"]
    assert draft.text.replace("      else:\n", "") == TEXT


def test_a_new_step_comes_just_below_the_selected_row():
    draft = Draft(TEXT)
    for index, row in enumerate(rows(draft.program)):
        slot = slot_after(draft.program, row["number"])
        below = rows(draft.add_step({"payload": 1}, **slot.place).program)[index + 1]
        assert (below["kind"], below["number"]) == ("payload", slot.number)


def test_a_name_is_changed_wherever_it_is_used_and_kept_while_it_is():
    draft = Draft(TEXT)
    assert draft.rename_point("pick", "take").text == TEXT.replace("pick", "take")
    changed = draft.replace_step("3.1.1", {"set": {"Count": "Count + 2"}})
    assert changed.text == TEXT.replace("Count + 1", "Count + 2")
    call = draft.set_takes("put", ["place", "Via"]).program.step(4)
    assert call.data["call"]["with"] == {"place": "pick", "Via": "home"}
    assert draft.define("variables", "n", 2).undefine("variables", "n").text == TEXT
    for edit, words in [
        (lambda: draft.delete_point("pick"), ":3: it uses 'pick'"),
        (lambda: draft.undefine("variables", "Count"), "step 2 .*uses 'Count'"),
        (lambda: draft.undefine("patterns", "few"), "no pattern 'few'"),
        (lambda: draft.undefine("routines", "put"), "no routine 'put'"),
        (lambda: draft.set_takes("put", []), "unknown point 'place'"),
        (lambda: draft.add_step({"wait": 1}, inside="3.else"), "holds no steps"),
    ]:
        with pytest.raises(ProgramError, match=words):
            edit()
