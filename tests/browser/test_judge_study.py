import pytest
from playwright.sync_api import expect

from leaderboard.importing import import_benchmark
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_user


@pytest.mark.django_db(transaction=True)
def test_a_maintainer_imports_forty_configurations_and_follows_a_count_to_its_cell(
    page, live_server, novamart
):
    benchmark = import_benchmark(novamart, "novamart").benchmark
    results = novamart / "scoring/judges/validation/results"
    sign_in(page, live_server.url, make_user(role="maintainer", benchmark=benchmark).email)
    page.goto(f"{live_server.url}/b/novamart/judges/")
    page.get_by_role("link", name="Judge study").click()
    page.get_by_role("link", name="Add or remove judges").click()
    page.get_by_label("Votes", exact=True).set_input_files(results / "votes.csv")
    page.get_by_label("Costs (optional)").set_input_files(results / "costs.csv")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("40 configurations on 260 cells")

    benchmark.configurations.filter(name="claude-haiku-5-5__V5").update(name="AVeryLongName" * 15)
    page.get_by_label("Baseline").select_option("gemini-3-flash-preview__v1")
    page.get_by_role("button", name="Compare").click()
    best = page.locator(".study tbody tr").first
    expect(best).to_contain_text("+0.062 (−0.034 to 0.161)")
    expect(best).to_contain_text("$2.72")
    page.locator(".plot").scroll_into_view_if_needed()
    expect(page.locator(".plot[data-drawn] .point")).to_have_count(39)
    inspect(page, "study")

    best.locator("[data-label='False credits'] a").click()
    expect(page.get_by_role("heading", name="False credits")).to_be_visible()
    page.locator("tbody th a").first.click()
    expect(page.locator(".study-judges > li").first).to_contain_text("V5H6 correct")
    expect(page.locator("#book")).to_be_visible()
