"""The two stops, under real fingers, in any window, and when they cannot get through."""

import shutil
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support.controller import slow_move
from support.pendant import Cable, pendant_page, press, tab, until
from support.processes import ROOT, wait_until

LAPTOPS = [(1920, 1080), (1366, 650), (901, 600)]
HANDHELDS = [(820, 1180), (844, 390), (701, 500), (390, 844), (320, 480)]


class Glass:
    """A touch screen, through the browser's own input pipeline."""

    def __init__(self, page):
        self._page, self._fingers = page, []
        self._session = page.context.new_cdp_session(page)

    def touch(self, part):
        part = self._page.locator(part).first
        part.scroll_into_view_if_needed()
        box = part.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self._fingers.append({"x": x, "y": y, "id": len(self._fingers)})
        self._send("touchStart")

    def slide(self, pixels):
        for _ in range(4):
            self._fingers[-1]["y"] += pixels / 4
            self._send("touchMove")

    def rest(self):
        """For long enough that lifting is no flick, which would leave a panel scrolling."""
        self._page.wait_for_timeout(150)

    def lift(self):
        self._fingers = []
        self._send("touchEnd")

    def _send(self, kind):
        self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": self._fingers})


def is_on_top(page, part):
    """Wholly in the window, with nothing over its middle or its corners."""
    return page.locator(part).evaluate("""element => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const across = [left + 4, (left + right) / 2, right - 4], down = [top + 4, bottom - 4];
        const hit = (x, y) => element.contains(document.elementFromPoint(x, y));
        return across.every(x => down.every(y => hit(x, y)));
    }""")


def stop_by_touch(page, arm, glass, other=None, slide=0):
    """While another finger is on `other`."""
    if other:
        glass.touch(other)
        glass.slide(slide)
    glass.touch("#estop")
    until(page, lambda: arm.status.state == "emergency stop")  # with the finger still down
    glass.slide(20)
    if other:
        glass.rest()
    glass.lift()
    expect(page.locator("#stops")).to_have_attribute("aria-busy", "false")
    expect(page.locator("#fault")).to_be_visible()


def recover_by_touch(page):
    assert all(is_on_top(page, part) for part in ("#estop", "#stop", "#fault p"))
    page.tap("#recover")
    expect(page.locator("#state")).to_have_text("ready")


@pytest.mark.parametrize("sizes", [LAPTOPS, HANDHELDS], ids=["laptops", "handhelds"])
def test_emergency_stop_acts_on_the_first_touch_whatever_other_fingers_do(
    browser, url, arm, sizes, tmp_path
):
    shutil.copy(ROOT / "test/data/runs-format-1.db", tmp_path / "runs.db")
    with pendant_page(browser, url, has_touch=True, is_mobile=sizes is HANDHELDS) as page:
        glass = Glass(page)
        for width, height in sizes:
            page.set_viewport_size({"width": width, "height": height})
            stop_by_touch(page, arm, glass)
            tab(page, "Runs")
            page.tap("#show-runs")
            expect(page.locator("#report")).to_be_visible()
            recover_by_touch(page)
            page.tap("#close-report")
            tab(page, "Jog")
            stop_by_touch(page, arm, glass, "#joint-keys span", -40)  # which scrolls the panel
            recover_by_touch(page)
        for other in "#stage canvas", "#joint-keys button":  # these act alike at any size
            stop_by_touch(page, arm, glass, other)
            recover_by_touch(page)


def test_the_keyboard_presses_them_too(page, arm):
    page.focus("#estop")
    page.keyboard.press("Space")
    until(page, lambda: arm.status.state == "emergency stop")


@pytest.mark.parametrize("ending", ["mended", "closed"])
def test_a_stop_that_cannot_get_through_says_so_and_is_not_dropped(browser, url, arm, ending):
    with closing(Cable(urlsplit(url).port)) as cable, pendant_page(browser, cable.url) as page:
        slow_move(arm)
        expect(page.locator("#state")).to_have_text("moving")
        cable.cut = True
        expect(page.locator("#fault")).to_contain_text("stops cannot get through")
        expect(page.locator("#state")).to_have_text("no connection")
        page.click("#estop")
        expect(page.locator("#fault")).to_contain_text("emergency stop has not reached the arm")
        assert arm.status.state != "emergency stop"
        if ending == "closed":
            cable.hang_up()
        cable.cut = False
        until(page, lambda: arm.status.state == "emergency stop")
        expect(page.locator("#state")).to_have_text("emergency stop")


def test_a_jog_obeys_the_override(page, arm):
    arm.set_override(0.1)
    page.fill("#jog-speed", "100")
    press(page, "joint_1 +")
    wanted = 0.1 * 0.3 * arm.model.max_velocity[0]
    wait_until(lambda: arm.status.command_velocity[0] == pytest.approx(wanted, rel=1e-3))
    assert arm.status.command_velocity[0] <= 1.001 * wanted
    arm.set_override(0.0)
    expect(page.locator("#notice")).to_contain_text("override is 0 %")
    until(page, lambda: arm.status.state == "ready")
    page.mouse.up()
