"""The pendant's work, in Chromium, on the live controller."""

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_analysis import Recorder
from arm_motion.programs import load_program
from support.pendant import fault_and_recover, jog_teach_and_play, press, tab, until

MARKUP = "<img src=x onerror=alert(1)>"


def steps(page):
    return page.locator("#steps [data-step]")


def test_jog_teach_play_and_recover(page, arm):
    expect(page.locator("#hardware")).to_be_hidden()
    jog_teach_and_play(page, arm)
    fault_and_recover(page, arm)


def test_a_step_jog_goes_its_distance_and_a_blocked_jog_says_why(page, arm):
    page.select_option("#jog-step", "10")
    page.get_by_role("button", name="joint_6 +").click()
    expect(page.locator("output[aria-label=joint_6]")).to_have_text("10.0°")
    until(page, lambda: arm.status.state == "ready")
    arm.move_joint(np.radians([165, 0, 0, 0, -90, 0]))
    page.select_option("#jog-step", "")
    press(page, "joint_1 +")
    expect(page.locator("#blocked")).to_contain_text("joint_1")


def test_a_typed_pose_lists_every_branch_and_the_arm_goes_to_the_one_picked(page, arm):
    tab(page, "Kinematics")
    expect(page.locator("#branches .item")).to_have_count(4)  # it cannot reach over its back
    page.locator("#ik input").nth(1).fill("60")
    page.keyboard.press("Enter")
    expect(page.locator("#fk input").first).to_have_value(f"{np.degrees(np.arctan2(60, 410)):.1f}")
    expect(page.locator("#branches .warning").first).to_contain_text("joint_")
    page.click("#go-line")
    until(page, lambda: arm.pose[:3, 3] == pytest.approx([0.41, 0.06, 0.41], abs=1e-4))


def test_a_program_is_edited_saved_and_survives_a_reload_with_its_names_as_text(page, folder):
    tab(page, "Program")
    page.fill("#point-name", MARKUP)
    page.click("#teach")
    expect(steps(page)).to_have_count(1)
    page.select_option("#add-step", "wait")
    steps(page).filter(has_text="Wait").click()
    page.get_by_role("button", name="Up", exact=True).click()
    expect(steps(page).first).to_contain_text("Wait")
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(steps(page)).to_have_count(1)
    page.click("#undo")
    expect(steps(page)).to_have_count(2)

    page.reload()
    tab(page, "Program")
    expect(steps(page).last).to_contain_text(MARKUP)
    page.select_option("#file", "save")
    page.get_by_label("File name").fill("<b>mine")
    page.keyboard.press("Enter")
    expect(page.locator("#program-name")).to_contain_text("<b>mine")
    expect(page.locator("img, #program-name b")).to_have_count(0)
    saved = folder / "<b>mine.yaml"
    assert load_program(saved).point_names == (MARKUP,)
    with page.expect_download() as download:
        page.select_option("#file", "download")
    assert download.value.path().read_text() == saved.read_text()


def test_steps_are_added_after_the_selected_one_in_the_order_given(page):
    tab(page, "Program")
    for count, kind in enumerate(("wait", "gripper", "payload"), 1):
        page.select_option("#add-step", kind)
        expect(steps(page)).to_have_count(count)
        if count == 1:
            steps(page).click()
        expect(page.locator("#steps .chosen")).to_have_attribute("data-step", str(count))
    expect(steps(page)).to_contain_text(["Wait", "Gripper", "Payload"])


def test_uploads_are_checked_and_limited(page):
    tab(page, "Program")
    for content, where, words in [
        (b"#" * 4_000_001, "#notice", "4 MB at most"),
        (b"format: 1\nsteps: [{wiat: 1}]", "#notice", "did you mean 'wait'"),
        (b"\xef\xbb\xbfformat: 1\r\nsteps: [{wait: 7}]\r\n", "#steps", "Wait 7 s"),
    ]:
        page.set_input_files("#upload", {"name": "a.yaml", "mimeType": "", "buffer": content})
        expect(page.locator(where)).to_contain_text(words)


def test_the_demo_runs_pauses_and_is_recorded(page, arm, tmp_path):
    with Recorder(arm, tmp_path / "runs.db"):
        page.click("#demo")
        expect(page.locator("#steps .current")).to_have_count(1)
        page.click("#pause")
        expect(page.locator("#state")).to_have_text("paused")
        page.click("#run")
        expect(page.locator("#state")).to_have_text("moving")
        page.keyboard.press("Escape")
        expect(page.locator("#state")).to_have_text("ready")
    tab(page, "Runs")
    page.click("#show-runs")
    expect(page.frame_locator("#report iframe").locator("canvas").first).to_be_visible()


def test_the_loops_are_switched_and_compared(page, arm):
    tab(page, "Curves")
    page.select_option("#position-loop", "pid")
    until(page, lambda: arm.status.loop == "pid")
    arm.set_loop("fuzzy")
    page.click("#compare")
    expect(page.locator("#verdict")).to_contain_text("PID settles in")


@pytest.mark.parametrize("size", [(1366, 768), (820, 1180)])
def test_stop_and_the_readings_are_in_view_on_every_tab(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for name in ("Jog", "Kinematics", "Program", "Curves", "Runs"):
        tab(page, name)
        for part in ("#stop", "#state", "#override", "#readings"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert page.locator(f"#{name.lower()}").evaluate("e => e.scrollHeight <= e.clientHeight")
