import pytest
from playwright.sync_api import expect

from judging import claimsets
from judging.models import Benchmark
from tests.support.browsing import inspect, sign_in
from tests.support.factories import FACTS, make_user
from tests.support.sheets import edited, workbook

pytestmark = pytest.mark.django_db(transaction=True)


def test_a_sheet_is_checked_saved_downloaded_and_edited(page, live_server, tmp_path):
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def upload(data):
        (tmp_path / "facts.xlsx").write_bytes(data)
        page.get_by_label("Claim files").set_input_files(tmp_path / "facts.xlsx")
        press("Upload claims")

    benchmark = Benchmark.objects.create(slug="kilns", name="Kilns")
    sign_in(page, live_server.url, make_user(role="maintainer").email)
    page.goto(f"{live_server.url}/b/kilns/manage/claims/")
    inspect(page, "sheet-empty")
    facts = [[n, fact, ("studio", "office")[n % 2]] for n, fact in enumerate(FACTS.values(), 1)]
    rows = [["What vendors should find"], ["#", "Fact", "Area"], *facts, [None, "Later"]]
    upload(workbook(Facts=rows, Notes=[["Ask about the glaze."]]))
    expect(page.get_by_text("6 claims in facts.xlsx, sheet Facts.")).to_be_visible()
    inspect(page, "sheet-understood")
    page.get_by_label("Leave out row 3").check()
    press("Apply the ticks")
    press("Save to the draft")
    draft = claimsets.open_draft(benchmark)
    assert (len(draft.claims), draft.strata) == (5, ["Area"])

    def edit(sheet):
        sheet["B2"] = f"Since May: {sheet['B2'].value}"
        sheet.delete_rows(3)

    with page.expect_download() as download:
        page.get_by_role("link", name="as a spreadsheet").click()
    upload(edited(download.value.path().read_bytes(), edit))
    expect(page.get_by_label("Retire the 1 claim")).to_be_checked()
    inspect(page, "sheet-edited")
    press("Save to the draft")
    expect(page.get_by_role("cell", name="Since May:")).to_be_visible()
