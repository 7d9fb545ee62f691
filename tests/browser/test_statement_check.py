import pytest
from playwright.sync_api import expect

from judging.models.statements import StatementLabel
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_user
from tests.support.site import Site
from tests.support.statement_checks import (
    QUOTE,
    WRONG,
    check_url,
    entry_with_an_error,
    wrong_statement,
)


@pytest.mark.django_db(transaction=True)
def test_from_a_folder_of_sources_to_a_false_statement_in_its_book(
    page, live_server, benchmark, tmp_path
):
    entry = entry_with_an_error(benchmark)
    (shop := tmp_path / "shop").mkdir()
    (shop / "fees.py").write_text(QUOTE)
    (shop / "kiln.md").write_text("Fired on Mondays.")
    digest = Site(tmp_path).run("pack_sources", "shop").stdout.split()[-1]

    sign_in(page, live_server.url, make_user(role="maintainer", benchmark=benchmark).email)
    page.goto(f"{live_server.url}/b/pottery/manage/precision/")
    page.get_by_label("Packed sources").set_input_files(tmp_path / "sources.jsonl.gz")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_text(f"Digest {digest}")).to_be_visible()
    page.get_by_role("button", name="See the estimate").click()
    inspect(page, "precision-estimate")
    page.get_by_role("button", name="Turn precision on").click()
    expect(page.locator("#progress")).to_contain_text("0 of 9 statements")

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

    page.goto(f"{live_server.url}/review/submissions/{entry.pk}/")
    page.get_by_role("link", name="See it in the book").click()
    expect(page.locator("article mark")).to_have_text([WRONG])
    beside = page.get_by_label("False statements")
    expect(beside.locator("blockquote")).to_have_text(f"{QUOTE} fees.py")
    expect(beside).to_contain_text("It is 12.")
    inspect(page, "false-statement")

    page.goto(f"{live_server.url}/review/statements/{statement.pk}/?q=Mondays")
    page.locator("#book").get_by_role("button", name="Quote this").click()
    expect(page.get_by_label("Quote from the sources")).to_have_value("Fired on Mondays.")
    inspect(page, "statement-ruling")
    page.keyboard.type("3Another fee.")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert wrong_statement(entry).ruled_value == "unknown"
