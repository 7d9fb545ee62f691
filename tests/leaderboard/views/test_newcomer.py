"""The board explains itself, leaves out what says nothing, and prints no misleading figure."""

import csv
import io
import re

from django.urls import reverse

from judging.core.verdicts import Outcome
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.boards import first_board
from leaderboard.exporting import Export
from leaderboard.importing import import_results
from leaderboard.models import Entry
from tests.support.factories import client_for, make_benchmark, make_published, make_recorded
from tests.support.reading import read, text_of

URL = "/b/pottery/"


def table_of(markup, kind="board"):
    return text_of(re.search(rf'<table class="{kind}">.*?</table>', markup, re.DOTALL)[0])


def test_the_board_opens_with_what_it_measures_and_names_rows_by_what_differs(client, db):
    benchmark = make_benchmark(description="Can an agent learn how a *pottery* works?\n\nMore.")
    same = {"system_name": "Kiln", "version": "1.8", "effort": "high"}
    make_recorded(benchmark, ["cccccc"] * 3, model="Wren", track="custom", **same)
    last = make_recorded(benchmark, ["mmmmmm"] * 3, model="Heron", **same)
    make_published(benchmark)
    markup = client.get(URL).text
    page, table = text_of(markup), table_of(markup)
    opening = "Can an agent learn how a pottery works? More about it Each entry is an AI system"
    meaning = "Mean recall is the percentage of the claims that a book gets right"
    assert page.index(opening) < page.index(meaning) < page.index("Judged by recorded")

    menu = re.search(r'<details class="board-menu">.*?</details>', markup, re.DOTALL)[0]
    digest = benchmark.claim_sets.get().digest[:12]
    assert digest in menu and "There is also a rough preview" in text_of(menu)
    assert digest not in markup.replace(menu, "") and "offline" not in text_of(menu)

    assert "1 Kiln · Wren version 1.8 custom prompt 100.0" in table
    assert "2 Kiln · Heron version 1.8 0.0" in table
    assert not any(word in table for word in ("imported", "effort", "could be", "Cost", "—"))
    assert "For every entry above: It ran at high effort. Imported from outside records." in page
    entry = read(client, f"{URL}entries/{last.slug}/")
    assert "Rank 2 of 2 pass³" in entry and "could be" not in read(client, "/")
    assert not any(word in entry for word in ("SHA-256", "Words", "Environment"))
    assert "(95% interval) Board recorded" in read(client, f"{URL}judges/")
    assert "The claimboard command comes with Claimboard" in read(client, f"{URL}about/")


def test_graded_tasks_name_no_judge_and_give_each_entry_its_own_pass_k(client, db, tmp_path):
    results = tmp_path / "results.csv"
    rows = [
        f"{name},{run},t{task},{'pass' if task <= run else 'fail'}"
        for name, runs in (("Ash", 5), ("Elm", 2))
        for run in range(1, runs + 1)
        for task in range(1, 5)
    ]
    results.write_text("\n".join(["entry,run,item,result", *rows]))
    import_results([results], "chores")
    entry = f"entries/{Entry.objects.get(system_name='Elm').slug}/"
    paths = ["", "plots/", "claims/", "compare/", "compare/judges/", "about/", "versions/", entry]
    for url in ["/", *(f"/b/chores/{path}" for path in [*paths, f"{entry}badge.svg"])]:
        response = client.get(url)
        assert response.status_code == 200 and "graded-elsewhere" not in response.text, url

    markup = client.get("/b/chores/").text
    for table in (table_of(markup), table_of(markup, "numbers")):
        heading, _, body = table.partition("Ash")
        assert "passᵏ" in heading and "pass⁵" not in heading
        assert re.search("25.0 pass⁵ .* Elm .*25.0 pass² ", body)
    assert "pass⁵" not in read(client, "/b/chores/", q="Elm")
    assert "pass⁵" not in read(client, f"/b/chores/{entry}") + read(client, "/b/chores/about/")
    assert client.get("/b/chores/board.json").json()["results"][0]["contradictions"] is None


def test_downloads_count_contradictions_only_where_they_were_judged(client, benchmark):
    entry = make_published(benchmark)
    owner = client_for(entry.team.memberships.get().user)

    def counts():
        api = "/api/v1/benchmarks/pottery/"
        [line] = csv.DictReader(io.StringIO(client.get(f"{URL}board.csv").text))
        rows = [
            client.get(f"{URL}board.json").json()["results"][0],
            client.get(f"{api}leaderboard/").json()["results"][0],
            client.get(f"{api}entries/{entry.slug}/").json(),
            owner.get(reverse("scorecard_json", args=[entry.pk])).json()["score"],
            Export(first_board(benchmark), OPERATOR).rows[entry.pk],
        ]
        return {line["contradictions"], *(row["contradictions"] for row in rows)}

    assert counts() == {"", None}
    cell = entry.books[0].verdicts.first()
    append_ruling(cell, Outcome.CONTRADICTED, "It says high.", reviewer=None, rulings_seen=0)
    assert counts() == {"1", 1}
    make_recorded(benchmark, ["cccmmm"] * 3)
    [row] = client.get(f"{URL}board.json", {"judge": "recorded"}).json()["results"]
    assert row["contradictions"] == 0
