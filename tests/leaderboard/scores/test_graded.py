"""Task boards with scores, from the stored record to the pages, the API and the export."""

import csv
import random
import re
from io import StringIO

import numpy as np
import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from judging import storage
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.core.errors import InputError
from judging.core.verdicts import Outcome
from judging.models import Benchmark, Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR, Viewer
from leaderboard.boards import first_board
from leaderboard.core.export_format.definition import Definition
from leaderboard.core.export_format.entries import EntryFolder, Judging
from leaderboard.core.export_format.packing import save
from leaderboard.core.export_format.records import JudgeRecord, RecordedJudge, RecordedPass
from leaderboard.core.export_format.results import Results
from leaderboard.core.export_format.settings import Settings
from leaderboard.core.export_format.verify import verify
from leaderboard.core.uploads.metadata import Metadata
from leaderboard.entries import add_attachment
from leaderboard.exporting import Export
from leaderboard.importing import import_benchmark
from leaderboard.importing.importer import import_entries
from leaderboard.importing.results import JUDGE
from leaderboard.models import Attachment
from portal.ops.drift import scores as drift
from portal.review.takedown import erase
from tests.support import scenarios
from tests.support.checkouts import edit_json, regenerate_manifest
from tests.support.factories import client_for, make_user
from tests.support.figures import board_figures

pytestmark = pytest.mark.django_db

API = "/api/v1/benchmarks/tasks/"
# Steady is never at the mark of 95, and Lucky has the full score on a third of the tasks.
PAIR = {"steady": [[90, 80] * 6, [70, 80] * 6], "lucky": [[100, 0, 20] * 4, [100, 10, 20] * 4]}
COSTS = {"model_cost": (3.0, 5.0), "warehouse_cost": (1.0, 1.0)}
REASON = "<b>wrong</b> total"


def build(entries, mark=None, clusters=None, *, has_scores=True, **settings):
    """`entries` has each run's scores out of 100. Every third task is in the area `sales`."""
    codes = [f"t{at:03}" for at in range(len(next(iter(entries.values()))[0]))]
    tags = [
        {"area": "ops" if at % 3 else "sales"}
        | ({"scenario": f"s{clusters[at]:03}"} if clusters else {})
        for at in range(len(codes))
    ]

    def recorded(run):
        scores = {code: int(score) / 100 for code, score in zip(codes, run, strict=True)}
        passed = {code: score >= (mark or 100) / 100 for code, score in scores.items()}
        votes = {code: Outcome.CORRECT if ok else Outcome.MISSING for code, ok in passed.items()}
        reasons = {code: REASON for code, score in scores.items() if not score}
        return RecordedPass(votes, **({"scores": scores, "reasons": reasons} if has_scores else {}))

    def folder(name, runs):
        books = {f"book_r{number}": {1: recorded(run)} for number, run in enumerate(runs, 1)}
        judging = Judging(name, Results(JudgeRecord(RecordedJudge(JUDGE), books), codes))
        metadata = Metadata(system_name=name, **COSTS if len(runs) == 2 else {})
        return EntryFolder(name, metadata, [None] * len(runs), judgings=[judging])

    given = Settings(
        kind="tasks", has_pass_mark=bool(mark), cluster_by=clusters and "scenario", **settings
    )
    claims = [TaggedClaim(ClaimSpec(code), own) for code, own in zip(codes, tags, strict=True)]
    folders = [folder(name, runs) for name, runs in entries.items()]
    runs = max(map(len, entries.values()))
    definition = Definition(given, claims, ["area"])
    return import_entries("tasks", definition, folders, run_count=runs).benchmark


def rows_of(client):
    return {row["slug"]: row for row in client.get(f"{API}leaderboard/").json()["results"]}


def words(client, path):
    response = client.get(f"/b/tasks/{path}")
    assert response.status_code == 200
    return " ".join(strip_tags(re.sub("><", "> <", response.text)).split())


def exported(benchmark, folder):
    save(Export(first_board(benchmark), OPERATOR).files(), folder)
    found = verify(folder)
    assert (found.faults, found.differences) == ([], [])
    return folder


