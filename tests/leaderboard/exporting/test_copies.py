"""The download is built once for each revision, and no copy outlives its revision."""

import io
import shutil
import uuid
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.db import connections

from judging import benchmarks
from judging.models import Benchmark
from leaderboard.access import OPERATOR
from leaderboard.exporting import Export, copies
from portal.hosting.benchmark_settings import configure
from portal.review.takedown import take_down
from tests.leaderboard.exporting.test_export import download
from tests.support.factories import make_benchmark, make_published, make_user
from tests.support.servers import wait_until

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.needs_more]


@pytest.fixture
def entry():
    return make_published(make_benchmark())


@pytest.fixture(autouse=True)
def stored(settings):
    folder = settings.CLAIMBOARD_DATA_DIR / "exports"
    shutil.rmtree(folder, ignore_errors=True)
    return lambda pattern="*": list(folder.glob(pattern))


@pytest.fixture
def builds(monkeypatch):
    """Each export that was built. Its `then` runs once, after an export's last file."""

    class Builds(list):
        then = None

    built, files = Builds(), Export.files

    def watched(export):
        built.append(export)
        yield from files(export)
        then, built.then = built.then, None
        if then:
            then()

    monkeypatch.setattr(Export, "files", watched)
    return built


def body(user, benchmark):
    response = download(user, benchmark)
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def books_in(data):
    return [name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if "/book_r" in name]


def test_many_requests_at_once_build_one_copy_and_a_new_revision_another(entry, builds, stored):
    def fetch(_):
        try:
            return body(None, entry.benchmark)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(8) as pool:
        [data] = set(pool.map(fetch, range(8)))
    assert (len(builds), len(books_in(data)), len(stored("*.zip"))) == (1, 3, 1)
    benchmarks.touch(entry.benchmark)
    assert stored() == []
    assert (body(None, entry.benchmark), len(builds)) == (data, 2)


def test_sealing_deletes_the_copy_and_strangers_never_get_the_staffs(entry, stored):
    benchmark, keeper = entry.benchmark, make_user()
    keeper.roles.create(benchmark=benchmark, level=keeper.roles.model.Level.REVIEWER)
    assert books_in(body(None, benchmark))
    configure(benchmark, OPERATOR, {"visibility": "sealed"})
    assert stored() == []
    assert books_in(body(keeper, benchmark))
    assert books_in(body(None, benchmark)) == []
    assert len(stored("*.zip")) == 2


def test_a_takedown_deletes_the_copy(entry, stored):
    body(None, entry.benchmark)
    take_down(entry, entry.books[0], OPERATOR, "Asked for.")
    assert stored() == []
    assert len(books_in(body(None, entry.benchmark))) == 2


def test_a_book_taken_down_during_a_build_is_neither_sent_nor_kept(entry, builds, stored):
    builds.then = lambda: take_down(entry, entry.books[0], OPERATOR, "Asked for.")
    assert len(books_in(body(None, entry.benchmark))) == 2
    assert [len(books_in(path.read_bytes())) for path in stored("*.zip")] == [2]


def test_a_benchmark_made_private_during_a_build_is_not_sent(entry, builds, stored):
    benchmark = entry.benchmark
    builds.then = lambda: configure(benchmark, OPERATOR, {"visibility": "private"})
    assert download(None, benchmark).status_code == 404
    assert stored() == []


def test_a_board_that_changes_during_a_build_is_sent_but_not_kept(entry, builds, stored):
    builds.then = lambda: benchmarks.touch(entry.benchmark)
    assert len(books_in(body(None, entry.benchmark))) == 3
    assert (len(builds), stored()) == (1, [])


def test_a_change_made_on_another_machine_is_found(entry, stored):
    body(None, entry.benchmark)
    copies.delete_outdated()
    assert stored("*.zip")
    Benchmark.objects.update(revision=uuid.uuid4())
    copies.delete_outdated()
    assert stored() == []


def test_the_web_server_deletes_an_outdated_copy_unasked(site):
    site.serve()
    folder = site.data_dir / "exports"
    response = httpx.get(f"{site.url}/b/demo/export.zip", trust_env=False, timeout=60)
    assert len(books_in(response.content)) == 12
    (folder / f"{uuid.uuid4().hex}-left-by-another-revision.zip").write_bytes(response.content)
    wait_until(lambda: not list(folder.glob("*-left-*")), "the copy to be deleted")
