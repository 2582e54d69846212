"""A job with logic, built from the forms and stepped through, in Chromium."""

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_motion.programs import load_program
from support.pendant import (
    VIEW,
    at_rest,
    boards,
    button,
    enter,
    load,
    pendant_page,
    tab,
    until,
)

SQUARE = "x,y\n0,0\n40,0\n40,40\n0,40\n0,0\n"


def name_it(page, name):
    enter(page, "Name", name)
    expect(page.locator("#question")).to_be_hidden()


def add(page, kind, number):
    page.select_option("#add-step", kind)
    expect(page.locator("#steps [aria-expanded=true]")).to_have_attribute("data-step", number)


def row(page, number):
    return page.locator(f'#steps [data-step="{number}"]')


def test_a_job_is_built_from_forms_checked_and_stepped_through(browser, url, arm, folder):
    with pendant_page(browser, url, without=VIEW) as page:
        tab(page, "Program")
        button(page, "Data").click()
        for group, name in (("variables", "count"), ("patterns", "tray")):
            page.select_option("#add-datum", group)
            name_it(page, name)
        enter(page, "Along y", "1")
        enter(page, "Pitch X, mm", "-20")

        button(page, "Steps").click()
        page.select_option("#add-step", "routine")
        name_it(page, "visit")
        enter(page, "Takes, with commas between", "spot")
        add(page, "move_free", "visit.1")
        page.get_by_label("To", exact=True).select_option("spot")
        enter(page, "Offset Z, mm", "10 * (cuont + 1)")
        expect(page.locator("#progress")).to_contain_text("did you mean 'count'")
        enter(page, "Offset Z, mm", "10 * (count + 1)")
        add(page, "set", "visit.2")
        enter(page, "count becomes", "count +")
        expect(page.locator("#run")).to_be_disabled()
        enter(page, "count becomes", "count + 1")
        expect(row(page, "visit.2")).to_contain_text("count + 1")

        row(page, "visit.2").click()
        page.select_option("#add-step", "for_each")
        row(page, "1").click()
        add(page, "call", "1.1")
        enter(page, "With spot", "place")
        add(page, "if", "1.2")
        enter(page, "When", "count > 5")
        add(page, "fail", "1.2.1")
        row(page, "1.2.else").click()
        add(page, "message", "1.2.else.1")
        enter(page, "Text, with any expressions in {braces}", "<b>at</b> {count}")

        page.click("#check")
        expect(page.locator("#progress")).to_contain_text("can run")
        expect(page.locator('[data-step="1.2.1"] + .remark')).to_contain_text("never came here")
        expect(row(page, "visit.1").locator(".share")).to_be_visible()

        home = arm.kinematics.fk(arm.model.home)[:3, 3]
        for _ in range(10):
            before = page.inner_text("#progress")
            page.click("#step")
            expect(page.locator("#progress")).not_to_have_text(before)
            expect(page.locator("#progress")).to_contain_text("Paused at")
            if "1.2.else.1" in page.inner_text("#progress"):
                break
        expect(page.locator("#watch")).to_contain_text(["count 1place 410, 0, 410"])
        page.click("#run")
        there = pytest.approx(np.add(home, (-0.02, 0, 0.02)), abs=1e-4)
        at_rest(page, arm, lambda: arm.pose[:3, 3] == there)
        button(page, "Data").click()
        expect(page.locator("#data .said span")).to_have_text(["<b>at</b> 2", "<b>at</b> 1"])
        expect(page.locator("#data output")).to_have_text("2")

        page.select_option("#file", "save-as")
        enter(page, "File name", "job")
        expect(page.locator("#condition")).to_have_text("saved")
        assert load_program(folder / "job.yaml").step("1.1").data["call"]["with"] == {
            "spot": "place"
        }


def test_a_pattern_and_a_drawing_are_previewed_where_they_lie(page, arm, folder):
    folder.mkdir(exist_ok=True)
    (folder / "square.csv").write_text(SQUARE)
    pattern = "patterns: {tray: {grid: [2, 2, 1], pitch: [50, 50, 0], xyz: [0, 100, 0]}}"
    load(page, f"frame: {{xyz: [350, -100, 200]}}\n{pattern}\n")
    expect(page.locator(".label", has_text="tray")).to_be_visible()
    page.select_option("#add-step", "follow")
    button(page, "Open square.csv").click()
    row(page, "1").click()
    page.get_by_label("Unit").select_option("mm")
    enter(page, "Offset X, mm", "10")

    def previews():
        return boards(page.url).get("previews")

    until(page, lambda: previews()["strokes"] and previews()["strokes"][0][0][0] > 0.355)
    (stroke,), (tray,) = previews()["strokes"], previews()["patterns"]
    assert [*np.min(stroke, 0), *np.max(stroke, 0)] == pytest.approx(
        [0.36, -0.1, 0.2, 0.4, -0.06, 0.2]
    )
    assert tray["places"] == [[0.35, 0, 0.2], [0.4, 0, 0.2], [0.35, 0.05, 0.2], [0.4, 0.05, 0.2]]
