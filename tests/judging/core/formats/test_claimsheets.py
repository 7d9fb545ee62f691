import io
import textwrap
from dataclasses import replace
from datetime import date

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from judging.core.claim_diff import changes
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import Conflict, InputError
from judging.core.formats.claimfiles import read_claims, write_claims
from judging.core.formats.claimsheets.columns import Role
from judging.core.formats.claimsheets.grids import grids_in_file, grids_in_text
from judging.core.formats.claimsheets.ids import Known
from judging.core.formats.claimsheets.reading import Choices, read_sheet
from judging.core.formats.claimsheets.writing import write_workbook
from judging.core.formats.claimsource import values_in
from judging.core.formats.warnings import reporting_warnings
from tests.support.sheets import edited, with_xml, workbook

KILN = "The kiln runs cold, by 20 degrees."
GLAZE = "Glaze is weighed in ounces."
MUGS = "Mugs ship without a box."
CLAY = "Clay arrives on Mondays."
FACTS = [KILN, GLAZE, MUGS]


def read(data, earlier=None, released=None, **choices):
    known = None if earlier is None else Known(earlier, released or {})
    data = workbook(data) if isinstance(data, list) else data
    data, name = (data.encode(), "f.csv") if isinstance(data, str) else (data, "f.xlsx")
    return read_sheet(name, grids_in_file(data, name), Choices(**choices), known)


def paste(text, **choices):
    return read_sheet("list", grids_in_text(text, "list"), Choices(**choices))


def texts(reading):
    return [claim.spec.text for claim in reading.found().claims]


def refusal(reading):
    with pytest.raises(InputError) as error:
        reading.found()
    return str(error.value)


@pytest.mark.parametrize(
    "data",
    [
        [[fact] for fact in FACTS],
        [["Fact"], [KILN], [], [GLAZE], [MUGS]],
        [["What we know about the studio, for the vendors"], [], ["Facts"], *([f] for f in FACTS)],
        [["Facts"], ["Owner:", "data team"], ["#", "Statement"], *enumerate(FACTS, 1)],
        [["Facts"], ["Area", "What a book should say"], *(["x", fact] for fact in FACTS)],
        [[None, None, number, fact, "Fact"] for number, fact in enumerate(FACTS)],
        [["Type", "Description"], ["Rule", KILN], ["Fact", GLAZE], ["Fact", MUGS]],
        [["Fact", "Notes"], *([fact, f"We heard {fact}"] for fact in FACTS), ["Total", 3]],
        [["Fact", "Area"], ["STUDIO"], [KILN, "a"], ["Fact", "Area"], [GLAZE], [MUGS], [None, "b"]],
        f"{KILN}\n{GLAZE}\n{MUGS}\n",
        f'claim\n"{KILN}"\n{GLAZE}\n{MUGS}',
        f"Fact\n{KILN}\n{GLAZE}\n{MUGS}",
        f"{KILN};a\n{GLAZE};b\n{MUGS};c\n",
        f'1,"{KILN}"\n2,{GLAZE}\n3,{MUGS}\n',
        f'Our facts,,\n,,\nID,Claim text,\nA,"{KILN}",\nB,{GLAZE},\nC,{MUGS},\n',
    ],
)
def test_the_claims_are_found_however_the_sheet_is_laid_out(data):
    reading = read(data)
    assert texts(reading) == FACTS
    assert [claim.spec.points for claim in reading.claims] == [(fact,) for fact in FACTS]


