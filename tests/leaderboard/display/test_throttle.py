import itertools

import pytest

from leaderboard.display import throttle

URL = "/b/pottery/about/"


@pytest.fixture
def clock(monkeypatch, benchmark):
    """It moves 20 seconds while each page is built, and at no other time."""
    now = [0.0]
    serial = itertools.count()

    class Clock:
        def wait(self, seconds):
            now[0] += seconds

        def miss(self, client, **options):
            return client.get(f"/b/pottery/?q={next(serial)}", **options)

    def slowly(scores, query):
        now[0] += 20
        return scores

    monkeypatch.setattr(throttle, "monotonic", lambda: now[0])
    monkeypatch.setattr("leaderboard.views.board.narrowed", slowly)
    return Clock()


def test_one_request_at_a_time_is_never_refused(client, clock):
    assert {clock.miss(client).status_code for _ in range(8)} == {200}


def test_a_visitor_past_the_limit_waits_but_still_gets_cached_pages(
    client, clock, settings, django_assert_num_queries
):
    settings.CLAIMBOARD_VISITOR_SECONDS_PER_MINUTE = 20
    client.get(URL)
    assert clock.miss(client).status_code == 200
    with django_assert_num_queries(1):
        refused = clock.miss(client)
    assert (refused.status_code, refused["Retry-After"]) == (429, "10")
    assert "limit of 20 seconds" in refused.text
    by_api = client.get("/api/v1/benchmarks/pottery/leaderboard/")
    assert by_api.status_code == 429 and "Try again in 10 s" in by_api.json()["detail"]
    assert client.get(URL).status_code == 200
    assert clock.miss(client, REMOTE_ADDR="192.0.2.9").status_code == 200
    assert clock.miss(client).status_code == 200


@pytest.mark.parametrize(
    ("proxies", "first", "second", "is_same"),
    [
        (0, "192.0.2.1", "192.0.2.2", True),
        (1, "192.0.2.1", "192.0.2.2", False),
        (1, "made-up, 192.0.2.1", "198.51.100.7, 192.0.2.1", True),
        (2, "192.0.2.1, 10.0.0.1", "192.0.2.2, 10.0.0.1", False),
        (2, "192.0.2.1", "192.0.2.2", False),
        (1, "2001:db8::1", "2001:db8::2", True),
        (1, "::ffff:192.0.2.1", "::ffff:192.0.2.2", False),
        (1, "unknown", "forged", True),
    ],
)
def test_a_visitor_is_known_by_what_the_proxies_saw(
    client, clock, settings, proxies, first, second, is_same
):
    settings.CLAIMBOARD_VISITOR_SECONDS_PER_MINUTE = 1
    settings.ALLAUTH_TRUSTED_PROXY_COUNT = proxies
    statuses = [
        clock.miss(client, headers={"X-Forwarded-For": given}).status_code
        for given in (first, second)
    ]
    assert statuses == [200, 429 if is_same else 200]
