from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from leaderboard.importing import import_benchmark, judge_offline
from tests.support.browsing import PHONE, WIDE, inspect
from tests.support.factories import make_benchmark, make_recorded
from tests.support.legibility import faults_at_each_width


def see_plots(page, count):
    page.locator(".plot").first.scroll_into_view_if_needed()
    expect(page.locator(".plot[data-drawn]:has(.point)")).to_have_count(count)
    expect(page.locator(".plot")).to_have_count(count)


def follow(page, name, *, exact=True):
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=exact).first.click()


@pytest.fixture
def board_url(live_server, novamart):
    judge_offline(import_benchmark(novamart, "novamart", name="NovaMart"))
    return f"{live_server.url}/b/novamart/"


def test_a_stranger_reads_novamart_from_the_board_down_to_a_passage(page, live_server, board_url):
    page.goto(live_server.url)
    inspect(page, "home")
    follow(page, "NovaMart")
    see_plots(page, 3)  # the third is human-checked recall
    inspect(page, "board")
    assert faults_at_each_width(page) == []
    page.set_viewport_size(WIDE)

    follow(page, "Plots")
    see_plots(page, 11)
    inspect(page, "plots")
    with page.expect_download() as saved:
        page.locator("#stratum-1").get_by_role("button", name="Download as SVG").click()
    svg = saved.value.path().read_text()
    assert saved.value.suggested_filename.endswith(".svg") and svg.startswith("<svg")
    assert "Codex CLI" in svg and "var(--" not in svg
    judge = page.locator(".board-menu summary strong").inner_text()
    assert f">novamart, version 1, judged by {judge}<" in svg
    assert svg.count(">these entries, pooled<") == 1
    page.get_by_text("Choose entries").click()
    page.get_by_label("Codex CLI").uncheck()
    page.get_by_role("button", name="Show these").click()
    expect(page.get_by_text("Showing 7 of 8 entries")).to_be_visible()
    expect(page.locator("#runs .annotation")).to_have_count(7)

    follow(page, "Compare")
    inspect(page, "compare")
    assert faults_at_each_width(page) == []
    page.set_viewport_size(WIDE)
    follow(page, "Every judge")
    see_plots(page, 1)
    inspect(page, "compare-judges")
    follow(page, "About")
    inspect(page, "about")

    follow(page, "Claims")
    page.get_by_text("Judged by").click()
    follow(page, "a rough preview")
    inspect(page, "claims")
    follow(page, "OP-02")
    inspect(page, "claim")
    follow(page, "Cursor", exact=False)
    inspect(page, "entry")
    follow(page, "Votes on OP-02")
    inspect(page, "cells")
    follow(page, "In the book")
    expect(page.locator(".anchor:target + mark")).to_be_in_viewport()
    inspect(page, "book")


def test_the_api_page_lists_every_route_and_sends_a_request(page, client, live_server):
    make_recorded(make_benchmark(), ["ccccmm"] * 3, system_name="Birch")
    paths = client.get("/api/v1/schema/").json()["paths"]
    page.goto(live_server.url)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    follow(page, "API")
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))

    page.set_viewport_size(PHONE)
    page.locator(".opblock-summary", has_text="/leaderboard/").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("slug").fill("pottery")
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"system_name": "Birch"')
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert {urlsplit(url).netloc for url in requested} == {urlsplit(live_server.url).netloc}
    follow(page, "Claimboard")
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()


def test_a_name_stays_text_in_a_plot_and_tables_need_no_script(page, browser, live_server):
    name = '<a href="/x">A</a> & <b>co</b>'
    benchmark = make_benchmark()
    make_recorded(benchmark, ["cccmmm"] * 3, system_name=name, model_cost=(1.0, 2.0, 3.0))
    make_recorded(benchmark, ["ccccmm"] * 3, system_name="Birch")
    page.goto(f"{live_server.url}/b/pottery/plots/")
    see_plots(page, 5)
    expect(page.locator("#runs .annotation").last).to_have_text(name)
    dot = page.locator("#cost .point").last
    dot.hover(force=True)
    expect(page.locator("#cost .hovertext")).to_have_text(f"{name}: 50.0")

    with browser.new_context(java_script_enabled=False) as context:
        bare = context.new_page()
        bare.goto(f"{live_server.url}/b/pottery/")
        follow(bare, "System")
        expect(bare.locator(".board .system a")).to_have_text([name, "Birch"])
        bare.get_by_label("Search").fill("birch")
        bare.get_by_role("button", name="Filter").click()
        expect(bare.locator(".board .system a")).to_have_text(["Birch"])


def test_plotly_is_fetched_only_when_a_plot_comes_near(page, live_server):
    benchmark = make_benchmark()
    for _ in range(12):
        make_recorded(benchmark, ["cccmmm"] * 3)
    fetched = []
    page.on("request", lambda request: fetched.append(request.url.endswith("plotly.min.js")))
    page.set_viewport_size(PHONE)
    page.goto(f"{live_server.url}/b/pottery/", wait_until="networkidle")
    assert not any(fetched)
    see_plots(page, 2)
    assert sum(fetched) == 1
