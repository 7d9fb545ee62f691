"""Dropping files on the submit page, and following the submission."""

import pytest
from playwright.sync_api import expect

from leaderboard.models import Entry
from tests.support.browsing import WIDE, inspect, sign_in
from tests.support.factories import PASSWORD, drain, make_benchmark, make_entry, make_user
from tests.support.uploading import three_books


@pytest.fixture
def submit_url(live_server, transactional_db):
    make_benchmark()
    make_user("ada@example.org", team="Wagtail Labs")
    return f"{live_server.url}/b/pottery/submit/"


@pytest.fixture
def folder(tmp_path):
    for run, data in enumerate(three_books().values(), 1):
        (tmp_path / f"entry/run{run}").mkdir(parents=True)
        (tmp_path / f"entry/run{run}/book.md").write_bytes(data)
    (tmp_path / "entry/metadata.yaml").write_text("system: Heron\nversion: 1.10\n")
    (tmp_path / "entry/judge_record.json").write_text("{}")
    return tmp_path / "entry"


def drop(page, *paths):
    """Drag real files or folders onto the drop zone, through the browser's own input events."""
    page.locator(".scripted .drop").scroll_into_view_if_needed()
    zone = page.locator(".drop").bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        place = {"x": zone["x"] + 20, "y": zone["y"] + 20}
        devtools.send("Input.dispatchDragEvent", {"type": kind, "data": data, **place})


def test_a_dropped_folder_is_understood_submitted_and_followed(
    page, live_server, submit_url, folder
):
    sign_in(page, live_server.url, "ada@example.org")
    page.goto(submit_url)
    drop(page, folder)
    expect(page.locator("#understood tbody tr").nth(2)).to_contain_text("run3/book.md")
    expect(page.get_by_label("Version")).to_have_value("1.10")
    expect(page.locator("#warnings")).to_contain_text("judge_record.json")
    assert Entry.objects.count() == 0

    page.get_by_label("Model", exact=True).fill("Zephyr")
    page.get_by_label("A custom prompt").check()
    (folder / "wrong.md").write_bytes(b"%PDF-1.7")
    page.get_by_label("Replace run2/book.md").set_input_files(folder / "wrong.md")
    expect(page.get_by_role("alert")).to_contain_text("This is a PDF")
    expect(page.get_by_label("Model", exact=True)).to_have_value("Zephyr")
    inspect(page, "submit-refused")
    page.reload()
    page.get_by_label("Remove run2/wrong.md").click()
    expect(page.get_by_role("alert")).to_contain_text("no book for run 2")
    drop(page, folder / "run2/book.md")
    expect(page.get_by_label("Role of book.md")).to_have_value("2")
    page.get_by_label("Role of judge_record.json").select_option("trajectory")
    page.get_by_role("button", name="Apply the changes").click()
    expect(page.locator("#warnings")).to_have_count(0)

    page.get_by_label("Effort").fill("typed while signed out")
    notes = "Too long for the server to keep. " * 80
    page.locator("[name=notes]").fill(notes)
    page.context.clear_cookies(name="sessionid")
    page.get_by_role("button", name="Submit", exact=True).click()
    page.fill("[name=login]", "ada@example.org")
    page.fill("[name=password]", PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_label("Effort")).to_have_value("typed while signed out")
    expect(page.locator("[name=notes]")).to_have_value(notes)
    expect(page.locator("#understood tbody tr")).to_have_count(5)
    inspect(page, "submit-signed-in-again")

    page.get_by_role("button", name="Submit", exact=True).dblclick()
    expect(page.locator("#progress")).to_contain_text("0 of 18 cells")
    entry = Entry.objects.get()
    assert (entry.model, entry.track) == ("Zephyr", "custom")
    expect(page.locator(".receipt")).to_contain_text(entry.books[1].sha256)
    inspect(page, "submission-judging")
    drain()
    page.locator("summary", has_text="K-1").click()
    expect(page.locator("details[open] blockquote").first).to_contain_text("kiln thermostat")
    inspect(page, "submission-judged")

    page.get_by_role("link", name="Correct the metadata").click()
    page.get_by_label("System name").fill("Grey Heron")
    inspect(page, "submission-correct")
    page.keyboard.press("Enter")
    expect(page.get_by_text("“Heron” became “Grey Heron”")).to_be_visible()
    assert len(entry.corrections.get().changes) == 1
    page.get_by_text("Withdraw this submission").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()
    expect(page.locator("#progress")).to_contain_text("ada@example.org withdrew it")
    page.get_by_text("Delete this submission").click()
    inspect(page, "submission-withdrawn")
    page.get_by_role("button", name="Undo the withdrawal").click()
    expect(page.get_by_text("Would rank")).to_be_visible()


def test_a_page_that_follows_judging_does_not_reload_over_a_form_on_its_way(page, live_server):
    user = make_user(team="Wagtail Labs")
    entry = make_entry(make_benchmark(), team=user.memberships.get().team)
    sign_in(page, live_server.url, user.email)
    page.goto(f"{live_server.url}/submissions/{entry.pk}/")
    # An empty answer leaves the page as it is while a slow answer is awaited.
    page.route("**/withdraw/", lambda route: route.fulfill(status=204))
    page.get_by_text("Withdraw this submission").click()
    page.get_by_role("button", name="Withdraw", exact=True).click()

    drain()
    page.title()  # lets the polls that were made meanwhile be reported first
    for _ in range(2):  # the second poll starts only after the first was handled
        request = page.wait_for_event("request")
        assert request.url.endswith("/progress/")
    assert "Judged." in request.response().text()


def test_submitting_works_without_scripts(browser, live_server, submit_url, folder):
    page = browser.new_page(java_script_enabled=False, viewport=WIDE)
    sign_in(page, live_server.url, "ada@example.org")
    page.goto(submit_url)
    page.get_by_label("Choose a folder").set_input_files(folder)
    page.get_by_role("button", name="Check the files").click()
    page.get_by_label("The released brief").check()
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.get_by_role("link", name="Refresh")).to_be_visible()
    assert Entry.objects.get().runs.last().file_name == "run3/book.md"
    page.context.close()
