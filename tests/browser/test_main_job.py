"""The whole job, on the real `serve`: from sign-up to one's own entry on the board."""

import hashlib
import re

from playwright.sync_api import expect

from tests.support.browsing import inspect
from tests.support.factories import PASSWORD


def test_a_newcomer_gets_real_books_and_the_sample_onto_their_boards(page, site, novamart):
    site.run("import_benchmark", novamart, "--slug", "novamart")
    maintainer = site.api("keeper@example.org", "--maintainer")
    site.serve()
    books = sorted(min(novamart.glob("submissions/*/book_r1.md")).parent.glob("book_r*.md"))

    page.goto(f"{site.url}/b/novamart/")
    page.get_by_role("link", name="Submit", exact=True).click()
    page.get_by_role("link", name=re.compile("sign up", re.IGNORECASE)).click()
    page.fill("[name=email]", "newcomer@example.org")
    page.fill("[name=password1]", PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    expect(page.locator(".scripted .drop")).to_be_visible()
    inspect(page, "submit")

    page.get_by_label("Choose files").set_input_files(books)
    expect(page.locator("#understood tbody tr")).to_have_count(3)
    page.get_by_label("Team name").fill("Wagtail Labs")
    page.get_by_label("System name").fill("Heron")
    page.get_by_label("The released brief").check()
    inspect(page, "submit-understood")
    page.get_by_role("button", name="Submit", exact=True).click()
    for book in books:
        expect(page.locator(".receipt")).to_contain_text(
            hashlib.sha256(book.read_bytes()).hexdigest()
        )

    expect(page.locator("#progress")).to_contain_text("Judged.", timeout=120_000)
    expect(page.locator(".verdicts > details")).to_have_count(51)
    page.locator(".verdicts summary", has=page.locator(".correct")).first.click()
    expect(page.locator(".verdicts > [open] blockquote").first).to_be_visible()
    route = page.url.removeprefix(f"{site.url}/")
    score = maintainer.post(f"{route}publish/").json()["score"]
    rows = maintainer.get("benchmarks/novamart/leaderboard/?judge=offline").json()["results"]
    imported = next(row for row in rows if row["slug"] == books[0].parent.name)
    assert score["runs_sorted"] == imported["runs_sorted"]

    page.reload()
    page.get_by_role("link", name="See it on the board").click()
    expect(page.locator(":target")).to_contain_text("Heron")
    expect(page.locator(":target")).to_contain_text(f"{score['mean_recall']:.1f}")

    page.goto(f"{site.url}/b/demo/submit/")
    page.get_by_role("button", name="Use the sample books").click()
    page.get_by_role("button", name="Submit", exact=True).click()
    page.get_by_role("link", name="See it on the board").click()
    expect(page.locator(":target")).to_contain_text("Sample Surveyor")

    page.get_by_role("link", name="Notices").click()
    expect(page.locator(".notices")).to_contain_text("is published")
    inspect(page, "notices")
    page.get_by_role("link", name="Submissions").click()
    expect(page.locator("tbody .published")).to_have_count(2)
    inspect(page, "submissions")
