import json
import threading
import zipfile
from io import StringIO

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from judging import storage
from judging.core.errors import Conflict, InputError, Refusal
from judging.models import Benchmark, Book
from leaderboard.models import LedgerLine
from portal.ops.backups import rows, writing
from portal.ops.backups.restoring import restore_backup
from portal.ops.backups.writing import LEFT_OUT, write_backup
from tests.support import sample_site
from tests.support.factories import make_benchmark, make_entry, make_published, make_user

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backup.zip"


@pytest.fixture
def entry():
    return make_published(make_benchmark())


def every_row():
    """Except the line that a restore adds to each ledger."""
    tables = {
        model._meta.db_table: model.objects.order_by("pk")
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table not in LEFT_OUT
    }
    tables[LedgerLine._meta.db_table] = LedgerLine.objects.exclude(kind="restored").order_by("pk")
    return {name: list(found.values()) for name, found in tables.items()}


def lose_everything():
    for name in Book.objects.exclude(storage_name="").values_list("storage_name", flat=True):
        default_storage.delete(name)
    call_command("flush", interactive=False, verbosity=0)


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    change(members)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def elsewhere(action):
    """On a connection of its own, as another process would."""

    def act():
        action()
        connection.close()

    thread = threading.Thread(target=act)
    thread.start()
    thread.join(20)
    assert not thread.is_alive(), "the backup kept a writer waiting"


def test_every_row_and_file_comes_back_exactly(path):
    sample_site.fill()
    before = every_row()
    write_backup(path)
    lose_everything()

    restore_backup(path)

    assert every_row() == before
    call_command("check_data", stdout=StringIO())
    assert make_benchmark("later").pk > max(row["id"] for row in before["judging_benchmark"])
    assert path.stat().st_mode & 0o077 == 0


def test_it_holds_one_moment_while_the_site_goes_on_writing(entry, path, monkeypatch):
    before, dump = every_row(), rows.dump

    def dump_after_an_upload(model):
        if model._meta.db_table == "judging_book":
            elsewhere(lambda: make_entry(entry.benchmark))
        return dump(model)

    monkeypatch.setattr(rows, "dump", dump_after_an_upload)
    write_backup(path)
    assert Book.objects.count() == 6
    lose_everything()
    restore_backup(path)
    assert every_row() == before


def test_a_book_taken_down_meanwhile_is_left_out_with_its_text(entry, path, monkeypatch):
    book, write_file = entry.books[0], writing._write_file

    def write_after_a_takedown(*arguments):
        storage.remove(book)
        Book.objects.filter(pk=book.pk).update(
            storage_name="", text="", taken_down_at=timezone.now()
        )
        write_file(*arguments)

    monkeypatch.setattr(writing, "_write_file", write_after_a_takedown)
    manifest = write_backup(path)
    assert (len(manifest.files), manifest.warnings) == (2, [])
    lose_everything()
    restore_backup(path)
    assert Book.objects.get(pk=book.pk).text == ""


def test_lost_and_altered_files_are_named_and_the_rest_is_saved(entry, path):
    lost, altered, _ = entry.books
    storage.remove(lost)
    storage.replace(altered.storage_name, StringIO("other words"))
    with pytest.raises(Refusal) as refusal:
        call_command("backup", path, stdout=StringIO())
    assert f"{lost.storage_name} is missing" in str(refusal.value)
    assert f"{altered.storage_name} no longer matches" in str(refusal.value)
    lose_everything()
    assert len(restore_backup(path).warnings) == 2
    assert Book.objects.count() == 3


def test_commands_in_the_wrong_folder_say_that_the_site_is_empty(tmp_path):
    def warnings(name):
        said = StringIO()
        for command in (["backup", tmp_path / name], ["check_data"]):
            call_command(*command, stdout=StringIO(), stderr=said)
        return said.getvalue().count("This site has no accounts or benchmarks")

    assert warnings("empty.zip") == 2
    make_user()
    assert warnings("used.zip") == 0


def test_a_backup_that_fails_leaves_no_file(entry, path, monkeypatch):
    def refuse(*_):
        raise ConnectionError

    monkeypatch.setattr(default_storage, "open", refuse)
    with pytest.raises(storage.StorageUnavailable):
        write_backup(path)
    assert list(path.parent.iterdir()) == []


def test_a_folder_gets_a_dated_file_and_gives_its_newest(entry, tmp_path):
    (tmp_path / "claimboard-20200101-000000.zip").touch()
    call_command("backup", tmp_path, stdout=StringIO())
    lose_everything()
    call_command("restore", tmp_path, stdout=StringIO())
    assert Benchmark.objects.get().entries.get() == entry


def test_neither_a_file_nor_a_site_is_overwritten(entry, path):
    write_backup(path)
    with pytest.raises(Refusal, match="already exists"):
        write_backup(path)
    with pytest.raises(Refusal, match=r"Cannot write .*No such file"):
        write_backup(path.parent / "absent" / "backup.zip")
    with pytest.raises(Conflict, match="never overwrites"):
        restore_backup(path)


def test_a_bad_backup_is_refused_before_anything_changes(entry, path):
    write_backup(path)
    good, name = path.read_bytes(), entry.books[0].storage_name
    lose_everything()

    def from_the_future(members):
        manifest = json.loads(members["manifest.json"])
        manifest["migrations"].append(["judging", "9999_later"])
        members["manifest.json"] = json.dumps(manifest)

    flipped = good.index(b"tables/judging_vote.jsonl") + 70
    for spoil, message in [
        (path.unlink, "Cannot read it"),
        (lambda: path.write_bytes(good[:-100]), "is incomplete"),
        (lambda: path.write_bytes(good[:flipped] + b"\xff" * 4 + good[flipped + 4 :]), "damaged"),
        (lambda: rewrite(path, lambda members: members.pop("manifest.json")), "not a backup"),
        (lambda: rewrite(path, lambda members: members.pop(f"files/{name}")), "is missing"),
        (lambda: rewrite(path, from_the_future), "later version"),
    ]:
        path.write_bytes(good)
        spoil()
        with pytest.raises(Refusal, match=message):
            restore_backup(path)
        assert not Benchmark.objects.exists() and not default_storage.exists(name)


def test_a_restore_that_failed_keeps_no_row_and_can_be_repeated(entry, path):
    write_backup(path)
    good, table = path.read_bytes(), "tables/leaderboard_run.jsonl"
    lose_everything()
    rewrite(path, lambda members: members.update({table: members[table] * 2}))
    with pytest.raises(InputError, match="leaderboard_run: The database refused a row"):
        restore_backup(path)
    assert not Benchmark.objects.exists()
    path.write_bytes(good)
    restore_backup(path)
    call_command("check_data", stdout=StringIO())


def test_a_backup_of_an_older_schema_is_loaded_and_then_migrated(entry, path):
    call_command("migrate", "ops", "zero", verbosity=0)
    call_command("migrate", "account", "0007", verbosity=0)
    older = write_backup(path)
    call_command("migrate", verbosity=0)
    assert ("ops", "0001_initial") not in older.migrations
    lose_everything()

    restore_backup(path)

    call_command("migrate", check_unapplied=True, verbosity=0)
    assert Benchmark.objects.get().entries.get() == entry
    call_command("check_data", stdout=StringIO())