@pytest.mark.parametrize(
    "text",
    [
        f"{KILN}\r\n{GLAZE}\r\n\r\n{MUGS}",
        f"Here is what we know about it.\n\n- {KILN}\n* {GLAZE}\n\nShipping\n- [ ] {MUGS}",
        f"# Facts\n1. {KILN}\n2) {GLAZE}\n(3) {MUGS}",
        f"•\t{KILN}\n\uf0b7\t{GLAZE}\n3.\t{MUGS}",
        f"1. The kiln runs cold, by\n20 degrees.\n2. Glaze is\n   weighed in ounces.\n3. {MUGS}",
        f"The kiln runs cold,\nby 20 degrees.\n{GLAZE}\n{MUGS}",
        f"Area\tFact\n\t{KILN}\nb\t{GLAZE}\nb\t{MUGS}\n",
        f"1\t{KILN}\ta\n2\t{GLAZE}\tb\n3\t{MUGS}\tb\n",
        f"{KILN}\t\n{GLAZE}\tb\n{MUGS}\t\n",
        f"Fact\n{KILN}\n{GLAZE}\n{MUGS}\n",
        f"| Fact | Area |\n|---|:-:|\n| {KILN} | a |\n| {GLAZE} | a |\n| {MUGS} | b |",
        f'id,text\nA,"{KILN}"\nB,{GLAZE}\nC,{MUGS}',
    ],
)
def test_a_pasted_list_gives_its_items(text):
    assert texts(paste(text)) == FACTS


def test_a_list_keeps_what_only_looks_like_a_bullet_a_quote_or_a_wrapped_line():
    lines = ["-5% is the floor on margins", '"Active" means paid', "1.5 tonnes arrive each week"]
    lines += ["Refunds are paid within five working days of the return", "orders.total has tax"]
    assert texts(paste("\n".join(lines))) == lines
    assert (
        texts(paste(f'"The ""big"" kiln\nruns cold."\n{GLAZE}'))[0] == 'The "big" kiln\nruns cold.'
    )
    assert texts(read("Sales were 1,200 euros\nCosts were 2,300 euros"))[0].endswith("200 euros")


def test_novamarts_claims_survive_being_wrapped(novamart):
    files = {path.name: path.read_bytes() for path in (novamart / "claims").iterdir()}
    facts = [" ".join(claim.spec.text.split()) for claim in read_claims(files).claims]
    style = {"break_on_hyphens": False, "break_long_words": False}
    for bullet, between in (("- ", "\n"), ("1. ", "\n"), ("", "\n\n")):
        for width in (60, 72, 100):
            wrapped = (textwrap.fill(bullet + fact, width, **style) for fact in facts)
            assert texts(paste(between.join(wrapped))) == facts


def test_pasted_yaml_is_not_taken_for_a_list():
    with pytest.raises(InputError, match="looks like YAML"):
        paste(f"- claim_id: A\n  claim_text: {MUGS}")


def test_a_heading_in_other_capitals_is_the_existing_tag():
    known = TaggedClaim(ClaimSpec("K-1", KILN), {"area": "a"})
    assert read([["Fact", "AREA"], [MUGS, "b"]], [known]).claims[0].tags == {"area": "b"}


def test_joined_lines_are_reported_and_can_be_kept_apart():
    text = f"- The kiln runs cold\nand the glaze cracks\n- {GLAZE}"
    assert "joined to the one above: 2" in paste(text).notes[0]
    assert len(paste(text, sheet="One claim on each line", keep={2}).claims) == 3


def test_made_up_ids_do_not_depend_on_the_other_rows():
    def ids(facts):
        claims = read([["No.", "Fact"], *enumerate(facts, 1)]).claims
        return {claim.spec.text: (claim.spec.code, claim.tags) for claim in claims}

    first, second = ids(FACTS), ids([CLAY, MUGS, KILN])
    assert (first[KILN], first[MUGS]) == (second[KILN], second[MUGS])
    assert first[KILN] == ("C-21394c", {})
    assert len({code for code, _ in (first | second).values()}) == 4
    known = TaggedClaim(ClaimSpec("K-1", KILN, ("It is cold.",)))
    assert read([[KILN], [MUGS]], [known]).claims[0] == known


def codes(reading):
    return [claim.spec.code for claim in reading.found().claims]


def test_a_benchmark_numbers_new_claims_in_row_order_and_reuses_no_number():
    first = read([[fact] for fact in FACTS], [])
    assert codes(first) == ["C-001", "C-002", "C-003"]
    released = {"C-004": "Lids are sold apart.", "C-005": "Plates are thrown by hand."}
    rows = [[CLAY], [MUGS], [KILN], [released["C-004"]]]
    assert codes(read(rows, first.claims, released)) == ["C-006", "C-003", "C-001", "C-004"]


