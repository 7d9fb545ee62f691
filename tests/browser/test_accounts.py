from playwright.sync_api import expect

from tests.support.browsing import inspect, sign_in
from tests.support.factories import PASSWORD, make_benchmark, make_team
from tests.support.servers import free_port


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


def test_reloading_makes_no_second_link_and_an_unused_team_is_deleted(page, live_server):
    team, owner = make_team("Kiln")
    sign_in(page, live_server.url, owner.email)
    page.goto(f"{live_server.url}/teams/{team.pk}/")
    page.get_by_role("button", name="Make an invitation link").click()
    page.get_by_text("Send this link now").wait_for()
    page.reload()
    page.get_by_text("was already made").wait_for()
    assert team.invitations.count() == 1
    page.get_by_text("Delete this team").click()
    inspect(page, "team-reloaded")
    page.get_by_role("button", name="Delete the team").click()
    page.get_by_role("link", name="Change password").click()
    page.get_by_label("Also revoke").wait_for()
    inspect(page, "change-password")
    assert not owner.memberships.exists()


def test_an_unsent_email_can_be_sent_again(page, live_server, settings):
    settings.CLAIMBOARD_SENDS_MAIL = True
    working = settings.EMAIL_BACKEND
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    page.goto(f"{live_server.url}/accounts/password/reset/")
    page.fill("[name=email]", "ada@example.org")
    page.keyboard.press("Enter")
    page.get_by_text("is not sent yet").wait_for()
    inspect(page, "mail-waiting")
    settings.EMAIL_BACKEND = working
    page.get_by_role("button", name="Send it again").click()
    assert "ada@example.org" in page.get_by_text("An email was sent").inner_text()
