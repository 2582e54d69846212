"""The arm does what the page shows, over ROS, and its playback in this process too.

PLAYBACK_PRESSES lengthens the random test, and PLAYBACK_SEED changes it.
"""

import os
import random
import re
import threading

import numpy as np
import pytest
from playwright.sync_api import expect

from arm_description.poses import pose_from_rpy
from arm_kinematics import Kinematics
from support.controller import Tape
from support.pendant import VIEW, at_rest, button, field, load, pendant_page, steps, tab, until

over_ros = pytest.mark.parametrize("rig", ["ros"], indirect=True)
on_both = pytest.mark.parametrize("rig", ["ros", "live"], indirect=True)  # where order matters

# Step n ends with joint_1 at 4 n degrees, or near it if it blends.
STAIRS = """
units: {length: mm, angle: deg}
steps:
  - move_joint: {to: {joints: [4, 0, 0, 0, -90, 0]}, duration: 0.3}
  - move_joint: {to: {joints: [8, 0, 0, 0, -90, 0]}, duration: 0.3, blend: 5}
  - move_line: {to: {joints: [12, 0, 0, 0, -90, 0]}, duration: 0.3}
  - move_joint: {to: {joints: [16, 0, 0, 0, -90, 0]}, duration: 0.3}
"""
TURNED = """
units: {length: mm, angle: deg}
tool: {xyz: [0, 0, 150]}
frame: {xyz: [400, 100, 0], rpy: [0, 0, 90]}
points: {home: {joints: [10, 0, 0, 0, -90, 0]}}
"""


@pytest.fixture
def page(browser, url):
    with pendant_page(browser, url, without=VIEW) as page:
        yield page


def angle(arm):
    return np.degrees(arm.status.command[0])


def phase_is(page, *phases):
    expect(page.locator("#progress")).to_have_attribute("data-phase", re.compile("|".join(phases)))


def press(page, name):
    """And wait for the server's answer."""
    page.click(name)
    expect(page.locator(name)).to_have_attribute("aria-disabled", "false")


def move_there(page, arm, by="joint"):
    press(page, f"#go-{by}")
    until(page, lambda: arm.status.state == "ready")
    return arm.kinematics.fk(arm.status.command)


@over_ros
def test_it_moves_to_what_is_typed_or_not_at_all(page, arm, monkeypatch):
    tab(page, "Kinematics")
    expect(page.locator("#branches .item")).to_have_count(4)  # it cannot reach over its back
    field(page, "Y").fill("12,5")  # and no Enter
    assert move_there(page, arm, "line")[:3, 3] == pytest.approx([0.41, 0.0125, 0.41], abs=1e-6)

    for name, text, words in [
        ("X", "5000", "out of reach"),
        ("X", "", "Type a number"),
        ("X", "abc", "Not a number"),
        ("X", "1,2,3", "Not a number"),
        ("joint_4", "200", "Outside the range of -180 to 180"),
        ("joint_1", "400", "Outside the range of -170 to 170"),
    ]:
        page.click("#from-arm")
        expect(page.locator("#go-joint")).to_be_enabled()
        field(page, name).fill(text)
        assert page.is_disabled("#go-joint") and page.is_disabled("#go-line")
        expect(page.locator("#kinematics .warning", has_text=words)).to_be_visible()
        assert page.is_disabled("#go-joint") and field(page, name).input_value() == text

    page.click("#from-arm")
    field(page, "joint_6").fill("300")  # and not the same pose a turn away
    move_there(page, arm)
    assert np.degrees(arm.status.command[5]) == pytest.approx(300)

    typed = {"X": "450", "Y": "0", "Z": "450", "Roll": "0", "Pitch": "120", "Yaw": "0"}
    for name, text in typed.items():
        field(page, name).fill(text)
        page.keyboard.press("Enter")
        expect(page.locator("#branches")).to_have_attribute("aria-busy", "false")
    assert {name: field(page, name).input_value() for name in typed} == typed
    wanted = pose_from_rpy((0.45, 0, 0.45), np.radians((0, 120, 0)))
    assert move_there(page, arm) == pytest.approx(wanted, abs=1e-6)

    other = page.locator("#branches .item").nth(1)
    name, solve, done = other.locator("b").inner_text(), Kinematics.branches, threading.Event()
    other.click()  # its answer sorts the list anew, from where the arm now is
    monkeypatch.setattr(Kinematics, "branches", lambda *a, **k: done.wait(60) and solve(*a, **k))
    field(page, "Z").fill("")
    field(page, "Z").press_sequentially("430")
    expect(page.locator("#solving")).to_be_visible()
    assert page.is_disabled("#go-joint")
    done.set()
    assert move_there(page, arm)[2, 3] == pytest.approx(0.43, abs=1e-6)
    assert str(arm.kinematics.configuration(arm.status.command)) == name


