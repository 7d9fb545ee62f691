"""Precision on pages, in rows and in exports, and who may see its sources."""

import csv
import html
import io
import json
import re

import pytest
from django.core.management import call_command

from judging.core.source_packs.pack_file import Source
from judging.models import Benchmark
from judging.models.statements import PrecisionSetup, Statement
from judging.statements import labels
from judging.statements.sources import store_pack
from leaderboard.access import OPERATOR
from leaderboard.core.export_format.verify import verify
from leaderboard.importing import import_benchmark
from leaderboard.models import Entry
from leaderboard.precision import checking
from portal.ops.drift import precision as drift
from portal.review.takedown import take_down
from tests.support.checkouts import edit_json, regenerate_manifest
from tests.support.crawling import crawl, leaks, read
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_team,
    make_user,
)
from tests.support.llm import make_llm_judge
from tests.support.provider import knowing
from tests.support.statements import WRONG_PRICE, packed, price_book, price_line, store_prices

pytestmark = pytest.mark.django_db

QUOTE, PATH, REASON = "LIMIT = 'ochre-lagoon'", "vault/umber_heron.py", "It says sienna-otter."
SECRETS = ["ochre-lagoon", "umber_heron", "sienna-otter"]
CANARY = "cobalt-marmot-7731-canary"
VERDICTS = {"holds": "supported", "melts": "false", "hides": "unknown"}


def book(shelf):
    """Of its 16 statements, 12 are supported, 2 false and 2 unknown."""
    verbs = ["holds"] * 12 + ["melts", "hides"] * 2
    lines = (f"- The **{shelf}** shelf {at} {verb} <i> crates." for at, verb in enumerate(verbs))
    return "\n".join([f"# Café {shelf}", "", *lines, ""])


def label_all(entry, **fields):
    grounds = {"quotes": [{"quote": QUOTE, "path": PATH}], "reason": f"{REASON} {CANARY}"}
    for each in Statement.objects.filter(book__run__entry=entry):
        value = next(value for verb, value in VERDICTS.items() if verb in each.text)
        labels.add(each, value, **grounds, **fields)
    entry.refresh_from_db()


def checked_entry(per_book=16):
    benchmark = make_benchmark(run_count=2, canary=CANARY)
    team, owner = make_team()
    entry = make_published(benchmark, [book("north"), book("south")], team=team)
    pack = store_pack(benchmark, packed([Source(PATH, QUOTE)]), "umber_heron.jsonl.gz", actor=None)
    checking.turn_on(benchmark, pack=pack, judge=None, per_book=per_book, actor=None)
    drain()
    label_all(entry, rater="a model", is_model_labelled=True)
    return entry, owner


def make_public(entry, is_public=True):
    checking.set_public(PrecisionSetup.current(entry.benchmark), is_public, actor=None)


def row(client):
    return client.get("/api/v1/benchmarks/pottery/leaderboard/").json()["results"][0]


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def marks(response):
    article = response.text.partition("<article")[2]
    items = (re.findall(r"<mark>(.*?)</mark>", item) for item in article.split("<li"))
    return [html.unescape("".join(item)) for item in items if item]


