from html.parser import HTMLParser

import pytest

from judging import claimsets
from judging.core.claim_diff import changes
from leaderboard.access import OPERATOR
from portal.hosting import claim_edits
from portal.ops.demo import FOLDER as DEMO
from tests.support.hosting import Desk, words_of
from tests.support.sheets import edited, workbook

pytestmark = pytest.mark.django_db

ROWS = [
    ["Studio facts"],
    ["Fact", "Area", "source"],
    ["The <b>kiln</b> runs cold.", "studio", "a.md"],
    ["Glaze is weighed in ounces.", "studio", "b.md"],
    ["Mugs ship without a box.", "office", "c.md"],
    ["Clay arrives on Mondays.", "office", "d.md"],
]


class _Fields(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.values, self.select = {}, ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "select":
            self.select = attrs["name"]
        elif tag == "option" and ("selected" in attrs or self.select not in self.values):
            self.values[self.select] = attrs["value"]
        elif tag == "input" and (attrs.get("type") == "hidden" or "checked" in attrs):
            self.values[attrs["name"]] = attrs.get("value", "on")


def answer(desk, preview, **changed):
    """Send the preview's form as a browser would."""
    values = _Fields(preview.text).values | changed
    return desk.post("manage_claims", **{k: v for k, v in values.items() if v is not None})


@pytest.fixture
def desk():
    return Desk.of_new_benchmark()


def test_a_sheet_is_shown_first_and_saved_only_as_shown(desk):
    preview = desk.upload({"facts.xlsx": workbook(ROWS)})
    assert "4 claims in facts.xlsx, sheet Facts. 1 row is left out." in words_of(preview)
    assert "<b>" not in preview.text
    corrected = answer(desk, preview, leave_out="6", column_C="UNUSED")
    assert "3 claims in" in words_of(corrected)
    assert "Check it once more" in corrected.text
    assert desk.draft is None
    assert answer(desk, preview).status_code == 302
    assert (len(desk.draft.claims), desk.draft.strata) == (4, ["Area"])

    code = next(claim.code for claim in desk.draft.claims if "Mugs" in claim.text)
    desk.submit("edit_claim", code, text="Mugs ship in a box.")
    assert claim_edits.claims_of(desk.draft)[code].spec.points == ("Mugs ship in a box.",)
    assert desk.draft.strata == ["Area"]


def test_an_unclear_workbook_is_settled_on_the_page(desk):
    rows = [["Old", "New"], ["The kiln runs hot.", "The kiln runs cold."]]
    page = desk.upload({"f.xlsx": workbook(A=ROWS[:1], B=rows)})
    assert (page.status_code, "Several sheets could" in page.text) == (400, True)
    page = answer(desk, page, sheet="B")
    assert "It could be Old, New" in words_of(page)
    answer(desk, answer(desk, page, column_B="TEXT"))
    assert [claim.text for claim in desk.draft.claims] == ["The kiln runs cold."]
    assert "out of date" in answer(desk, page, sheet_rows="x").text


def test_a_pasted_list_adds_to_the_claims(desk):
    for text in ("- The kiln runs cold.\r\n- Mugs ship unboxed.", "Clay arrives on Mondays."):
        answer(desk, desk.post("manage_claims", pasted=text))
    assert [claim.text[:4] for claim in desk.draft.claims] == ["The ", "Mugs", "Clay"]
    for code in ("C-003", "C-002"):
        claim_edits.release(desk.draft, OPERATOR, "It was wrong.", unchecked=True)
        claim_edits.retire_claim(desk.benchmark, OPERATOR, code)
    answer(desk, desk.post("manage_claims", pasted="Lids are sold apart."))
    assert [claim.code for claim in desk.draft.claims] == ["C-001", "C-004"]
    guessed = desk.upload({"f.csv": "Fakt\nOpłata wynosi pięć złotych.".encode("cp1250")})
    assert "UTF-8" in guessed.text
    both = desk.upload({"f.csv": "Fact\nx"}, pasted="Keep what I typed.")
    assert "Send one at a time" in both.text
    assert "Keep what I typed." in both.text
    assert "Upload one at a time" in desk.upload({"a.csv": "x", "b.csv": "y"}).text
    assert "Save or export it as CSV or .xlsx" in desk.upload({"a.xls": b"\xd0\xcf\x11\xe0"}).text


def test_the_edited_download_makes_an_erratum_of_just_its_edits(desk):
    desk.upload({path.name: path.read_bytes() for path in (DEMO / "claims").iterdir()})
    claim_edits.release(desk.draft, OPERATOR, unchecked=True)
    released = claimsets.current(desk.benchmark)
    data = desk.client.get("/b/kilns/manage/claims/download/?format=xlsx").content
    answer(desk, desk.upload({"same.xlsx": data}))
    assert desk.draft is None

    def edit(sheet):
        sheet["B2"] = "The cap is 20 euros."
        sheet["G3"] = "another group"
        sheet.delete_rows(4)
        sheet.append([None, "Helmets are free to borrow."])

    preview = desk.upload({"edited.xlsx": edited(data, edit)})
    assert "Retire the 1 claim that is not here" in words_of(preview)
    answer(desk, preview)
    found = changes(released.tagged, desk.draft.tagged)
    assert sorted(change.kind for change in found) == ["added", "fixed", "retagged", "retired"]
    assert len({c.pk for c in released.claims} & {c.pk for c in desk.draft.claims}) == 10
    assert (desk.draft.version, desk.draft.strata) == (2, released.strata)
    claim_edits.discard(desk.benchmark, OPERATOR)
    answer(desk, preview, retire_others=None)
    assert len(desk.draft.claims) == 13
