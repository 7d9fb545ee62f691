"""Steps that browser tests share."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe

from tests.support.factories import PASSWORD

WIDE = {"width": 1280, "height": 900}
PHONE = {"width": 390, "height": 844}


def sign_in(page, site_url, email):
    page.context.clear_cookies()
    page.goto(f"{site_url}/accounts/login/")
    page.fill("[name=login]", email)
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url(lambda url: "/accounts/login/" not in url)


def inspect(page, name):
    """Assert that the page is accessible and fits a phone; with SCREENSHOTS set, save it."""
    violations = Axe().run(page).response["violations"]
    serious = [v for v in violations if v["impact"] in ("serious", "critical")]
    assert [(v["id"], [node["html"] for node in v["nodes"][:3]]) for v in serious] == []
    _save(page, f"{name}-light")
    page.emulate_media(color_scheme="dark")
    _save(page, f"{name}-dark")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(PHONE)
    _save(page, f"{name}-phone")
    overflow = "document.documentElement.scrollWidth - window.innerWidth"
    for _ in range(20):  # plots shrink a moment after the window does
        if page.evaluate(overflow) <= 0:
            break
        page.wait_for_timeout(100)
    assert page.evaluate(overflow) <= 0, f"{name} is wider than a phone"
    page.set_viewport_size(WIDE)


def _save(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.wait_for_timeout(400)
        page.screenshot(path=Path(folder) / f"{name}.png", full_page=True)
