"""Curves and runs are current, and say what they are of."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_analysis import Recorder, RunDatabase
from support.pendant import VIEW, button, field, pendant_page, tab, until


@pytest.fixture
def page(browser, url):
    with pendant_page(browser, url, without=VIEW) as page:
        yield page


def axes_of(chart):
    across, up = re.fullmatch(
        r"Across: (.*) s\. Up: (.*)", chart.get_attribute("aria-label")
    ).groups()
    return [float(each) for each in across.split(" to ")], [float(each) for each in up.split(", ")]


def test_live_curves_keep_what_happened_and_say_when_they_are_held(page, arm):
    before = arm.status.time
    arm.move_joint(arm.model.home + np.radians([40, 0, 0, 0, 0, -80]))  # on another tab
    tab(page, "Curves")
    charts = page.locator("#live [role=img]")
    expect(charts).to_have_count(4)
    position = charts.first
    until(page, lambda: axes_of(position)[1][-1] >= 40)
    assert axes_of(position)[0][0] <= before + 0.1
    position.hover()
    for value in page.locator("#live .key output").all():
        expect(value).to_have_text(re.compile(r"^-?\d"))

    def drag(pixels):
        box = position.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + pixels, y)
        page.mouse.up()

    def goes_on():
        now = arm.status.time
        arm.move_joint(arm.status.command + 0.01)
        until(page, lambda: axes_of(position)[0][1] > now)

    drag(1)
    goes_on()
    drag(40)
    expect(page.locator("#liveness")).to_contain_text("Held")
    held = axes_of(position)
    arm.move_joint(arm.status.command + 0.01)
    assert axes_of(position) == held
    button(page, "Go live").click()
    goes_on()
    drag(40)
    page.select_option("#curve-joint", "joint_6")
    expect(page.locator("#liveness")).not_to_contain_text("Held")
    expect(position).to_have_attribute("aria-label", re.compile("Up: -(80|100),"))


def test_the_loops_are_compared_with_their_own_gains(page, arm):
    tab(page, "Curves")
    page.click("#compare")
    verdict = page.locator("#verdict")
    expect(verdict).to_have_text(re.compile("fuzzy settles in.*PID settles in", re.S))
    gains = arm.gains_of("pid")
    arm.set_loop("pid", {name: gain / 100 for name, gain in gains.items()})
    expect(page.locator("#position-loop")).to_have_value("pid")
    page.select_option("#position-loop", "fuzzy")
    until(page, lambda: arm.status.loop == "fuzzy")
    page.select_option("#step-size", "0.1")
    expect(verdict).to_have_text(re.compile("fuzzy settles in.*PID did not settle", re.S))
    arm.set_loop("pid", gains)
    arm.set_loop("fuzzy")


def test_runs_are_current_and_can_be_named_exported_and_deleted(page, arm, tmp_path):
    tab(page, "Runs")
    entry, report = page.locator("#run-list .item"), page.frame_locator("#report iframe")
    with Recorder(arm, tmp_path / "runs.db"):
        job = arm.move_joint(arm.model.home + 0.2, 0.2, wait=False)
        arm.set_loop("pid")
        arm.pause()
        expect(entry).to_contain_text(re.compile("fuzzy, then pid · unfinished"))
        page.click("#show-runs")
        expect(report.locator("#summary")).to_contain_text("unfinished")
        arm.resume()
        job.wait()
        arm.set_loop("fuzzy")
        expect(entry).to_contain_text("done")
    expect(report.locator("#summary")).to_contain_text("done")
    expect(report.locator("h1")).to_be_in_viewport()
    expect(report.locator("[data-rows=steps]")).to_contain_text("Joint move")

    page.click("#name-run")
    for name, where, words in (("12", "#question", "another run"), ("<i>it", "#run-list", "<i>it")):
        field(page, "Run name").fill(name)
        page.keyboard.press("Enter")
        expect(page.locator(where)).to_contain_text(words)
    with RunDatabase(tmp_path / "runs.db") as database:
        run = database.find("<i>it")
        with page.expect_download() as table:
            page.click("#export-csv")
        rows = list(csv.DictReader(table.value.path().read_text().splitlines()))
        assert len(rows) == run.ticks and float(rows[-1]["joint_1.command"]) == pytest.approx(0.2)
        with page.expect_download() as copy:
            page.click("#export-report")
        assert "<h1>&lt;i&gt;it</h1>" in copy.value.path().read_text()
        for choice, left in (("Cancel", 1), ("Delete", 0)):
            page.click("#delete-runs")
            button(page, choice).click()
            expect(entry).to_have_count(left)
            assert len(database.runs()) == left
    expect(page.locator("#report")).to_be_hidden()
