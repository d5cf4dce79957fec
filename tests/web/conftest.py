import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.page import serving

QUIET = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
PATIENCE_MS = 60_000  # machines are loaded


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("page")) as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def page(browser):
    """A tab in which any script error fails the test."""
    errors = []
    with browser.new_context(ignore_https_errors=True, reduced_motion="reduce") as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error.stack))
        yield page
    assert not errors
