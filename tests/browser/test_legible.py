"""The public pages with many long names, on a phone, and the parts of them that need a script."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support import crowded_board
from tests.support.browsing import WIDE, sign_in
from tests.support.factories import (
    book_stating,
    make_benchmark,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.legibility import SMALL_PHONE, faults_at_each_width, text_faults


def test_120_long_names_never_overlap_widen_a_page_or_look_the_same(page, live_server):
    entries = crowded_board.make_crowded_board()
    # Twelve entries of two systems, whose names differ only in the middle.
    chosen = urlencode({"entry": [e.slug for e in entries[0:72:12] + entries[1:72:12]]}, doseq=True)
    entry = f"entries/{entries[1].slug}/"
    paths = ["", "?page=3", f"plots/?{chosen}", "claims/K-1-0/", entry, f"{entry}claims/K-1-0/"]
    paths += [
        f"compare/?a={entries[0].slug}&b={entries[50].slug}",
        "compare/judges/",
        "about/",
        "judges/",
        f"judges/{crowded_board.JUDGE}/",
        "versions/",
        "../../",
    ]
    faults = {}
    for path in [*paths, f"claims/?{chosen}"]:
        page.set_viewport_size(WIDE)
        page.goto(f"{live_server.url}/b/pottery/{path}")
        faults[path] = faults_at_each_width(page)
        if path.startswith("plots/"):
            assert len(set(page.locator("#interval .annotation").all_text_contents())) == 12
    assert {place: found for place, found in faults.items() if found} == {}

    headings = page.locator(".matrix thead .entry")
    assert len(set(headings.all_text_contents())) == 12
    page.evaluate("document.querySelector('.matrix-frame').scrollTo(9999, 9999); scrollTo(0, 9999)")
    expect(headings.last).to_be_in_viewport(ratio=0.95)
    expect(page.locator(".matrix .claim a").last).to_be_in_viewport(ratio=0.95)

    # The measure itself must notice a name that is printed over its score.
    page.goto(f"{live_server.url}/b/pottery/")
    page.evaluate("document.querySelector('.mean').style.marginLeft = '-8rem'")
    assert any("87.5" in fault for fault in text_faults(page))


def test_the_chooser_the_address_bar_and_the_book_keep_what_the_reader_chose(page, live_server):
    benchmark = make_benchmark()
    slugs = [
        make_recorded(benchmark, ["cccmmm"] * 3, system_name=name).slug
        for name in [*(f"Kiln {n}" for n in range(12)), "Οδοσήμανση"]
    ]
    page.goto(f"{live_server.url}/b/pottery/claims/#main")
    expect(page).to_have_url(f"{live_server.url}/b/pottery/claims/?judge=recorded&version=1#main")
    page.get_by_text("Choose entries").click()
    page.get_by_label("Find an entry").fill("ΟΔΟΣ")
    page.get_by_label("Find an entry").press("Enter")
    expect(page.locator("[name=entry]:checked:visible")).to_have_count(8)
    expect(page.locator("[name=entry]:visible")).to_have_count(9)
    page.get_by_role("button", name="Clear").click()
    page.locator("[name=entry]:visible").check()
    expect(page.get_by_text("1 ticked.")).to_be_visible()
    page.get_by_role("button", name="Show these").click()
    expect(page.locator(".matrix thead .entry")).to_have_text(["Οδοσήμανση"])
    assert page.url.endswith(f"judge=recorded&version=1&entry={slugs[-1]}#main")

    entry = make_published(
        benchmark, ["Nothing yet.\n\n" * 200 + book_stating("K-2") for _ in "123"]
    )
    page.goto(f"{live_server.url}/b/pottery/entries/{entry.slug}/claims/K-2/")
    page.get_by_role("link", name="Read book 1").click()
    expect(page.locator("article mark").first).to_be_in_viewport()
    without_passage = page.url.partition("#")[0]
    page.goto("about:blank")
    page.goto(without_passage)
    expect(page.locator("article mark").first).to_be_in_viewport()


def test_navigation_takes_a_quarter_of_a_phone_at_most_for_every_role(page, live_server):
    make_benchmark(name="A benchmark with a name that is far too long for one line of a phone")
    page.set_viewport_size(SMALL_PHONE)
    visits = [
        (None, "about/"),
        (make_user(team="Potters"), "submit/"),
        (make_user(role="reviewer"), "review/log/"),
        (make_user(role="maintainer"), "manage/people/"),
    ]
    for user, path in visits:
        if user:
            sign_in(page, live_server.url, user.email)
        assert page.goto(f"{live_server.url}/b/pottery/{path}").ok
        head = page.locator(".benchmark-head").bounding_box()
        assert head["y"] + head["height"] <= SMALL_PHONE["height"] / 4
        assert text_faults(page) == []
        for tab in page.locator(".benchmark-head [aria-current]").all():
            expect(tab).to_be_in_viewport(ratio=0.95)


def test_a_stratum_keeps_its_download_links_and_a_due_record_fits_a_phone(page, live_server):
    benchmark = make_benchmark()
    recorded = make_recorded(benchmark, ["cccmmm"] * 3)
    make_published(benchmark)
    sign_in(page, live_server.url, make_user(role="maintainer").email)

    page.goto(f"{live_server.url}/b/pottery/entries/{recorded.slug}/")
    # A part that is split between two columns has a box in each.
    boxes = "(parts) => parts.map((part) => part.getClientRects().length)"
    assert set(page.locator(".strata > *").evaluate_all(boxes)) == {1}

    page.goto(f"{live_server.url}/b/pottery/manage/boards/")
    expect(page.get_by_text("waits for a record")).to_be_visible()
    assert faults_at_each_width(page) == []
