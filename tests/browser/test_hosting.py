import pytest
import yaml
from playwright.sync_api import expect

from leaderboard.models import Entry
from tests.support.browsing import inspect, sign_in
from tests.support.factories import FACTS, book_stating, make_benchmark, make_published, make_user
from tests.support.hosting import work
from tests.support.llm import book_quoting, make_llm_judge

pytestmark = pytest.mark.django_db(transaction=True)
TRAP = "The manual says that the kiln dial can be trusted."


def claim_file(path, **faults):
    claims = [
        {
            "claim_id": code,
            "claim_text": fact,
            "must_include": [fact],
            "traps": [TRAP] if code == "K-1" else [],
            "tags": {"area": "kilnroom" if code == "K-1" else "office"},
        }
        | faults
        for code, fact in FACTS.items()
    ]
    path.write_text(yaml.safe_dump(claims))
    return path


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def test_a_sealed_five_run_benchmark_with_traps_goes_from_upload_to_board(
    page, live_server, provider, tmp_path
):
    make_llm_judge(provider, passes=1)
    maintainer, entrant = make_user(role="maintainer"), make_user(team="Zephyr Labs")
    sign_in(page, live_server.url, maintainer.email)
    page.goto(live_server.url)
    follow(page, "New benchmark")
    page.get_by_label("Name", exact=True).fill("Pottery")
    page.get_by_label("Sealed").check()
    press(page, "Create benchmark")

    page.get_by_label("Claim files").set_input_files(claim_file(tmp_path / "a.yaml", trap=["x"]))
    press(page, "Upload claims")
    expect(page.get_by_role("alert")).to_contain_text("6 problems")
    page.get_by_label("Claim files").set_input_files(claim_file(tmp_path / "a.yaml"))
    press(page, "Upload claims")
    expect(page.get_by_role("row", name="area office 5 kilnroom 1*")).to_be_visible()
    inspect(page, "hosting-claims")

    follow(page, "Settings")
    page.get_by_label("Brief").fill("Write down how the pottery really works.")
    page.get_by_label("Runs in an entry").fill("5")
    page.get_by_label("Official judge").select_option(label="model")
    page.get_by_label("A maintainer approves").uncheck()
    press(page, "Save settings")
    inspect(page, "hosting-settings")
    follow(page, "Claims and errata")
    follow(page, "Check and release")
    press(page, "Run the self-check")
    expect(page.get_by_text("Checking: 13 to go")).to_be_visible()
    work()
    expect(page.get_by_text("The self-check passed.")).to_be_visible()
    press(page, "Release version 1")
    expect(page.get_by_role("status")).to_have_text("Released version 1.")

    books = [tmp_path / f"book_r{run}.md" for run in range(1, 6)]
    for run, book in enumerate(books):
        book.write_text(book_quoting("K-2", "K-3") if run < 3 else book_quoting("K-2") + TRAP)
    sign_in(page, live_server.url, entrant.email)
    page.goto(f"{live_server.url}/b/pottery/submit/")
    page.set_input_files("#files", books)
    page.wait_for_selector("#understood")
    page.fill("[name=system_name]", "Nightjar")
    page.locator("[name=track]").first.check()
    press(page, "Submit")
    page.wait_for_url("**/submissions/*/")
    work()
    page.reload()
    expect(page.locator("main")).not_to_contain_text("26.7")

    entry = Entry.objects.get()
    sign_in(page, live_server.url, maintainer.email)
    page.goto(f"{live_server.url}/review/submissions/{entry.pk}/")
    page.get_by_role("button", name="Publish").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("published")

    page.context.clear_cookies()
    page.goto(f"{live_server.url}/b/pottery/")
    expect(page.get_by_role("columnheader", name="pass⁵")).to_be_visible()
    row = page.get_by_role("row", name="Nightjar").first
    expect(row).to_contain_text("26.7")  # eight cells of thirty
    expect(row).to_contain_text("16.7")  # one claim of six in every run
    row.get_by_role("link", name="Nightjar").click()
    expect(page.locator(".stats div", has_text="Trap rate")).to_contain_text("40.0")
    expect(page.locator("main")).to_contain_text("2 groups are hidden")
    for secret in ("kilnroom", "office", "Glaze", "dial"):
        assert secret not in page.content()


def test_a_claim_is_corrected_in_the_open(page, live_server):
    benchmark = make_benchmark()
    for name, codes in (("Early", ["K-1", "K-2"]), ("Late", ["K-3", "K-4"])):
        make_published(benchmark, [book_stating(*codes) for _ in range(3)], system_name=name)
    sign_in(page, live_server.url, make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/b/pottery/manage/claims/")
    follow(page, "Edit K-1")
    page.get_by_label("Must include").fill("Bisque firing stops at midnight on Sundays.")
    page.get_by_label("Claim", exact=True).fill("Bisque firing stops at midnight on Sundays.")
    press(page, "Save to the draft")
    follow(page, "Check and release")
    expect(page.get_by_role("button", name="Release version 2")).to_be_disabled()
    press(page, "Judge the changes")

    page.get_by_label("Erratum").fill("K-1 described the old kiln.")
    work()
    expect(page.get_by_role("row", name="Early")).to_contain_text("down 1")
    inspect(page, "hosting-release")
    press(page, "Release version 2")
    expect(page.locator("#v2")).to_contain_text("K-1 described the old kiln.")
    inspect(page, "hosting-versions")
    page.locator("#v1").get_by_role("link", name="offline").click()
    expect(page.get_by_role("row", name="Early").first).to_contain_text("33.3")
