"""The Servo tab shows all that counts, and nothing counts that it does not show."""

from playwright.sync_api import expect

from support.pendant import VIEW, button, enter, pendant_page, tab
from support.processes import START_TIMEOUT


def test_a_wrong_entry_goes_with_its_field_and_a_drafts_own_figure_is_listed(browser, url):
    with pendant_page(browser, url, without=VIEW) as page:
        tab(page, "Servo")
        page.get_by_label("Loop of the draft").select_option(label="PID loop")
        enter(page, "ki, 1/s²", "0")
        enter(page, "kp, 1/s", "0.1")
        expect(page.locator("#figures")).to_contain_text(
            "where it ends", timeout=1000 * START_TIMEOUT
        )
        enter(page, "kp, 1/s", "much")
        expect(button(page, "Apply")).to_be_disabled()
        button(page, "Switches").click()
        expect(button(page, "Apply")).to_be_enabled()
