"""No work is lost, and saved means equal to the file.

DOCUMENT_ACTIONS lengthens the random test, and DOCUMENT_SEED changes it.
"""

import hashlib
import os
import random
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from arm_pendant import Pendant
from arm_pendant.programs.document import Document
from arm_pendant.store import condition_of, in_the_way
from support.pendant import VIEW, Cable, button, field, pendant_page, tab, until, upload


class Desk:
    """A pendant that can be started anew, and a person at its text."""

    def __init__(self, browser, arm, folder):
        self._arm, self.folder, self._stack = arm, folder, ExitStack()
        self.pendant = Pendant(arm, port=0, programs=folder)
        self._stack.callback(lambda: self.pendant.close())
        self.page = self._stack.enter_context(pendant_page(browser, self.pendant.url, without=VIEW))
        self.close = self._stack.close
        self.look()

    def look(self):
        tab(self.page, "Program")
        button(self.page, "Text").click()
        expect(self.page.locator(".cm-content")).to_be_visible()
        self.settle()

    def settle(self):
        expect(self.page.locator("#document")).to_have_attribute("aria-busy", "false")

    def reload(self):
        self.page.reload()
        self.look()

    def restart(self):
        self.pendant.close()
        self.pendant = Pendant(self._arm, port=0, programs=self.folder)
        self.page.goto(self.pendant.url)
        self.look()

    @property
    def text(self):
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    @property
    def name(self):
        return self.page.inner_text("#program-name")

    def shows(self, text):
        until(self.page, lambda: self.text == text)

    def says(self, condition):
        expect(self.page.locator("#condition")).to_have_text(condition)

    def type(self, text):
        self.page.locator(".cm-content").focus()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.insert_text(text)

    def save_as(self, name):
        self.page.select_option("#file", "save-as")
        field(self.page, "File name").fill(name)
        self.page.keyboard.press("Enter")

    def answer(self, choice):
        self.page.locator("#question").get_by_role("button", name=choice, exact=True).click()


@pytest.fixture
def desk(browser, arm, folder):
    with closing(Desk(browser, arm, folder)) as desk:
        yield desk


def test_the_life_of_a_document(desk, folder):
    page, blank = desk.page, desk.text
    desk.type("  - wait: 1\n")
    desk.save_as("<b>mine")
    desk.says("saved")
    saved, file = desk.text, folder / "<b>mine.yaml"
    assert file.read_text() == saved and desk.name == file.name
    with page.expect_download() as download:
        page.select_option("#file", "download")
    assert download.value.path().read_text() == saved

    page.click("#undo")
    desk.says("unsaved")
    desk.restart()
    desk.says("recovered, unsaved")
    assert (desk.text, desk.name) == (blank, file.name)
    page.select_option("#file", "save")  # over its own file, with no question
    desk.says("saved")
    assert file.read_text() == blank

    desk.type("# undone\n")
    desk.settle()
    page.keyboard.press("Control+z")
    desk.says("saved")
    desk.restart()
    desk.says("saved")
    assert (desk.text, desk.name) == (blank, file.name)

    desk.type("  - wait: 1\n  - wiat: 2\n")
    expect(page.locator(".cm-lint-marker-error")).to_have_count(1)
    expect(page.locator(".cm-lintRange-error").first).to_contain_text("-")
    expect(page.locator("#progress")).to_contain_text("Line 7: step 2, wiat: unknown key")
    expect(page.locator("#run")).to_be_disabled()
    typed = desk.text
    for replace in [
        lambda: page.select_option("#file", "new"),
        lambda: upload(page, "steps: []"),
        lambda: (tab(page, "Jog"), page.click("#demo")),
    ]:
        replace()
        expect(page.locator("#question")).to_contain_text("has changes that are not saved")
        desk.answer("Cancel")
    desk.restart()
    assert desk.text == typed

    file.write_text("steps: []  # by another hand\n")
    page.select_option("#file", "save")
    expect(page.locator("#question")).to_contain_text("changed by something else")
    desk.answer("Replace")
    desk.says("saved")
    file.unlink()
    desk.says("unsaved")
    desk.restart()
    assert desk.text == typed


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_counts_as_saved(tmp_path, encoding):
    text, path = "# 90 °\r\nsteps: [wait: 1]\r\n", tmp_path / "job.yaml"
    path.write_bytes(text.encode(encoding))
    assert condition_of(text, path, None) == "saved" and not in_the_way(path, True, text)


def test_a_burst_of_typing_is_one_step_to_undo():
    texts = ["steps: []\n" + "#" * count for count in range(1, 121)]
    document = Document("job", "steps: []\n", None, None)
    document.change("steps: [{wait: 1}]\n")
    for text in texts:
        document.change(text, burst="one")
    document.undo()
    assert document.text == "steps: [{wait: 1}]\n" and document.can_undo


