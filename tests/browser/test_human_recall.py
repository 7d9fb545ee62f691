import pytest
from playwright.sync_api import expect

from judging.models.calibration import SampledCell
from leaderboard.importing import import_benchmark
from tests.support.browsing import inspect, sign_in
from tests.support.checkouts import write_checkout, write_entry
from tests.support.factories import make_user


@pytest.mark.django_db(transaction=True)
def test_from_drawing_a_round_to_the_figure_on_the_board(page, live_server, tmp_path):
    root = write_checkout(tmp_path)
    write_entry(root, "gamma", ["ccmm"] * 3)
    benchmark = import_benchmark(root, "kilns").benchmark
    sign_in(page, live_server.url, make_user(role="maintainer", benchmark=benchmark).email)
    page.goto(f"{live_server.url}/b/kilns/labelling/")
    page.get_by_role("link", name="Choose entries and a margin").click()
    page.get_by_label("alpha").check()
    page.get_by_label("Margin").fill("20")
    page.get_by_role("button", name="Count the ratings").click()
    heading = page.get_by_role("heading", name="This takes").inner_text()
    inspect(page, "round")
    page.get_by_role("button", name="Draw the round").click()
    expect(page.get_by_role("status")).to_contain_text("Drew sample")
    size = SampledCell.objects.count()
    assert heading == f"This takes {size} ratings" and size < 12
    inspect(page, "round-listed")

    page.get_by_role("link", name="Start rating").click()
    expect(page.get_by_text("new book")).to_be_visible()
    for position in range(1, size + 1):
        expect(page.get_by_role("heading", name=f"Cell {position} of {size}")).to_be_visible()
        expect(page.locator("#book")).to_be_focused()
        page.keyboard.press("3")
    expect(page.get_by_role("status")).to_contain_text("You have rated all")

    page.context.clear_cookies()
    page.goto(f"{live_server.url}/b/kilns/")
    expect(page.locator("#entry-alpha .rank strong")).to_have_text("1")
    expect(page.locator("#entry-alpha .human")).to_contain_text("0.0")
    section = page.locator("#human-recall")
    expect(section).to_contain_text("credibly too generous for alpha")
    section.scroll_into_view_if_needed()
    expect(section.locator(".plot svg").first).to_be_visible()
    inspect(page, "human-board")
    section.get_by_role("link", name="alpha").click()
    expect(page.locator("#human-recall")).to_contain_text(f"{size} of 12, by 1 rater")
    inspect(page, "human-entry")