def test_an_edited_row_keeps_its_id_only_in_the_whole_list():
    earlier = read([[fact] for fact in FACTS], []).claims
    warmer = KILN.replace("20", "10")
    whole = read([[GLAZE], [warmer], [MUGS], [CLAY]], earlier)
    assert codes(whole) == ["C-002", "C-001", "C-003", "C-004"]
    assert whole.claims[1].spec.points == (warmer,)
    assert "read as an edit: C-001." in whole.notes[0]
    assert codes(read([[warmer]], earlier)) == ["C-004"]
    two = [[GLAZE], [MUGS], [warmer], [KILN.replace("20", "30")]]
    assert codes(read(two, earlier))[2:] == ["C-004", "C-005"]


def test_numbers_are_read_as_the_sheet_shows_them():
    shown = [
        (15, "#,##0.00\\ [$€-407]", "15.00 €"),
        (1 / 3, "0%", "33%"),
        (0.0455, "0.0#%", "4.55%"),
        (2_450_000, '$0.0,,"M"', "$2.5M"),
        (30, '0 "days"', "30 days"),
        (1200.5, 'General" kg"', "1200.5 kg"),
        (-5.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$5.50"),
        (7, '"K-"000', "K-007"),
        (100, "General", "100"),
        (0.5, "# ?/?", "0.5"),
        (date(2024, 7, 1), "mmm\\-yy", "2024-07"),
    ]

    def edit(sheet):
        for number, (_, style, _) in enumerate(shown, 2):
            sheet.cell(number, 2).number_format = style

    rows = [["Metric", "Value"], *(["Fee", value] for value, _, _ in shown)]
    assert texts(read(workbook(rows, edit=edit))) == [f"Fee: {text}" for _, _, text in shown]


def test_crossed_out_text_is_left_out_and_a_power_stays_one():
    def edit(sheet):
        struck, raised = InlineFont(strike=True), InlineFont(vertAlign="superscript")
        sheet["A2"] = CellRichText(
            "The kiln runs cold, by ", TextBlock(struck, "15 "), "20 degrees."
        )
        sheet["A3"].font = Font(strike=True)
        sheet["A4"] = CellRichText("We fired 10", TextBlock(raised, "6"), " mugs.")

    reading = read(workbook([["Fact"], [], [GLAZE]], edit=edit))
    assert texts(reading) == [KILN, "We fired 10⁶ mugs."]
    assert reading.notes == ["Crossed-out text was left out of these rows: 2, 3."]


def test_the_zero_that_a_program_saves_for_every_formula_is_no_result():
    data = workbook([["Fact", "Left"], [KILN, "=1-1"], [MUGS, "=2-1"]])
    zeros = with_xml(data, rb"<v ?/>|<v></v>", b"<v>0</v>")
    assert "row 2: The formula under 'Left' gives #FORMULA NOT" in refusal(read(zeros))
    calculated = with_xml(zeros, b"2-1</f><v>0", b"2-1</f><v>1")
    assert [claim.tags["Left"] for claim in read(calculated).claims] == ["0", "1"]
    saved_by_excel = with_xml(zeros, b'fullCalcOnLoad="1"', b"")
    assert [claim.tags["Left"] for claim in read(saved_by_excel).claims] == ["0", "0"]


def test_text_files_are_read_as_excel_saves_them():
    german = (
        f'Nr.;Aussage;Bereich;;\r\n1;Es kostet 1,50 €, netto.;a;;\r\n2;"{KILN}";b;;\r\n;;;;\r\n'
    )
    unicode_text = f'Fact\tArea\r\nEs kostet 1,50 €, netto.\ta\r\n"{KILN}"\tb\r\n'
    for name, data in (
        ("f.csv", german.encode("cp1252")),
        ("f.txt", unicode_text.encode("utf-16")),
    ):
        reading = read_sheet(name, grids_in_file(data, name))
        assert texts(reading) == ["Es kostet 1,50 €, netto.", KILN]


@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([["What we know of it"], [KILN], [MUGS]], "but are read as claims: 1."),
        (
            [["Refunds need approval"], ["a " * 12], ["b " * 12]],
            "“Refunds need approval” is read as",
        ),
        ([["Fact", "Value"], ["The daily cap", 15]], "head the two columns Question and Answer"),
        ([["Fact", "True?"], [KILN, False]], "Every row counts as a true claim"),
        ([["Fact", "Must inclde"], [KILN, "Cold"]], "head it Must include"),
    ],
)
def test_a_doubtful_reading_has_a_note(rows, note):
    [found] = read(rows).notes
    assert note in found


