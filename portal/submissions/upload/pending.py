"""Pending uploads: files between the submit page's two steps. They use no quota."""

import io
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from datetime import timedelta
from itertools import accumulate
from tempfile import SpooledTemporaryFile
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from judging import storage
from judging.core.errors import Conflict, InputError
from judging.core.formats.text import MEGABYTE
from judging.models import Benchmark
from leaderboard.core.uploads.archives import is_clutter
from leaderboard.core.uploads.runs import Role, role_of
from portal.accounts.models import User
from portal.ops import demo
from portal.submissions.models import Draft
from portal.submissions.upload.file_list import FileList
from portal.submissions.upload.parse import UPLOAD_LIMITS
from portal.submissions.upload.unpack import NamedFile, Part, gather

KEPT_FOR = timedelta(hours=12)
_MOST_FOR_ONE_PERSON = 3
_IN_MEMORY = 8 * MEGABYTE
_ADDITIONS = {Role.PROMPT, Role.METADATA, Role.TRAJECTORY}


def sample_files() -> list[NamedFile]:
    paths = sorted((demo.FOLDER / "sample").iterdir())
    return [(path.name, io.BytesIO(path.read_bytes())) for path in paths]


def keep(user: User, benchmark: Benchmark, sent: Sequence[NamedFile], **fields: Any) -> Draft:
    """A new pending upload of the files as they were sent."""
    draft = Draft(user=user, benchmark=benchmark)
    _store(draft, [Part(name, file.seek(0, io.SEEK_END), file) for name, file in sent], fields)
    return draft


@contextmanager
def opened(draft: Draft | None) -> Iterator[FileList]:
    """Its files, which can be read until the block ends."""
    if draft is None:
        yield FileList()
        return
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        if draft.roles is None:
            yield FileList(gather(files_of(draft), spool, UPLOAD_LIMITS)[0])
            return
        try:
            for chunk in storage.chunks(draft.storage_name):
                spool.write(chunk)
        except FileNotFoundError:
            raise gone() from None
        offsets = accumulate((size for _, size in draft.listing), initial=0)
        placed = zip(draft.listing, offsets, strict=False)
        parts = [Part(path, size, spool, offset) for (path, size), offset in placed]
        yield FileList(parts, dict(draft.roles))


def save(draft: Draft, files: FileList, **fields: Any) -> None:
    """Store the list in a new or existing pending upload. It is kept for longer each time."""
    _store(draft, files.parts, fields | {"roles": files.roles})


def _store(draft: Draft, parts: list[Part], fields: dict[str, Any]) -> None:
    earlier, stored = copy(draft), Draft()
    with SpooledTemporaryFile(_IN_MEMORY) as joined:
        for part in parts:
            for chunk in part.chunks():
                joined.write(chunk)
        # Not in a transaction, which on SQLite would keep other writers waiting for a large file.
        storage.store(stored, f"drafts/{stored.pk.hex}", joined)
    fields |= {name: getattr(stored, name) for name in ("storage_name", "sha256", "size")}
    fields |= {"listing": [[p.path, p.size] for p in parts], "created_at": timezone.now()}
    unchanged = Draft.objects.filter(pk=draft.pk, storage_name=earlier.storage_name)
    try:
        if not earlier.storage_name:
            Draft.objects.create(pk=draft.pk, user=draft.user, benchmark=draft.benchmark, **fields)
        elif not unchanged.update(**fields):
            raise changed_elsewhere()
    except Exception:
        storage.remove(stored)
        raise
    for name, value in fields.items():
        setattr(draft, name, value)
    with suppress(storage.StorageUnavailable):
        storage.remove(earlier)
    discard(draft.user.drafts.order_by("-created_at")[_MOST_FOR_ONE_PERSON:])


def parse_id(given: str) -> uuid.UUID | None:
    try:
        return uuid.UUID(given)
    except ValueError:
        return None


def files_of(draft: Draft) -> list[NamedFile]:
    try:
        joined = io.BytesIO(storage.read(draft))
    except FileNotFoundError:
        raise gone() from None
    return [(name, io.BytesIO(joined.read(size))) for name, size in draft.listing]


def with_additions(draft: Draft | None, sent: Sequence[NamedFile]) -> Sequence[NamedFile]:
    """Prompts, metadata and trajectories are added to the pending files; others replace them."""
    names = {name for name, _ in sent}
    if draft is None or not {role_of(name) for name in names if not is_clutter(name)} <= _ADDITIONS:
        return sent
    return [*((name, file) for name, file in files_of(draft) if name not in names), *sent]


def gone() -> InputError:
    return InputError("The pending upload is no longer available. Choose the files again.")


def changed_elsewhere() -> Conflict:
    return Conflict("The files were changed after this page was loaded. Check them and try again.")


def expired() -> QuerySet[Draft]:
    return Draft.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)


def discard(drafts: Iterable[Draft]) -> None:
    """If the file store is unavailable, the pending uploads stay until a later sweep."""
    with suppress(storage.StorageUnavailable):
        for draft in drafts:
            storage.remove(draft)
            Draft.objects.filter(pk=draft.pk).delete()
