"""Pending uploads: files between the submit page's two steps. They use no quota."""

import io
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from judging import storage
from judging.core.errors import InputError
from judging.models import Benchmark
from leaderboard.core.uploads.archives import is_clutter
from leaderboard.core.uploads.runs import Role, role_of
from portal.accounts.models import User
from portal.ops import demo
from portal.submissions.models import Draft
from portal.submissions.upload.unpack import NamedFile

KEPT_FOR = timedelta(hours=12)
_MOST_FOR_ONE_PERSON = 3
_ADDITIONS = {Role.PROMPT, Role.METADATA, Role.TRAJECTORY}


def sample_files() -> list[NamedFile]:
    paths = sorted((demo.FOLDER / "sample").iterdir())
    return [(path.name, io.BytesIO(path.read_bytes())) for path in paths]


def keep(user: User, benchmark: Benchmark, sent: Sequence[NamedFile], **fields: Any) -> Draft:
    joined, listing = io.BytesIO(), []
    for name, file in sent:
        file.seek(0)
        listing.append([name, joined.write(file.read())])
    draft = Draft(user=user, benchmark=benchmark, listing=listing, **fields)
    # Not in a transaction, which on SQLite would keep other writers waiting for a large file.
    storage.store(draft, f"drafts/{draft.pk.hex}", joined)
    try:
        draft.save()
    except Exception:
        storage.remove(draft)
        raise
    discard(user.drafts.order_by("-created_at")[_MOST_FOR_ONE_PERSON:])
    return draft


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


def expired() -> QuerySet[Draft]:
    return Draft.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)


def discard(drafts: Iterable[Draft]) -> None:
    """If the file store is unavailable, the pending uploads stay until a later sweep."""
    with suppress(storage.StorageUnavailable):
        for draft in drafts:
            storage.remove(draft)
            Draft.objects.filter(pk=draft.pk).delete()