def test_a_board_in_argo_benchs_shape_matches_an_independent_calculation(client, tmp_path):
    chance = np.random.default_rng(1)
    skills = {"best": (0.75, 2), "close": (0.7, 1), "middle": (0.5, 3), "last": (0.2, 1)}
    entries = {name: scenarios.draw_scores(chance, *skill) for name, skill in skills.items()}
    benchmark = build(entries, 95, scenarios.CLUSTERS, ranked_by="mean_score")

    draw, clusters = random.Random(0), np.array(scenarios.CLUSTERS)
    drawn = np.array([draw.randrange(146) for _ in range(10_000 * 146)]).reshape(10_000, 146)

    def interval(by_task):
        sums = np.array([by_task[clusters == scenario].sum() for scenario in range(146)])
        means = sorted(sums[drawn].sum(axis=1) / np.array(scenarios.SIZES)[drawn].sum(axis=1))
        return [means[250], means[9749]]

    def shown(value):
        return pytest.approx(value, abs=0.0501)

    scores = {name: runs.mean(axis=0) for name, runs in entries.items()}
    gaps = {(a, b): interval(scores[a] - scores[b]) for a in skills for b in skills if a != b}
    rows = rows_of(client)
    for name, runs in entries.items():
        row, passes = rows[name], 100 * (runs >= 95).mean(axis=0)
        assert row["mean_score"] == shown(runs.mean())
        assert row["mean_score_ci95"] == shown(interval(scores[name]))
        assert (row["mean_recall"], row["ci95"]) == (shown(passes.mean()), shown(interval(passes)))
        assert row["runs_sorted"] == shown(sorted(runs.mean(axis=1), reverse=True))
        assert row["pass_all"] == shown(100 * (runs >= 95).all(axis=0).mean())
        own = [gap for (a, _), gap in gaps.items() if a == name]
        better, worse = sum(high < 0 for _, high in own), sum(low > 0 for low, _ in own)
        assert row["rank_range"] == [1 + better, 4 - worse]
        assert row["rank"] == 1 + sum(other.mean() > runs.mean() for other in scores.values())
    assert (rows["best"]["rank_range"], rows["last"]["rank_range"]) == ([1, 2], [4, 4])
    compared = client.get(f"{API}compare/?a=close&b=middle").json()
    assert compared["mean_score"]["ci95"] == shown(gaps["close", "middle"])
    assert (compared["cluster_by"], compared["ranked_by"]) == ("scenario", "mean_score")
    sales = client.get(f"{API}entries/middle/").json()["strata"]["area"]["sales"]
    assert sales["mean_score"] == shown(entries["middle"][:, ::3].mean())
    assert sales["mean_recall"] == shown(100 * (entries["middle"][:, ::3] >= 95).mean())
    for path in ("", "compare/"):
        assert "same scenario form a cluster, and there are 146" in words(client, path)
    exported(benchmark, tmp_path / "export")


def test_without_a_pass_mark_every_page_shows_scores_and_no_pass_rate(client):
    build(PAIR)
    rows = rows_of(client)
    assert list(rows) == ["steady", "lucky"]
    assert (rows["steady"]["mean_score"], rows["steady"]["runs_sorted"]) == (80, [85, 75])
    assert [rows["lucky"][key] for key in ("mean_recall", "ci95", "pass_all")] == [None] * 3
    costs = ("model_cost", "warehouse_cost", "total_cost", "cost_per_solved")
    assert [rows["lucky"][key] for key in costs] == [8, 2, 10, 1.25]
    assert rows["steady"]["cost_per_solved"] is None
    compared = client.get(f"{API}compare/?a=steady&b=lucky").json()
    assert (compared["mean_score"]["delta"], compared["mean_recall"]) == (38.3, None)
    first = next(csv.DictReader(StringIO(client.get("/b/tasks/board.csv").text)))
    assert [first[key] for key in ("mean_score", "mean_recall", "ci95_low")] == ["80.0", "", ""]

    for path, expected in {
        "": "85.0 · 75.0 $10.00 $8.00 + $2.00",
        "embed/": "$8.00 $2.00 $10.00 $1.25",
        "board.md": "Mean score",
        "about/": "ranked by their mean score",
        "plots/": "steady 85.0 · 75.0 10.0",
        "compare/": "Mean score 80.0 41.7 +38.3",
        "claims/": "t001 42.5 80 80 0 10",
        "claims/?table=matrix&as=csv": 't001,42.5,"80, 80","0, 10"',
        "claims/t001/": "lucky 0 10 &lt;b&gt;wrong&lt;/b&gt; total",
        "entries/lucky/": "Warehouse cost $2.00 Total cost $10.00 Per solved task $1.25",
        "entries/lucky/claims/t001/": "Score 0.0% of the maximum Failure reason &lt;b&gt;wrong",
        "entries/steady/badge.svg": "mean score 80.0% · rank 1 of 2",
    }.items():
        text = words(client, path)
        assert expected in text, path
        assert not re.search("pass rate|pass²|any-run|failed|recall", text, re.IGNORECASE), path


def test_the_report_does_not_call_a_partial_score_solved(client):
    build({"ahead": [[40, 0, 30] * 4], "behind": [[10, 0, 0] * 4]})
    text = words(client, "report/")
    assert "Scored on 4 that no other did" in text
    assert "Tasks where nobody scored: 4 of 12" in text
    assert "solved" not in text.lower().replace("resolved", "")


