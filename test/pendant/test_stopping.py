"""Whatever becomes of the page, the arm stops. Deadlines are counted on the DSP's clock."""

import asyncio
import re
from contextlib import closing
from threading import Event
from urllib.parse import urlsplit
from urllib.request import urlopen

import aiohttp
import numpy as np
import pytest
from playwright.sync_api import expect

from arm_motion import JointJog
from support.controller import Tape
from support.pendant import Cable, ask, freeze, load, on_a_thread, pendant_page, press, tab, until
from support.processes import wait_until

SLOW_PROGRAM = b"""
format: 1
units: {length: mm, angle: deg}
steps: [{move_joint: {to: {joints: [150, 0, 0, 0, -90, 0]}, speed: 3}}]
"""


def jog(page):
    page.fill("#jog-speed", "10")
    press(page, "joint_1 +")


def play(page):
    load(page, SLOW_PROGRAM)
    page.click("#run")


def assert_brakes_after(arm, event):
    """It returns when the arm was last at speed."""
    wait_until(lambda: arm.status.command_velocity[0] > 0.1)
    tape = Tape(arm)
    wait_until(lambda: tape.batches)
    event()
    happened = arm.status.time
    wait_until(lambda: arm.status.state != "moving" and not arm.status.command_velocity.any())
    tape.stop()
    ticks = tape.ticks
    at_speed = np.max(ticks.time[ticks.command_velocity[:, 0] > 0.1], initial=0.0)
    assert at_speed - happened <= 0.25
    return at_speed


@pytest.mark.parametrize(
    ("start", "event"),
    [
        (jog, lambda page: page.mouse.up()),
        (jog, lambda page: page.evaluate("dispatchEvent(new Event('blur'))")),
        (jog, lambda page: page.keyboard.press("Escape")),
    ],
    ids=["release", "focus lost", "escape"],
)
def test_the_stop_starts_within_a_quarter_second(page, arm, start, event):
    start(page)
    assert_brakes_after(arm, lambda: event(page))
    assert_rests(arm)


@pytest.mark.parametrize("start", [jog, play])
def test_so_it_does_when_the_tab_is_closed(page, pendant, arm, start):
    def close():
        """A starved browser keeps the socket, and answers pings, for up to half a second more."""
        page.close()
        closed.append(arm.status.time)
        wait_until(lambda: not pendant._opening.result()._pages)

    closed = []
    start(page)
    assert assert_brakes_after(arm, close) - closed[0] <= 1.0
    assert_rests(arm)


def assert_rests(arm):
    rest = arm.status.command
    arm.sleep(0.3)
    assert arm.status.state == "ready" and (arm.status.command == rest).all()


@pytest.mark.parametrize("rig", ["live", "ros"], indirect=True)
@pytest.mark.parametrize("start", [jog, play])
def test_so_it_does_when_the_connection_is_lost(browser, pendant, url, rig, arm, start):
    def cut():
        """Silence begins when the signs of life that had passed the cable have arrived."""
        cable.cut = True
        lost.append(arm.status.time)
        urlopen(url, timeout=60).close()  # behind them through the pendant
        pendant._opening.result()._lanes["jog"].submit(int).result()  # and its line of jogs,
        rig.other.enable()  # and from there to the controller

    with closing(Cable(urlsplit(url).port)) as cable, pendant_page(browser, cable.url) as page:
        lost = []
        start(page)
        assert assert_brakes_after(arm, cut) - lost[0] <= 1.0  # however long those took


def test_held_jogs_do_not_queue_behind_a_slow_controller(url, rig, arm, monkeypatch):
    """Each would keep the arm going for its 0.2 s, after the page had let go or was lost."""
    jog, obeyed, go_on = {"press": "a", "axes": "joints", "axis": 0, "sense": 1}, [], Event()
    obey = rig.other.jog
    monkeypatch.setattr(rig.other, "jog", lambda c: (obeyed.append(c), go_on.wait(60), obey(c))[2])

    async def hold():
        async with aiohttp.ClientSession() as session, session.ws_connect(url + "socket") as wire:

            async def answer(number):
                while (await wire.receive_json()).get("number") != number:
                    pass

            for number, speed in enumerate([0.01, 0.02, 0.03, 0.04]):
                await wire.send_json([number, "jog", {**jog, "speed": speed}])
                await asyncio.to_thread(wait_until, lambda: obeyed)
            await wire.send_json([4, "take_control", {}])  # which is answered once all are in line
            await answer(4)
            go_on.set()
            await answer(3)

    monkeypatch.setattr("arm_pendant.driving.manual._STALE_JOG", 60)  # however busy the machine
    on_a_thread(hold())
    first, last = (command.velocities[0] for command in filter(None, obeyed))
    assert last == pytest.approx(4 * first)


def test_slow_steps_end_when_the_override_is_lowered_or_the_page_falls_silent(url, arm):
    step = "jog", {"press": "a", "axes": "joints", "axis": 0, "sense": 1, "speed": 0.02, "step": 90}
    moving, lowered = [], []

    def meanwhile():
        moving.append(wait_until(lambda: arm.status.command_velocity[0] > 0))

    ask(url, step, meanwhile, ("override", {"share": 0.5}), lambda: lowered.append(at_rest(arm)))
    assert moving and lowered

    arm.jog(JointJog({"joint_1": 0.01}, step=1.0))
    arm.keep_alive(0.2)
    assert at_rest(arm) and arm.status.command[0] < 0.2
    arm.keep_alive(None)


def at_rest(arm):
    return wait_until(lambda: arm.status.state == "ready")


def test_a_page_too_busy_to_draw_does_not_pause_a_simulation(page, arm):
    load(page, SLOW_PROGRAM)
    page.click("#run")
    wait_until(lambda: arm.status.command_velocity[0] > 0.1)
    thaw, frozen = freeze(page), arm.status.time
    wait_until(lambda: arm.status.time > frozen + 8 and arm.status.command_velocity[0] > 0.1)
    thaw()
    expect(page.locator("#joint-readings output").first).to_have_text(
        re.compile(r"^(\d{3}|[4-9]\d)")
    )


def test_of_two_browsers_one_has_control_and_both_can_stop(browser, page, url, arm):
    with pendant_page(browser, url) as other:
        expect(other.locator("#home")).to_be_disabled()
        play(page)
        expect(other.locator("#state")).to_have_text("moving")
        other.click("#take-control")
        expect(other.locator("#notice")).to_contain_text("stop it first")
        other.click("#stop")
        until(page, lambda: arm.status.state == "ready")
        other.dblclick("#take-control", delay=100)  # Disable comes up under the second click
        expect(other.locator("#home")).to_be_enabled()
        expect(page.locator("#run")).to_be_disabled()
        expect(page.locator("#watching")).to_contain_text("Another browser has control")

        # What a watcher looks at is its own affair.
        for each in (other, page):
            tab(each, "Curves")
        page.select_option("#curve-joint", "joint_5")
        other.select_option("#fault-kind", "block")
        other.click("#inject")
        expect(page.locator("#injected")).to_contain_text("joint_1 is blocked")
        expect(other.locator("#curve-joint")).to_have_value("joint_1")
        assert arm.status.state == "ready"
        page.click("#estop")
        expect(other.locator("#state")).to_have_text("emergency stop")
