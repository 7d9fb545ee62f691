"""A team's daily work on the real `serve`: three experiments, a baseline and a comparison."""

import shutil

from playwright.sync_api import expect

from tests.support.browsing import inspect
from tests.support.factories import PASSWORD

SYSTEMS = ("codex-cli-0.120.0", "cursor-3.15.6", "claude-code-2.1.252")


def test_three_experiments_a_baseline_and_a_comparison(page, site, novamart, tmp_path):
    shutil.copytree(novamart / "claims", tmp_path / "only/claims")
    site.run("import_benchmark", tmp_path / "only", "--slug", "novamart")
    site.serve()
    page.goto(f"{site.url}/accounts/signup/?next=/b/novamart/submit/")
    page.fill("[name=email]", "ada@example.org")
    page.fill("[name=password1]", PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("link", name="upload an experiment").click()
    page.get_by_label("Team name").fill("Wagtail Labs")
    inspect(page, "experiment-upload")

    for number, system in enumerate(SYSTEMS, 1):
        if number > 1:
            page.get_by_role("link", name="Upload another").click()
        books = sorted((novamart / "submissions" / system).glob("book_r*.md"))[:number]
        page.get_by_label("Books", exact=True).set_input_files(books)
        if number == 1:  # a refusal keeps the files
            page.get_by_role("button", name="Upload").click()
            expect(page.get_by_role("alert")).to_contain_text("Nothing was stored")
            inspect(page, "experiment-refused")
        page.get_by_label("System name").fill("Heron")
        page.get_by_label("Version").fill(f"v{number}")
        page.get_by_label("Tags").fill("nightly, deep" if number > 1 else "nightly")
        page.get_by_label("Git commit").fill(f"4f2a9c{number}")
        page.get_by_role("button", name="Upload").click()
        expect(page.locator(".verdicts > details")).to_have_count(51)
        if number == 1:
            page.get_by_role("button", name="Pin as baseline").click()
            expect(page.locator("#own-work .success")).to_have_text("baseline")

    expect(page.locator("#change")).to_contain_text("your baseline, Heron v1")
    gap = page.locator("#change strong").inner_text().removesuffix(" points")
    inspect(page, "experiment")
    page.get_by_role("link", name="Compare the two").click()
    expect(page.locator("h1 a")).to_have_text(["Heron · v3", "Heron · v1"])
    expect(page.locator(".gaps strong").first).to_have_text(gap)
    inspect(page, "experiment-compare")
    page.locator(".by-claim td a").first.click()
    expect(page.locator(".verdicts > [open] :target")).to_be_visible()

    page.get_by_role("link", name="Submissions", exact=True).click()
    expect(page.locator(".trend circle")).to_have_count(3)
    inspect(page, "experiments")
    page.get_by_label("Tag", exact=True).select_option("deep")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#submissions tr")).to_have_count(2)
    page.goto(f"{site.url}/b/novamart/")
    expect(page.locator("main")).not_to_contain_text("Heron")