def test_with_a_pass_mark_both_are_shown_and_the_maintainer_chooses_what_ranks(client):
    build(PAIR, 95, pass_mark="95", max_score="100")
    rows = rows_of(client)
    assert [(r["slug"], r["mean_recall"], r["mean_score"]) for r in rows.values()] == [
        ("lucky", 33.3, 41.7),
        ("steady", 0, 80),
    ]
    assert rows["steady"]["ci95"] == [0, 26.5]
    by_score = client.get(f"{API}leaderboard/?sort=-mean_score").json()["results"]
    assert by_score[0]["slug"] == "steady"
    assert "0.0 0.0–26.5 0.0 · 0.0 80.0 58.8–85.3" in words(client, "")
    for path in ("", "about/", "claims/t001/"):
        assert "The pass mark is 95 out of 100." in words(client, path), path
    text = words(client, "compare/")
    assert "not resolved only 4 tasks differ Mean score 41.7 80.0 −38.3" in text

    maintainer, url = client_for(make_user(role="maintainer")), reverse("manage", args=["tasks"])

    def choose(**values):
        assert maintainer.post(url, {"visibility": "public", **values}).status_code == 302
        assert list(drift.in_boards({"scores": 0})) == []
        return [(row["slug"], row["rank_range"]) for row in rows_of(client).values()]

    assert "area: 2 clusters" in maintainer.get(url).text
    assert choose(ranked_by="mean_score") == [("steady", [1, 1]), ("lucky", [2, 2])]
    assert rows_of(client)["steady"]["mean_recall"] == 0
    assert "80.0 58.8–85.3 85.0 · 75.0 0.0 0.0–26.5" in words(client, "")
    assert choose(cluster_by="area") == [("steady", [1, 2]), ("lucky", [1, 2])]
    assert choose(ranked_by="pass_rate", cluster_by="")[0][0] == "lucky"
    assert rows_of(client) == rows


@pytest.mark.parametrize("mark", [None, 95])
def test_an_export_keeps_scores_reasons_and_clusters(mark, tmp_path, client):
    benchmark = build(PAIR, mark, [at // 2 for at in range(12)], max_score="100")
    cell = Verdict.objects.filter(claim__code="t001", book__run__entry__slug="lucky").first()
    append_ruling(cell, Outcome.CORRECT, "The grader was wrong.", reviewer=None, rulings_seen=0)
    assert rows_of(client)["lucky"]["mean_score"] == 45.8
    folder = exported(benchmark, tmp_path / "export")
    again = import_benchmark(folder, "again", strict=True).benchmark
    assert board_figures(first_board(again)) == board_figures(first_board(benchmark))
    assert (again.max_score, again.has_pass_mark) == ("100", bool(mark))
    page = client.get("/b/again/claims/t004/").text
    assert "wrong&lt;/b&gt; total" in page and "Scenario: <strong>s002" in page
    assert list(drift.in_boards({"scores": 0})) == []

    def found_with(score):
        edit_json(
            folder / "submissions/steady/judge_record.json",
            lambda record: record["books"]["book_r1"]["pass1"]["task_scores"].update(t000=score),
        )
        regenerate_manifest(folder)
        found = verify(folder)
        return " ".join(map(str, found.faults + found.differences))

    assert "mean_score: The file says 80.0, but the votes give 76.7" in found_with(0.1)
    assert "task_scores" in found_with(90)


def test_verify_uses_the_method_that_an_export_names(tmp_path):
    benchmark = build({"all": [[100] * 3], "none": [[0] * 3]}, 95, has_scores=False)
    folder = exported(benchmark, tmp_path / "export")
    assert '"method": "bootstrap+exact"' in (folder / "manifest.json").read_text()
    edit_json(folder / "manifest.json", lambda manifest: manifest.pop("method"))
    found = " ".join(map(str, verify(folder).differences))
    assert "says [29.2, 100.0], but the votes give [100.0, 100.0]" in found
    assert "rank_range: The file says [1, 2], but the votes give [1, 1]" in found
    edit_json(folder / "manifest.json", lambda manifest: manifest.update(method="bayes"))
    assert "Upgrade Claimboard" in str(verify(folder).faults[0])


def test_importing_again_adds_missing_scores_but_changes_none(client):
    build(PAIR, 95, has_scores=False)
    row = rows_of(client)["steady"]
    assert row["mean_score"] is row["mean_score_ci95"] is None
    build(PAIR, 95)
    assert rows_of(client)["steady"]["mean_score"] == 80
    with pytest.raises(InputError, match="already stored"):
        build({"steady": [[91, 80] * 6, [70, 80] * 6]}, 95)


def test_a_sealed_board_shows_no_task_score_or_reason(client):
    benchmark = build(PAIR, visibility=Benchmark.Visibility.SEALED)
    public = b"".join(data for _, data in Export(first_board(benchmark), Viewer()).files())
    assert b'"mean_score": 80.0' in public and not re.search(b"t001|wrong", public)
    assert client.get("/b/tasks/entries/lucky/claims/t001/").status_code == 404
    assert "t001" not in words(client, "entries/lucky/")
    sales = client.get(f"{API}entries/lucky/").json()["strata"]["area"]
    assert sales == {}
    for path in ("about/", "versions/", "compare/", "entries/lucky/"):
        assert not re.findall(r"(?i)\b(?:claim|book|judge|vote)s?\b", words(client, path)), path


def test_erasing_a_results_file_erases_its_failure_reasons_and_keeps_its_scores(client):
    entry = build(PAIR).entries.get(slug="lucky")
    with storage.atomic_with_files():
        erase(add_attachment(entry, Attachment.Kind.RESULTS, "results.csv", b"x"), "Deleted.")
    page = words(client, "claims/t001/")
    assert "lucky 0 10" in page and "wrong" not in page
