import io

import pytest

from judging.core.errors import Conflict, InputError, Refusal
from judging.models import Job, Judge
from judging.models.calibration import Label
from judging.models.study import ImportedReply
from leaderboard import labelling, rating_withdrawals
from leaderboard.access import OPERATOR
from leaderboard.importing import import_benchmark
from leaderboard.models import Board
from tests.support.factories import make_entry, make_recorded
from tests.support.llm import book_quoting, make_llm_judge
from tests.support.studies import printed, studied, votes_table

pytestmark = pytest.mark.django_db

V5H6, V5, GEMINI = "claude-haiku-5-5__V5H6", "claude-haiku-5-5__V5", "gemini-3-flash-preview__v1"


@pytest.fixture
def saved(tmp_path):
    def save(data, name="votes.csv"):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


def test_novamarts_study_gives_every_published_figure(novamart, capsys):
    import_benchmark(novamart, "novamart")
    results = novamart / "scoring/judges/validation/results"
    counts = Board.objects.count(), Judge.objects.count(), Label.objects.count()
    files = "--votes", results / "votes.csv", "--costs", results / "costs.csv"
    files += "--replies", results.parent / "outputs"

    found = studied(*files, "--baseline", GEMINI, slug="novamart")
    judges, again = found["judges"], studied("--baseline", V5, slug="novamart")["judges"]

    said = capsys.readouterr().err
    assert "Read 22 replies." in said and "left out" not in said
    assert ImportedReply.objects.exclude(quotes=[]).exclude(reasoning="").count() == 16
    assert len(judges) == 40 and {judge["cells"] for judge in judges.values()} == {260}
    published = {
        V5H6: 0.663,
        V5: 0.614,
        GEMINI: 0.601,
        "claude-haiku-5-5__v1prompt": 0.433,
        "claude-sonnet-5-5__V4": 0.509,
        "gpt-6-luna__V5": 0.532,
        "gpt-6-1-sol__V3": 0.413,
    }
    assert {name: judges[name]["kappa"] for name in published} == published
    assert [
        (row["delta"], row["delta_ci95"]) for row in (again[V5H6], judges[V5H6], judges[V5])
    ] == [
        (0.048, [-0.012, 0.112]),
        (0.062, [-0.034, 0.161]),
        (0.014, [-0.090, 0.119]),
    ]
    assert round(judges[V5H6]["entry_cost_usd"], 2) == 2.72
    assert judges[GEMINI]["entry_cost_usd"] is None
    assert (found["best"]["name"], round(found["best"]["cross_validated_kappa"], 2)) == (V5H6, 0.66)
    recorded = again["gemini-3-flash-preview"], again["haiku-5-5-v5h6"]
    assert [judge["kappa"] for judge in recorded] == [0.601, 0.625]
    assert (Board.objects.count(), Judge.objects.count(), Label.objects.count()) == counts


def test_votes_bring_their_ratings_and_can_be_corrected(benchmark, saved, capsys):
    entry = make_recorded(benchmark, ["cccmmm"] * 3)
    votes = saved(votes_table(entry, "ccmmm-", Good="ccc mcc m m m c", bad="m m c c - c"))
    costs = saved(b"configuration,mean_cost_per_call_usd\ngood,0.01\ngone,1\n", "costs.csv")

    judges = studied("--votes", votes, "--costs", costs, "--baseline", "recorded")["judges"]

    assert [(name, j["cells"], j["kappa"]) for name, j in judges.items()] == [
        ("Good", 5, 1),
        ("recorded", 5, 0.615),
        ("bad", 4, -1),
    ]
    # On the four cells that both have, the recorded judge's kappa is 0.5.
    assert [judge["delta"] for judge in judges.values()] == [0.385, None, -1.5]
    assert judges["Good"]["entry_cost_usd"] == pytest.approx(0.01 * 9 / 5 * 18)
    said = capsys.readouterr().err
    assert "5 new" in said and "once they have a rating: 1" in said and "ignored: gone" in said

    votes = saved(votes_table(entry, "mcmmm", good="c c c m m", recorded="c c m m m"))
    judges = studied("--votes", votes)["judges"]
    assert {name: j["kappa"] for name, j in judges.items()} == {
        "recorded (imported)": 1,
        "good": 0.615,
    }
    assert judges["good"]["entry_cost_usd"] == 0.18
    said = capsys.readouterr().err
    assert "replace the earlier votes of good" in said and "in 1 row (line 2)" in said
    assert list(studied("--judge", "bad")["judges"]) == ["bad"]
    text = printed()
    assert "baseline" in text and "unknown" in text and "K-3: 3 of 4 verdicts on 1 cell" in text

    rating_withdrawals.withdraw_import(benchmark.label_imports.get(), OPERATOR, "Wrong file.")
    with pytest.raises(Conflict, match="No cell has a rating"):
        studied("--votes", votes)


