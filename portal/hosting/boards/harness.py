"""Judging with a maintainer's own harness: books go out under their labels, a record comes back."""

import io
import zipfile

from django.db import transaction

from judging import audit, benchmarks, storage
from judging.core.errors import Conflict
from judging.core.masking.mask import Mask
from judging.models import Book
from leaderboard import importing
from leaderboard.access import Viewer
from leaderboard.display.name_mask import mask_seen_by
from leaderboard.models import Board, Entry


def pack_books(entry: Entry, by: Viewer) -> bytes:
    """A zip of `LABEL.md` files. A book that names its maker is masked until unsealing."""
    by.require_maintainer(entry.benchmark)
    mask = mask_seen_by(by, entry)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for book in entry.books:
            archive.writestr(f"{book.label}.md", _contents(book, mask))
    audit.record("books.downloaded", entry, benchmark=entry.benchmark, actor=by.user)
    return packed.getvalue()


def _contents(book: Book, mask: Mask) -> bytes:
    if not book.is_servable:
        raise Conflict(f"Book {book.label} is absent, taken down or withheld by the canary check.")
    masked = mask.apply(book.text)
    return storage.read(book) if masked == book.text else masked.encode()


@transaction.atomic
def attach(entry: Entry, data: bytes, file_name: str, by: Viewer) -> Board:
    by.require_maintainer(entry.benchmark)
    benchmarks.lock(entry.benchmark)
    entry.refresh_from_db(fields=["state"])
    if entry.state not in Entry.LIVE:
        raise Conflict(f"This submission is {entry.state}.")
    board = importing.attach_record(entry, data, file_name)
    audit.record(
        "record.attached", entry, benchmark=entry.benchmark, actor=by.user, judge=board.judge.name
    )
    return board
