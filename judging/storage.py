"""Original bytes, through Django's storage API."""

import hashlib
import io
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import IO

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction

from judging.core.errors import Refusal
from judging.core.faults import name_fault
from judging.models import StoredFile

logger = logging.getLogger(__name__)

_CHUNK_BYTES = 1024 * 1024
_written: ContextVar[list[str] | None] = ContextVar("written", default=None)


class StorageUnavailable(Refusal):
    """The file store did not answer. Nothing is wrong with the input, so try again."""


@contextmanager
def atomic_with_files() -> Iterator[None]:
    """A transaction that also deletes the files stored within it, if it rolls back."""
    outer = _written.get()
    names: list[str] = []
    token = _written.set(names)
    committing = False
    try:
        with transaction.atomic():
            yield
            committing = True
    except BaseException:
        # A commit that raised may still have succeeded, so keep the files in that case.
        for name in [] if committing else names:
            with suppress(Exception):
                default_storage.delete(name)
        raise
    finally:
        _written.reset(token)
    if outer is not None:
        outer.extend(names)


def store(file: StoredFile, name: str, data: bytes | IO[bytes]) -> None:
    """Write `data` (bytes or a seekable stream) and set the fields of `file`, without saving it."""
    stream = io.BytesIO(data) if isinstance(data, bytes) else data
    stream.seek(0)
    sha256, size = _measure(iter(lambda: stream.read(_CHUNK_BYTES), b""))
    stream.seek(0)
    with _answering("so nothing was stored or counted"):
        file.storage_name = default_storage.save(name, File(stream))
    file.sha256, file.size = sha256, size
    if (names := _written.get()) is not None:
        names.append(file.storage_name)


def read(file: StoredFile) -> bytes:
    """The stored bytes. Raises FileNotFoundError if they are gone."""
    if not file.is_stored:
        raise FileNotFoundError(file.storage_name)
    return b"".join(chunks(file.storage_name))


def chunks(storage_name: str) -> Iterator[bytes]:
    """A stored file, piece by piece. Raises FileNotFoundError if it is gone."""
    with _reading(storage_name) as stream:
        yield from iter(lambda: stream.read(_CHUNK_BYTES), b"")


def read_start(file: StoredFile, size: int) -> bytes:
    """The first `size` bytes, without fetching the rest. Raises FileNotFoundError like `read`."""
    with _reading(file.storage_name) as stream:
        return stream.read(size)


@contextmanager
def _reading(storage_name: str) -> Iterator[IO[bytes]]:
    with _answering("so a file could not be read"), default_storage.open(storage_name) as file:
        # A bucket's file object would fetch all of its bytes into memory on the first read.
        in_bucket = getattr(file, "obj", None)
        with closing(in_bucket.get()["Body"] if in_bucket else file) as stream:
            yield stream


def replace(storage_name: str, stream: IO[bytes]) -> None:
    """Write a file under exactly this name. Only for restoring, as stored files never change."""
    with _answering("so a file could not be written"):
        default_storage.delete(storage_name)
        default_storage.save(storage_name, File(stream))


def remove(file: StoredFile) -> None:
    """Delete the stored bytes, if they are there. The caller updates `file`."""
    if file.storage_name:
        with _answering("so nothing was removed"):
            default_storage.delete(file.storage_name)


def stored_digest(storage_name: str) -> str:
    """The SHA-256 of what is stored now. Raises FileNotFoundError if it is gone."""
    return _measure(chunks(storage_name))[0]


def _measure(pieces: Iterator[bytes]) -> tuple[str, int]:
    digest, size = hashlib.sha256(), 0
    for piece in pieces:
        digest.update(piece)
        size += len(piece)
    return digest.hexdigest(), size


@contextmanager
def _answering(consequence: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:  # each storage backend has exceptions of its own
        logger.warning("The file store failed: %s", error)
        if fault := name_fault(error):
            message = f"{fault}, {consequence}. Whoever runs the site must fix this."
        else:
            message = f"The file store is not answering, {consequence}. Try again shortly."
        raise StorageUnavailable(message) from error
