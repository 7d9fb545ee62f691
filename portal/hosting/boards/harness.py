"""Judging with a maintainer's own harness: download the books, then attach a judge record."""

import io
import zipfile

from django.db import transaction

from judging import audit, benchmarks, storage
from judging.core.errors import Conflict, InputError, Problem
from leaderboard import importing
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.importing import record_changes
from leaderboard.importing.votes import VotesDiffer
from leaderboard.models import Board, Entry
from leaderboard.workflow.first_board import note_first_board


def pack_books(entry: Entry, by: Viewer) -> bytes:
    """A zip of `LABEL.md` files. The submitter's names are masked until they are revealed."""
    by.require_maintainer(entry.benchmark)
    mask = mask_seen_by(by, entry)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for book in entry.books:
            if not book.is_servable:
                cause = "is missing, was taken down or is blocked by the canary check"
                raise Conflict(f"Book {book.label} {cause}.")
            masked = mask.apply(book.text)
            data = storage.read(book) if masked == book.text else masked.encode()
            archive.writestr(f"{book.label}.md", data)
    audit.record("books.downloaded", entry, benchmark=entry.benchmark, actor=by.user)
    return packed.getvalue()


@transaction.atomic
def attach(
    entry: Entry,
    data: bytes,
    file_name: str,
    by: Viewer,
    *,
    replace: bool = False,
    reason: str = "",
) -> Board:
    """With `replace`, the record may differ from one of the same judge that is there already."""
    _lock(entry, by)
    if entry.state not in Entry.LIVE:
        raise Conflict(f"This submission is {entry.state}, so a record cannot be attached.")
    if replace:
        board, change = record_changes.replace_record(entry, data, file_name, reason)
    else:
        board, change = _attach_new(entry, data, file_name), None
    if change:
        _record("record.replaced", entry, by, board.judge.name, change.reason)
    else:
        _record("record.attached", entry, by, board.judge.name)
    return board


@transaction.atomic
def detach(entry: Entry, judge_name: str, by: Viewer, reason: str = "") -> None:
    _lock(entry, by)
    change = record_changes.detach_record(entry, judge_name, reason)
    _record("record.detached", entry, by, judge_name, change.reason)


def _attach_new(entry: Entry, data: bytes, file_name: str) -> Board:
    try:
        return importing.attach_record(entry, data, file_name)
    except VotesDiffer as error:
        hint = Problem("If the earlier record was a mistake, send this one with “replace”.")
        raise InputError([*error.problems, hint]) from None


def _lock(entry: Entry, by: Viewer) -> None:
    by.require_maintainer(entry.benchmark)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state", "published_at"])
    note_first_board(entry.benchmark)  # a benchmark from an earlier release has no note yet


def _record(action: str, entry: Entry, by: Viewer, judge: str, reason: str = "") -> None:
    benchmark = entry.benchmark
    audit.record(action, entry, benchmark=benchmark, actor=by.user, reason=reason, judge=judge)
