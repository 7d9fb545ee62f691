import io
import json

import pytest
from django.core.management import call_command

from judging.core.errors import Conflict, InputError, Refusal
from judging.models import AuditEvent, Book, Job, Vote
from judging.models.statements import PrecisionSetup, SourcePack
from leaderboard.scores.local_report import as_text
from tests.support.factories import book_stating, make_recorded
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.provider import knowing, literal
from tests.support.statements import WRONG_PRICE, packed, price_book, price_sources


@pytest.fixture
def score(benchmark, tmp_path, capsys):
    def score(books, *options, slug="pottery"):
        paths = [tmp_path / f"book{number}.md" for number in range(len(books))]
        for path, book in zip(paths, books, strict=True):
            if book is not None:
                path.write_bytes(book if isinstance(book, bytes) else book.encode())
        call_command("score", "--benchmark", slug, *options, *map(str, paths))
        return capsys.readouterr()

    return score


def test_books_are_scored_offline_and_leave_nothing_behind(score):
    first = book_stating("K-1", "K-2", "K-3")
    books = [first, book_stating("K-1").encode("utf-16"), first]
    result = json.loads(score(books, "--json").out)

    assert [book["recall"] for book in result["books"]] == [50.0, 16.7, 50.0]
    assert result["books"][1]["verdicts"] == {"K-1": "correct"} | {
        f"K-{number}": "missing" for number in range(2, 7)
    }
    assert (result["mean_recall"], result["pass_all"], result["pass_any"]) == (38.9, 16.7, 50.0)
    assert result["strata"]["area"]["studio"] == {"claims": 2, "mean_recall": 83.3}
    assert (Book.objects.count(), Job.objects.count(), Vote.objects.count()) == (0, 0, 0)


def test_the_plain_report_calls_the_offline_judge_a_preview(score):
    said = score([book_stating("K-2")]).out
    assert "K-2    correct" in said
    assert "Book 1: 16.7% (1 of 6)" in said
    assert "preview" in said


def test_an_empty_or_unrelated_book_scores_nothing(score):
    said = score(["", " \n", "Geese fly south."], "--json")
    assert json.loads(said.out)["mean_recall"] == 0
    assert "book0.md is empty" in said.err


def test_every_bad_file_is_named_at_once(score):
    with pytest.raises(InputError, match=r"(?s)book0\.md: .*No such file.*book1\.md: .*a PDF"):
        score([None, b"%PDF-1.7"])


def test_an_unknown_benchmark_or_judge_is_answered_with_the_known_ones(score, benchmark):
    make_recorded(benchmark, ["cccccc"] * 3)
    with pytest.raises(InputError, match="Benchmarks: pottery"):
        score(["A book."], slug="potery")
    with pytest.raises(InputError, match="are: offline, recorded"):
        score(["A book."], "--judge", "nobody")
    with pytest.raises(Conflict, match="cannot be run"):
        score(["A book."], "--judge", "recorded")


def test_a_model_judges_after_an_estimate_and_nothing_is_paid_for_twice(score, provider):
    make_llm_judge(provider, passes=2, concurrency=1)
    books = [book_quoting("K-1", "K-2", "K-3")]
    provider.fail_next(*[None] * 5, "quota")
    with pytest.raises(Conflict, match=r"(?s)quota.*Run this again"):
        score(books, "--judge", "model")

    said = score(books, "--judge", "model", "--json")
    assert said.err.startswith("Estimate: 12 requests")
    assert "100%" in said.err
    result = json.loads(said.out)
    assert (result["mean_recall"], result["requests"], len(provider.requests)) == (50.0, 13, 13)
    assert result["cost_usd"] > 0

    assert "--fresh" in score(books, "--judge", "model").err
    assert len(provider.requests) == 13
    score(books, "--judge", "model", "--fresh")
    assert len(provider.requests) == 25
    assert not AuditEvent.objects.filter(action__startswith="job.").exists()


def test_a_cost_under_a_cent_does_not_read_as_free(score, provider):
    make_llm_judge(provider, passes=1)
    scored = json.loads(score(["A book."], "--judge", "model", "--json").out)
    assert "took 6 requests, at $0.0031." in as_text(scored | {"cost_usd": 0.0031})


def test_an_unanswered_cell_gives_no_score_until_it_is_answered(score, provider):
    make_llm_judge(provider, passes=1)
    provider.vote = lambda cell: "refusal" if cell.code == "K-4" else "correct"
    with pytest.raises(Conflict, match=r"book0\.md, K-4: The model refused"):
        score(["A book."], "--judge", "model")
    provider.vote = literal
    assert "(5 of 6)" in score(["A book."], "--judge", "model").out


def test_a_person_at_a_terminal_is_asked_first(score, provider, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    make_llm_judge(provider, passes=1)
    monkeypatch.setattr("sys.stdin", Terminal("\ny\n"))
    with pytest.raises(Refusal, match="Nothing was judged"):
        score(["A book."], "--judge", "model")
    assert provider.requests == []
    assert "Mean recall: 0.0%" in score(["A book."], "--judge", "model").out


def test_precision_lists_the_false_statements_and_keeps_none(score, provider, tmp_path):
    provider.vote = knowing([WRONG_PRICE])
    make_llm_judge(provider, passes=1)
    pack = tmp_path / "prices.jsonl.gz"
    pack.write_bytes(packed(price_sources()).read())
    options = "--precision", "--sources", str(pack), "--judge", "model", "--json"
    events = AuditEvent.objects.count()
    said = score([price_book(25, wrong={3})], *options)
    result = json.loads(said.out)

    assert "Estimate: 31 requests" in said.err
    figures = {"estimate": 96.0, "ci95": [96.0, 96.0], "supported": 24, "false": 1, "unknown": 0}
    assert result["precision"] == figures
    assert "Glaze number 3 is sold at 999 pence a jar.\n  prices/3.txt: Glaze" in as_text(result)
    assert not (PrecisionSetup.objects.exists() or SourcePack.objects.exists())
    assert (Job.objects.count(), AuditEvent.objects.count()) == (1, events)
    with pytest.raises(InputError, match="needs an LLM judge"):
        score(["A book."], "--precision")
    with pytest.raises(InputError, match="This is a folder"):
        score(["A book."], *options, "--sources", str(tmp_path))

    # With no sources, only the claims are searched.
    said = score([book_quoting("K-1")], "--precision", "--judge", "model", "--json")
    result = json.loads(said.out)
    assert (result["precision"]["supported"], result["precision"]["estimate"]) == (1, None)
    assert result["precision_details"]["sources"] is None
