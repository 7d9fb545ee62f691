"""Creating, locking and migrating the data folder, so that any command works on an empty one."""

import fcntl
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from judging.core.errors import Refusal

SIGNING_KEY_FILE = "signing_key"
# A server that was just killed can hold its lock for a moment.
_PATIENCE_SECONDS = 3


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot make the folder {path}: {error.strerror}. Set CLAIMBOARD_DATA_DIR."
        ) from error
    return path


@contextmanager
def exclusively(data_dir: Path, purpose: str) -> Iterator[None]:
    """Keep other processes on this data folder out of the same step."""
    with (make_folder(data_dir) / f".{purpose}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def as_only_server(data_dir: Path) -> Iterator[None]:
    """The system releases the lock when the process ends, even after a `kill -9`."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with (make_folder(data_dir) / ".serve.lock").open("w") as lock:
        while True:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise Refusal(
                        f"Claimboard is already running on the folder {data_dir}, at "
                        f"{last_address(data_dir) or 'another address'}. Stop it first, or set "
                        "CLAIMBOARD_DATA_DIR to another folder."
                    ) from None
                time.sleep(0.2)
        yield


def generated_secret_key(data_dir: Path) -> str:
    path = data_dir / "secret_key"
    with exclusively(data_dir, "secret"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def stored_signing_keys(data_dir: Path) -> str:
    path = data_dir / SIGNING_KEY_FILE
    return path.read_text("utf-8-sig", errors="replace") if path.exists() else ""


def make_signing_key() -> None:
    """Only for a site that has none. Processes that start after this one use it."""
    key = secrets.token_hex(32)
    path = settings.CLAIMBOARD_DATA_DIR / SIGNING_KEY_FILE
    path.unlink(missing_ok=True)  # an empty file may be readable by others
    path.touch(mode=0o600)
    path.write_text(key + "\n")
    settings.CLAIMBOARD_SIGNING_KEYS = [key]


def note_address(address: str) -> None:
    """Where `serve` listens, so that other commands print links that work."""
    (settings.CLAIMBOARD_DATA_DIR / "address").write_text(address)


def last_address(data_dir: Path) -> str:
    path = data_dir / "address"
    return path.read_text().strip() if path.is_file() else ""


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    with exclusively(settings.CLAIMBOARD_DATA_DIR, "migrate"):
        if _is_behind():
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def prepare_database() -> None:
    """A database server is migrated only on request: other machines may be using it."""
    if connection.vendor == "sqlite":
        migrate()
    elif _is_behind():
        raise ImproperlyConfigured(
            "The database is older than this version of Claimboard. Run `claimboard migrate` first."
        )
    # No connection may be carried across a fork.
    connection.close()