def test_the_figure_follows_the_verdicts_in_rows_files_and_pages(client):
    entry, owner = checked_entry()
    figure = {"estimate": 85.7, "ci95": [85.7, 85.7], "supported": 24, "false": 4, "unknown": 4}
    assert row(client)["precision"] == figure
    [line] = csv.DictReader(io.StringIO(client.get("/b/pottery/board.csv").text))
    assert (line["precision"], line["precision_unknown"]) == ("85.7", "4")
    assert line["precision_checked_by"] == "model-labelled"
    for path in "board.md", "embed/":
        assert "85.7 (85.7–85.7), model-labelled" in client.get(f"/b/pottery/{path}").text
    board = words(client.get("/b/pottery/"))
    assert "85.7 85.7–85.7 12.5% unchecked" in board and "verdicts are model-labelled" in board
    assert "precision 85.7, 12.5% unchecked" in client.get("/b/pottery/plots/").text

    team = client_for(owner)
    assert "Precision: 85.7%" in team.get(f"/submissions/{entry.pk}/scorecard.md").text
    for page in (
        client.get(f"/b/pottery/entries/{entry.slug}/"),
        team.get(f"/submissions/{entry.pk}/"),
    ):
        assert "32 verdicts are model-labelled" in words(page)
        assert "trivial truths raise it" in page.text and "Book 2: 2 false statements" in page.text
    link, anchor = re.findall(r'href="([^"#]+)#([^"]+)">See it in the book', page.text)[-1]
    marked = client.get(link)
    assert ">Appeal<" in page.text and ">Appeal<" not in marked.text
    assert f'id="{anchor}"' in marked.text
    assert marks(marked) == [f"The south shelf {at} melts <i> crates." for at in (12, 14)]

    wrong = Statement.objects.filter(text__contains="south shelf 12").get()
    labels.add(wrong, "supported", is_ruling=True, user=make_user(), on_own_books=True)
    page = words(client.get(f"/b/pottery/entries/{entry.slug}/"))
    assert "1 verdict is a reviewer’s ruling. 1 on the reviewer’s own books" in page
    assert (row(client)["precision"]["estimate"], row(client)["rank"]) == (89.3, 1)
    assert marks(client.get(link)) == ["The south shelf 14 melts <i> crates."]

    Entry.objects.update(precision=None)
    assert "its precision is out of date" in next(drift.in_figures())
    drift.rebuild()
    assert not list(drift.in_figures()) and row(client)["precision"]["false"] == 3

    checking.turn_off(entry.benchmark, actor=None)
    assert row(client)["precision"] is None and not marks(client.get(link))
    for path in "", "plots/", f"entries/{entry.slug}/":
        assert "Precision" not in client.get(f"/b/pottery/{path}").text


def test_a_judge_is_named_and_its_grounds_are_as_private_as_the_sources(client, provider):
    benchmark = make_benchmark(run_count=1)
    entry = make_published(benchmark, [price_book(3, wrong={2})])
    provider.vote, judge = knowing([WRONG_PRICE]), make_llm_judge(provider)
    setup = checking.turn_on(benchmark, pack=store_prices(benchmark), judge=judge)
    setup.statements.filter(text__contains="number 0").update(value="supported")
    assert not list(drift.in_figures())  # its job is still running
    drain()
    grounds = [price_line(2), "prices/2.txt", setup.statements.get(value="false").justification]
    paths = f"/b/pottery/entries/{entry.slug}/", "/b/pottery/export.zip"
    assert f"3 verdicts are by the judge {judge.name} ({judge.model})" in client.get(paths[0]).text
    assert leaks([read(client.get(path)) for path in paths], grounds) == []
    make_public(entry)
    assert len(leaks([read(client.get(path)) for path in paths], grounds)) == 6


def test_too_few_checked_statements_give_no_figure(client):
    entry, _ = checked_entry(per_book=5)
    assert (row(client)["precision"]["estimate"], row(client)["precision"]["ci95"]) == (None, None)
    assert "Precision" not in client.get("/b/pottery/").text + client.get("/b/pottery/plots/").text
    assert "Precision — too few checked" in words(client.get(f"/b/pottery/entries/{entry.slug}/"))
    assert (
        next(csv.DictReader(io.StringIO(client.get("/b/pottery/board.csv").text)))["precision"]
        == ""
    )


