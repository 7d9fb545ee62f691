import gzip

import pytest
from django.core.cache import caches
from django.urls import get_resolver

from judging.core.verdicts import Outcome
from judging.models import Benchmark, Verdict
from judging.rulings import append_ruling
from leaderboard.access import OPERATOR
from leaderboard.display import caching
from leaderboard.display.parameters import PARAMETERS
from leaderboard.workflow import publish as publishing
from tests.support.factories import client_for, make_user
from tests.support.reading import listed

URL = "/b/pottery/"
API = "/api/v1/benchmarks/pottery/leaderboard/"


def test_a_stranger_s_second_visit_takes_one_query(client, trio, django_assert_num_queries):
    for url in (URL, API, "/", f"{URL}board.csv"):
        first = client.get(url)
        with django_assert_num_queries(1):
            second = client.get(url)
        assert (second.content, second.headers, second.cookies) == (
            first.content,
            first.headers,
            {},
        )


def test_an_etag_holds_until_the_board_changes(client, trio):
    etag = client.get(URL)["ETag"]
    caches["pages"].clear()  # as in another process
    assert client.get(URL, headers={"If-None-Match": etag}).status_code == 304
    cell = Verdict.objects.filter(value="missing").first()
    append_ruling(cell, Outcome.CORRECT, "Stated.", reviewer=None, rulings_seen=0)
    changed = client.get(URL, headers={"If-None-Match": etag})
    assert changed.status_code == 200 and "1 raised" in changed.text


@pytest.mark.parametrize("url", [URL, API])
def test_an_unchanged_page_is_not_sent_twice_to_anyone(client, trio, url):
    for visitor in (client, client_for(make_user())):
        first = visitor.get(url)
        assert {"Cookie", "Authorization"} <= set(first["Vary"].split(", "))
        for ask in (visitor.get, visitor.head):
            again = ask(url, headers={"If-None-Match": first["ETag"]})
            assert (again.status_code, again["Cache-Control"]) == (304, first["Cache-Control"])


def test_a_change_outdates_pages_without_touching_the_cache(client, trio):
    assert listed(client) == ["Alder", "Birch", "Cedar"]
    publishing.reject(trio["Birch"], OPERATOR)
    assert listed(client) == ["Alder", "Cedar"]
    etag = client.get(URL)["ETag"]
    Benchmark.objects.update(visibility="private")
    assert client.get(URL, headers={"If-None-Match": etag}).status_code == 404


def test_signed_in_people_neither_fill_nor_read_the_cache(client, trio):
    staff = client_for(make_user(role="maintainer"))
    own = staff.get(URL)
    assert "Manage" in own.text and own["Cache-Control"] == "private, no-cache"
    assert "Manage" not in client.get(URL).text
    assert "Manage" in staff.get(URL).text
    client.get(API)
    assert client.get(API, headers={"Authorization": "Bearer revoked"}).status_code == 401


def test_pages_are_read_only(client, trio):
    assert [client.head(URL).status_code, client.post(URL).status_code] == [200, 405]


def test_unused_parameters_get_the_cached_page_and_leave_no_trace_in_it(
    client, trio, django_assert_num_queries
):
    for url, used in ((URL, "sort=system&q=r"), (API, "sort=system&page_size=1")):
        first = client.get(f"{url}?poison=1&{used}")
        assert "poison" not in first.text and "sort=system" in first.text
        backwards = "&".join(reversed(used.split("&")))
        for query in (used, f"{used}&x=2", backwards, f"sort=date&model=&{used}"):
            with django_assert_num_queries(1):
                assert client.get(f"{url}?{query}").content == first.content
        assert client.get(url).content != first.content


def test_every_cached_route_lists_its_parameters():
    def routes(patterns):
        for each in patterns:
            yield from routes(each.url_patterns) if hasattr(each, "url_patterns") else [each]

    def is_cached(view):
        code = getattr(view, "__code__", None)
        is_ours = code is not None and code.co_filename == caching.__file__
        return is_ours or (hasattr(view, "__wrapped__") and is_cached(view.__wrapped__))

    found = routes(get_resolver().url_patterns)
    cached = {route.name for route in found if is_cached(route.callback)}
    assert cached == set(PARAMETERS) - {"ledger"}  # it is listed for its links, and never cached


@pytest.mark.parametrize("kept_plain", [0, 300_000])
def test_a_cached_page_is_compressed_once(client, trio, monkeypatch, kept_plain):
    monkeypatch.setattr(caching, "_LARGEST_KEPT_PLAIN", kept_plain)
    accepting = {"Accept-Encoding": "gzip, br"}
    first = client.get(URL, headers=accepting)
    monkeypatch.delattr(gzip, "compress")
    second, plain = client.get(URL, headers=accepting), client.get(URL)
    assert first.content == second.content and gzip.decompress(second.content) == plain.content
    assert (second["Content-Encoding"], plain.get("Content-Encoding")) == ("gzip", None)
    assert second["ETag"] == f"W/{plain['ETag']}" and "Accept-Encoding" in plain["Vary"]
    assert int(second["Content-Length"]) == len(second.content)
    assert client.get(URL, headers=accepting | {"If-None-Match": second["ETag"]}).status_code == 304
