"""A locked database, a full disk or a read-only folder is named, wherever it is met."""

import errno
import os
import sqlite3
from contextlib import closing, contextmanager

import pytest
from django.core.files.storage import FileSystemStorage
from django.db import connection
from django.urls import reverse

from portal.accounts import teams
from portal.accounts.models import User
from tests.support.accounts import sign_up
from tests.support.factories import client_for, make_team
from tests.support.site import Site
from tests.support.uploading import upload


def run(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)


@contextmanager
def locked():
    run("PRAGMA busy_timeout = 10")
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as importer:
        importer.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def full():
    """No page may be added, and every write needs some."""
    run("CREATE TABLE ballast (data)")
    for table in ("claimboard_cache", "accounts_token"):
        fill = "INSERT INTO ballast VALUES (zeroblob(50000000))"
        for change in ("INSERT", "UPDATE"):
            run(f"CREATE TEMP TRIGGER {table}_{change} AFTER {change} ON {table} BEGIN {fill}; END")
    run("PRAGMA max_page_count = 1")
    yield
    run("DROP TABLE ballast")


@contextmanager
def read_only():
    is_sqlite = connection.vendor == "sqlite"
    run("PRAGMA query_only = ON" if is_sqlite else "SET default_transaction_read_only = ON")
    yield


FAULTS = [(read_only, "is read-only")]
if connection.vendor == "sqlite":
    FAULTS += [(locked, "The database is busy"), (full, "The disk is full")]


@pytest.mark.parametrize(("fault", "cause"), FAULTS)
def test_pages_and_the_api_name_a_fault_of_the_database(transactional_db, client, fault, cause):
    owner = client_for(make_team()[1])
    try:
        with fault():
            answers = [sign_up(client), upload(owner)]
    finally:
        connection.close()
    assert [(each.status_code, cause in each.text) for each in answers] == [(503, True)] * 2
    assert User.objects.count() == 1


def test_a_session_that_cannot_be_saved_is_no_bad_request(transactional_db, client):
    first, second = (reverse("invitation", args=[teams.invite(*make_team())]) for _ in range(2))
    client.get(first)
    try:
        with read_only():
            answer = client.get(second)
    finally:
        connection.close()
    assert (answer.status_code, "is read-only" in answer.text) == (503, True)


@pytest.mark.parametrize(("code", "cause"), [(errno.ENOSPC, "is full"), (errno.EROFS, "read-only")])
def test_an_upload_names_a_fault_of_the_file_store(benchmark, monkeypatch, code, cause):
    def fail(*_):
        raise OSError(code, os.strerror(code), "/srv/private")

    monkeypatch.setattr(FileSystemStorage, "_save", fail)
    answer = upload(client_for(make_team()[1]))
    assert (answer.status_code, cause in answer.text, "/srv" in answer.text) == (503, True, False)


@pytest.mark.needs_more
def test_a_command_names_a_database_that_is_read_only(tmp_path):
    database = tmp_path / "db.sqlite3"
    sqlite3.connect(database).close()
    url = f"sqlite:///file:{database}%3Fmode=ro"
    stopped = Site(tmp_path).run("create_user", "ada@example.org", check=False, DATABASE_URL=url)
    assert (stopped.returncode, stopped.stderr) == (
        1,
        "The database file or its folder is read-only. Fix that, then run the command again.\n",
    )
