"""Each entry's score and rank under every judge."""

import csv

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from judging import claimsets
from judging.models import Judge, Verdict
from leaderboard import boards
from leaderboard.models.boards import OUTCOME_LETTERS
from leaderboard.scores.rescore import rescore
from tests.support.factories import make_benchmark, make_recorded
from tests.support.reading import read

pytestmark = pytest.mark.django_db
PAGE, API = "/b/pottery/compare/judges/", "/api/v1/benchmarks/pottery/compare/judges/"


def also_judged(entry, name, letters):
    outcomes = {letter: outcome for outcome, letter in OUTCOME_LETTERS.items()}
    judge = Judge.objects.get_or_create(name=name, kind=Judge.Kind.IMPORTED, passes=1)[0]
    board = boards.ensure_board(claimsets.current(entry.benchmark), judge)
    for claim, letter in zip(board.claim_set.claims, letters, strict=True):
        Verdict.objects.create(
            book=entry.books[0], claim=claim, judge=judge, value=outcomes[letter]
        )
    rescore(entry, board)


@pytest.mark.parametrize("visibility", ["public", "sealed"])
def test_the_page_the_download_and_the_api_agree(client, visibility):
    benchmark = make_benchmark(run_count=1, visibility=visibility)
    ash, elm, oak = (
        make_recorded(benchmark, [letters], system_name=name)
        for name, letters in (("Ash", "cccccm"), ("Elm", "cccmmm"), ("Oak", "cmmmmm"))
    )
    hidden = make_recorded(benchmark, ["cccccc"], system_name="Hidden", published=False)
    for entry, letters in ((elm, "ccmmmm"), (oak, "ccccmm"), (hidden, "cccccc")):
        also_judged(entry, "strict", letters)
    make_recorded(benchmark, ["mmmmmm"], judge="lone", system_name="Yew")

    page = read(client, PAGE)
    assert "Yes. The other judge reverses at least one pair" in page and "Hidden" not in page
    assert "The judges have not all scored the same entries." in page
    assert "too early to say" in read(client, PAGE, a="lone")
    lines = client.get(PAGE, {"table": "ranks", "as": "csv"}).text.splitlines()
    assert [row[:7] for row in csv.reader(lines[1:])] == [
        ["Ash", "83.3", "1", "", "", "", ""],
        ["Elm", "50.0", "2", "33.3", "2", "", ""],
        ["Oak", "16.7", "3", "66.7", "1", "", ""],
        ["Yew", "", "", "", "", "0.0", "1"],
    ]

    found = client.get(API, {"page_size": 1, "page": 3}).json()
    assert (found["count"], [row["slug"] for row in found["results"]]) == (4, [oak.slug])
    assert found["results"][0]["judges"] == {
        "recorded": {"mean_recall": 16.7, "rank": 3},
        "strict": {"mean_recall": 66.7, "rank": 1},
        "lone": None,
    }
    keys = ("name", "entries", "shared_entries", "reversed_pairs", "kendall_tau")
    assert [tuple(judge[key] for key in keys) for judge in found["judges"]] == [
        ("recorded", 3, 3, 0, 1),
        ("strict", 2, 2, 1, -1),
        ("lone", 1, 0, 0, None),
    ]

    also_judged(ash, "strict", "cccccc")
    with CaptureQueriesContext(connection) as queries:
        assert client.get(API).json()["judges"][1]["pairs"] == 3
    assert not [q for q in queries if "letters" in q["sql"] or "judging_verdict" in q["sql"]]
