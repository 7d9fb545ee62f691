"""What a website or a paper takes from a board."""

import csv
import html
import re

import pytest
from django.test import Client

from leaderboard.access import OPERATOR
from portal.hosting.benchmark_settings import configure
from tests.support.factories import client_for, make_published, make_recorded, make_user

pytestmark = pytest.mark.django_db
ODD = "=Żółw_1 | 50% <b>\\x"


@pytest.fixture
def entries(benchmark):
    return [
        make_recorded(benchmark, ["ccccmm", "cccmmm", "cccccm"], system_name=ODD, model=""),
        make_recorded(benchmark, ["cmmmmm"] * 3, system_name="Plain", model=""),
    ]


def rows_of(response):
    assert response.content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


def test_the_board_as_markdown_latex_and_csv(client, entries):
    markdown = client.get("/b/pottery/board.md").text.splitlines()
    assert markdown[2].startswith(r"| 1 | =Żółw\_1 \| 50% \<b\>\\x | 66.7 | ")
    assert markdown[-1] == "Source: <http://testserver/b/pottery/?judge=recorded&version=1>"
    latex = client.get("/b/pottery/board.tex").text
    assert (
        r"1 & =Żółw\_1 \textbar{} 50\% \textless{}b\textgreater{}\textbackslash{}x & 66.7" in latex
    )
    assert r"\begin{tabular}{rlrrrrr}" in latex and "pass$^3$" in latex
    assert rows_of(client.get("/b/pottery/board.csv?for=excel"))[0]["system_name"] == f"'{ODD}"
    assert client.get("/b/pottery/board.csv").content.startswith(
        b"slug,system_name,version,model,effort,environment_mode,track,rank,rank_best,rank_worst,"
        b"runs_sorted,mean_recall,ci95_low,ci95_high,pass_all,pass_any,contradictions,raised,"
        b"lowered,evidence_coverage,trap_rate,total_cost,date,benchmark,judge,claim_set_version,"
        b"claim_set_digest,scores,"  # as in 1.0.0
    )


def test_each_table_on_a_public_page_downloads(client, benchmark, entries):
    judged = make_published(benchmark)
    pages = ["", "plots/", "claims/", "claims/K-1/", "compare/", "compare/judges/", "judges/"]
    pages += [f"entries/{entries[0].slug}/", f"entries/{judged.slug}/", "judges/recorded/"]
    for path in pages:
        page = client.get(url := f"/b/pottery/{path}").text
        links = re.findall(r'href="(\?[^"]*as=csv)"', page)
        assert len(set(links)) == page.count("<table") - page.count('<table class="board"'), path
        for link in links:
            rows = rows_of(client.get(url + html.unescape(link)))
            assert rows and all(rows[0]), link

    def table(path, name, **query):
        return rows_of(client.get(f"/b/pottery/{path}", {"table": name, "as": "csv", **query}))

    gap = table("compare/", "gaps", a=entries[1].slug, b=entries[0].slug)[0]
    assert (gap["A"], gap["B"], gap["A − B"]) == ("16.7", "66.7", "-50.0")
    assert "judge=recorded&version=1" in gap["Source"]
    assert table("claims/", "matrix")[-1][f"'{ODD}"] == "correct, correct, correct"
    assert client.get("/b/pottery/plots/?table=nothing").status_code == 404
    assert client.get("/b/pottery/plots/?table=runs&as=pdf").status_code == 400


def test_only_the_embed_can_be_framed_and_it_shows_what_a_stranger_sees(benchmark, entries):
    for _ in ("built", "cached"):
        embed = Client().get("/b/pottery/embed/")
        assert "X-Frame-Options" not in embed
        assert "frame-ancestors *" in embed["Content-Security-Policy"]
    assert "66.7" in embed.text and "<script" not in embed.text and "<form" not in embed.text
    board = Client().get("/b/pottery/")
    assert board["X-Frame-Options"] == "DENY"
    assert "/b/pottery/embed/?judge=recorded&amp;version=1" in board.text
    configure(benchmark, OPERATOR, {"visibility": "private"})
    refused = client_for(make_user(role="maintainer")).get("/b/pottery/embed/")
    assert (refused.status_code, refused["X-Frame-Options"]) == (404, "DENY")


def test_other_sites_may_read_public_json_and_nothing_else(client, entries):
    for path in ("/b/pottery/board.json", "/api/v1/benchmarks/pottery/leaderboard/") * 2:
        answer = client.get(path, headers={"Origin": "https://example.org"})
        assert answer["Access-Control-Allow-Origin"] == "*"
        assert "Access-Control-Allow-Credentials" not in answer
    for path in ("/b/pottery/", "/api/v1/benchmarks/pottery/submissions/"):
        assert "Access-Control-Allow-Origin" not in client.get(path)
