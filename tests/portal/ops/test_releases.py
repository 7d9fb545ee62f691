import pytest

from tests.support import releases
from tests.support.site import Site

every_release = pytest.mark.parametrize("release", releases.folders(), ids=lambda path: path.name)


def test_every_change_to_the_models_has_its_migration(tmp_path):
    assert "No changes detected" in Site(tmp_path).run("makemigrations", "--dry-run").stdout


@every_release
def test_a_released_data_folder_migrates_and_opens_whole(release, tmp_path):
    releases.assert_whole(releases.open_copy(release, tmp_path), release)


@every_release
def test_a_released_backup_restores_whole(release, tmp_path):
    site = Site(tmp_path)
    site.run("restore", release / "backup.zip")
    releases.assert_whole(site, release)
