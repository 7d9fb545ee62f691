from dataclasses import replace

import pytest

from judging.core.verdicts import Outcome
from judging.models import Verdict, Vote
from judging.rulings import append_ruling
from leaderboard import boards
from leaderboard.models import Score
from leaderboard.scores.rescore import compute, rescore
from tests.support.factories import make_benchmark, make_claims, make_published, make_recorded


def scores(entry):
    board = boards.first_board(entry.benchmark)
    rescore(entry, board)
    return [boards.score_of(entry, board, basis) for basis in Score.Basis]


def cell(entry, code, run=1):
    return Verdict.objects.get(book__run__entry=entry, book__run__number=run, claim__code=code)


def test_what_a_record_lacks_is_absent_not_zero(benchmark):
    score, _ = scores(make_recorded(benchmark, ["ccpmmx", "cccmmm", "cmmmmx"]))
    assert (score.counts, score.contradictions) == ([3, 2, 1, 0, 0, 0], 2)
    assert score.evidence_coverage is score.trap_rate is score.pass_recalls is None


def test_no_score_exists_while_a_cell_lacks_a_verdict(benchmark):
    entry = make_recorded(benchmark, ["cccccc"] * 3)
    Verdict.objects.filter(pk=cell(entry, "K-6", 3).pk).update(value="")
    assert compute(entry, boards.first_board(benchmark)) == {}


def test_rulings_move_only_the_reviewed_score(benchmark):
    entry = make_recorded(benchmark, ["ccpmmm"] * 3)
    rulings = {"K-1": "missing", "K-3": "correct", "K-4": "correct", "K-5": "partial"}
    for code, value in rulings.items():
        append_ruling(cell(entry, code), Outcome(value), "Why.", reviewer=None, rulings_seen=0)
    reviewed, judged = scores(entry)
    assert (reviewed.raised, reviewed.lowered) == (2, 1)
    assert (reviewed.letters[0], judged.letters[0]) == ("mcccpm", "ccpmmm")


def test_a_ruling_settles_an_unanswered_cell_on_both_bases(benchmark):
    entry = make_recorded(benchmark, ["mmmmmm"] * 3)
    Verdict.objects.filter(pk=cell(entry, "K-1").pk).update(value="", is_unanswered=True)
    append_ruling(cell(entry, "K-1"), Outcome.CORRECT, "Stated.", reviewer=None, rulings_seen=0)
    assert [score.counts[0] for score in scores(entry)] == [1, 1]


@pytest.fixture
def trapped(db):
    claims = make_claims()[:2]
    spec = replace(
        claims[0].spec, forbidden=("It is exact.",), traps=("It reads high.", "It is new.")
    )
    return make_benchmark(claims=[replace(claims[0], spec=spec), claims[1]], run_count=1)


def test_passes_evidence_and_traps_come_from_the_votes(trapped):
    entry = make_recorded(trapped, ["cm"])
    Vote.objects.all().delete()
    votes = {
        "K-1": [
            ("correct", "specific", "110"),
            ("correct", "specific", "111"),
            ("partial", "weak", "100"),
        ],
        "K-2": [("missing", "specific", ""), ("missing", "none", ""), ("missing", "none", "")],
    }
    for code, cast in votes.items():
        for number, (value, evidence, found) in enumerate(cast, 1):
            reply = {"book_evidence": evidence, "forbidden": [{"found": f == "1"} for f in found]}
            Vote.objects.create(
                verdict=cell(entry, code), pass_number=number, value=value, reply=reply
            )
    score, _ = scores(entry)
    assert (score.pass_recalls, score.split_cells) == ([0.5, 0.5, 0], 1)
    assert (score.evidence_coverage, score.trap_rate) == (0.5, 0.5)


def test_the_offline_judge_rates_neither_sources_nor_traps(trapped):
    score, _ = scores(make_published(trapped))
    assert score.evidence_coverage is score.trap_rate is None
