import gc
import os
import shutil

import pytest
from django.core.cache import caches
from hypothesis import settings as hypothesis_settings

from leaderboard.display import throttle
from portal.data_folder import exclusively, make_folder
from tests.support import needs
from tests.support.llm import provider  # noqa: F401
from tests.support.servers import Postgres
from tests.support.site import Site

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis_settings.load_profile("seeded")

ON_POSTGRESQL = os.environ.get("TEST_DATABASE") == "postgresql"
# A test that uses one of these fixtures, or is in one of these folders, is marked `needs_more`.
NEEDY_FIXTURES = {"browser", "harness_results", "novamart", "postgres", "repository"}
NEEDY_FOLDERS = {"benchmarks", "drills", "fuzz"}
# So are the slowest files, to keep `make test` well under four minutes on two cores.
SLOW_FILES = {
    *("test_visibility", "test_every_route", "test_blindness", "test_takedown", "test_canary"),
    *("test_exposure", "test_serve", "test_backups", "test_release_claims", "test_queue"),
    *("test_client", "test_failures", "test_workers", "test_damaged_files"),
    *("test_scorecard", "test_releases", "test_export", "test_tampered", "test_checkouts"),
    *("test_encoding_warnings", "test_votes", "test_quota_use", "test_run", "test_decisions"),
    *("test_takeover", "test_caches_and_estimates", "test_copied_names"),
}
# CI has time to repeat only these on PostgreSQL: locks, bulk writes, and the SQL of every page.
REPEATED_IN_CI = {
    *("test_leases", "test_spending", "test_publish", "test_standings", "test_checkouts"),
    *("test_every_route", "test_names", "test_quotas", "test_backups", "test_on_real_servers"),
    *("test_renaming_and_deleting", "test_own_account", "test_restored_ledger"),
}

# At Python's default of 700, looking for garbage takes up to a tenth of the time.
gc.set_threshold(50_000)


def pytest_itemcollected(item):
    folders = set(item.nodeid.partition("::")[0].split("/"))
    is_needy = NEEDY_FIXTURES & set(item.fixturenames) or NEEDY_FOLDERS & folders
    if ON_POSTGRESQL or is_needy or item.path.stem in SLOW_FILES:
        item.add_marker("needs_more")
    if item.path.stem in REPEATED_IN_CI:
        item.add_marker("repeated_in_ci")


def _is_quick(item):
    return not item.get_closest_marker("needs_more")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    needs.in_quick_suite = _is_quick(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and _is_quick(item):
        report.outcome = "failed"
        report.longrepr = f"A test in `make test` may not be skipped: {report.longrepr}"
    return report


def pytest_collection_modifyitems(config, items):
    """The PostgreSQL pass repeats the tests that use the database, browser tests aside."""

    def belongs(item):
        if item.get_closest_marker("postgresql"):
            return ON_POSTGRESQL
        fixtures = set(item.fixturenames)
        uses_database = (
            item.get_closest_marker("django_db") or {"db", "transactional_db"} & fixtures
        )
        return not ON_POSTGRESQL or (uses_database and "browser" not in fixtures)

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    # Tests of a whole site take longest. Started last, one would leave the other cores idle.
    items[:] = sorted(filter(belongs, items), key=lambda item: "new_site" not in item.fixturenames)


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def migrated_database(tmp_path_factory):
    """An SQLite file with empty tables, to copy. Migrating is slow, so a run does it once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "migrated"
    database = folder / "db.sqlite3"
    with exclusively(folder, "making"):
        if not database.exists():
            site = Site(folder)
            site.run("migrate", "--skip-checks")
            (site.data_dir / database.name).rename(database)
    return database


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    from django.conf import settings

    database = settings.DATABASES["default"]
    if ON_POSTGRESQL:
        database["PORT"] = request.getfixturevalue("postgres").port
    else:
        shutil.copy(request.getfixturevalue("migrated_database"), database["TEST"]["NAME"])


@pytest.fixture(scope="session")
def django_db_keepdb():
    return not ON_POSTGRESQL


@pytest.fixture(autouse=True)
def _empty_page_cache():
    caches["pages"].clear()
    throttle.paid_up_at.clear()


@pytest.fixture(scope="session")
def novamart():
    return needs.novamart()


@pytest.fixture(scope="session")
def harness_results():
    return needs.harness_results()


@pytest.fixture
def new_site(tmp_path):
    """A site that has no data folder yet."""
    site = Site(tmp_path / "site")
    yield site
    site.kill()


@pytest.fixture
def site(new_site, migrated_database):
    """One that has its tables already. It makes its own keys."""
    shutil.copy(migrated_database, make_folder(new_site.data_dir))
    return new_site


@pytest.fixture
def benchmark(db):
    from tests.support.factories import make_benchmark

    return make_benchmark()
