"""The figures that NovaMart has published, through the API and the pages."""

import json

import pytest

from leaderboard.importing import import_benchmark
from tests.support.reading import read

API = "/api/v1/benchmarks/novamart"
CLAUDE, CURSOR, CODEX = BOOKS = "claude-code-2.1.252", "cursor-3.15.6", "codex-cli-0.120.0"
PAIRS = {
    (CLAUDE, CURSOR): [(3.9, [-3.9, 11.8], False), (0.0, [-13.7, 13.7], False)],
    (CLAUDE, CODEX): [(29.4, [18.3, 40.5], True), (15.7, [2.0, 29.4], True)],
    (CURSOR, CODEX): [(25.5, [15.7, 35.9], True), (15.7, [3.9, 27.5], True)],
}
STRATA = {
    ("narration", "narrated"): (20, [60.0, 60.0, 50.0]),
    ("narration", "excavated"): (31, [64.5, 58.1, 22.6]),
    ("history", "current"): (26, [60.3, 62.8, 48.7]),
    ("history", "history"): (16, [64.6, 58.3, 25.0]),
    ("history", "logs"): (9, [66.7, 48.1, 3.7]),
}


# One test, because the import takes far longer than all the checks.
@pytest.mark.django_db
def test_every_published_figure_comes_out(client, novamart):
    import_benchmark(novamart, "novamart")
    check_entries(client, novamart)
    check_rank_ranges(client)
    check_pairs(client)
    check_strata(client)
    claims = read(client, "/b/novamart/claims/", entry=BOOKS)
    assert "Solved by none: 6" in claims and "Solved by all: 7" in claims


def check_entries(client, novamart):
    paths = list(novamart.glob("submissions/*/verified_entry*.json"))
    assert len(paths) == 11
    for path in paths:
        published = json.loads(path.read_text())
        record = json.loads(
            path.with_name(path.name.replace("verified_entry", "judge_record")).read_text()
        )
        judge = record.get("judge", {}).get("name") or record["judge_model"]
        row = client.get(f"{API}/entries/{path.parent.name}/", {"judge": judge}).json()
        for key in ("runs_sorted", "mean_recall", "ci95"):
            assert row[key] == published[key]
        assert row["pass_all"] == published["pass3"]


def check_rank_ranges(client):
    board = client.get(f"{API}/leaderboard/").json()
    assert board["judge"] == "gemini-3-flash-preview"
    assert [row["rank"] for row in board["results"]] == [1, 2, 2, 4, 5, 6, 7, 8]
    ranges = ["{}–{}".format(*row["rank_range"]) for row in board["results"]]
    assert ranges == ["1–5", "1–5", "1–6", "1–6", "1–7", "3–7", "5–7", "8–8"]
    assert [row["pass_any"] for row in board["results"][-3:]] == [84.3, 80.4, 51.0]
    assert "Any of 5 entries could be first" in read(client, "/b/novamart/")


def check_pairs(client):
    for (a, b), expected in PAIRS.items():
        gaps = client.get(f"{API}/compare/", {"a": a, "b": b}).json()
        assert [tuple(gaps[key].values()) for key in ("mean_recall", "pass_all")] == expected
    page = read(client, "/b/novamart/compare/", a=CLAUDE, b=CURSOR)
    assert "cannot be told apart" in page and "+3.9 −3.9 to +11.8 not resolved" in page


def check_strata(client):
    entries = [client.get(f"{API}/entries/{slug}/").json()["strata"] for slug in BOOKS]
    for (dimension, group), (claims, recalls) in STRATA.items():
        expected = [{"claims": claims, "mean_recall": recall} for recall in recalls]
        assert [strata[dimension][group] for strata in entries] == expected
    plots = read(client, "/b/novamart/plots/", entry=BOOKS)
    assert "pooled 48.4 56.7" in plots and "pooled 57.3 49.3 39.5" in plots