def test_sources_reach_nobody_but_staff_until_they_are_public(client):
    entry, owner = checked_entry()
    values = {
        "slug": ["pottery"],
        "entry_slug": [entry.slug],
        "label": [entry.books[0].label],
        "*": [entry.pk, Statement.objects.filter(text__contains="melts").first().pk],
    }
    answers = crawl(client_for(owner), values, per_shape=1)
    assert {"export", "book", "entry", "submission"} <= {
        a.route for a in answers if a.status == 200
    }
    assert leaks(answers, [*SECRETS, CANARY]) == []
    staff = client_for(make_user(role="maintainer"))
    assert leaks([read(staff.get("/b/pottery/export.zip"))], SECRETS) == []

    book_page = f"books/{entry.books[0].label}/"
    paths = [f"/b/pottery/{end}" for end in (f"entries/{entry.slug}/", book_page, "export.zip")]
    assert all(len(leaks([read(staff.get(path))], SECRETS)) == 3 for path in paths[:2])
    make_public(entry)
    for path in paths:
        assert len(leaks([read(client.get(path))], SECRETS)) == 3
        assert leaks([read(client.get(path))], [CANARY]) == []
    assert QUOTE in read(client.get("/b/pottery/sources/")).text
    make_public(entry, False)
    assert (
        leaks([read(client.get(path)) for path in [*paths, "/b/pottery/sources/"]], SECRETS) == []
    )


def test_a_sealed_benchmark_shows_totals_only_also_to_the_team(client):
    entry, owner = checked_entry()
    books = [book("east"), book("west")]
    waiting = make_entry(entry.benchmark, books, team=entry.team, keep_private=True)
    drain()
    checking.keep_up(entry.benchmark)
    label_all(waiting, rater="a model", is_model_labelled=True)
    own_pages = f"/submissions/{waiting.pk}/", f"/api/v1/submissions/{waiting.pk}/"
    assert all("85.7" in client_for(owner).get(path).text for path in own_pages)
    Benchmark.objects.update(visibility="sealed")
    make_public(entry)

    assert not any("85.7" in client_for(owner).get(path).text for path in own_pages)
    ends = f"entries/{entry.slug}/", f"books/{entry.books[0].label}/", "export.zip", "sources/"
    paths = [f"/submissions/{entry.pk}/", *own_pages, *(f"/b/pottery/{end}" for end in ends)]
    answers = [read(client_for(owner).get(path)) for path in paths]
    assert leaks(answers, [*SECRETS, "melts", f"precision/{entry.slug}"]) == []
    page = words(client.get(f"/b/pottery/entries/{entry.slug}/"))
    assert "Precision 85.7%" in page and "only the totals are shown" in page
    assert '"estimate": 85.7' in read(client.get("/b/pottery/export.zip")).text


def test_verify_draws_again_and_counts_again(tmp_path):
    entry, _ = checked_entry(per_book=14)

    def findings(name, change=None, file=f"precision/{entry.slug}.json"):
        call_command("export_board", "pottery", tmp_path / name, stdout=io.StringIO())
        if change:
            edit_json(tmp_path / name / file, change)
            regenerate_manifest(tmp_path / name)
        found = verify(tmp_path / name)
        return " ".join(map(str, found.faults + found.differences + found.warnings))

    def first(change):
        return lambda file: change(file["books"][0]["drawn"])

    assert findings("whole") == ""
    exported = json.loads((tmp_path / "whole/precision.json").read_text())
    assert exported["entries"] == {entry.slug: entry.precision}
    picked = first(lambda drawn: drawn[0].update(drawn[1]))
    assert "not the statements that the book and the entry's nonce give" in findings("a", picked)
    assert "14 statements must be drawn" in findings("b", first(list.pop))
    flipped = first(lambda drawn: drawn[0].update(verdict="not_a_statement"))
    assert "not_a_statement: The file says 0, but the statements' verdicts give 1" in findings(
        "c", flipped
    )
    assert "has nothing for it" in findings(
        "d", lambda file: file["entries"].clear(), "precision.json"
    )
    assert "Upgrade" in findings(
        "e", lambda file: file["setup"].update(method=99), "precision.json"
    )

    assert "Precision is not imported" in import_benchmark(tmp_path / "whole", "copy").warnings[0]

    before = entry.precision
    take_down(entry, entry.books[0], OPERATOR, "Asked for.")
    entry.refresh_from_db()
    assert entry.precision == before
    assert findings("f").endswith("book_r1 is not here, so its draw is taken as given.")
