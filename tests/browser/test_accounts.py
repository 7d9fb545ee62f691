from playwright.sync_api import expect

from tests.support.browsing import inspect, sign_in
from tests.support.factories import PASSWORD, make_benchmark


def sign_up(page, email):
    page.fill("[name=email]", email)
    page.fill("[name=password1]", PASSWORD)
    page.get_by_role("button", name="Sign up").click()


def test_a_founder_invites_a_colleague_and_makes_a_token(page, live_server):
    make_benchmark()
    page.goto(f"{live_server.url}/accounts/login/")
    inspect(page, "sign-in")
    page.get_by_role("link", name="Sign up").click()
    inspect(page, "sign-up")
    sign_up(page, "founder@example.org")
    page.get_by_label("Team name").fill("Slipware")
    page.get_by_role("button", name="Make a team").click()
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.locator(".note pre").inner_text()
    inspect(page, "team")

    page.context.clear_cookies()
    page.goto(link)
    inspect(page, "invitation")
    page.get_by_role("link", name="Sign up to join").click()
    sign_up(page, "colleague@example.org")
    page.get_by_role("button", name="Join as colleague@example.org").click()
    expect(page.get_by_role("row")).to_contain_text(["founder@", "colleague@"])

    sign_in(page, live_server.url, "founder@example.org")
    page.get_by_label("What the token is for").fill("nightly")
    page.get_by_role("button", name="Make a token").click()
    expect(page.locator(".note pre")).to_contain_text("CLAIMBOARD_TOKEN=cb_")
    inspect(page, "account")
    page.get_by_role("link", name="Change password").click()
    inspect(page, "change-password")
