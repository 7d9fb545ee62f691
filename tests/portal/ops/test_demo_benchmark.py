import re
from itertools import combinations
from pathlib import Path

import pytest

import portal
from judging.core.formats.claimfiles import read_claims
from judging.core.offline import OfflineJudge
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry, Flag
from tests.support.factories import drain, make_entry

DEMO = Path(portal.__file__).parent / "ops" / "demo_benchmark"
CLAIMS = [
    claim.spec
    for claim in read_claims({p.name: p.read_bytes() for p in DEMO.glob("claims/*")}).claims
]
BOOKS = {path: path.read_text() for path in sorted(DEMO.rglob("book_r*.md"))}


def eight_word_runs(text):
    words = re.findall(r"\w+", text.lower())
    return {tuple(words[start : start + 8]) for start in range(len(words) - 7)}


def test_the_offline_judge_credits_each_book_with_the_claims_it_was_written_to_state():
    scores = {}
    for path, book in BOOKS.items():
        judge = OfflineJudge(book)
        correct = sum(judge.judge(claim).verdict == "correct" for claim in CLAIMS)
        scores.setdefault(path.parent.name, []).append(correct)
    assert scores == {
        "demo-archivist-2.1": [10, 9, 11],
        "demo-burrower-0.9": [8, 2, 6],
        "demo-codereader-1.4": [6, 5, 6],
        "demo-skimmer-3.0": [2, 3, 1],
        "sample": [7, 8, 6],
    }


def test_books_copy_neither_the_claims_nor_each_other():
    gold = " ".join(" ".join((c.text, *c.points, *c.must_not_say, c.rubric)) for c in CLAIMS)
    runs = [eight_word_runs(text) for text in (gold, *BOOKS.values())]
    assert len(runs) == 16 and all(runs)
    for first, second in combinations(runs, 2):
        assert not first & second


@pytest.mark.django_db
def test_the_sample_books_publish_by_themselves_however_often_they_are_tried():
    benchmark = import_benchmark(DEMO, "demo", auto_publish=True).benchmark
    sample = [book for path, book in BOOKS.items() if path.parent.name == "sample"]
    make_entry(benchmark, sample)
    drain()
    assert not Flag.objects.exists()
    make_entry(benchmark, sample)
    drain()
    assert {flag.kind for flag in Flag.objects.all()} == {"duplicate"}
    assert [entry.state for entry in Entry.objects.all()] == ["published"] * 6
