"""The bundled cells do their jobs."""

import itertools
import json

import numpy as np
import pytest

from arm_controller import Arm
from arm_description import BUNDLED_CELLS, load_cell
from arm_motion import Planner
from arm_motion.programs import cell_programs, load_program, plan_program
from support.cells import centre, job
from support.truths import described


@pytest.mark.parametrize("name", BUNDLED_CELLS)
def test_the_dry_run_gives_the_time_and_the_parts_of_the_run(name):
    program, cell = load_program(cell_programs()[name]), load_cell(name)
    assert len(program.text.splitlines()) < 50 and program.cell == name
    dry = plan_program(program, Planner(cell))
    with Arm.simulated(cell) as arm:
        assert arm.run(name).wait().duration == pytest.approx(dry.cycle_time, rel=0.01)
        parts, moving = arm.cell.parts, dry.cell.moving
    assert sum(dry.shares.values()) == pytest.approx(dry.cycle_time)
    for part in (part for part in dry.cell.parts.values() if part.name not in moving):
        assert parts[part.name].pose[:3, 3] == pytest.approx(part.pose[:3, 3], abs=5e-4)
    if name == "palletising":
        slots = itertools.product((85, 135), (-330, -260), (260, 350, 440))
        for number, slot in enumerate(slots, 1):
            assert np.linalg.norm(1000 * parts[f"carton_{number}"].pose[:3, 3] - slot[::-1]) < 0.5


SHAPED = """\
steps:
  - repeat:
      times: 3
      steps:
        - move_line: {to: {xyz: [0, 40, 0]}, relative: frame, blend: 5}
        - move_line: {to: {xyz: [40, 0, 0]}, relative: frame}
        - move_joint: {to: home}
        - move_joint: {to: home}
  - wait: 0.1
  - move_line: {to: {xyz: [0, 0, 30]}, relative: frame}
"""


def test_the_dry_run_counts_the_period_that_shaping_adds_to_each_stop():
    model = described("resonance: 5")
    plain, shaped = (plan_program(job(SHAPED), Planner(m)) for m in (described(""), model))
    with Arm.simulated(model) as arm:
        assert arm.run(job(SHAPED)).wait().duration == pytest.approx(shaped.cycle_time, rel=0.01)
    added = [seconds - plain.shares[step] for step, seconds in shaped.shares.items()]
    assert added == pytest.approx([0, 3 / 5, 3 / 5, 0, 0, 1 / 5], abs=1e-6)


@pytest.mark.parametrize("place", ["[520, 100, 180]", "[520, -100, 180]", "[620, 0, 180]"])
def test_the_machine_is_still_tended_after_it_is_moved(tmp_path, place):
    text = load_cell("machine_tending").text
    (tmp_path / "moved.yaml").write_text(text.replace("[520, 0, 180]", place))
    program = load_program(cell_programs()["machine_tending"])
    with Arm.simulated(tmp_path / "moved.yaml") as arm:
        assert 1000 * arm.cell.frames["machine"][:3, 3] == pytest.approx(json.loads(place))
        arm.run(program)
        assert [centre(arm, f"blank_{i}")[1] for i in (1, 2, 3)] == pytest.approx([-380] * 3, abs=1)


def test_check_gives_each_steps_share_and_what_never_ran(command):
    out = command("check machine_tending").out
    assert "never entered: step visit.4.1 (fail), line 18" in out
    assert "Wait for input cycle_done on" in out and "9.00 s" in out
    assert "6 cartons are stacked" in command("run palletising --set layers=1").out
    assert "did you mean 'layers'" in command("check palletising --set layer=1").err
