"""What the public pages must not give away, and users' text staying text."""

import csv
import io
import re
from dataclasses import replace
from html import escape
from uuid import uuid4
from xml.etree import ElementTree

import pytest

from judging import benchmarks
from judging.models import Benchmark
from tests.support.factories import (
    client_for,
    make_benchmark,
    make_claims,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.reading import figures_of, read

API = "/api/v1/benchmarks/pottery/"
MARKUP = '<a href="//x.test">&amp;</a></script>'


def open_urls(entry):
    paths = ["", "plots/", "compare/", "compare/judges/", "about/", "board.csv", "board.json"]
    paths += [f"entries/{entry.slug}/", f"entries/{entry.slug}/badge.svg"]
    routes = ["leaderboard/", f"entries/{entry.slug}/", f"compare/?a={entry.slug}&b={entry.slug}"]
    return [f"/b/pottery/{path}" for path in paths] + [API + route for route in routes]


def content_urls(entry):
    paths = ["claims/", "claims/K-1/", f"entries/{entry.slug}/claims/K-1/"]
    return [f"/b/pottery/{path}" for path in [*paths, f"books/{entry.books[0].label}/"]]


def restrict(benchmark, visibility):
    Benchmark.objects.filter(pk=benchmark.pk).update(visibility=visibility)
    benchmarks.touch(benchmark)


def test_a_sealed_benchmark_shows_scores_and_large_strata_only(db):
    claims = [
        replace(c, tags={"area": "rare" if i == 0 else "usual", "era": "modern"})
        for i, c in enumerate(make_claims())
    ]
    benchmark = make_benchmark(claims=claims, strata=["area", "era"])
    entry, _ = make_published(benchmark), make_published(benchmark, ["a", "b", "c"])
    make_recorded(benchmark, ["cccccc"] * 3, published=False)
    restrict(benchmark, "sealed")
    for user in (None, entry.team.memberships.get().user):
        client = client_for(user)
        responses = [
            client.get(url + "?&"["?" in url] + "judge=offline") for url in open_urls(entry)
        ]
        assert {response.status_code for response in responses} == {200}
        text = " ".join(response.text for response in responses)
        assert "modern" in text and "2 groups are hidden" in text
        assert not re.search(r'K-\d|kiln|\brare\b|\busual\b|class="dots"', text)
        assert {client.get(url).status_code for url in content_urls(entry)} == {404}
    reviewer = client_for(make_user(role="reviewer", benchmark=benchmark))
    assert all("kiln" in read(reviewer, url) for url in content_urls(entry))


def test_a_private_benchmark_is_for_its_members(client, benchmark):
    entry = make_published(benchmark)
    urls = open_urls(entry) + content_urls(entry)
    assert {client.get(url).status_code for url in urls} == {200}
    restrict(benchmark, "private")
    member = client_for(make_user(role="member", benchmark=benchmark))
    assert {member.get(url).status_code for url in urls} == {200}
    for outsider in (client, client_for(make_user())):
        assert {outsider.get(url).status_code for url in urls} == {404}


def test_a_hidden_benchmark_reads_like_an_absent_one(client, benchmark):
    restrict(benchmark, "private")
    for slug in ("pottery", "potery"):
        message = f'No benchmark "{slug}" was found, or you don\'t have access to it.'
        page = client.get(f"/b/{slug}/")
        assert page.status_code == 404 and escape(message) in page.text
        assert client.get(f"/api/v1/benchmarks/{slug}/leaderboard/").json() == {"detail": message}


def test_a_hidden_submission_reads_like_an_absent_one(benchmark):
    outsider = client_for(make_user())
    for entry_id in (make_published(benchmark).pk, uuid4()):
        message = f'No submission "{entry_id}" was found, or you don\'t have access to it.'
        page = outsider.get(f"/review/submissions/{entry_id}/")
        assert page.status_code == 404 and escape(message) in page.text


def test_markup_in_any_field_stays_text(client, db):
    claims = [
        replace(
            c,
            tags={MARKUP: MARKUP},
            spec=replace(c.spec, text=MARKUP, evidence=({MARKUP: MARKUP},)),
        )
        for c in make_claims()
    ]
    about = dict.fromkeys(("name", "description", "brief", "licence", "citation"), MARKUP)
    links = [{"title": MARKUP, "url": "https://example.org"}, {"title": "x", "url": "javascript:1"}]
    benchmark = make_benchmark(claims=claims, strata=[MARKUP], links=links, **about)
    named = dict.fromkeys(
        ("system_name", "version", "model", "effort", "environment_mode", "notes"), MARKUP
    )
    entry = make_published(benchmark, [f"{MARKUP} {run}" for run in range(3)], **named)
    make_published(benchmark, model_cost=(1.0, 1.0, 1.0), **named)
    for url in ["/", *open_urls(entry), *content_urls(entry)]:
        response = client.get(url)
        if "html" in response["Content-Type"]:
            assert '<a href="//x.test"' not in response.text and "javascript:" not in response.text
            assert "<" not in str(figures_of(response))
            assert "script-src 'self'" in response["Content-Security-Policy"]
    badge = ElementTree.fromstring(client.get(f"/b/pottery/entries/{entry.slug}/badge.svg").text)
    assert badge[0].text == f"{MARKUP} v1 · preview: 0.0% · rank 1–2 of 2"


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(1)", "'@SUM(1)"),
        (" =1", "' =1"),
        ("a;=1", "a;'=1"),
        ('Ångström, "the-best"', 'Ångström, "the-best"'),
    ],
)
def test_a_spreadsheet_finds_no_formula(client, benchmark, name, cell):
    make_recorded(benchmark, ["cccmmm"] * 3, system_name=name)
    [row] = csv.DictReader(io.StringIO(client.get("/b/pottery/board.csv").text))
    assert row["system_name"] == cell
    assert client.get("/b/pottery/board.json").json()["results"][0]["system_name"] == name
