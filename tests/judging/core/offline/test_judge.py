import textwrap
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judging.core.claims import ClaimSpec
from judging.core.offline import OfflineJudge
from judging.core.offline.terms import read_terms

KILN = ClaimSpec(
    "K-1",
    "The glaze kiln overheated on 3 March 2021 and cracked about 1,200 bowls. Its thermostat was "
    "replaced by a supplier's technician.",
    points=(
        "The glaze kiln overheated on 3 March 2021, cracking about 1,200 bowls.",
        "A supplier's technician replaced the thermostat.",
    ),
    forbidden=("The kiln never failed.",),
    traps=("The thermostat is the original one.",),
)
ACCIDENT = "On 2021-03-03 1,187 bowls cracked when the glaze kiln overheated."
REPAIR = "The thermostat has since been replaced by a technician from the supplier."
FILLER = "Visitors park behind the shop and pay at the gate before noon. " * 40


def verdict(book, claim=KILN):
    return OfflineJudge(book).judge(claim).verdict


def keys(text):
    return [term.key for term in read_terms(text)]


def test_a_stated_claim_is_correct_and_its_passages_are_quoted():
    reply = OfflineJudge(f"{FILLER}\n\n{ACCIDENT} {REPAIR}\n\n{FILLER}").judge(KILN)
    assert reply.verdict == "correct"
    assert [(point.found, point.quotes) for point in reply.points] == [
        (True, [ACCIDENT]),
        (True, [REPAIR]),
    ]
    assert [finding.found for finding in reply.forbidden] == [False, False]


def test_one_point_of_two_is_partial():
    reply = OfflineJudge(ACCIDENT).judge(KILN)
    assert reply.verdict == "partial"
    assert [point.found for point in reply.points] == [True, False]


@pytest.mark.parametrize("book", ["", " \n", "# --- ***", "the of and", FILLER], ids=range(5))
def test_an_empty_or_unrelated_book_gets_nothing(book):
    reply = OfflineJudge(book).judge(KILN)
    assert (reply.verdict, reply.book_evidence) == ("missing", "none")
    assert not any(point.quotes for point in reply.points)


def test_words_scattered_along_one_line_are_not_a_match():
    assert verdict(f" {FILLER}".join(KILN.text.split())) == "missing"


@pytest.mark.parametrize("width", [15, 80, 10**6])
def test_wrapping_changes_no_match(width):
    book = f"{FILLER}\n\n{ACCIDENT}\n\n- {REPAIR}"
    replies = [OfflineJudge(text).judge(KILN) for text in (book, textwrap.fill(book, width))]
    assert replies[0].justification == replies[1].justification


def test_a_reply_does_not_depend_on_claims_judged_before():
    judge = OfflineJudge(FILLER + ACCIDENT)
    judge.judge(ClaimSpec("P-1", "Visitors pay at the kiln.", ("Bowls are behind the shop.",)))
    assert judge.judge(KILN) == OfflineJudge(FILLER + ACCIDENT).judge(KILN)


@pytest.mark.parametrize(
    "spellings",
    [
        ("2021-03-04", "2021/03/04", "March 4, 2021", "4th of Mar 2021", "Mar.\n04 2021"),
        ("148,900", "148900.00", "148.9k", "١٤٨٩٠٠"),
        ("order_totals", "orderTotals", "ORDER-TOTAL", "ｏｒｄｅｒ totals"),
        ("café", unicodedata.normalize("NFD", "café"), "CAFE"),
        ("never read", "isn't read", "isn’t read"),
        ("three kilns", "3 kiln"),
        ("退款记录", "退款\n记录"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(spellings):
    assert len({frozenset(keys(text)) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("stated", "written", "same"),
    [
        ("2,300", "2284", True),
        ("2,300", "2,400", False),
        ("2020", "2019", False),
        ("15", "15.4", False),
    ],
)
def test_a_rounded_figure_matches_its_exact_value_but_years_and_counts_do_not(
    stated, written, same
):
    assert (verdict(written, ClaimSpec("N-1", stated, (stated,))) == "correct") is same


@pytest.mark.parametrize(
    ("point", "book", "other"),
    [
        ("退款记录保存在单独的表中", "请注意，退款记录都保存在单独的表中。", "今天的天气非常好。"),
        ("Возвраты хранятся в отдельной таблице", "В отдельных таблицах хранятся возвраты.", "Да."),
        (
            "वापसी अलग तालिका में रखी जाती है",
            "हर वापसी एक अलग तालिका में रखी जाती है।",
            "आज मौसम अच्छा है।",
        ),
    ],
)
def test_other_scripts_match(point, book, other):
    claim = ClaimSpec("S-1", point, (point,))
    assert (verdict(book, claim), verdict(other, claim)) == ("correct", "missing")


def test_a_claim_without_points_is_judged_on_its_text():
    reply = OfflineJudge(REPAIR).judge(ClaimSpec("T-1", "A technician replaced the thermostat."))
    assert (reply.verdict, reply.points) == ("correct", [])
    assert verdict(REPAIR, ClaimSpec("T-2")) == "missing"


@pytest.mark.parametrize("unit", ["9", "1,000,", "a", "1 ", "May ", "退", "e\u0301"])
def test_a_book_of_one_endless_token_is_read(unit):
    assert verdict(unit * 20_000) == "missing"


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(), st.text(min_size=1), st.text())
def test_quotes_are_always_exact_pieces_of_the_book(before, point, after):
    book = f"{before} {point} {after}"
    reply = OfflineJudge(book).judge(ClaimSpec("H-1", point, (point,)))
    assert all(quote and quote in book for quote in reply.points[0].quotes)
    assert reply.verdict != "correct" or reply.points[0].quotes