def test_a_faulty_file_stores_nothing(benchmark, saved, tmp_path):
    table = votes_table(make_recorded(benchmark, ["cccmmm"] * 3), "cm", a="c m")
    costs = saved(b"configuration,mean_cost_per_call_usd\nb,1\n", "costs.csv")
    with pytest.raises(InputError, match="No row names an imported configuration"):
        studied("--votes", saved(table), "--costs", costs)
    with pytest.raises(InputError, match="line 3: This benchmark has no claim 'K-9'"):
        studied("--votes", saved(table.replace(b"K-2", b"K-9")))
    with pytest.raises(InputError, match="No such file"):
        studied("--votes", tmp_path / "absent.csv")
    with pytest.raises(InputError, match="No reply matches an imported vote"):
        studied("--votes", saved(table), "--replies", saved(b"\n", "empty.jsonl"))
    assert not benchmark.configurations.exists() and not Label.objects.exists()


def test_several_judges_run_on_the_rated_cells_after_one_estimate(
    benchmark, provider, capsys, monkeypatch
):
    entry = make_entry(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    labelling.import_labels(benchmark.claim_sets.get(), OPERATOR, votes_table(entry, "ccm"), "r")
    one, three = (
        make_llm_judge(provider, "one", passes=1),
        make_llm_judge(provider, "three", passes=3),
    )
    boards = Board.objects.count()

    with pytest.raises(InputError, match="no judge named 'tree'"):
        studied("--judge", "one", "three", "--baseline", "tree")
    with monkeypatch.context() as patch, pytest.raises(Refusal, match="Nothing was judged"):
        typed = io.StringIO("n\n")
        typed.isatty = lambda: True
        patch.setattr("sys.stdin", typed)
        studied("--judge", "one", "three")
    assert not Job.objects.filter(judge__in=[one, three]).exists()
    assert capsys.readouterr().err.count("Estimate: 12 requests") == 1

    judges = studied("--judge", "one", "--judge", "three", "--baseline", "one")["judges"]
    assert [(j["cells"], j["kappa_by_passes"]) for j in judges.values()] == [(3, [1]), (3, [1] * 3)]
    assert judges["three"]["delta"] == 0
    paid = sum(attempt.cost_usd for attempt in three.attempts.all())
    assert judges["three"]["entry_cost_usd"] == round(float(paid) / 3 * 18, 4)
    assert studied("--judge", "one", "three", "--baseline", "one")["judges"] == judges
    assert (one.attempts.count(), three.attempts.count(), Board.objects.count()) == (3, 9, boards)


def test_a_judge_that_meets_its_cap_does_not_stop_the_others(benchmark, provider):
    entry = make_entry(benchmark, [book_quoting("K-1", "K-2") for _ in range(3)])
    labelling.import_labels(benchmark.claim_sets.get(), OPERATOR, votes_table(entry, "ccm"), "r")
    make_llm_judge(provider, "dear", passes=1, output_price=100_000)
    make_llm_judge(provider, "cheap", passes=1)
    with pytest.raises(Conflict, match=r"dear: .* cap"):
        studied("--judge", "dear", "cheap")
    assert {name: j["cells"] for name, j in studied()["judges"].items()} == {"cheap": 3, "dear": 0}
