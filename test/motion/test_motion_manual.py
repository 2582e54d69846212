"""The code and the program in docs/motion.md and docs/programs.md run as printed."""

import re

import pytest

from arm_motion.programs import load_program, parse_program, plan_program
from support.motion import planner_for
from support.processes import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)


def run(page):
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    return names


def test_the_moves_end_where_the_last_one_says():
    names = run("motion.md")
    end = planner_for("industrial6").tool_pose(names["plan"].end)
    assert end[:3, 3] == pytest.approx([0.4, 0.05, 0.35])


def test_the_program_returns_home():
    (text,) = blocks("programs.md", "yaml")
    playback = plan_program(parse_program(text), planner_for("industrial6"))
    assert playback.duration > 5
    assert playback.end == pytest.approx(playback.start)


def test_playback_teaching_and_jogging(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run("programs.md")
    assert names["playback"].duration > 0
    assert load_program("job.yaml").point_names == ("pick",)
    assert names["jog"].end[0] == pytest.approx(0.1, abs=0.01)