def test_other_columns_are_tags_and_only_groups_are_strata():
    def edit(sheet):
        sheet.merge_cells("B2:B3")
        sheet["D2"].number_format = "0%"
        sheet.row_dimensions[4].hidden = True

    rows = [
        ["Fact", "Area", "Checked", "Share", "source", "Team"],
        ["The kiln\nruns_x000D_\ncold.", "Studio", date(2024, 7, 1), 0.25, "a.md", "x"],
        [GLAZE, None, None, 7, "b.md", "x"],
        [MUGS, "Office", None, None, "c.md", "x"],
        [CLAY, "office", None, None, "d.md", "x"],
    ]
    reading = read(workbook(rows, edit=edit))
    first = reading.claims[0]
    assert first.spec.text == "The kiln\nruns\ncold."
    assert list(first.tags.values()) == ["Studio", "2024-07-01", "25%", "a.md", "x"]
    assert [claim.tags["Area"] for claim in reading.claims] == ["Studio"] * 2 + ["Office"] * 2
    assert reading.found().strata == ["Area"]
    assert reading.notes == ["These rows are hidden or filtered out in Excel, but were read: 4."]
    assert MUGS not in texts(read(workbook(rows, edit=edit), leave_out={4}))


def test_a_question_goes_with_its_answer():
    reading = read([["Answer", "Question"], [30, "How many days?"], [None, "Why?"], ["Red", "Hue"]])
    assert texts(reading) == ["How many days? 30", "Hue: Red"]
    assert [row.left_out for row in reading.left_out] == ["no answer"]


def test_a_claim_merged_over_rows_gets_the_points_of_each():
    rows = [["Claim", "Must include"], [KILN, "- Cold.\n- Kiln."], [None, "By 20."], [MUGS], [MUGS]]
    reading = read(workbook(rows, edit=lambda sheet: sheet.merge_cells("A2:A3")))
    assert [c.spec.points for c in reading.claims] == [("Cold.", "Kiln.", "By 20."), (MUGS,)]
    assert [row.left_out for row in reading.left_out] == ["joined to row 2", "the same as row 4"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ([["Old", "New"], [KILN, GLAZE], [MUGS, CLAY]], "It could be Old, New. Choose the column"),
        ([["Fact", "Statement"], [KILN, GLAZE]], "It could be Fact, Statement."),
        ([["Question"], ["Is the kiln cold?"]], "not clear which column"),
        ([[1, 2], [3, 4]], "No column has a sentence"),
        ([["Fact"], [KILN], ['=A2&"!"']], "row 3: The formula under 'Fact' gives #FORMULA NOT"),
        ([["Fact", "Area"], [KILN, "#REF!"]], "row 2: The formula under 'Area' gives #REF!"),
        ([["Id", "Fact"], [1, KILN], [1, MUGS]], "row 3: Row 2 has the id '1' too"),
        ([["Id", "Fact"], ["a/b", KILN]], "The id 'a/b' may have only"),
        ([["Fact", "Area"], [KILN, "a"], [KILN, "b"]], "Row 2 has the same claim, but differs in"),
        ([["Fact", "Area", "Area"], [KILN, "a", "b"]], "Two columns are headed 'Area'"),
        ([["Fact", "Area"]], "no claims under the headings in row 1"),
        (f"Fact,Area\n{KILN},a\n{MUGS},b", "row 2: This row has 3 cells, where the table has 2"),
        pytest.param("Fact\n" + f"{MUGS}\n" * 5000, "A sheet may have 5,000 rows", id="long"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(data, cause):
    assert cause in refusal(read(data))


def test_each_guess_can_be_corrected():
    two = workbook(Notes=[["Read this first, please."]], A=[["Fact"], [KILN]])
    assert (texts(read(two)), read(two).notes) == (
        [KILN],
        ["These other sheets were not read: Notes."],
    )
    three = workbook(Notes=[["Read me"]], A=[["Fact"], [KILN]], B=[["Claim"], [MUGS]])
    assert "Several sheets could have the claims: A, B." in refusal(read(three))
    assert texts(read(three, sheet="b")) == [MUGS]
    rows = [["Old", "New"], [KILN, GLAZE], ["Closed"], [MUGS, CLAY]]
    assert texts(read(rows, text_column="new")) == [GLAZE, CLAY]
    assert texts(read(rows, text_column="A", heading_row=0, keep={3}))[:3] == [
        "Old",
        KILN,
        "Closed",
    ]
    assert read(rows, roles={"A": Role.TEXT, "B": Role.TRAPS}).claims[0].spec.traps == (GLAZE,)


def test_text_stays_text_in_the_download_and_comes_back_exactly():
    odd = [
        "=1+1",
        "+49 30",
        "@SUM(A1)",
        "007",
        "#N/A",
        "- a\n\n b\t\x0b",
        "e\u0301 _x000A_ ",
        "Total",
    ]
    claims = [
        TaggedClaim(
            ClaimSpec(f"0{n}", text, (text, "1. Two"), (text,), (text,), text, ({"path": "a"},)),
            {"id": text, "Tag: x": "1.10", "Answer": "a", "answer": "b", "#": "c", "Text": "d"},
            {"claim_name": text},
        )
        for n, text in enumerate(odd)
    ]
    data = write_workbook(claims)
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(data)).active for cell in row]
    assert {cell.data_type for cell in cells if cell.value is not None} == {"s"}
    assert read(data, claims).found().claims == claims
    fresh = read(write_workbook(claims[:4])).found().claims
    assert [(c.spec.text, c.tags) for c in fresh] == [(c.spec.text, c.tags) for c in claims[:4]]
    with pytest.raises(Conflict, match="Claim A is too long for Excel"):
        write_workbook([TaggedClaim(ClaimSpec("A", "x" * 40_000))])


