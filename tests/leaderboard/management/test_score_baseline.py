import json
from pathlib import Path

import pytest
from django.core.management import call_command

from judging import claimsets
from judging.core.errors import InputError
from judging.judges import offline_judge
from leaderboard.scores.baseline import read_baseline
from leaderboard.scores.local_report import heading
from tests.support.factories import FACTS, book_stating, claims_with_a_point, make_published
from tests.support.llm import book_quoting, make_llm_judge

# Written by release 1.0.0 for one book that states K-1 and K-2.
FROM_1_0_0 = Path(__file__).parents[2] / "fixtures" / "score_1.0.0.json"


@pytest.fixture
def score(benchmark, tmp_path, capsys):
    def score(book, *options):
        (tmp_path / "book.md").write_text(book)
        call_command("score", "--benchmark", "pottery", *options, str(tmp_path / "book.md"))
        return capsys.readouterr()

    return score


def test_only_a_resolved_loss_fails(score, tmp_path, capsys):
    path = tmp_path / "earlier.json"
    path.write_text(score(book_stating(*FACTS), "--json").out)
    gate = ("--baseline", str(path), "--fail-on-regression")

    said = score(book_stating("K-1"), *gate).out  # five claims are too few to resolve a gap
    for words in ("-83.3 points", "not resolved", "Lost: K-2, K-3, K-4, K-5, K-6", "one run each"):
        assert words in said
    assert "a resolved loss" in score("Geese fly south.", *gate[:2]).out
    with pytest.raises(SystemExit, match="3"):
        score("Geese fly south.", *gate, "--json")
    said = capsys.readouterr()
    loss = {"delta": -100, "ci95": [-100, -8.1], "resolved": True}
    assert json.loads(said.out)["difference"] == loss
    assert "Gained: none\nLost: K-1, K-2" in said.err

    path.write_text(said.out)
    assert "a resolved gain" in score(book_stating(*FACTS), *gate).out
    with pytest.raises(InputError, match="needs --baseline"):
        score("A book.", "--fail-on-regression")


def test_a_report_of_1_0_0_is_a_baseline_however_a_shell_saved_it(score, benchmark, tmp_path):
    now = heading(claimsets.current(benchmark), offline_judge())
    verdicts = dict.fromkeys(FACTS, "missing") | {"K-1": "correct", "K-2": "correct"}
    path = tmp_path / "earlier.json"
    for encoding in ("cp437", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        path.write_text(FROM_1_0_0.read_text(), encoding, newline="\r\n")
        assert read_baseline(path, now) == [verdicts]
    report = json.loads(score(book_stating("K-2", "K-3"), "--baseline", str(path), "--json").out)
    assert (report["baseline"]["gained"], report["baseline"]["lost"]) == (["K-3"], ["K-1"])


def test_a_wrong_baseline_is_refused_before_any_request(score, provider, tmp_path):
    make_llm_judge(provider, passes=2)
    good = json.loads(FROM_1_0_0.read_text()) | {"judge": "model"}
    path = tmp_path / "earlier.json"
    for saved, cause in (
        (None, "cannot be read"),
        (b"\xff\xfe", "is empty"),
        (b"claim  book 1", "not valid JSON.*score --json"),
        ([1, 2, 3], "must be a mapping.*score --json"),
        ({"name": "a package"}, "benchmark: This is missing.*score --json"),
        (good | {"books": []}, "books: .*at least 1"),
        (good | {"books": [{"verdicts": {"K-1": "correct"}}]}, "one verdict for each.*K-2"),
        (good | {"digest": "0" * 64}, "other claims"),
        (good | {"judge": "offline"}, "judged by 'offline', and this run by 'model'"),
        (good | {"judge_settings": {"passes": 5}}, "passes was 5 and is now 2"),
    ):
        if saved is not None:
            path.write_bytes(saved if isinstance(saved, bytes) else json.dumps(saved).encode())
        with pytest.raises(InputError, match=f"earlier.json.*{cause}"):
            score("A book.", "--judge", "model", "--baseline", str(path))
    assert provider.requests == []


def test_the_report_has_every_vote_and_names_the_missing_point(score, provider, benchmark):
    claimsets.release(claimsets.draft(benchmark, claims_with_a_point(), strata=["area"]))
    make_llm_judge(provider, passes=3)
    provider.vote = lambda cell: "partial" if cell.code == "K-4" and cell.answered else "correct"
    said = score(book_quoting("K-1"), "--judge", "model", "--json").out
    report = json.loads(said)
    [book] = report["books"]
    assert {code: len(votes) for code, votes in book["votes"].items()} == dict.fromkeys(FACTS, 3)
    votes = book["votes"]["K-4"]
    assert sorted(vote["verdict"] for vote in votes) == ["correct", "partial", "partial"]
    assert [vote["reply"]["verdict"] for vote in votes] == [vote["verdict"] for vote in votes]
    assert report["claims"] == {c.code: c.digest for c in claimsets.current(benchmark).claims}
    assert report["judge_settings"]["model"] == "openai-compatible:loopback"
    assert "127.0.0.1" not in said
    said = score(book_quoting("K-1"), "--judge", "model").out
    assert f"Near misses: 1 claim, 16.7 points\n  K-4 (+16.7) Missing: {FACTS['K-4']}" in said


def test_the_advice_knows_the_published_rivals(score, benchmark):
    make_published(benchmark, [book_stating("K-1", "K-5") for _ in range(3)])
    assert "rivals: 1 claim, 16.7 points\n  K-5 (+16.7, 1 of 1" in score(book_stating("K-1")).out
