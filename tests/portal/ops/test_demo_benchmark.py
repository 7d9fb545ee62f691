import re
from itertools import combinations
from pathlib import Path

import pytest
import yaml
from django.urls import reverse

import portal
from judging.core.formats.claimfiles import read_claims
from judging.core.offline import OfflineJudge
from judging.core.source_packs.quote_check import squeezed
from judging.core.statements.draw import distinct_statements
from judging.models.statements import PrecisionSetup
from judging.statements import sources
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry, Flag
from portal.ops.demo import load_demo
from tests.support.factories import client_for, drain, make_entry, make_user

DEMO = Path(portal.__file__).parent / "ops" / "demo_benchmark"
CLAIMS = [
    claim.spec
    for claim in read_claims({p.name: p.read_bytes() for p in DEMO.glob("claims/*")}).claims
]
ESTATE = yaml.safe_load((DEMO.parent / "demo_precision/estate.yaml").read_bytes())
LABELS = yaml.safe_load((DEMO.parent / "demo_precision/labels.yaml").read_bytes())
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


@pytest.mark.parametrize("entry", ["archivist-2.1", "codereader-1.4", "skimmer-3.0"])
def test_the_labels_give_a_figure_whichever_statements_are_drawn(entry):
    fewest_checked = 0
    for path in DEMO.glob(f"submissions/demo-{entry}/book_r*.md"):
        verdicts = []
        for text in (each.text for each in distinct_statements(BOOKS[path]).values()):
            found = [said["verdict"] for said in LABELS for piece in said["of"] if piece in text]
            assert len(found) == 1, text
            verdicts += found
        unchecked = verdicts.count("unknown") + verdicts.count("not_a_statement")
        fewest_checked += min(len(verdicts), 12) - unchecked
    assert fewest_checked >= 20


@pytest.mark.django_db
def test_the_demo_shows_model_labelled_precision_and_leaves_one_entry_to_check(client):
    load_demo()
    index = sources.index_of(PrecisionSetup.objects.get())
    for said in LABELS:
        assert ("quotes" in said) == (said["verdict"] in ("supported", "false"))
        for path, quote in said.get("quotes", {}).items():
            assert index.find_quote(quote) and squeezed(quote) in squeezed(ESTATE[path]), quote

    figures = {entry.slug: entry.precision for entry in Entry.objects.all()}
    left, skimmer = figures.pop("demo-burrower-0.9"), figures["demo-skimmer-3.0"]
    assert [skimmer[key] for key in ("estimate", "supported", "false")] == [78.3, 18, 5]
    for totals in figures.values():
        assert totals["ci95"] and totals["checked_by"] == {"model-labelled": totals["drawn"]}
    assert "The verdicts are model-labelled." in client.get("/b/demo/").text
    assert "one euro for each unlock" in client.get("/b/demo/entries/demo-skimmer-3.0/").text

    staff = client_for(make_user(role="maintainer"))
    assert "<strong>model-labelled</strong>" in staff.get("/b/demo/manage/precision/").text
    blind = staff.get(reverse("statement_checks", args=["demo"]))
    assert blind.context["unchecked"] == left["unanswered"] == left["drawn"] == 34
