"""Finished exports, kept on the web server's disk for as long as their revision is current.

They are not in the database or the file store, so backups and `check_data` never meet them.
"""

import fcntl
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_save
from django.dispatch import receiver

from judging.models import Benchmark


def _folder() -> Path:
    return Path(settings.CLAIMBOARD_DATA_DIR) / "exports"


def open_copy(
    benchmark: Benchmark, name: str, build: Callable[[], Iterable[bytes]], edition: int = 0
) -> IO[bytes]:
    """The copy of this name and revision. If there is none, one process builds it; others wait.

    A copy replaces the other editions of its name.
    """
    stem = _folder() / f"{benchmark.revision.hex}-{name}"
    path = stem.with_name(f"{stem.name}-{edition}.zip")
    with suppress(FileNotFoundError):
        return path.open("rb")
    _folder().mkdir(mode=0o700, exist_ok=True)
    with stem.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with suppress(FileNotFoundError):
            return path.open("rb")
        for other in _folder().glob(f"{stem.name}-*"):
            other.unlink(missing_ok=True)
        try:
            return _write(path, build())
        finally:
            delete_outdated()  # the revision may have changed meanwhile


def _write(path: Path, pieces: Iterable[bytes]) -> IO[bytes]:
    partial = path.with_suffix(".part")
    file = partial.open("w+b")
    try:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
        with suppress(FileNotFoundError):  # it was deleted as outdated, but is still open
            partial.rename(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        file.close()
        raise
    file.seek(0)
    return file


def delete_outdated() -> None:
    # Files first: a copy that is made after the revisions are read must not look outdated.
    if paths := list(_folder().glob("*")):
        current = {each.hex for each in Benchmark.objects.values_list("revision", flat=True)}
        for path in paths:
            if path.name.partition("-")[0] not in current:
                path.unlink(missing_ok=True)


@receiver(post_save, sender=Benchmark)
def _after_a_change(**_: Any) -> None:
    """The web server also looks every few seconds, for changes made on other machines."""
    transaction.on_commit(delete_outdated, robust=True)
