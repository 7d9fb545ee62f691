"""Undoing "clear the flag" and "close review"."""

from django.db import transaction

from judging import audit, benchmarks
from judging.core.errors import Conflict, InputError
from leaderboard.access import Viewer
from leaderboard.models import Entry, Flag


@transaction.atomic
def reopen_flag(flag: Flag, by: Viewer, reason: str) -> None:
    """A published entry stays published."""
    _begin(flag.entry, by, reason)
    cleared = Flag.objects.filter(pk=flag.pk).exclude(cleared_at=None)
    if not cleared.update(cleared_at=None, cleared_reason=""):
        raise Conflict("This flag is already open.")
    _record("flag.reopened", flag.entry, by, reason, kind=flag.kind)


@transaction.atomic
def reopen_review(entry: Entry, by: Viewer, reason: str) -> None:
    """Its doubtful cells return to the queue. Staff have seen the name, so it stays revealed."""
    _begin(entry, by, reason)
    entry.refresh_from_db(fields=["state", "review_closed_at"])
    if entry.state != Entry.State.RECEIVED:
        raise Conflict(f"This submission is {entry.state}, so its review cannot be reopened.")
    if entry.review_closed_at is None:
        raise Conflict("The review of this submission is already open.")
    entry.review_closed_at = None
    entry.save(update_fields=["review_closed_at"])
    _record("entry.review_reopened", entry, by, reason)


def _begin(entry: Entry, by: Viewer, reason: str) -> None:
    by.require_maintainer(entry.benchmark)
    if not reason.strip():
        raise InputError("Give a reason for reopening it.", place="reason")
    benchmarks.lock(entry.benchmark)


def _record(action: str, entry: Entry, by: Viewer, reason: str, **detail: str) -> None:
    benchmark = entry.benchmark
    audit.record(action, entry, benchmark=benchmark, actor=by.user, reason=reason.strip(), **detail)
