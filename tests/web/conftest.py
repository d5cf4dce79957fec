import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.page import serving

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
FIREFOX = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "ui.prefersReducedMotion": 1,
}
PATIENCE_MS = 60_000  # machines are loaded


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page")) as served:
        served.rest()
        yield served


@pytest.fixture
def served(running):
    """One daemon for all tests, each of which finds it as it started."""
    with running.restoring():
        yield running


@pytest.fixture(scope="package")
def browser():
    """Chromium, or with PAGE_BROWSER=firefox the system's Firefox; see docs/web.md."""
    firefox = os.environ.get("PAGE_BROWSER") == "firefox"
    names = ("firefox", "firefox-esr") if firefox else ("chromium", "chromium-browser")
    if not (path := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip(f"needs {names[0]} on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=QUIET.split())


@pytest.fixture
def page(browser):
    """A tab in which any script error fails the test."""
    errors = []
    with browser.new_context(ignore_https_errors=True, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: errors.append(error.error.stack))
        yield context.new_page()
    assert not [it for it in errors if re.match(r"\w*Error", it)]  # Firefox adds refused requests


@pytest.fixture
def tab(served, page):
    """Shows the tab of that name, and returns its contents."""

    def show(name):
        if page.url == "about:blank":
            page.goto(f"{served.link}#{name.lower()}")
            expect(page.get_by_role("heading", name="Simulation")).to_be_visible()
        link = page.get_by_role("link", name=name, exact=True)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        return page.get_by_role("main")

    return show


@pytest.fixture
def finger(browser, page):
    """Makes the page a phone's. `finger(*points)` touches the first and slides on."""
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be sent real touches")
    page.set_viewport_size({"width": 390, "height": 700})
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def send(kind, *points):
        touches = [{"x": x, "y": y} for x, y in points]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    def slide(first, *rest):
        send("touchStart", first)
        for (x0, y0), (x1, y1) in zip((first, *rest), rest, strict=False):
            for step in range(1, 7):
                send("touchMove", (x0 + (x1 - x0) * step / 6, y0 + (y1 - y0) * step / 6))
        send("touchEnd")

    return slide
