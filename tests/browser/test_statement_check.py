import pytest
from playwright.sync_api import expect

from judging.models.statements import StatementLabel
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_user
from tests.support.statement_checks import (
    QUOTE,
    check_url,
    entry_with_an_error,
    turn_on,
    wrong_statement,
)


@pytest.mark.django_db(transaction=True)
def test_a_reviewer_searches_quotes_and_answers_by_keyboard_or_mouse(page, live_server, benchmark):
    entry = entry_with_an_error(benchmark)
    turn_on(benchmark)
    sign_in(page, live_server.url, make_user(role="reviewer", benchmark=benchmark).email)
    statement = wrong_statement(entry)
    url = live_server.url + check_url(statement)
    page.goto(url)
    inspect(page, "statement-check")
    page.get_by_label("Reason").fill("It is 12.")
    page.keyboard.press("Escape")
    page.keyboard.type("/COURIER_FEE euros\n")
    expect(page.locator("#book")).to_be_focused()
    page.keyboard.press("2")
    expect(page.locator("#choice-hint")).to_contain_text("shows it is false")
    with page.expect_navigation():
        page.keyboard.press("5")
    label = StatementLabel.objects.get()
    assert (label.value, label.quotes[0]["quote"], label.reason) == ("false", QUOTE, "It is 12.")

    page.goto(f"{live_server.url}/review/statements/{statement.pk}/?q=Mondays")
    page.locator("#book").get_by_role("button", name="Quote this").click()
    expect(page.get_by_label("Quote from the sources")).to_have_value("Fired on Mondays.")
    inspect(page, "statement-ruling")
    page.keyboard.type("3Another fee.")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert wrong_statement(entry).ruled_value == "unknown"
