import pytest

from judging.core.verdicts import Outcome
from judging.models import Benchmark, Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.importing import import_results
from leaderboard.models import Entry
from leaderboard.views import board
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.hosting import fix_claim
from tests.support.reading import figures_of, listed, read

URL = "/b/pottery/"


def test_a_row_has_its_figures_and_the_page_its_judge_and_digest(client, trio, benchmark):
    page = read(client, URL)
    assert "These 3 entries cannot be told apart" in page
    assert "2 could be 1–3 Birch · Wren custom prompt 50.0" in page
    assert "66.7 · 50.0 · 33.3 33.3 66.7 $6.50 2026-05-01" in page
    assert "recorded main board · 3 of 3 entries" in page and "preview" not in page
    assert benchmark.claim_sets.get().digest[:12] in page
    assert "verifies the judging, but it cannot prove how a book was written" in page
    assert len(figures_of(client.get(URL))) == 2


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "Alder Birch Cedar"),
        ({"sort": "-date"}, "Cedar Alder Birch"),
        ({"sort": "cost"}, "Birch Alder Cedar"),
        ({"sort": "-cost"}, "Alder Birch Cedar"),
        ({"sort": "-model"}, "Birch Cedar Alder"),
        ({"q": "wREN  ced"}, "Cedar"),
        ({"q": "%"}, ""),
        ({"model": "Wren"}, "Birch Cedar"),
        ({"environment": "cloud"}, "Alder"),
        ({"track": "frozen-brief"}, "Cedar"),
        ({"page": "nonsense"}, "Alder Birch Cedar"),
    ],
)
def test_sorting_searching_and_filtering(client, trio, query, expected):
    assert listed(client, **query) == expected.split()


@pytest.mark.parametrize(
    ("query", "status", "cause"),
    [
        ({"sort": "contact"}, 400, "Use one of rank"),
        ({"scores": "best"}, 400, "to leave rulings out"),
        ({"judge": "nobody"}, 404, "Judges: offline, recorded"),
        ({"version": "9"}, 404, "no board for that judge and version"),
    ],
)
def test_a_bad_address_names_its_cause(client, trio, query, status, cause):
    for url in (URL, "/api/v1/benchmarks/pottery/leaderboard/"):
        response = client.get(url, query)
        assert response.status_code == status and cause in response.text


def test_equal_counts_share_a_rank_earliest_first_across_pages(
    client, trio, benchmark, monkeypatch
):
    monkeypatch.setattr(board, "PAGE_SIZE", 2)
    twin = make_recorded(benchmark, ["mmmccc"] * 3, system_name="Aspen")
    Entry.objects.filter(pk=twin.pk).update(date="2026-04-01")
    assert listed(client) + listed(client, page=2) == ["Alder", "Aspen", "Birch", "Cedar"]
    rows = client.get("/api/v1/benchmarks/pottery/leaderboard/").json()["results"]
    assert [row["rank"] for row in rows] == [1, 2, 2, 4]


def test_rulings_are_counted_and_can_be_left_out(client, trio):
    cells = Verdict.objects.filter(book__run__entry=trio["Alder"], value="correct")
    for cell in cells.order_by("pk")[:4]:
        append_ruling(cell, Outcome.PARTIAL, "Too vague.", reviewer=None, rulings_seen=0)
    assert "rulings: 0 raised, 4 lowered" in read(client, URL)
    assert listed(client) == ["Birch", "Alder", "Cedar"]
    assert listed(client, scores="judge") == ["Alder", "Birch", "Cedar"]
    link = "/entries/alder/?judge=recorded&amp;version=1&amp;scores=judge"
    assert link in client.get(URL, {"scores": "judge"}).text


def test_marks_say_who_ran_and_who_judged(client, benchmark):
    entry = make_recorded(
        benchmark,
        ["cccccc"] * 3,
        judge="gemini-3",
        model="Gemini 2 Pro",
        prompt_files=("p.md",),
        trajectories_included=True,
    )
    Entry.objects.filter(pk=entry.pk).update(is_imported=False, by_maintainers=True)
    marks = "prompt attached maintainers’ judged elsewhere trajectories judge’s vendor"
    assert marks in read(client, URL)