@over_ros
def test_a_selected_number_is_typed_over_though_an_answer_has_changed_it(page, monkeypatch):
    tab(page, "Kinematics")
    expect(page.locator("#branches .item")).to_have_count(4)
    solve, done = Kinematics.branches, threading.Event()
    monkeypatch.setattr(Kinematics, "branches", lambda *a, **k: done.wait(60) and solve(*a, **k))
    field(page, "joint_2").fill("10")
    field(page, "Z").select_text()
    before = field(page, "Z").input_value()
    done.set()
    expect(field(page, "Z")).not_to_have_value(before)
    page.keyboard.type("380")
    expect(field(page, "Z")).to_have_value("380")


@over_ros
def test_jogs_readings_and_points_are_the_programs(page, arm):
    def tool():
        return (arm.kinematics.fk(arm.status.command) @ (0, 0, 0.15, 1))[:3]

    def step(*keys):
        for key in keys:
            button(page, key).click()

    page.select_option("#jog-step", "10")
    step("joint_1 +", "joint_6 +", "joint_1 \N{MINUS SIGN}")
    there = arm.model.home + np.radians([0, 0, 0, 0, 0, 10])
    at_rest(page, arm, lambda: arm.status.command == pytest.approx(there, abs=1e-9))
    expect(page.locator("output[aria-label=joint_6]")).to_have_text("10.0°")

    load(page, TURNED)
    readings = page.locator("#pose-readings output")
    expect(readings).to_contain_text(["-100.0", "-10.0", "260.0"])
    tab(page, "Jog")
    step("X +", "RY +")  # the frame's x is the base's y
    tilted = np.cos(np.radians(10))
    at_rest(
        page, arm, lambda: -arm.kinematics.fk(arm.status.command)[2, 2] == pytest.approx(tilted)
    )
    assert tool() == pytest.approx([0.41, 0.01, 0.26], abs=1e-6)
    expect(readings).to_contain_text(["-90.0", "-10.0", "260.0"])
    tab(page, "Kinematics")
    field(page, "Z").fill("280")
    move_there(page, arm, "line")
    assert tool() == pytest.approx([0.41, 0.01, 0.28], abs=1e-5)

    tab(page, "Program")
    button(page, "Points").click()
    button(page, "Go to home").click()
    until(page, lambda: arm.status.state == "ready" and angle(arm) == pytest.approx(10))

    tab(page, "Jog")
    arm.set_override(0.0)
    press(page, "#home")
    expect(page.locator("#standstill")).to_contain_text("override is 0 %, so the arm waits")
    arm.set_override(0.1)
    press(page, "#hold")
    expect(page.locator("#hold")).to_have_text("Resume")
    arm.set_override(1.0)
    assert arm.status.state == "paused" and angle(arm) > 0
    page.click("#hold")
    until(page, lambda: arm.status.state == "ready" and angle(arm) == pytest.approx(0))


@over_ros
def test_the_demo_carries_a_block_to_the_tray_of_a_cell_that_can_be_taken_away(page, arm):
    page.click("#demo")
    expect(page.locator("#watch")).to_contain_text("placed")
    on_the_tray = pytest.approx([0.34, -0.26, 0.12], abs=1e-3)
    tab(page, "Cell")
    expect(page.locator("#census")).to_contain_text("holds a block")
    until(page, lambda: any(p.pose[:3, 3] == on_the_tray for p in arm.cell.parts.values()))
    page.keyboard.press("Escape")
    expect(page.locator("#add-thing")).to_be_enabled()
    page.select_option("#file", "new")
    expect(page.locator("#census")).to_have_text("0 parts")
    assert not arm.cell.obstacles
    arm.grip("open")


