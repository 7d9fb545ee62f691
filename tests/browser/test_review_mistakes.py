"""What a hurried reviewer and maintainer do, where it takes a browser to see it."""

import pytest
from playwright.sync_api import expect

from judging import jobs
from judging.models import Job, Ruling
from judging.models.calibration import Label
from leaderboard import labelling
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from tests.support.browsing import inspect, sign_in
from tests.support.factories import drain, make_benchmark, make_entry, make_team, make_user
from tests.support.llm import make_llm_judge
from tests.support.reviewing import ASIDE, books_with_an_aside, cell_of, cell_url

pytestmark = pytest.mark.django_db(transaction=True)


def test_pages_follow_the_judging_and_keep_what_is_typed(page, live_server, provider):
    benchmark = make_benchmark(run_count=1)
    make_llm_judge(provider, official_for=benchmark, passes=1)
    team, _ = make_team()
    entry = make_entry(benchmark, team=team)
    drain()
    sign_in(page, live_server.url, make_user(role="maintainer", team=team).email)
    page.clock.install()

    def soon(text):
        page.clock.fast_forward(20_000)
        expect(page.get_by_text(text).first).to_be_visible()

    page.goto(f"{live_server.url}/b/pottery/review/")
    page.get_by_role("button", name="Approve").click()
    expect(page.get_by_text("0 of 6 cells")).to_be_visible()
    jobs.pause(job := Job.objects.get(state="running"), "The cap is reached.")
    soon("The cap is reached.")
    expect(page.get_by_text("0 of 6 cells")).to_be_hidden()

    teams_page = page.context.new_page()
    teams_page.goto(f"{live_server.url}/submissions/{entry.pk}/")
    teams_page.get_by_text("Withdraw this submission").click()
    teams_page.locator("details[open] [name=reason]").fill("Not sure yet")
    page.goto(f"{live_server.url}/review/submissions/{entry.pk}/")
    page.get_by_text("Reject", exact=True).first.click()
    page.get_by_label("Why reject it?").fill("Two runs are the same.")
    jobs.resume(job, actor=None)
    drain()
    soon("Close review")
    expect(page.get_by_label("Why reject it?")).to_have_value("Two runs are the same.")
    expect(teams_page.get_by_text("There is more to show.")).to_be_visible()
    expect(teams_page.locator("details[open] [name=reason]")).to_have_value("Not sure yet")
    teams_page.close()

    # An expired form comes back filled in. If the form is gone, the text can still be copied.
    page.context.clear_cookies(name="csrftoken")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator("details[open] #refused-form")).to_contain_text("The form had expired")
    expect(page.get_by_label("Why reject it?")).to_have_value("Two runs are the same.")
    inspect(page, "review-refused")
    Entry.objects.update(state="withdrawn")
    page.get_by_role("button", name="Reject").click()
    expect(page.locator("#refused-form")).to_contain_text("already withdrawn")
    expect(page.get_by_text("Two runs are the same.", exact=True)).to_be_visible()


def test_what_was_abandoned_is_not_saved(page, live_server):
    benchmark = make_benchmark(run_count=1)
    team, _ = make_team()
    entry = make_entry(benchmark, books_with_an_aside(1), team=team)
    drain()
    cell = cell_of(entry, "K-6")
    sign_in(page, live_server.url, make_user(role="maintainer", team=team).email)

    page.goto(f"{live_server.url}/submissions/{entry.pk}/appeal/?cell={cell.pk}")
    use = page.get_by_role("button", name="Use the selected text")
    page.locator("#book h1, #book h2").first.select_text()
    expect(use).to_be_enabled()
    page.get_by_label("Passage").click()
    expect(use).to_be_disabled()
    page.get_by_label("Passage").fill(ASIDE)
    page.get_by_label("Why it meets").fill("It is there.")
    page.get_by_role("button", name="Send the appeal").click()
    expect(page.get_by_role("link", name="Correct it")).to_be_visible()

    page.goto(live_server.url + cell_url(cell))
    page.keyboard.press("1")
    expect(page.get_by_text("Type why it is correct.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".chosen")).to_have_count(0)
    page.keyboard.type("rOnly half of it.\n")
    with page.expect_navigation():
        page.keyboard.press("2")
    assert list(Ruling.objects.values_list("value", "reason")) == [("partial", "Only half of it.")]

    page.get_by_role("link", name="Change it").click()
    page.get_by_role("link", name="Redact a reason").click()
    page.get_by_label("Why redact it?").fill("It was rude.")
    page.get_by_role("button", name="Redact the reason").click()
    expect(page.get_by_text("The reason is redacted.")).to_be_visible()
    assert Ruling.objects.get().reason == "[redacted]"

    sample = labelling.draw_sample(benchmark, OPERATOR, size=2, seed=1)
    page.goto(f"{live_server.url}/b/pottery/labelling/samples/{sample.pk}/1/")
    page.keyboard.press("Escape")
    page.keyboard.type("rRead 1 more time.\n")
    with page.expect_navigation():
        page.keyboard.press("3")
    assert list(Label.objects.values_list("value", "note")) == [("missing", "Read 1 more time.")]
