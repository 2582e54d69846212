"""The same few actions from a script and from the pendant. None waits for its effect."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from playwright.sync_api import expect

from arm_controller import RefusedError
from arm_description.errors import ArmError
from arm_motion import JointJog
from arm_motion.programs import parse_program
from support.pendant import button, press, tab, upload


class ByScript:
    def __init__(self, rig):
        self._rig, self._arm, self._threads = rig, rig.other, ThreadPoolExecutor()
        self._pending = []

    def stop(self):
        self._pending.append(self._threads.submit(self._arm.stop))

    def estop(self):
        self._pending.append(self._threads.submit(self._arm.estop))

    def recover(self):
        def then_enable():
            with suppress(ArmError):
                answer()
            with suppress(ArmError):
                self._arm.enable()

        answer = self._rig.ask_for_reset()
        self._pending.append(self._threads.submit(then_enable))

    def loop(self, text):
        self._job = self._arm.run(parse_program(text), cycles=0, wait=False)

    def refusal_of_a_jog(self):
        try:
            self._arm.jog(JointJog({"joint_2": 0.1}))
        except RefusedError as error:
            return str(error)
        return ""

    def leave(self):
        self._job.cancel()

    def finish(self):
        """Wait until all has been answered."""
        for each in self._pending:
            each.result(60)


class ByHand:
    def __init__(self, page):
        self._page = page

    def stop(self):
        self._page.click("#stop")

    def estop(self):
        self._page.click("#estop")

    def recover(self):
        self._page.click("#recover")

    def loop(self, text):
        tab(self._page, "Program")
        unsaved = "unsaved" in self._page.inner_text("#condition")
        upload(self._page, text, "loop.yaml")
        if unsaved:
            button(self._page, "Discard").click()
        expect(self._page.locator("#program-name")).to_contain_text("loop")
        self._page.check("#loop")
        self._page.click("#run")

    def refusal_of_a_jog(self):
        tab(self._page, "Jog")
        press(self._page, "joint_2 +")
        expect(self._page.locator("#notice.bad")).to_be_visible()
        self._page.mouse.up()
        return self._page.inner_text("#notice")

    def leave(self):
        self._page.close()

    def finish(self):
        expect(self._page.locator("#stops")).not_to_have_attribute("aria-busy", "true")
