"""Taking a backup while the site runs."""

import hashlib
import os
import tempfile
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.db.models import Model
from django.utils import timezone

from judging import storage
from judging.core.errors import Conflict, Refusal
from judging.models.base import STORED
from leaderboard.ledger.site_keys import site_fingerprints
from portal.ops.backups import rows, schema
from portal.ops.backups.manifest import NAME, Manifest, Table, file_member, table_member
from portal.ops.snapshot import snapshot

# Temporary data. Sessions and unsent account emails are also credentials.
LEFT_OUT = ("accounts_unsentmail", "django_session", "ops_heartbeat", "submissions_draft")
_TRIES = 3


class _Outdated(Exception):
    """A file was taken down between reading its row and copying it."""


def write_backup(path: Path) -> Manifest:
    """The file appears only when it is complete, and only its owner can read it."""
    if path.exists():
        raise Refusal(f"{path} already exists. Name a new file, such as backup.zip.")
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as folder:
            partial = Path(folder) / "partial"
            partial.touch(mode=0o600)
            manifest = _write_consistent(partial)
            with partial.open("rb") as written:
                os.fsync(written.fileno())
            partial.rename(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from error
    return manifest


def _write_consistent(path: Path) -> Manifest:
    for _ in range(_TRIES):
        try:
            with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=3) as archive:
                return _write(archive)
        except _Outdated:
            continue
    raise Conflict("Files were taken down during each attempt to copy them. Try again.")


def _write(archive: ZipFile) -> Manifest:
    stored: list[tuple[type[Model], str, str]] = []
    with snapshot():
        manifest = Manifest(
            taken_at=timezone.now(), migrations=schema.applied(), fingerprints=site_fingerprints()
        )
        schema.require_known(manifest.migrations, "This database")
        for name, model in schema.models_after(manifest.migrations).items():
            if name not in LEFT_OUT:
                manifest.tables[name] = _write_table(archive, name, model)
                stored += [(model, *file) for file in _files_of(model)]
    # Files are written before their rows and never change, so they are copied afterwards.
    for model, storage_name, sha256 in stored:
        _write_file(archive, manifest, model, storage_name, sha256)
    archive.writestr(NAME, manifest.model_dump_json(indent=1))
    return manifest


def _write_table(archive: ZipFile, name: str, model: type[Model]) -> Table:
    table = Table(columns=rows.columns(model), rows=0)
    with archive.open(table_member(name), "w", force_zip64=True) as member:
        for line in rows.dump(model):
            member.write(line)
            table.rows += 1
    return table


def _files_of(model: type[Model]) -> list[tuple[str, str]]:
    """A migration's model has no base classes, so a StoredFile is recognised by its column."""
    if "taken_down_at" not in rows.columns(model):
        return []
    return list(model._base_manager.filter(STORED).values_list("storage_name", "sha256"))


def _write_file(
    archive: ZipFile, manifest: Manifest, model: type[Model], name: str, sha256: str
) -> None:
    chunks = storage.chunks(name)
    try:
        first = next(chunks, b"")
    except FileNotFoundError:
        if (name, sha256) not in _files_of(model):
            raise _Outdated from None
        manifest.warnings.append(f"The stored file {name} is missing.")
        return
    digest = hashlib.sha256()
    with archive.open(file_member(name), "w", force_zip64=True) as member:
        for chunk in chain([first], chunks):
            member.write(chunk)
            digest.update(chunk)
    manifest.files[name] = digest.hexdigest()
    if manifest.files[name] != sha256:
        manifest.warnings.append(f"The stored file {name} no longer matches its hash.")
