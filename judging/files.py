"""Original bytes, through Django's storage API."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from judging.core.digests import digest_bytes
from judging.core.errors import Refusal
from judging.models import StoredFile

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
        # A commit that raised may still have happened, and a stray file beats a lost one.
        for name in [] if committing else names:
            with suppress(Exception):
                default_storage.delete(name)
        raise
    finally:
        _written.reset(token)
    if outer is not None:
        outer.extend(names)


def store(file: StoredFile, name: str, data: bytes) -> None:
    """Write `data` and note where on `file`, which the caller saves."""
    try:
        file.storage_name = default_storage.save(name, ContentFile(data))
    except Exception as error:  # each storage backend has exceptions of its own
        raise StorageUnavailable(
            "The file store is not answering, so nothing was stored or counted. Try again shortly."
        ) from error
    file.sha256 = digest_bytes(data)
    file.size = len(data)
    if (names := _written.get()) is not None:
        names.append(file.storage_name)


def read(file: StoredFile) -> bytes:
    """The stored bytes. Raises FileNotFoundError if they are gone."""
    if not file.is_stored:
        raise FileNotFoundError(file.storage_name)
    try:
        with default_storage.open(file.storage_name) as stream:
            return bytes(stream.read())
    except FileNotFoundError:
        raise
    except Exception as error:
        raise StorageUnavailable("The file store is not answering. Try again shortly.") from error
