"""Taught points and recorded jogs play back as they were taught."""

import re

import numpy as np
import pytest

from arm_motion.programs import Draft, ProgramError, plan_program
from support.arms import configurations
from support.motion import planner_for
from support.servo import assert_within_limits

FLIPPED = np.radians([20, 10, -10, 170, 70, -300])  # far from home's branch and turn


def arrival(draft, name, planner, start=None):
    step = {"move_joint": {"to": name}}
    return plan_program(draft.add_step(step).program, planner, start).end


@pytest.mark.parametrize("name", ["industrial6", "desktop6", "simple3", "so101", "franka_panda"])
def test_a_taught_point_is_reached_with_the_same_joints(name):
    planner = planner_for(name)
    free = [
        q for q in configurations(planner.model, 30) if not planner.collisions.clearance(q, 0.01)
    ]
    assert len(free) >= 3
    for joints in free[:6]:
        draft = Draft.new(planner.model).teach("p", joints, planner)
        start = np.clip(joints + 0.002, planner.model.lower, planner.model.upper)
        assert arrival(draft, "p", planner, start) == pytest.approx(joints, abs=2e-6)


def test_a_retouched_point_keeps_its_branch_and_turns():
    planner = planner_for("industrial6")
    draft = Draft.new(planner.model).teach("p", FLIPPED, planner)
    x = draft.program.document.value.points["p"].xyz[0]
    end = arrival(Draft(re.sub(r"xyz: \[[^,]*", f"xyz: [{x + 10}", draft.text)), "p", planner)
    assert end == pytest.approx(FLIPPED, abs=0.1)
    shift = planner.tool_pose(end) - planner.tool_pose(FLIPPED)
    assert shift[:3, 3] == pytest.approx([0.01, 0, 0], abs=2e-6)


def test_a_point_taught_at_a_joints_limit_is_within_range():
    planner = planner_for("industrial6")
    joints = np.append(planner.model.upper[0], planner.model.home[1:])
    draft = Draft("units: {angle: rad}").teach("edge", joints, planner)
    assert arrival(draft, "edge", planner) == pytest.approx(joints, abs=2e-6)


def test_a_point_is_written_in_the_programs_units_tool_and_frame():
    planner = planner_for("industrial6")
    text = "units: {length: m}\ntool: {xyz: [0, 0, 0.1]}\nframe: base\nsteps: []\n"
    draft = Draft(text).teach("on", planner.model.home, planner)
    lines = draft.text.splitlines()
    assert (lines[3], lines[5]) == ("points:", "steps: []")
    assert lines[4].startswith("  'on': {xyz: [0.41, 0, 0.01], rpy: [")
    assert lines[4].endswith("joints: [0, 0, 0, 0, -90, 0]}")


def test_teaching_a_point_again_keeps_its_place_and_comments():
    planner = planner_for("industrial6")
    text = "points:\n  # the nest\n  取料:\n    xyz: [1, 2, 3]  # a guess\n  A: {xyz: [4, 5, 6]}\n"
    draft = Draft(text).teach("取料", planner.model.home, planner).teach("a", FLIPPED, planner)
    assert draft.program.point_names == ("取料", "A", "a")
    assert "  # the nest\n  取料:\n    xyz: [410, 0, 410]  # a guess\n" in draft.text
    assert "  A: {xyz: [4, 5, 6]}\n" in draft.teach("a", planner.model.home, planner).text


@pytest.mark.parametrize("name", ["1", "null", "a: b", "#1", "<b>'x'</b>", "*a"])
def test_a_name_stays_text(name):
    planner = planner_for("industrial6")
    draft = Draft.new(planner.model).teach(name, FLIPPED, planner)
    assert draft.program.point_names == (name,)
    assert arrival(draft, name, planner) == pytest.approx(FLIPPED, abs=2e-6)


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "x" * 101])
def test_an_unusable_name_is_refused(name):
    with pytest.raises(ProgramError, match="printable"):
        Draft("steps:").teach(name, FLIPPED, planner_for("industrial6"))


def test_a_recorded_jog_replays_along_its_path_without_pauses_or_tremor():
    planner = planner_for("industrial6")
    model, times = planner.model, np.arange(0, 6, 0.01)
    clean = np.tile(model.home, (len(times), 1))
    clean[:, 0] += 0.1 + 0.4 * np.clip(times, 0, 1)  # then a pause of 3 s
    clean[:, 2] += 0.3 * np.clip(times - 4, 0, 1)
    shaky = clean + np.random.default_rng(0).normal(0, 2e-4, clean.shape)

    draft = Draft.new(model).add_recording(times, shaky, model)
    assert [step.kind for step in draft.program.steps] == ["replay"]
    (motion,) = plan_program(draft.program, planner).items
    signal = assert_within_limits(model, motion.trajectory)
    replayed = signal.positions[signal.times >= motion.starts[1]]
    assert replayed[[0, -1]] == pytest.approx(clean[[0, -1]], abs=1e-3)
    assert np.abs(replayed[::10, None] - clean).max(axis=2).min(axis=1).max() < 0.006
    assert len(replayed) / 1000 == pytest.approx(2, rel=0.25)