@on_both
def test_each_playback_button_does_what_it_says(page, arm):
    def pause_in_a_slow_run():
        arm.set_override(0.05)
        press(page, "#run")
        press(page, "#pause")
        arm.set_override(1.0)
        phase_is(page, "paused")

    load(page, STAIRS)
    page.check("#loop")
    pause_in_a_slow_run()
    expect(page.locator("#progress")).to_have_text("Paused at step 1, cycle 1.")
    page.dblclick("#step")
    expect(page.locator("#progress")).to_have_text("Paused at step 2, cycle 1.")
    assert angle(arm) == pytest.approx(4)

    steps(page).nth(3).click()
    tape = Tape(arm)
    button(page, "Restart here").click()
    expect(page.locator("#progress")).to_contain_text("cycle 2")
    assert tape.events("step")[:2] == ["4", "1"]
    page.uncheck("#loop")
    expect(page.locator("#notice")).to_contain_text("is done")
    assert angle(arm) == pytest.approx(16)

    press(page, "#step")
    expect(page.locator("#progress")).to_have_text("Paused at step 2.")
    expect(page.locator("#add-step")).to_be_disabled()
    press(page, "#run")  # which now says Resume
    phase_is(page, "idle")
    assert angle(arm) == pytest.approx(16)


# In one go, so that what is returned is what the page showed as it was pressed.
PRESS = """name => {
  const button = document.querySelector(name);
  const shown = document.querySelector("#progress").innerText;
  if (!button || button.disabled || button.ariaDisabled === "true") return null;
  button.click();
  return shown;
}"""


@on_both
def test_no_random_press_moves_the_arm_further_than_its_button_says(page, arm):
    chance = random.Random(int(os.environ.get("PLAYBACK_SEED", 0)))
    load(page, STAIRS)
    steps(page).nth(2).click()
    tape, pressed = Tape(arm), []
    from_here = ".form .row button:nth-child(3)"

    def heard_since(time):
        now = arm.status.time
        until(page, lambda: any(len(b) and b.time[-1] >= now for b in tape.batches[-5:]))
        ticks = tape.ticks
        steps = [e.text for e in ticks.events if e.kind == "step" and e.time >= time]
        return np.degrees(ticks.command[ticks.time >= time, 0]), steps

    while len(pressed) < int(os.environ.get("PLAYBACK_PRESSES", 24)):
        name = chance.choice(
            ["#run", "#step", "#step", "#pause", "#pause", "#loop", from_here, "#stop"]
        )
        arm.sleep(chance.uniform(0, 0.1))
        before = arm.status
        if (shown := page.evaluate(PRESS, name)) is None:
            continue
        pressed.append(name)
        expect(page.locator("[aria-disabled=true], #stops[aria-busy=true]")).to_have_count(0)
        expect(page.locator("#notice.bad")).to_have_count(0)
        if name == "#step":
            phase_is(page, "paused", "idle")
            number = int(re.search(r"step (\d)", shown)[1]) if "Paused" in shown else 1
            angles, _ = heard_since(before.time)
            ends = sorted([np.degrees(before.command[0]), 4 * number])
            slack = 0.5 if number in (2, 3) else 1e-3
            assert ends[0] - slack <= angles.min() and angles.max() <= ends[1] + slack, pressed
            assert angle(arm) == pytest.approx(4 * number, abs=slack), pressed
        elif name in ("#pause", "#stop"):
            phase_is(page, "paused", "idle")
            rest = arm.status.time
            arm.sleep(0.1)
            assert np.ptp(heard_since(rest)[0]) == 0, pressed
        elif name == from_here:
            assert "3" in heard_since(before.time)[1][:1], pressed
        elif name == "#loop" and not page.is_checked("#loop") and "Running" in shown:
            expect(page.locator("#progress")).not_to_have_text(re.compile(r"cycle \d+\.$"))
            unticked = arm.status.time
            phase_is(page, "idle")
            later = heard_since(unticked)[1]
            assert later == sorted(set(later)) and angle(arm) == pytest.approx(16), pressed
    assert {"#run", "#step", "#pause"} <= set(pressed)
