"""Restoring a backup into an empty site, on any database and file store."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DataError, IntegrityError, connection, transaction
from pydantic import ValidationError

from judging import storage
from judging.core.errors import Conflict, InputError
from judging.models import Judge
from leaderboard.ledger import record
from portal.ops.backups import rows, schema
from portal.ops.backups.manifest import NAME, Manifest, file_member, table_member
from portal.ops.empty_site import is_empty


def restore_backup(path: Path) -> Manifest:
    """Rows are loaded last, in one transaction, so a failed restore can be run again."""
    with _opened(path) as (archive, manifest):
        schema.require_known(manifest.migrations, "This backup")
        _require_empty_site()
        for name, sha256 in manifest.files.items():
            _restore_file(archive, name, sha256)
        schema.rebuild_as(manifest.migrations)
        # Where it can be, the ledgers' line is in the rows' transaction, so none comes before it.
        is_current = schema.is_current(manifest.migrations)
        with transaction.atomic():
            _restore_tables(archive, manifest)
            if is_current:
                _continue_ledgers()
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    if not is_current:
        _continue_ledgers()
    return manifest


@transaction.atomic
def _continue_ledgers() -> None:
    record.restored()
    # A ledger knows a judge by its number, so a removed judge's must not be given out again.
    number = record.highest_judge_number()
    if number and not Judge.objects.filter(pk__gte=number).exists():
        removed = Judge.objects.create(pk=number, name="(removed)", kind=Judge.Kind.REMOVED)
        _execute(connection.ops.sequence_reset_sql(no_style(), [Judge]))
        removed.delete()


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        archive = ZipFile(path)
    except OSError as error:
        raise InputError(f"Cannot read it: {error.strerror}.", file=str(path)) from error
    except BadZipFile as error:
        raise InputError("This is not a backup, or it is incomplete.", file=str(path)) from error
    with archive:
        yield archive, _checked_manifest(archive, str(path))


def _checked_manifest(archive: ZipFile, source: str) -> Manifest:
    try:
        damaged = archive.testzip()
    except (zlib.error, EOFError, OSError) as error:
        raise InputError("This backup is damaged. Nothing was changed.", file=source) from error
    if damaged:
        raise InputError("This part is damaged. Nothing was changed.", file=source, place=damaged)
    try:
        manifest = Manifest.model_validate_json(archive.read(NAME))
    except (KeyError, ValidationError) as error:
        cause = "This is not a backup that this version of Claimboard can read."
        raise InputError(cause, file=source) from error
    listed = {*map(table_member, manifest.tables), *map(file_member, manifest.files)}
    if absent := sorted(listed - set(archive.namelist())):
        cause = "This part is missing. Nothing was changed."
        raise InputError(cause, file=source, place=absent[0])
    return manifest


def _require_empty_site() -> None:
    if not is_empty():
        raise Conflict(
            "This site already has accounts or benchmarks, and restoring never overwrites them. "
            "Point DATABASE_URL at an empty database, or CLAIMBOARD_DATA_DIR at a new folder."
        )


def _restore_file(archive: ZipFile, name: str, sha256: str) -> None:
    # The bucket may still have the file, even though the database was lost.
    with suppress(FileNotFoundError):
        if storage.stored_digest(name) == sha256:
            return
    with archive.open(file_member(name)) as stream:
        storage.replace(name, stream)


def _restore_tables(archive: ZipFile, manifest: Manifest) -> None:
    """Foreign keys are checked at the commit, so the tables may come in any order."""
    models = schema.models_after(manifest.migrations)
    _execute(connection.ops.sql_flush(no_style(), list(models)))
    for name, table in manifest.tables.items():
        try:
            with archive.open(table_member(name)) as lines:
                rows.load(models[name], table.columns, lines)
        except (DataError, IntegrityError) as error:
            cause = f"The database refused a row ({str(error).splitlines()[0]}). No row was kept."
            raise InputError(cause, file=str(archive.filename), place=name) from error
    _execute(connection.ops.sequence_reset_sql(no_style(), list(models.values())))


def _execute(statements: list[str]) -> None:
    with connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
