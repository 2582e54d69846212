"""Teaching, editing and checking, in Chromium, on the live controller."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_kinematics import Box
from arm_motion.programs import load_program, parse_program
from support.controller import Tape, simulated
from support.pendant import (
    button,
    fault_and_recover,
    field,
    jog_teach_and_play,
    jog_until,
    load,
    press,
    steps,
    tab,
    until,
    upload,
)

MARKUP = "<img src=x onerror=alert(1)>"


def simulated_at(arm):
    twin = simulated()
    twin.move_joint(arm.status.command)
    return twin


def saved(page, folder):
    page.select_option("#file", "save-as")
    field(page, "File name").fill("saved")
    page.keyboard.press("Enter")
    expect(page.locator("#condition")).to_have_text("saved")
    return load_program(folder / "saved.yaml")


def test_jog_teach_play_and_recover(page, arm):
    expect(page.locator("#hardware")).to_be_hidden()
    jog_teach_and_play(page, arm)
    fault_and_recover(page, arm)


def test_what_holds_the_arm_up_is_told_for_as_long_as_it_does(page, arm):
    arm.move_joint(np.radians([165, 0, 0, 0, -90, 0]))
    press(page, "joint_1 +")
    expect(page.locator("#blocked")).to_contain_text("joint_1")
    page.mouse.up()
    until(page, lambda: arm.status.state == "ready")

    below = arm.pose
    below[:3, 3] -= (0, 0, 0.16)
    arm.set_obstacles([Box("crate", (0.2, 0.2, 0.1), below)])
    expect(page.locator("#contact")).to_contain_text(re.compile("inside crate. Jog it out"))
    jog_until(page, arm, "Z +", lambda: not page.locator("#contact").count())

    tab(page, "Curves")
    page.select_option("#fault-kind", "block")
    for clear in (lambda: button(page, "Clear").click(), arm.reset):
        page.click("#inject")
        expect(page.locator("#injected")).to_contain_text("joint_1 is blocked")
        clear()
        expect(page.locator("#injected")).to_be_hidden()

    arm.estop()
    tab(page, "Jog")
    page.click("#home")
    expect(page.locator("#notice.bad")).to_contain_text("Reset the fault first")
    arm.reset()
    arm.enable()
    expect(page.locator("#messages > *")).to_have_count(0)


def test_points_are_taught_once_renamed_and_never_moved_unasked(page, arm, folder):
    page.dblclick("#teach-here", delay=100)
    tab(page, "Program")
    page.fill("#point-name", MARKUP)
    page.click("#teach")
    expect(steps(page)).to_have_text([re.compile("to p1"), re.compile(re.escape(MARKUP))])

    arm.move_joint(arm.model.home + 0.1)
    for choice, joint in (("Cancel", 0), ("Move it here", np.degrees(0.1))):
        page.fill("#point-name", "p1")
        page.click("#teach")
        button(page, choice).click()
        point = saved(page, folder).document.value.points["p1"]
        assert point.joints[0] == pytest.approx(joint, abs=1e-3)

    button(page, "Points").click()
    button(page, "Rename p1").click()
    field(page, "New name").fill(MARKUP)
    button(page, "Rename").click()
    expect(page.locator("#question")).to_contain_text("is in use")
    field(page, "New name").fill("pick")
    button(page, "Rename").click()
    program = saved(page, folder)
    assert program.point_names == ("pick", MARKUP) and len(program.steps) == 2
    assert program.steps[0].value.to == "pick"
    expect(page.locator(".label.point")).to_have_text(["pick", MARKUP])
    expect(page.locator("img")).to_have_count(0)


def test_steps_are_added_changed_and_moved_as_the_list_shows(page, folder):
    load(page, "steps:\n  - move_line: {to: home, speed: 20}\n" + "  - wait: 9\n" * 30)
    page.select_option("#add-step", "payload")
    expect(steps(page).last).to_contain_text("Payload")
    expect(steps(page).last).to_be_in_viewport()

    steps(page).first.click()
    page.get_by_label("Path", exact=True).select_option("joint")
    expect(field(page, "Speed, %")).to_have_value("10")
    expect(steps(page).first).to_contain_text("10 %")
    for text, words in (("", "Type a number"), ("120", "range of 0 to 100")):
        field(page, "Speed, %").fill(text)
        page.keyboard.press("Enter")
        expect(page.locator(".form")).to_contain_text(words)
        expect(page.locator("#run")).to_be_disabled()
    field(page, "Speed, %").fill("12,5")
    page.click("#check")  # which takes what is typed
    expect(page.locator("#progress")).to_contain_text("can run")
    expect(steps(page).first).to_contain_text("12.5 %")
    field(page, "or Duration, s").fill("2")
    page.keyboard.press("Enter")
    expect(field(page, "Speed, %")).to_have_value("")

    for kind in ("repeat", "gripper"):  # each comes after the selected one
        page.select_option("#add-step", kind)
    chosen = page.locator("#steps [aria-expanded=true]")
    expect(chosen).to_have_attribute("data-step", "2.1")
    steps(page).first.click()
    for way, number in (("Down", "1.1"), ("Down", "1.2"), ("Down", "2"), ("Up", "1.2")):
        button(page, way).click()
        expect(chosen).to_have_attribute("data-step", number)
    body = [{"gripper": "close"}, {"move_joint": {"to": "home", "duration": 2}}]
    assert saved(page, folder).steps[0].data == {"repeat": {"times": 2, "steps": body}}
    button(page, "Delete").click()
    expect(steps(page)).to_have_count(33)
    page.click("#undo")
    expect(steps(page)).to_have_count(34)


def test_a_check_gives_the_time_that_run_takes_and_a_failure_marks_its_step(page, arm):
    arm.move_joint(arm.model.home + 0.3)
    text = "steps: [move_joint: {to: home}, wait: 0.2]"
    load(page, text)
    page.click("#check")
    expect(page.locator("#progress")).to_contain_text("first move is slow")
    told = float(re.search(r"in ([\d.]+) s", page.inner_text("#progress"))[1])
    with simulated_at(arm) as twin:  # whose clock no busy machine can stretch
        assert told == pytest.approx(twin.run(parse_program(text)).wait().duration, abs=0.05)
    arm.move_joint(arm.model.home)
    expect(page.locator("#progress")).to_be_empty()

    for text, action, words in [
        ("move_line: {to: {xyz: [5000, 0, 0]}}", "#check", "reach"),
        ("wait_input: {number: 0, timeout: 0.1}", "#run", "did not turn on"),
    ]:
        upload(page, f"steps: [wait: 0, {text}]")
        button(page, "Discard").click()
        expect(steps(page).last).to_contain_text("Line" if "line" in text else "Wait for")
        page.click(action)
        expect(page.locator("#steps .failed")).to_have_attribute("data-step", "2")
        expect(page.locator("#progress.warning")).to_contain_text(re.compile(f"^Step 2: .*{words}"))
    expect(page.locator("#notice.bad")).to_contain_text("did not turn on")


def test_a_recording_plays_the_gripper_too_and_outlasts_a_run(page, arm, folder):
    load(page, "steps: [wait: 60]")
    tab(page, "Jog")
    page.click("#record-jog")
    expect(page.locator("#recording")).to_be_visible()
    jog_until(page, arm, "joint_1 +", lambda: arm.joints[0] > 0.03)
    gripped = arm.status.command
    page.click("#close-gripper")
    until(
        page,
        lambda: arm.status.gripper_position == pytest.approx(arm.model.gripper.closed, abs=1e-3),
    )
    jog_until(page, arm, "joint_2 +", lambda: arm.joints[1] > 0.03)
    tab(page, "Program")
    page.click("#run")
    expect(page.locator("#progress")).to_contain_text("Running step 1")
    tab(page, "Jog")
    page.click("#record-jog")
    expect(page.locator("#notice")).to_contain_text("does not include it")
    page.click("#stop")
    tab(page, "Program")
    expect(steps(page)).to_contain_text(["Wait", "Replay", "Gripper close", "Replay"])

    arm.grip("open")
    with simulated_at(arm) as twin:
        tape = Tape(twin)
        twin.run(saved(page, folder), first_step=2)
        ticks = tape.ticks
    closing = np.diff(ticks.gripper) != 0
    assert closing.any() and abs(ticks.command[1:][closing] - gripped).max() < 1e-3
    assert ticks.command[-1] == pytest.approx(arm.status.command, abs=1e-5)


def test_uploads_are_checked_and_limited(page):
    tab(page, "Program")
    for content, where, words in [
        (b"#" * 4_000_001, "#notice", "4 MB at most"),
        (b"# 90\xb0", "#notice", "not UTF-8"),
        (b"\xef\xbb\xbfformat: 1\r\nsteps: [{wait: 7}]\r\n", "#steps", "Wait 7 s"),
    ]:
        upload(page, content)
        expect(page.locator(where)).to_contain_text(words)
    upload(page, "format: 1\nsteps: [{wiat: 1}]")
    button(page, "Discard").click()
    expect(page.locator("#notice")).to_contain_text("did you mean 'wait'")
    expect(page.locator(".cm-lint-marker-error")).to_be_visible()


def test_the_demo_puts_no_fence_round_the_gripper(page, arm):
    def run_demo(name):
        tab(page, "Jog")
        page.click("#demo")
        expect(page.locator("#steps .current")).to_have_count(1)
        expect(page.locator("#program-name")).to_have_text(name)
        page.keyboard.press("Escape")
        expect(page.locator("#notice.plain")).to_have_text("The arm was stopped.")

    low = arm.pose
    low[:3, 3] = 0.45, -0.075, 0.24  # a finger is where the fence would be
    arm.move_line(low, 1.0)
    run_demo("sweep")
    assert not arm.cell.obstacles
    arm.move_joint(arm.model.home)
    run_demo("demo")
    assert "fence" in arm.cell.obstacles
