"""A maintainer starts a task board, and a team's Terminal-Bench folder goes onto it."""

import shutil

from playwright.sync_api import expect

from tests.browser.test_submitting import drop
from tests.support.browsing import inspect, sign_in
from tests.support.factories import make_user


def test_a_results_folder_goes_from_the_submit_page_to_the_board(
    page, live_server, transactional_db, harness_results, tmp_path
):
    make_user("grace@example.org", role="maintainer")
    make_user("ada@example.org", team="Wagtail Labs")
    real = harness_results / "terminal-bench"
    sign_in(page, live_server.url, "grace@example.org")
    page.goto(f"{live_server.url}/benchmarks/new/")
    page.get_by_label("Name", exact=True).fill("Terminal")
    page.get_by_label("Tasks: a harness").check()
    page.get_by_label("Public").check()
    page.get_by_role("button", name="Create benchmark").click()
    drop(page, *real.glob("*claude-4-sonnet"))
    expect(page.locator("#read-as")).to_contain_text("2 entries and 80 tasks")
    inspect(page, "tasks-import")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("table.board tbody tr")).to_have_count(2)
    page.get_by_role("link", name="Manage").click()
    page.get_by_label("Teams may submit").check()
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved.")).to_be_visible()

    # As the harness leaves it, the folder has more logs than an upload may have files.
    folder = shutil.copytree(real / "20250924_droid_gpt-5", tmp_path / "20250924_droid_gpt-5")
    (logs := folder / "tb_rc2_g5_1/hello-world/agent-logs").mkdir(parents=True)
    for number in range(1010):
        (logs / f"step-{number}.json").write_text("{}")
    sign_in(page, live_server.url, "ada@example.org")
    page.goto(f"{live_server.url}/b/terminal/")
    page.get_by_role("link", name="Submit", exact=True).click()
    drop(page, folder)
    expect(page.locator("#read-as")).to_contain_text("5 runs, 210 of 400 trials passed (52.5%)")
    page.get_by_label("System name").fill("Droid")
    inspect(page, "tasks-submit")
    page.get_by_role("button", name="Submit", exact=True).click()
    expect(page.locator("#progress")).to_contain_text("Scored.")
    inspect(page, "tasks-submission")

    sign_in(page, live_server.url, "grace@example.org")
    page.goto(f"{live_server.url}/b/terminal/review/")
    page.locator("#dashboard tbody a").click()
    page.get_by_role("button", name="Close review").click()
    expect(page.get_by_role("link", name="Download")).to_be_visible()
    inspect(page, "tasks-review")
    page.get_by_role("button", name="Publish").click()
    page.get_by_role("link", name="Board", exact=True).click()
    first = page.locator("table.board tbody tr").first
    for words in ("Droid", "self-reported", "52.5", "32.5"):
        expect(first).to_contain_text(words)
