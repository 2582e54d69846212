"""The Servo tab: a draft is edited, tried beside the arm's gains, applied, saved and loaded."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from urllib.request import urlopen

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from arm_controller.dsp.loops import find_loop
from arm_controller.fuzzy import format_fis, pd_system, read_fis
from arm_controller.gains import default_gains, load_gains
from arm_controller.gains.values import for_the_dsp
from arm_pendant.servo.draft import GainsDraft
from support.pendant import CUT_OFF, VIEW, ask, button, enter, pendant_page, tab, until
from support.processes import START_TIMEOUT, wait_until


@pytest.fixture
def page(browser, url, arm):
    switches = asdict(arm.feed_forward)
    with pendant_page(browser, url, without=VIEW) as page:
        page.set_viewport_size({"width": 1366, "height": 768})
        tab(page, "Servo")
        expect(state(page)).to_contain_text("is what the arm runs", timeout=1000 * START_TIMEOUT)
        yield page
    arm.stop()
    arm.set_feed_forward(**switches)
    arm.set_loop("fuzzy", default_gains(arm.model, "fuzzy"))


def state(page):
    return page.locator("#trial-state")


def choose(page, label, text):
    page.get_by_label(label, exact=True).select_option(label=text)


def figures(page, name):
    """The arm's and the draft's, once the trial has caught up."""
    expect(page.locator("#trial")).to_have_attribute("aria-busy", "false")
    row = page.locator("#figures tr", has=page.get_by_text(name, exact=True))
    return [float(text.split()[0]) for text in row.locator("td").all_inner_texts()]


def saved(page, entry, folder):
    with page.expect_download() as coming:
        choose(page, "File", entry)
    coming.value.save_as(path := folder / coming.value.suggested_filename)
    return path


def test_a_student_edits_tries_applies_saves_and_loads(page, arm, tmp_path):
    systems = lambda: find_loop("fuzzy").systems(arm.gains)  # noqa: E731
    choose(page, "error ZO, rate ZO", "PB")
    expect(state(page)).to_contain_text("would not hold")
    expect(button(page, "Apply")).to_be_disabled()
    button(page, "Undo").click()
    page.get_by_label("All joints").uncheck()
    choose(page, "error PS, rate ZO", "PB")
    expect(state(page)).to_contain_text("Dashed is the arm")
    old, new = figures(page, "rise time")
    assert new < old and systems() == [pd_system()] * 6

    button(page, "Sets").click()
    choose(page, "Set", "PS")
    width, peak = page.locator("#sets").bounding_box()["width"], page.locator("#sets i").nth(1)
    peak.hover()
    page.mouse.down()
    box = peak.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2 - width * 0.2 / (8 / 3), box["y"], steps=3)
    page.mouse.up()
    button(page, "Apply").click()
    expect(state(page)).to_contain_text("is what the arm runs")
    edited, *others = systems()
    assert others == [pd_system()] * 5
    assert edited.inputs[0].sets[4].parameters == pytest.approx((0, 1 / 3 - 0.2, 2 / 3), abs=0.015)
    assert [rule.outputs for rule in edited.rules if rule.inputs == (5, 4)] == [(7,)]

    assert read_fis(saved(page, "Save .fis", tmp_path)) == edited
    path = saved(page, "Save gains", tmp_path)
    for name, gain in load_gains(arm.model, path)["fuzzy"].items():
        assert gain == pytest.approx(arm.gains[name], rel=1e-5)
    five = format_fis(pd_system(5, "gaussian")).replace("'PB'", "'<b>'").encode()
    page.set_input_files("#servo-upload", {"name": "a.FIS", "mimeType": "", "buffer": five})
    expect(page.locator("#sets > b")).to_have_text(["NB", "NS", "ZO", "PS", "<b>"])
    page.set_input_files("#servo-upload", {"name": "b.fis", "mimeType": "", "buffer": five[:300]})
    expect(page.locator("#notice")).to_contain_text(re.compile(r"b\.fis:\d+"))
    page.set_input_files("#servo-upload", path)
    expect(state(page)).to_contain_text("is what the arm runs")


def test_switches_and_other_loops_reach_the_arm_and_the_live_point_follows_it(page, arm):
    choose(page, "Loop of the draft", "PID loop")
    enter(page, "kp, 1/s", "20")
    enter(page, "ki, 1/s²", "0")
    button(page, "Switches").click()
    page.get_by_label("velocity").uncheck()
    choose(page, "Trial", "Ramp")
    expect(state(page)).to_contain_text("A ramp of 50")
    assert figures(page, "steady error") == pytest.approx([0, 50 / 20], abs=0.02)
    button(page, "Apply").click()
    expect(state(page)).to_contain_text("is what the arm runs")
    assert (arm.status.loop, arm.gains["kp"][0], arm.feed_forward.velocity) == ("pid", 20, False)

    def live_error():
        label = page.locator("#operating-point").get_attribute("aria-label")
        return float(re.search(r"error (\S+)", label)[1])

    arm.move_joint(arm.model.home + np.radians([160, 0, 0, 0, 0, 0]), 0.01, wait=False)
    until(page, lambda: live_error() == pytest.approx(0.01 * 200 / 20, rel=0.1))

    choose(page, "Loop of the draft", "fuzzy PID loop")
    button(page, "Rules").click()
    choose(page, "Begin anew with", "9 trapezoids")
    choose(page, "Output", "kd")
    expect(page.locator("#rules select")).to_have_count(81)
    expect(page.locator("#surface b")).to_have_text("kd")
    arm.stop()
    for width, height in [(1366, 650), (820, 1180), (1180, 820)]:
        page.set_viewport_size({"width": width, "height": height})
        for part in ("Rules", "Sets", "Gains", "Switches"):
            button(page, part).click()
            assert page.evaluate(CUT_OFF) == [], (width, part)


def test_a_wrong_entry_goes_with_its_field_and_a_drafts_own_figure_is_listed(page):
    choose(page, "Loop of the draft", "PID loop")
    enter(page, "ki, 1/s²", "0")
    enter(page, "kp, 1/s", "0.1")
    expect(page.locator("#figures")).to_contain_text("where it ends")
    enter(page, "kp, 1/s", "much")
    expect(button(page, "Apply")).to_be_disabled()
    button(page, "Switches").click()
    expect(button(page, "Apply")).to_be_enabled()


def test_a_stop_waits_for_no_trial_and_a_bench_that_dies_comes_back(url, arm):
    (answer,) = ask(url, ("servo_draft", {}))
    trial = (
        "servo_trial",
        {"draft": answer["result"], "joint": "joint_1", "trial": "step", "size": 1},
    )

    def benches():
        children = psutil.Process().children()
        return [c for c in children if c.status() != "zombie" and "servo.worker" in c.cmdline()[-1]]

    with ThreadPoolExecutor(1) as pool:
        trying = pool.submit(ask, url, trial)
        (bench,) = wait_until(benches, 60)
        bench.suspend()
        arm.move_joint(arm.model.home + 0.5, 0.02, wait=False)
        urlopen(url + "stop", b"", timeout=60).close()
        assert not arm.status.command_velocity.any() and not trying.done()
        bench.kill()
        assert "has ended" in trying.result()[0]["error"]
    assert "ms" in ask(url, trial)[0]["result"][0]["figures"]["settling time"]


def test_rules_that_look_wrong_are_applied_with_a_warning(page):
    choose(page, "error PB, rate ZO", "NB")
    button(page, "Apply").click()
    expect(page.locator("#notice.bad")).to_contain_text("drive the joint away")


def test_a_draft_means_what_the_gains_meant_whatever_their_output_sets(arm):
    gains = default_gains(arm.model, "fuzzy")
    gains["output_sets"] = np.sign(gains["output_sets"]) * gains["output_sets"] ** 2
    again = GainsDraft.of(arm.model, "fuzzy", gains, arm.feed_forward).in_si(arm.model)
    old, new = (for_the_dsp("fuzzy", each) for each in (gains, again))
    assert new["table"] * new["output_scale"][0] == pytest.approx(
        old["table"] * old["output_scale"][0], rel=1e-5
    )
