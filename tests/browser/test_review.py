import re

import pytest
from playwright.sync_api import expect

from judging.models import Ruling
from leaderboard.models import Entry
from tests.support.browsing import inspect, sign_in
from tests.support.factories import client_for, drain, make_benchmark, make_user
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider_votes import literal
from tests.support.reviewing import ASIDE
from tests.support.uploading import upload

pytestmark = pytest.mark.django_db(transaction=True)


def long_book(run):
    """Its quotes lie far below the first screen."""
    filler = "".join(f"Shelf {run}-{n} holds {n * run} **plain** bowls.\n\n" for n in range(60))
    return f"{filler}{book_quoting('K-1', 'K-2')}\n{ASIDE}\n\nWritten by quillon-agent.\n"


def wavering(cell):
    """One pass in three has doubts about K-2 in the first book."""
    is_doubtful = cell.code == "K-2" and "Shelf 1-" in cell.book and cell.answered == 0
    return "partial" if is_doubtful else literal(cell)


def press_and_move_on(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_submission_is_approved_reviewed_by_keyboard_appealed_and_published(
    page, live_server, provider
):
    benchmark = make_benchmark(run_count=2)
    provider.vote = wavering
    make_llm_judge(provider, official_for=benchmark, passes=3, concurrency=1)
    maintainer = make_user(role="maintainer", benchmark=benchmark)
    reviewer = make_user(role="reviewer", benchmark=benchmark)
    member = make_user(team="Heronry")
    books = {f"run{run}.md": long_book(run).encode() for run in (1, 2)}
    upload(client_for(member), books, system_name="Quillon Agent")
    drain()
    entry = Entry.objects.get()
    dashboard = f"{live_server.url}/b/pottery/review/"

    sign_in(page, live_server.url, maintainer.email)
    page.goto(dashboard)
    expect(page.get_by_text("Estimated for 36 requests")).to_be_visible()
    inspect(page, "review-dashboard")
    assert provider.requests == []
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("0 of 12 cells")).to_be_visible()
    drain()

    sign_in(page, live_server.url, reviewer.email)
    page.goto(f"{dashboard}queue/")
    inspect(page, "review-queue")
    page.get_by_role("link", name="Start reviewing").press("Enter")
    expect(page.locator(".cell-head")).to_contain_text("split votes")
    expect(page.locator("#book mark")).to_be_in_viewport()
    expect(page.locator("#book")).to_contain_text("Written by [masked].")
    expect(page.locator(".reasoning li")).to_have_count(3)
    inspect(page, "review-cell")

    # Keys typed into a field rule on nothing, and a match may run across Markdown marks.
    page.keyboard.type("/holds 3 plain bowls")
    expect(page.locator("#book-place")).to_have_text("Match 1 of 1")
    expect(page.get_by_text("Shelf 1-3 holds")).to_be_in_viewport()
    page.keyboard.press("Escape")
    page.keyboard.type("rOnly 1 of 2 units is named.\n")
    press_and_move_on(page, "2")
    expect(page.get_by_text("Ruled partial: K-2")).to_be_visible()
    skipped = page.title()
    press_and_move_on(page, "s")
    press_and_move_on(page, "b")
    assert page.title() == skipped
    for _ in range(3):
        expect(page.locator(".cell-head")).to_contain_text("sampled")
        press_and_move_on(page, "c")
    expect(page.get_by_text("The queue is empty.")).to_be_visible()

    sign_in(page, live_server.url, member.email)
    page.goto(f"{live_server.url}/submissions/{entry.pk}/")
    page.get_by_role("link", name="Appeal a cell").click()
    page.get_by_role("link", name="Appeal K-6 in run 2").click()
    page.locator("#book").get_by_text(ASIDE).select_text()
    page.get_by_role("button", name="Use the selected text").click()
    page.keyboard.type("Quillon says it in other words.")
    inspect(page, "review-appeal")
    page.get_by_role("button", name="Send the appeal").click()
    expect(page.locator("#appeals")).to_contain_text("waiting for a reviewer")

    sign_in(page, live_server.url, reviewer.email)
    page.goto(dashboard)
    page.get_by_role("link", name="Start reviewing").press("Enter")
    expect(page.get_by_text("[masked] says it in other words.")).to_be_visible()
    expect(page.locator("#book mark")).to_have_text(ASIDE)
    page.keyboard.type("1Yes, that passage states it.")
    press_and_move_on(page, "Enter")

    sign_in(page, live_server.url, maintainer.email)
    page.goto(dashboard)
    page.get_by_role("link", name=entry.reference).click()
    expect(page.get_by_role("heading", name="Flags")).to_be_visible()
    assert not re.search("quillon|heronry", page.content(), re.IGNORECASE)
    page.get_by_role("button", name="Close review").click()
    expect(page.locator(".facts")).to_contain_text("Heronry")
    inspect(page, "review-submission")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_text("Published.", exact=True)).to_be_visible()

    sign_in(page, live_server.url, member.email)
    page.goto(f"{live_server.url}/submissions/{entry.pk}/")
    expect(page.locator("#appeals")).to_contain_text(
        re.compile("accepted.*that passage", re.DOTALL)
    )
    page.context.clear_cookies()
    page.goto(f"{live_server.url}/b/pottery/")
    expect(page.get_by_role("row").filter(has_text="Quillon Agent").first).to_contain_text("33.3")
    score = entry.scores.get(basis="reviewed", board__is_official=True)
    assert (score.run_recalls, score.raised, score.lowered) == ([1 / 6, 3 / 6], 1, 1)
    assert list(Ruling.objects.order_by("pk").values_list("value", "reason")) == [
        ("partial", "Only 1 of 2 units is named."),
        *[("correct", "The book states the claim.")] * 3,
        ("correct", "Yes, that passage states it."),
    ]
