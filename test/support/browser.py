"""Headless Chromium, which keeps to this machine."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from support.processes import START_TIMEOUT, require_tool

_PATIENCE = 90_000  # ms. On busy cores, one frame with no graphics card can take half a minute.
FLAGS = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--enable-unsafe-swiftshader",  # WebGL with no graphics card
    "--disable-gpu-compositing",  # or the whole page is drawn through that slow stand-in too
    "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium():
    expect.set_options(timeout=_PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=require_tool("chromium"), args=FLAGS)
        yield browser
        browser.close()


@contextmanager
def visit(browser, url, width=1366, height=768, without=None, **options):
    """A page that must raise no error in its scripts. It cannot fetch what matches `without`."""
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        context.set_default_timeout(_PATIENCE)
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        if without:
            page.route(without, lambda route: route.abort())
        page.goto(url, timeout=1000 * START_TIMEOUT)
        yield page
        assert not errors
