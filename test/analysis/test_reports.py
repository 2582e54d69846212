"""Summaries, and reports as Chromium shows them."""

import base64
import csv
import io
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_analysis import RunDatabase, Summary, render_report, study
from arm_analysis.report.studies import render_study
from arm_analysis.runs import chunks
from arm_analysis.runs.csv_file import CsvWriter
from arm_controller import Telemetry
from support.arms import arm as model_of
from support.browser import visit
from support.processes import ROOT

NAMES = ["</script><img src=x onerror=alert(1)>", "'); DROP TABLE runs; --", "=cmd|' /C calc'!A0"]


def at_home(model, count, first=0):
    still, home = np.zeros((count, len(model.home))), np.tile(model.home, (count, 1))
    time = (first + np.arange(count)) / 1000
    return Telemetry(time, home, still, home.copy(), still.copy(), still.copy(), np.zeros(count))


def shown(browser, tmp_path, html):
    (tmp_path / "report.html").write_text(html)
    return visit(browser, (tmp_path / "report.html").as_uri(), offline=True)


def test_the_summary_of_a_sine_is_the_textbook_one():
    model = model_of("industrial6")
    ticks, summary = at_home(model, 1000), Summary(model)
    ticks.torque[:, 1] = 10 * np.sin(2 * np.pi * ticks.time)
    ticks.command_velocity[:, 1] = 2.0
    ticks.position[500, 0] += 0.001
    for half in (ticks.rows(0, 400), ticks.rows(400, 1000)):
        summary(half)
    assert summary.rms_torque[1] == pytest.approx(10 / np.sqrt(2))
    assert (summary.peak_torque[1], summary.peak_power[1]) == pytest.approx((10, 20))
    assert summary.peak_path_error == pytest.approx(0.410 * 0.001)
    assert (summary.rated_torque[1], summary.rated_power[1]) == pytest.approx((127, 399), abs=0.1)


def test_a_long_run_does_not_hide_one_tick(tmp_path):
    model = model_of("simple3")
    with RunDatabase(tmp_path / "runs.db") as database:
        number = database.begin(model, "move", "fuzzy", {}, 0.0)
        for first in range(0, 300_000, 10_000):
            ticks = at_home(model, 10_000, first)
            ticks.position[4567, 1] -= np.radians(3) * (first == 120_000)
            database.append(number, ticks, [], chunks.units(model))
        html = render_report(database, database.runs())
    figures = json.loads(re.search(r'id="figures"[^>]*>(.*?)</script>', html)[1])
    (errors,) = [each for each in figures if each.get("title", "").startswith("Following")]
    highs = np.frombuffer(base64.b64decode(errors["series"][1]["high"]), "<f4")
    assert len(highs) <= 30_000 and highs.max() == pytest.approx(3, abs=1e-4)
    assert figures[0]["times"][0][highs.argmax()] == pytest.approx(124.567, abs=0.01)


def test_two_runs_are_drawn_offline_and_their_names_stay_text(browser, tmp_path):
    shutil.copy(ROOT / "test/data/runs-format-1.db", tmp_path / "runs.db")
    with RunDatabase(tmp_path / "runs.db") as database:
        for run, name in zip(database.runs(), NAMES, strict=False):
            database.rename(run, name)
        html = render_report(database, [database.find(name) for name in NAMES[:2]])
    with shown(browser, tmp_path, html) as page:
        expect(page.locator("body")).to_have_attribute("data-drawn", "yes")
        expect(page.locator("h1")).to_have_text(" against ".join(NAMES[:2]))
        expect(page.locator("img")).to_have_count(0)
        chart = page.locator("figure canvas").first
        chart.hover()
        whole = chart.evaluate("canvas => canvas.toDataURL()")
        page.mouse.wheel(0, -400)
        page.wait_for_function(
            "old => document.querySelector('figure canvas').toDataURL() != old", arg=whole
        )


def test_a_joint_named_like_a_formula_stays_text_in_a_spreadsheet():
    model = replace(model_of("simple3"), joint_names=tuple(NAMES))
    file = io.StringIO(newline="")
    CsvWriter(file, model)(at_home(model, 2))
    heading, *rows = csv.reader(io.StringIO(file.getvalue()))
    assert len(heading) == len(rows[0]) == 19 and not any(cell[0] in "=+-@" for cell in heading)
    assert heading[13] == f"'{NAMES[2]}.command"


def test_a_study_is_drawn(browser, tmp_path):
    model = model_of("simple3")
    sections = study.workspace_sections(model)
    # Upright, simple3 reaches no further than 350 mm from its shoulder, and nearly that far.
    left, right, bottom, top = sections[0].box
    rows, columns = np.nonzero(np.isfinite(sections[0].manipulability))
    cell = (right - left) / 64
    reach = np.hypot(left + (columns + 0.5) * cell, bottom + (rows + 0.5) * cell - 0.065)
    assert reach.max() == pytest.approx(0.35, abs=cell) and top > 0.415
    html = render_study(model, sections, study.holding_torques(model), None)
    with shown(browser, tmp_path, html) as page:
        expect(page.locator("body")).to_have_attribute("data-drawn", "yes")
        expect(page.locator("figure canvas")).to_have_count(2)
