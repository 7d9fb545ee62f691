import csv
import io
import re

import pytest
from django.contrib.staticfiles import finders
from drf_spectacular.validation import validate_schema

from judging import benchmarks
from judging.models import Benchmark
from leaderboard.api import shapes
from leaderboard.models import Score

API = "/api/v1/benchmarks/pottery/"


def test_the_leaderboard_comes_in_pages(client, trio):
    first = client.get(f"{API}leaderboard/", {"page_size": 2}).json()
    second = client.get(first["next"]).json()
    assert (first["count"], first["judge"], second["next"]) == (3, "recorded", None)
    assert [row["slug"] for row in first["results"] + second["results"]] == [
        "alder",
        "birch",
        "cedar",
    ]
    expected = {
        "system_name": "Birch",
        "version": "",
        "model": "Wren",
        "rank": 2,
        "rank_range": [1, 3],
        "runs_sorted": [66.7, 50.0, 33.3],
        "mean_recall": 50.0,
        "pass_all": 33.3,
        "pass_any": 66.7,
        "evidence_coverage": None,
    }
    assert expected.items() <= first["results"][1].items()
    assert client.get(f"{API}leaderboard/", {"judge": "offline"}).json()["results"] == []


def test_a_comparison_says_when_the_run_counts_differ(client, trio):
    path = f"{API}compare/?a=alder&b=cedar"
    assert client.get(path).json()["pass_comparable"] is True
    Score.objects.filter(entry__slug="cedar").update(run_recalls=[0.5] * 4)
    benchmarks.touch(Benchmark.objects.get())
    answer = client.get(path).json()
    assert answer["pass_comparable"] is False and {"pass_all", "pass_any"} <= answer.keys()


def test_an_entry_adds_its_strata(client, trio):
    assert client.get(f"{API}entries/alder/").json()["strata"] == {
        "area": {
            "office": {"claims": 4, "mean_recall": 50.0},
            "studio": {"claims": 2, "mean_recall": 100.0},
        }
    }


@pytest.mark.parametrize(
    ("route", "status", "cause"),
    [
        ("compare/?a=alder", 400, "b: Give an entry's slug."),
        ("compare/?a=alder&b=gone", 404, "no published entry"),
        ("entries/alder/?judge=offline", 404, "It is on: recorded (version 1)."),
        ("leaderboard/?page=7", 404, "Invalid page"),
    ],
)
def test_a_refusal_names_its_cause(client, trio, route, status, cause):
    response = client.get(API + route)
    assert response.status_code == status and cause in response.json()["detail"]


@pytest.mark.parametrize(
    ("route", "shape"),
    [
        ("leaderboard/", shapes.LeaderboardSerializer),
        ("entries/birch/", shapes.EntrySerializer),
        ("compare/?a=alder&b=cedar", shapes.ComparisonSerializer),
    ],
)
def test_answers_are_as_the_schema_describes(client, trio, route, shape):
    answer = client.get(API + route).json()
    assert shape(answer).data == answer
    assert shape(data=answer).is_valid()


def test_the_schema_is_valid_and_describes_only_the_api(client, db):
    schema = client.get("/api/v1/schema/").json()
    validate_schema(schema)
    assert "/api/v1/benchmarks/{slug}/leaderboard/" in schema["paths"]
    assert all(path.startswith("/api/v1/") for path in schema["paths"])


def test_the_docs_page_loads_nothing_from_elsewhere(client, db):
    page = client.get("/api/docs/")
    *files, script = re.findall(r'<(?:script|link)[^>]* (?:src|href)="([^"]*)"', page.text)
    assert [bool(finders.find(name.removeprefix("/static/"))) for name in files] == [True] * 4
    assert script == "/api/docs/?script="
    assert 'url: "/api/v1/schema/"' in client.get(script).text
    assert page["Content-Security-Policy"] == client.get("/")["Content-Security-Policy"]


def test_downloads_hold_the_api_s_rows(client, trio):
    rows = client.get(f"{API}leaderboard/", {"model": "Wren"}).json()["results"]
    assert client.get("/b/pottery/board.json", {"model": "Wren"}).json()["results"] == rows
    response = client.get("/b/pottery/board.csv", {"model": "Wren"})
    birch, cedar = csv.DictReader(io.StringIO(response.text))
    assert [birch[key] for key in ("rank_best", "rank_worst", "runs_sorted", "judge")] == [
        "1",
        "3",
        "66.7 50.0 33.3",
        "recorded",
    ]
    assert (float(birch["ci95_low"]), cedar["total_cost"]) == (rows[0]["ci95"][0], "")
    assert response["Content-Disposition"] == 'attachment; filename="pottery-recorded-v1.csv"'
