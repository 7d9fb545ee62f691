import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs
from tests.support.browsing import WIDE

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = needs.program("chromium", "chromium-browser", "google-chrome")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    # Playwright keeps an event loop in this thread, which Django would take for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)
    del os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"]


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error or blocked resource."""
    context = browser.new_context(viewport=WIDE)
    context.set_default_timeout(60_000)
    page = context.new_page()
    errors = []

    def note(message):
        # A refused form is answered with a 4xx, which Chromium also logs.
        is_refusal = "status of 4" in message.text and "/static/" not in message.location["url"]
        if message.type == "error" and not is_refusal:
            errors.append(message.text)

    page.on("console", note)
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    context.close()
    assert errors == []