def test_the_preview_says_so_and_names_the_entries_that_it_lacks(client, trio, benchmark):
    make_published(benchmark, system_name="Maple")
    make_entry(benchmark, system_name="Unpublished")
    drain()
    page = read(client, URL, judge="offline")
    assert "This is a preview" in page and "cannot recognise a paraphrase" in page
    assert "has 1 of 4 entries" in page and "3 under recorded, version 1 Alder · Heron" in page
    link = 'href="/b/pottery/entries/alder/?judge=recorded&amp;version=1"'
    assert link in client.get(URL, {"judge": "offline"}).text
    assert "Unpublished" not in page + read(client, URL)


def test_a_draft_is_unseen_and_earlier_versions_stay_in_view(client, trio, benchmark):
    entry = make_published(benchmark, system_name="Maple")
    draft = fix_claim(benchmark, "K-1", text="Reworded.", points=("Reworded.",))
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    assert client.get(URL, {"version": 2}).status_code == 404
    assert "version 2" not in read(client, f"{URL}entries/{entry.slug}/")
    release_claims.release(draft, OPERATOR, "K-1 was wrong.")
    behind = "These figures use version 1; the claims are now at version 2"
    assert behind not in read(client, URL)
    assert behind in read(client, URL, judge="recorded")
    assert behind in read(client, f"{URL}entries/alder/")
    assert behind in read(client, URL, judge="offline", version=1)
    latest = read(client, URL, judge="offline")
    assert behind not in latest and "Version 1 digest" in latest


def test_tasks_with_one_run_have_no_run_figures(client, db, tmp_path):
    table = tmp_path / "results.csv"
    table.write_text(
        "entry,run,item,result\nAsh,1,a/1,pass\nAsh,1,b,fail\nElm,1,a/1,fail\nElm,1,b,fail\n"
    )
    import_results([table], "chores")
    slug = Entry.objects.get(system_name="Ash").slug
    paths = [
        "",
        "plots/",
        "compare/",
        "about/",
        "claims/",
        "claims/a/1/",
        f"entries/{slug}/",
        f"entries/{slug}/claims/a/1/",
    ]
    pages = " ".join(read(client, f"/b/chores/{path}") for path in paths)
    assert "Mean pass rate" in pages and "2 tasks" in pages
    for unwanted in ("pass¹", "any-run", "run variance", "run spread", "recall", "judge variance"):
        assert unwanted not in pages.lower()


@pytest.mark.parametrize("path", ["", "plots/", "claims/", "compare/", "compare/judges/", "about/"])
def test_pages_stand_without_entries_and_without_a_board(client, benchmark, path):
    assert "Pottery" in read(client, URL + path)
    Benchmark.objects.create(slug="unreleased", name="Unreleased")
    assert client.get(f"/b/unreleased/{path}").status_code == 404
    assert "Unreleased" in read(client_for(make_user(role="maintainer")), f"/b/unreleased/{path}")


def test_home_shows_the_leaders_of_what_the_viewer_may_see(client, trio, benchmark):
    make_recorded(benchmark, ["mmmmmm"] * 3, system_name="Fourth")
    make_benchmark("vault", visibility="private")
    page = read(client, "/")
    assert "1 could be 1–4 Alder · Heron 66.7" in page and "Cedar" in page
    assert not any(word in page for word in ("Fourth", "Vault", "New benchmark"))
    staff = read(client_for(make_user(role="maintainer")), "/")
    assert "Vault" in staff and "New benchmark" in staff
    publishing.reject(trio["Alder"], OPERATOR)
    assert "Alder" not in read(client, "/")


@pytest.mark.parametrize(
    ("url", "queries"),
    [
        ("/", 4),
        (URL, 11),
        (f"{URL}plots/", 10),
        (f"{URL}claims/", 9),
        (f"{URL}claims/K-1/", 8),
        (f"{URL}compare/", 11),
        (f"{URL}board.csv", 5),
        ("/api/v1/benchmarks/pottery/leaderboard/", 6),
    ],
)
def test_more_entries_take_no_more_queries_and_no_votes(
    client, trio, benchmark, django_assert_num_queries, url, queries
):
    for _ in range(2):
        with django_assert_num_queries(queries) as made:
            assert client.get(url).status_code == 200
        assert not any("judging_v" in query["sql"] for query in made)
        for _ in range(3):
            make_recorded(benchmark, ["ccmmmm"] * 3)
        make_benchmark(f"more-{Benchmark.objects.count()}")
