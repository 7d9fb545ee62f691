"""Deleting a submission that was never public. Its files go; its receipt and its counts stay."""

from contextlib import suppress

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from judging import audit, benchmarks
from judging.core.errors import Conflict, NotAllowed
from judging.models import Book
from judging.storage import StorageUnavailable
from leaderboard.access import Viewer
from leaderboard.ledger import record
from leaderboard.models import Attachment, Entry
from leaderboard.workflow.publish import is_team_owner, lock_entry
from portal.review.takedown import erase


def obstacle(entry: Entry) -> str:
    """Why the submission cannot be deleted; "" if it can."""
    if entry.published_at:
        return "This entry has been public, so it is kept. A maintainer can take its files down."
    if entry.state in Entry.LIVE:
        return "Withdraw this submission before you delete it."
    return ""


def may_delete(viewer: Viewer, entry: Entry) -> bool:
    is_uploader = viewer.user is not None and viewer.user.pk == entry.uploader_id
    return viewer.owns(entry) and (is_uploader or is_team_owner(viewer, entry))


def delete(entry: Entry, by: Viewer) -> None:
    by.require_owner(entry)
    if not may_delete(by, entry):
        raise NotAllowed("Only an owner of the team, or the person who sent it, may delete it.")
    with transaction.atomic():
        lock_entry(entry)
        if cause := obstacle(entry):
            raise Conflict(cause)
        if entry.deleted_at is None:
            entry.deleted_at = timezone.now()
            entry.save(update_fields=["deleted_at"])
            record.erase_texts([entry.pk])
            audit.record("entry.deleted", entry, benchmark=entry.benchmark, actor=by.user)
    _erase_files(entry)


def finish_deletions() -> None:
    """Erase the files that are left because the file store was unavailable."""
    deleted = Entry.objects.exclude(deleted_at=None)
    books = Book.objects.stored().filter(run__entry__in=deleted).values("run__entry")
    attachments = Attachment.objects.stored().filter(entry__in=deleted).values("entry")
    for entry in deleted.filter(Q(pk__in=books) | Q(pk__in=attachments)):
        _erase_files(entry)


def _erase_files(entry: Entry) -> None:
    """One transaction for each file, because a rollback cannot bring a file back."""
    files: list[Book | Attachment] = [*entry.books, *entry.attachments.all()]
    with suppress(StorageUnavailable):  # `finish_deletions` tries again
        for file in (each for each in files if each.is_stored):
            with transaction.atomic():
                benchmarks.lock(entry.benchmark)
                erase(file, "Deleted by the team.")
