"""A data lead's whole job, on the real `serve`: from the set-up link to the printed report."""

import os
import re
from pathlib import Path

from playwright.sync_api import expect

from judging.models import Judge
from leaderboard.importing import import_benchmark
from tests.support import factories, vendors
from tests.support.browsing import inspect
from tests.support.factories import PASSWORD


class Person:
    """Counts a click for each link, button and chosen file, and for each field without focus."""

    def __init__(self, page):
        self.page, self.clicks = page, 0

    def open(self, link):
        self.clicks += 1
        self.page.goto(link)

    def press(self, role, name):
        self.clicks += 1
        self.page.get_by_role(role, name=name, exact=True).click()

    def type(self, label, text):
        field = self.page.get_by_label(label)
        self.page.wait_for_load_state()
        self.clicks += not field.evaluate("field => field === document.activeElement")
        field.fill(text)

    def choose(self, label, files):
        self.clicks += len(files)
        payloads = [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()]
        self.page.get_by_label(label).set_input_files(payloads)


def assert_one_printed_page(page, name):
    for paper in ("A4", "Letter"):
        printed = page.pdf(format=paper)
        if folder := os.environ.get("SCREENSHOTS"):
            (Path(folder) / f"{name}-{paper}.pdf").write_bytes(printed)
        assert len(re.findall(rb"/Type\s*/Page\b", printed)) == 1, f"{name} on {paper}"


def test_a_sheet_and_three_word_files_become_a_report_in_under_15_clicks(page, site):
    site.environment["CLAIMBOARD_SIGNUP_OPEN"] = "false"
    site.serve()
    lead = Person(page)
    lead.open(site.setup_link)
    lead.type("Email", "lead@example.org")
    lead.type("Password", PASSWORD)
    lead.press("button", "Set up")
    lead.press("link", "Compare vendors’ documents")
    lead.type("Name of this comparison", "Warehouse documentation")
    lead.choose("Your facts", {"facts.xlsx": vendors.sheet()})
    inspect(page, "in-house-start")
    lead.press("button", "Continue")
    expect(page.locator(".lede")).to_contain_text("40 claims")
    lead.press("button", "Use these facts")
    files = {f"{vendor}.docx": vendors.document(vendor) for vendor in vendors.STATED}
    lead.choose("One file for each vendor", files)
    lead.press("button", "Add documents")
    lead.press("link", "Read the report")

    report = page.locator("#report")
    expect(report.locator("tbody th")).to_contain_text(list(vendors.STATED), timeout=120_000)
    assert lead.clicks < 15, lead.clicks
    expect(report.locator("h1")).to_have_text("Alder Data leads, and the gap is real")
    expect(report).to_contain_text("Alder Data found 28 of the 40 facts")
    expect(report.locator("tbody tr").nth(1)).to_contain_text("Best on Customers")
    assert set(report.locator(".unfound li").all_inner_texts()) == {
        fact for fact, _ in vendors.FACTS[36:]
    }
    expect(report).to_contain_text("The offline judge only matches words")
    inspect(page, "in-house-report")
    assert_one_printed_page(page, "report-40")

    page.get_by_role("link", name="Documents", exact=True).click()
    cedar = page.locator(".documents > li", has_text="Cedar")
    cedar.locator("summary").click()
    inspect(page, "in-house-documents")
    cedar.get_by_label("Name").fill("Cedar Works")
    cedar.get_by_role("button", name="Rename").click()
    page.get_by_role("link", name="Invite a colleague").click()
    page.get_by_role("button", name="Make an invitation link").click()
    link = page.locator(".note pre").inner_text()
    inspect(page, "in-house-people")

    page.context.clear_cookies()
    page.goto(link)
    page.get_by_role("link", name="Sign up to join").click()
    page.fill("[name=email]", "colleague@example.org")
    page.fill("[name=password1]", PASSWORD)
    page.get_by_role("button", name="Sign up").click()
    page.get_by_role("button", name="Join as colleague@example.org").click()
    expect(report).to_contain_text("Cedar Works")


def test_the_report_is_one_page_for_novamart_and_at_its_fullest(page, live_server, novamart):
    import_benchmark(novamart, "novamart")
    page.goto(f"{live_server.url}/b/novamart/")
    page.get_by_role("link", name="a one-page report").click()
    expect(page.locator("#report h1")).to_contain_text("could be luck")
    inspect(page, "report-novamart")
    assert_one_printed_page(page, "report-novamart")

    facts = {f"K-{n:02}": f"Fact {n} " + "Wide Words Wrap " * (6 + n % 2 * 20) for n in range(40)}
    claims = factories.make_claims(facts)
    for entries in (2, 9):
        full = factories.make_benchmark(f"full-{entries}", name="Long " * 40, claims=claims)
        for number in range(entries):
            letters = ("m" * number + "cc").ljust(40, "m")
            name = f"{number} " + "Long Name " * 19
            factories.make_recorded(full, [letters] * 3, judge=full.slug, system_name=name)
        Judge.objects.filter(name=full.slug).update(kind=Judge.Kind.OFFLINE)  # for its caution
        page.goto(f"{live_server.url}/b/{full.slug}/report/")
        page.emulate_media(color_scheme="dark")
        assert_one_printed_page(page, full.slug)
