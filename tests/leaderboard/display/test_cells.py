import pytest

from judging.core.errors import NotAllowed
from judging.core.verdicts import Outcome
from judging.models import Book, Verdict, Vote
from judging.rulings import append_ruling
from leaderboard import boards
from leaderboard.access import Viewer
from leaderboard.display.cells import Reader
from tests.support.factories import FACTS, drain, make_benchmark, make_entry, make_team, make_user

PASSAGE = FACTS["K-1"].replace("thermostat", "thermostat, says Quillfeather,")


@pytest.fixture
def owner(db):
    return make_team()[1]


@pytest.fixture
def entry(owner):
    benchmark = make_benchmark(run_count=1)
    text = f"# By Quillfeather\n\n{PASSAGE}\n"
    entry = make_entry(
        benchmark, [text], team=owner.memberships.get().team, system_name="Quillfeather"
    )
    drain()
    return entry


def first_cell(user, entry):
    reader = Reader(Viewer(user), entry)
    return reader, reader.cells(boards.first_board(entry.benchmark))[0]


def test_the_team_reads_its_own_words(entry, owner):
    reader, cell = first_cell(owner, entry)
    [quote] = cell.points[0].quotes
    assert (cell.value, cell.points[0].is_found) == ("correct", True)
    assert PASSAGE.rstrip(".") in quote.text == reader.text(entry.books[0])[slice(*quote.span)]


def test_blind_staff_get_masked_words_at_the_right_places(entry):
    verdict = Verdict.objects.get(claim__code="K-1")
    vote = verdict.votes.get()
    invented = {
        "part": "points",
        "index": 0,
        "quote": "Quillfeather guesses",
        "start": None,
        "end": None,
    }
    Vote.objects.filter(pk=vote.pk).update(
        reply=vote.reply | {"justification": "quillfeather says so"},
        passages=[*vote.passages, invented],
    )
    append_ruling(
        verdict,
        Outcome.PARTIAL,
        "Quillfeather hedges.",
        reviewer=None,
        rulings_seen=0,
        on_own_books=True,
    )
    reader, cell = first_cell(make_user(role="reviewer"), entry)
    found, unfound = cell.points[0].quotes
    assert "quillfeather" not in repr(cell).lower()
    assert "says [masked], reads" in found.text == reader.text(entry.books[0])[slice(*found.span)]
    assert (unfound.text, unfound.span) == ("[masked] guesses", None)
    assert not cell.rulings[0].on_own_books


def test_a_withheld_book_gives_verdicts_but_no_words(entry, owner):
    Book.objects.update(holds_canary=True)
    reader, cell = first_cell(owner, entry)
    assert (cell.value, cell.absence) == ("correct", "This file is withheld.")
    assert (reader.text(entry.books[0]), cell.spans, cell.passes[0].justification) == ("", [], "")


def test_outsiders_cannot_read_unpublished_work(entry):
    for user in (None, make_team()[1]):
        with pytest.raises(NotAllowed):
            Reader(Viewer(user), entry)