def test_typing_that_has_not_got_through_outlasts_a_reload(browser, url):
    with closing(Cable(urlsplit(url).port)) as cable:
        with pendant_page(browser, cable.url, without=VIEW) as page:
            tab(page, "Program")
            button(page, "Text").click()
            page.locator(".cm-content").click()
            cable.cut = True
            page.keyboard.press("Control+End")
            page.keyboard.type("# kept")
            with page.expect_navigation():  # as it reloads itself
                cable.hang_up()
                cable.cut = False
            tab(page, "Program")
            expect(page.locator("#document")).to_have_attribute("aria-busy", "false")
        with pendant_page(browser, url, without=VIEW) as page:
            tab(page, "Program")
            button(page, "Text").click()
            expect(page.locator(".cm-content")).to_contain_text("# kept")


def test_a_released_draft_is_recovered_and_two_pendants_keep_their_own(browser, arm, folder):
    folder.mkdir()
    text = "format: 1\nsteps: [{wait: 7}]\n"
    (folder / f".unsaved-{hashlib.sha256(b'industrial6').hexdigest()[:12]}.yaml").write_text(text)
    with (
        closing(Desk(browser, arm, folder)) as first,
        closing(Desk(browser, arm, folder)) as second,
    ):
        assert (first.text, first.name) == (text, "recovered") and second.name == "untitled"
        for desk, words in ((first, "# first"), (second, "# second")):
            desk.type(words)
            desk.settle()
        first.restart()
        assert first.text == text + "# first"


def test_no_random_session_loses_an_edit_or_calls_a_changed_program_saved(desk, folder):
    chance, page = random.Random(int(os.environ.get("DOCUMENT_SEED", 0))), desk.page
    # What a person would expect:
    blank = text = desk.text
    name, past, future, files = "untitled", [], [], {}

    def is_unsaved():
        return text != files.get(name, blank if name == "untitled" else None)

    def changed_to(new):
        nonlocal text, future
        past.append(text)
        text, future = new, []

    actions = "type type teach undo undo redo save save_as open open new reload restart meddle"
    for count in range(int(os.environ.get("DOCUMENT_ACTIONS", 40))):
        action = chance.choice(actions.split())
        if action == "type":
            typed = chance.choice([f"# note {count}\n", f"  - wait: {count}\n"])
            desk.type(typed)
            changed_to(text + typed)
            if chance.random() < 0.2:
                desk.reload()  # at once
        elif action == "teach":
            tab(page, "Jog")
            page.click("#teach-here")
            desk.look()
            until(page, lambda old=text: desk.text.count("xyz") == old.count("xyz") + 1)
            assert set(text.splitlines()) <= set(desk.text.splitlines())
            changed_to(desk.text)
        elif action == "undo" and past:
            page.click("#undo")
            until(page, lambda old=text: desk.text != old)
            future.append(text)
            while (text := past.pop()) != desk.text:  # quick typing is undone as one
                pass
        elif action == "redo" and future:
            page.click("#redo")
            past.append(text)
            text = future.pop()
        elif action == "save_as" or (action == "save" and name in files):
            new = name if action == "save" else f"{chance.choice('abc')}.yaml"
            desk.save_as(new)
            expect(field(page, "File name")).to_have_count(0)
            if page.locator("#question").count():
                desk.answer("Replace")
            else:
                assert new == name or new not in files
            name, files[new] = new, text
        elif action == "new" or (action == "open" and files):
            page.select_option("#file", action)
            new = "untitled" if action == "new" else chance.choice(sorted(files))
            if action == "open":
                desk.answer(f"Open {new}")
            choice = chance.choice(["Cancel", "Discard"]) if is_unsaved() else None
            if choice:
                desk.answer(choice)
            if choice != "Cancel":
                name, text, past, future = new, files.get(new, blank), [], []
                expect(page.locator("#undo:disabled, #redo:disabled")).to_have_count(2)
        elif action == "meddle" and name in files:
            files[name] += f"# by another hand {count}\n"
            (folder / name).write_text(files[name])
        elif action == "reload":
            desk.reload()
        elif action == "restart":
            desk.restart()
            past, future = [], []
        desk.settle()
        desk.shows(text)
        expect(page.locator("#program-name")).to_have_text(name)
        label = page.locator("#condition")
        expect(label).to_have_class(
            "unsaved" if is_unsaved() else "saved" if name in files else "untouched"
        )
        assert {path.name: path.read_text() for path in folder.glob("[!.]*")} == files