def test_novamarts_claims_change_only_where_the_sheet_was_edited(novamart):
    files = {path.name: path.read_bytes() for path in (novamart / "claims").iterdir()}
    claims = read_claims(files).claims
    data = write_workbook(claims)
    again = read(data, claims).found().claims
    assert (len(again), again) == (51, claims)
    assert [claim.source for claim in again] == [claim.source for claim in claims]
    reading = read(edited(data, lambda sheet: sheet.cell(2, 2, KILN)), claims)
    [change] = changes(claims, reading.claims)
    assert change.after.spec == replace(change.before.spec, text=KILN)
    assert values_in(change.after.source) == values_in(change.before.source) | {"claim_text": KILN}
    assert "The text has changed, but not what a book must include" in reading.notes[0]


@pytest.mark.parametrize("rest", ["", ", must_include: []", ", match: {rubric: ''}", ", points: 2"])
def test_a_yaml_claim_without_points_is_its_own_point(rest):
    [claim] = read_claims({"a.yaml": f"- {{id: A, text: {MUGS}{rest}}}".encode()}).claims
    assert claim.spec == ClaimSpec("A", MUGS, (MUGS,))
    source = values_in(claim.source)
    assert source.get("match", source)["must_include"] == [MUGS]
    assert read_claims(write_claims([claim])).claims[0].source == claim.source


@pytest.mark.parametrize(
    "rest",
    [
        "must_inlcude: [a]",
        "Must Include: [a]",
        "key_points: a",
        "matches: {must_include: [a]}",
        "evidence:\n  - path: a\n    must_include: [a]",
        "rubric: |\n    Be kind.\n    must_include: [a]",
    ],
)
def test_a_slip_does_not_make_a_claim_its_own_point(rest):
    with pytest.raises(InputError, match="must_include"):
        read_claims({"a.yaml": f"- id: A\n  text: {MUGS}\n  {rest}".encode()})


def test_a_claim_without_points_among_claims_with_them_gets_a_warning():
    told = []
    with reporting_warnings(told.append):
        read_claims({"a.yaml": b"[{id: A, text: a, must_include: b}, {id: B, text: c}]"})
    assert ["these claims have no must_include: B." in each for each in told] == [True]
