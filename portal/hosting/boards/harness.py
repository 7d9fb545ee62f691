"""Judging with a maintainer's own harness: download the books, then attach a judge record."""

import io
import zipfile

from django.db import transaction

from judging import audit, benchmarks, storage
from judging.core.errors import Conflict
from leaderboard import importing
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.models import Board, Entry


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
def attach(entry: Entry, data: bytes, file_name: str, by: Viewer) -> Board:
    by.require_maintainer(entry.benchmark)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state"])
    if entry.state not in Entry.LIVE:
        raise Conflict(f"This submission is {entry.state}, so a record cannot be attached.")
    board = importing.attach_record(entry, data, file_name)
    audit.record(
        "record.attached", entry, benchmark=entry.benchmark, actor=by.user, judge=board.judge.name
    )
    return board
