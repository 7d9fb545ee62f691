import pytest
from playwright.sync_api import expect

from tests.support.browsing import inspect, sign_in
from tests.support.factories import FACTS, make_published, make_user
from tests.support.llm import book_quoting
from tests.support.studies import reply_line, votes_table


def upload(name, data):
    return {"name": name, "mimeType": "text/plain", "buffer": data}


@pytest.mark.django_db(transaction=True)
def test_a_maintainer_imports_configurations_and_follows_a_count_to_the_reasoning(
    page, live_server, benchmark
):
    entry = make_published(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    long_name = "AVeryLongName" * 15
    judges = {"eager": "ccc ccc ccm mmm mmm mmm", long_name: "c m m m c c"}
    costs = f"configuration,mean_cost_per_call_usd\neager,0.05\n{long_name},0.001\n".encode()
    replies = [
        reply_line(entry, "eager", "K-3", "correct", quote=quote, says="It is implied.", **number)
        for quote, number in ((FACTS["K-1"], {"pass": 1}), ("Not in the book.", {"pass": 2}))
    ]
    sign_in(page, live_server.url, make_user(role="maintainer", benchmark=benchmark).email)
    page.goto(f"{live_server.url}/b/pottery/study/")
    page.get_by_role("link", name="Add or remove judges").click()
    for label, files in {
        "Votes": upload("votes.csv", votes_table(entry, "ccmmmm", **judges)),
        "Costs (optional)": upload("costs.csv", costs),
        "Replies (optional)": [upload(f"pass{at}.jsonl", r) for at, r in enumerate(replies, 1)],
    }.items():
        page.get_by_label(label, exact=True).set_input_files(files)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("status")).to_contain_text("2 configurations on 6 cells")

    page.goto(f"{live_server.url}/b/pottery/judges/")
    page.get_by_role("link", name="Judge study").click()
    page.get_by_label("Baseline").select_option(long_name)
    page.get_by_role("button", name="Compare").click()
    eager = page.locator(".study tbody tr", has_text="eager")
    expect(eager).to_contain_text("+0.667")
    expect(eager).to_contain_text("$2.70")
    page.locator(".plot").scroll_into_view_if_needed()
    expect(page.locator(".plot[data-drawn] .point")).to_have_count(2)
    inspect(page, "study")

    eager.locator("[data-label='False credits'] a").click()
    expect(page.get_by_role("heading", name="False credits")).to_be_visible()
    page.locator("tbody th a").first.click()
    opened = page.locator(".study-judges > li").first
    expect(opened.get_by_text("It is implied.").first).to_be_visible()
    opened.get_by_role("link", name="In the book").click()
    expect(page.locator("#book mark").first).to_be_visible()
