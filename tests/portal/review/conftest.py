import pytest

from tests.support.factories import client_for, drain, make_entry, make_team, make_user
from tests.support.reviewing import books_with_an_aside


@pytest.fixture
def team(db):
    return make_team("Heronry")[0]


@pytest.fixture
def entry(benchmark, team):
    entry = make_entry(benchmark, books_with_an_aside(), team=team, system_name="Quillon")
    drain()
    entry.refresh_from_db()
    return entry


@pytest.fixture
def member(team):
    return client_for(make_user("wren@example.org", team=team))


@pytest.fixture
def reviewer(benchmark):
    return client_for(make_user("reviewer@example.org", role="reviewer", benchmark=benchmark))


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user("maintainer@example.org", role="maintainer", benchmark=benchmark))


@pytest.fixture
def outsider(db):
    return client_for(make_team()[1])


@pytest.fixture
def queries_of(django_assert_max_num_queries):
    def count(client, url):
        with django_assert_max_num_queries(100) as captured:
            assert client.get(url).status_code == 200
        return len(captured)

    return count
