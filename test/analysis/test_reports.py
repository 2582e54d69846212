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

from arm_analysis import Recorder, RunDatabase, Summary, render_report, study
from arm_analysis.report.studies import render_study
from arm_analysis.runs import chunks
from arm_analysis.runs.csv_file import CsvWriter
from arm_controller import Telemetry
from arm_motion.programs import parse_program
from support.arms import arm as model_of
from support.browser import visit
from support.controller import simulated, until
from support.processes import ROOT, wait_until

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
        chart = page.locator("figure [role=img]").first
        whole = chart.get_attribute("aria-label")
        chart.hover()
        scrolled = page.evaluate("scrollY")
        page.mouse.wheel(0, 60)
        expect(chart).to_have_attribute("aria-label", whole)
        wait_until(lambda: page.evaluate("scrollY") > scrolled)
        chart.hover()
        page.keyboard.down("Control")
        page.mouse.wheel(0, -400)
        expect(chart).not_to_have_attribute("aria-label", whole)
        for _ in range(5):
            page.mouse.wheel(0, 400)
        expect(chart).to_have_attribute("aria-label", whole)  # and no further


STEPS = """
units: {length: mm, angle: deg}
points: {"<b>a": {joints: [30, 0, 0, 0, -90, 0]}}
steps:
  - move_joint: {to: "<b>a", duration: 1}
  - wait: 0.5
  - move_joint: {to: {joints: [30, 0, 0, 0, -90, 300]}, acceleration: 80}
  - repeat: {times: 150, steps: [wait: 0.02, wait: 0.04]}
"""


def test_a_report_tells_each_step_and_all_that_changed_the_figures(browser, tmp_path):
    with simulated() as arm:
        arm.set_feed_forward(friction=False)  # so that a move is further off than a wait
        arm.set_payload(2.0)
        arm.set_override(0.5)
        with Recorder(arm, tmp_path / "runs.db"):
            job = arm.run(parse_program(STEPS), wait=False)
            until(arm, lambda: arm.status.activity.step == "2")
            arm.pause()
            arm.set_override(1.0)
            arm.set_loop("pid")
            arm.sleep(2.0)
            arm.resume()
            job.wait()
    with RunDatabase(tmp_path / "runs.db") as database:
        html = render_report(database, database.runs())
    with shown(browser, tmp_path, html) as page:
        expect(page.locator("body")).to_have_attribute("data-drawn", "yes")
        facts = dict(row.split("\t") for row in page.locator("#summary tr").all_inner_texts())
        rows = [
            row.split("\t") for row in page.locator("[data-rows=steps] tr").all_inner_texts()[1:]
        ]
    assert (facts["payload"], facts["override"]) == ("2 kg", "50 to 100 %")
    assert facts["loop"] == "fuzzy, then pid" and facts["pauses"].startswith("1, of 2.0")
    numbers, names, passes, durations, errors, limits, _ = zip(*rows, strict=True)
    assert numbers == ("1", "2", "3", "4.1", "4.2") and passes == ("1", "1", "1", "150", "150")
    assert names[:2] == ("Joint move to <b>a", "Wait 0.5 s")
    seconds, millimetres = (
        [float(cell.split()[0]) for cell in each] for each in (durations, errors)
    )
    assert seconds[:2] + seconds[3:] == pytest.approx([2.0, 0.5, 0.02, 0.04], abs=0.04, rel=0)
    assert max(millimetres) == float(facts["path error"].split()[0]) > millimetres[-1]
    assert re.fullmatch(r"joint_6, at (99|100) % of its speed", limits[2]) and not limits[-1]
    timeline = json.loads(re.search(r'id="figures"[^>]*>(.*?)</script>', html)[1])[0]
    assert len(timeline["marks"]) == 303 and len(timeline["pauses"]) == 1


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


def test_a_message_is_listed_each_time_and_has_no_row_that_miscounts_it(tmp_path):
    """One that is given on the way into the next move is never the step under way."""
    text = """
    steps:
      - repeat:
          times: 3
          steps:
            - move_joint: {to: {joints: [5, 30, 30]}}
            - move_joint: {to: {joints: [0, 30, 30]}}
            - message: once more
    """
    with simulated("simple3") as arm, Recorder(arm, tmp_path / "runs.db"):
        arm.run(parse_program(text))
    with RunDatabase(tmp_path / "runs.db") as database:
        html = render_report(database, database.runs())
    rows = [re.findall(r"<td[^>]*>([^<]*)", row) for row in html.split("<tr")]
    assert [row[2] for row in rows if len(row) == 7] == ["3", "3"]
    assert sum(row[1:] == ["message", "once more"] for row in rows) == 3
