"""Every tab at every size, on arms with long names and with meshes; and the 3D view."""

import re
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_controller import Arm
from arm_pendant import Pendant
from support.arms import REAL_FOLDER
from support.pendant import (
    CUT_OFF,
    VIEW,
    at_rest,
    button,
    drag_up,
    field,
    load,
    pendant_page,
    steps,
    tab,
    until,
)
from support.urdfs import CASES, write

SIZES = [(1920, 1080), (1366, 650), (820, 1180), (390, 844)]
ARMS = {
    "industrial6": "industrial6",
    "panda": REAL_FOLDER / "franka_panda.urdf",
    "ur5 with meshes": REAL_FOLDER.parent / "planning/ur5/ur5.urdf",
}

COUNT_DRAWING = """() => {
  window.drawn = 0;
  const count = () => window.drawn++, clear = WebGL2RenderingContext.prototype.clear;
  WebGL2RenderingContext.prototype.clear = function (mask) { count(); clear.call(this, mask); };
  const all = { subtree: true, attributes: true, childList: true, characterData: true };
  new MutationObserver(count).observe(document.body, all);
}"""


@contextmanager
def pendant_of(browser, source, folder):
    if not isinstance(source, str) and not source.exists():
        pytest.skip(f"{source} is absent")
    with (
        Arm.simulated(source, realtime=True) as arm,
        Pendant(arm, port=0, programs=folder, database=folder / "runs.db") as pendant,
        pendant_page(browser, pendant.url) as page,
    ):
        yield arm, page


@pytest.mark.parametrize("name", ARMS)
def test_nothing_is_cut_off_and_every_axis_and_joint_can_be_read(browser, tmp_path, name):
    with pendant_of(browser, ARMS[name], tmp_path) as (arm, page):
        expect(page.locator("#notice")).to_be_hidden()  # of a mesh that cannot be drawn
        page.locator("#stage").evaluate("stage => stage.remove()")  # which is slow to draw so large
        load(page, "steps: [move_joint: {to: home}]")
        steps(page).click()
        page.click("#check")
        verdict = "can run from here.*" + "Not checked: the real shapes" * (name == "panda")
        expect(page.locator("#progress")).to_contain_text(re.compile(verdict))
        names = page.locator(".reading > span").all_inner_texts()
        assert len(set(names)) == len(arm.model.joint_names) and max(map(len, names)) <= 13
        for width, height in SIZES:
            page.set_viewport_size({"width": width, "height": height})
            for title in ("Jog", "Kinematics", "Program", "Cell", "Runs", "Curves"):
                page.get_by_role("tab", name=title).dispatch_event("click")
                expect(page.locator(f"#{title.lower()}")).to_be_attached()
                assert page.evaluate(CUT_OFF) == [], (width, title)
            charts = page.locator("#live [role=img]")
            expect(charts).to_have_count(4)
            for chart in charts.all():
                labels = chart.get_attribute("aria-label").partition("Up: ")[2].split(", ")
                assert 2 <= len(set(labels)) == len(labels) <= chart.bounding_box()["height"] / 12


def test_a_three_joint_arm_takes_no_orientation_and_stays_in_view(browser, tmp_path):
    with pendant_of(browser, "simple3", tmp_path) as (arm, page):
        tab(page, "Kinematics")
        expect(page.locator("#ik input")).to_have_count(3)
        page.click("#frames")
        page.click("#reset-view")
        tool, stage = page.locator(".label", has_text="tool"), page.locator("#stage").bounding_box()
        for joints in ([0, 80, 0], [-150, 10, 0]):
            arm.move_joint(np.radians(joints).clip(arm.model.lower, arm.model.upper))
            expect(page.locator("#joint-readings output").first).to_contain_text(f"{joints[0]}.0")
            expect(tool).to_be_in_viewport(ratio=0.999)  # the browser rounds it
            assert stage["y"] < tool.bounding_box()["y"] < stage["y"] + stage["height"]


def test_a_pose_is_dragged_and_a_page_at_rest_draws_nothing(page, arm):
    page.click("#frames")
    tab(page, "Kinematics")
    expect(page.locator("#go-joint")).to_be_enabled()
    box = page.locator(".label", has_text="tool").bounding_box()
    drag_up(page, box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(field(page, "Z")).to_have_value(re.compile(r"^4[2-9]\d"))
    assert [field(page, name).input_value() for name in ("X", "Y", "Roll")] == ["410", "0", "180"]
    button(page, "Move there by line").click()
    height = float(field(page, "Z").input_value()) / 1000
    at_rest(page, arm, lambda: arm.pose[2, 3] == pytest.approx(height, abs=1e-4))

    tab(page, "Curves")
    page.click("#frames")
    page.evaluate(COUNT_DRAWING)

    def draws_in_half_a_second():
        before = page.evaluate("drawn")
        arm.sleep(0.5)
        return page.evaluate("drawn") - before

    # Twice in a row, as a busy machine may take that long between two frames that were still due.
    until(page, lambda: not (draws_in_half_a_second() or draws_in_half_a_second()))
    above_the_buttons = page.locator("#stage").bounding_box() | {"height": 250}
    traced = page.screenshot(clip=above_the_buttons)
    page.click("#trace")
    until(page, lambda: page.screenshot(clip=above_the_buttons) != traced)
    arm.move_joint(arm.model.home, 0.05, wait=False)
    until(page, draws_in_half_a_second)


def test_a_small_arm_shows_its_doubts_and_takes_a_direction(browser, tmp_path):
    text = (CASES / "five_axis_down.urdf").read_text().replace('"-3" upper="3"', '"-90" upper="90"')
    with (
        Arm.simulated(write(tmp_path, "arm.urdf", text), realtime=True) as arm,
        Pendant(arm, port=0, programs=tmp_path) as pendant,
        pendant_page(browser, pendant.url, without=VIEW) as page,
    ):
        expect(page.locator("#doubts")).to_contain_text("j5 look like degrees")
        tab(page, "Kinematics")
        for name, text in zip(
            ("X", "Y", "Z", "Roll", "Pitch", "Yaw"), (200.04, 50, 50, 180, 0, 180), strict=True
        ):
            field(page, name).fill(str(text))
        expect(field(page, "j5")).to_have_value(re.compile(r"^104\.03"))
        page.check("#pointing")
        field(page, "Yaw").fill("90")
        field(page, "Y").fill("0")
        expect(field(page, "j1")).to_have_value("0")
        expect(field(page, "j5")).to_have_value("0")
