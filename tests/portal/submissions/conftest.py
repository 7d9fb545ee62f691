import pytest
from django.core.files.storage import default_storage

from tests.support.factories import client_for, make_team


@pytest.fixture
def team_and_owner(db):
    return make_team("Wagtail Labs")


@pytest.fixture
def team(team_and_owner):
    return team_and_owner[0]


@pytest.fixture
def owner(team_and_owner):
    """A client for the team's owner."""
    return client_for(team_and_owner[1])


@pytest.fixture
def stored(settings, tmp_path):
    """An empty file store of this test's own; call it for the files that are in it."""
    location = {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": settings.STORAGES["default"] | location}
    assert default_storage.location == str(tmp_path / "files")
    return lambda: [path for path in (tmp_path / "files").rglob("*") if path.is_file()]
