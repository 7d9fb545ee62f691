from playwright.sync_api import expect

from tests.support import factories
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_benchmark, make_user
from tests.support.llm import make_llm_judge


def test_a_maintainer_has_everything_judged_again(page, live_server, provider):
    benchmark = factories.make_benchmark()
    factories.make_published(benchmark)
    bookless = factories.make_recorded(benchmark, ["cccmmm"] * 3)
    make_llm_judge(provider, "second-opinion", passes=1)
    sign_in(page, live_server.url, factories.make_user(role="maintainer").email)

    page.goto(f"{live_server.url}/b/pottery/manage/boards/")
    inspect(page, "manage-boards")
    page.get_by_role("link", name="Books and record").click()
    inspect(page, "own-harness")
    page.go_back()
    page.get_by_label("Judge", exact=True).select_option("second-opinion")
    page.get_by_role("button", name="Estimate").click()
    inspect(page, "judge-again")
    page.get_by_role("button", name="Approve and start").click()
    expect(page.get_by_text("1 more published entry")).to_be_visible()

    factories.drain()
    page.get_by_role("link", name="Board", exact=True).click()
    expect(page.locator(".board-menu summary", has_text="second-opinion")).to_be_visible()
    expect(page.get_by_role("link", name=bookless.system_name)).to_be_visible()


def test_a_site_maintainer_sets_the_ceilings_and_allows_a_judge(page, live_server, provider):
    benchmark = make_benchmark(name="Pottery, glazes and the long history of the Saturday kiln")
    make_llm_judge(provider, "haiku-5-5-with-our-own-strict-prompt-2026-12")
    sign_in(page, live_server.url, make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/judges/")
    page.get_by_role("link", name=benchmark.name).click()
    page.get_by_label("Ceiling for a month ($)").fill("120")
    page.get_by_label("haiku-5-5").check()
    inspect(page, "limits")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_label("Cap for a month ($)")).to_have_value("120.00")

    page.goto(f"{live_server.url}/judges/")
    page.get_by_label("Ceiling for a month ($)").fill("900")
    page.get_by_role("button", name="Save the ceiling").click()
    expect(page.get_by_role("row", name="$120.00")).to_contain_text("haiku-5-5")
    expect(page.get_by_label("Ceiling for a month ($)")).to_have_value("900.00")
    inspect(page, "site-judges")
