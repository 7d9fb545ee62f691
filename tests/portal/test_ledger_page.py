"""The public page of a benchmark's ledger."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.access import OPERATOR, Viewer
from leaderboard.ledger import record
from leaderboard.ledger.site_keys import site_fingerprints
from leaderboard.views import ledger
from leaderboard.workflow import publish as publishing
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.reading import read, text_of
from tests.support.reviewing import cell_of, post_ruling

pytestmark = pytest.mark.django_db
URL = "/b/pottery/ledger/"


def lines(client, **query):
    found = re.findall(
        r'<li id="line-(\d+)">.*?</time>(.*?)<code', client.get(URL, query).text, re.S
    )
    return {int(number): text_of(words) for number, words in found}


def test_lines_open_on_publication_and_no_sooner_for_staff(client, benchmark, settings):
    maintainer = client_for(make_user(role="maintainer"))
    before = lines(client)
    entry = make_entry(benchmark, system_name="<b>Heron</b>")
    drain()
    post_ruling(maintainer, cell_of(entry, "K-5"), "correct", "It is there.")
    hidden = lines(client)
    assert lines(maintainer) == hidden and len(hidden) >= len(before) + 3
    assert next(iter(hidden.values())) == "A reviewer ruled on a cell. closed"
    assert entry.reference not in maintainer.get(URL).text

    publishing.publish(entry, OPERATOR)
    assert "<b>Heron</b> was published." in read(client, URL)
    assert "claim K-5 of run 1, on version 1 under judge offline." in read(client, URL)
    assert "<b>Heron" not in client.get(URL).text
    assert f'/entries/{entry.slug}/?judge=offline&amp;version=1">' in client.get(URL).text

    publishing.withdraw(entry, Viewer(entry.team.memberships.get().user), "")
    assert "Heron" not in read(client, URL)
    assert f"Submission {entry.reference} was withdrawn by its team." in read(client, URL)

    assert "This ledger is unsigned" in read(client, URL) and "--key" not in read(client, URL)
    settings.CLAIMBOARD_SIGNING_KEYS = ["ab" * 32, "cd" * 32]
    new, old = site_fingerprints()
    page = read(client, URL)
    assert (f"--key {new}" in page, f"Earlier key {old}" in page) == (True, True)
    assert "unsigned" not in page and "ab" * 32 not in page


def test_a_sealed_benchmarks_votes_stay_closed(client):
    make_recorded(make_benchmark(visibility="sealed"), ["cccmmm"] * 3, system_name="Heron")
    shown = list(lines(client).values())
    assert {"Heron was published.", "A submission was judged. closed"} <= set(shown)


def test_it_is_paged_newest_first_and_links_each_entry_to_a_board_that_has_it(
    client, benchmark, monkeypatch
):
    previewed = make_published(benchmark)

    def queries():
        with CaptureQueriesContext(connection) as captured:
            client.get(URL)
        return len(captured)

    make_recorded(benchmark, ["cccmmm"] * 3)
    few = queries()
    make_published(benchmark)
    assert queries() == few
    link = f'/entries/{previewed.slug}/?judge=offline&amp;version=1" rel="alternate"'
    assert link in client.get(URL, {"judge": "recorded"}).text

    monkeypatch.setattr(ledger, "PAGE_SIZE", 4)
    count = benchmark.ledger_lines.count()
    assert [*lines(client), *lines(client, page=2)] == list(range(count, count - 8, -1))
    assert lines(client, page=10**30)[1] == "The ledger began."
    assert lines(client, page="x") == lines(client)
    assert "later than the benchmark" not in read(client, URL)
    benchmark.ledger_lines.all().delete()
    record.start(benchmark)
    assert 1 not in lines(client) and "later than the benchmark" in read(client, URL)
