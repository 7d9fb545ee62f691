"""Where else a file is stored: files with the same hash, and books that a flag calls duplicates."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Q

from judging.models import Book
from leaderboard.access import Viewer
from leaderboard.entries import titled_attachments
from leaderboard.models import Attachment, Entry, Flag


@dataclass(frozen=True)
class Copy:
    entry: Entry
    file: Book | Attachment
    is_identical: bool

    @property
    def title(self) -> str:
        if isinstance(self.file, Book):
            return f"Book {self.file.label}"
        return next(title for title, file in titled_attachments(self.entry) if file == self.file)


def copies_of(file: Book | Attachment) -> Iterator[Copy]:
    """Those that are still stored, on any benchmark. Show only what `shown_to` lets through."""
    same = Q(sha256=file.sha256)
    books = Book.objects.stored().filter(same | Q(pk__in=_flagged_with(file)), run__isnull=False)
    for book in books.select_related("run__entry__benchmark").defer("text").order_by("pk"):
        if book != file:
            yield Copy(book.run.entry, book, book.sha256 == file.sha256)
    for attachment in Attachment.objects.stored().filter(same).select_related("entry__benchmark"):
        if attachment != file:
            yield Copy(attachment.entry, attachment, True)


def shown_to(viewer: Viewer, entry: Entry, file: Book | Attachment) -> tuple[list[Copy], int]:
    """The copies that this maintainer can take down, and how many more are left unnamed.

    Naming a revealed submission's copy in a blind one, or the reverse, would reveal the blind
    one's submitter. Only books of one benchmark are exempt, since a flag already connects them.
    """
    named, unnamed = [], 0
    for copy in copies_of(file):
        if not viewer.maintains(copy.entry.benchmark):
            continue
        are_books = isinstance(file, Book) and isinstance(copy.file, Book)
        is_flagged = are_books and copy.entry.benchmark_id == entry.benchmark_id
        if is_flagged or viewer.sight(copy.entry).identity == viewer.sight(entry).identity:
            named.append(copy)
        else:
            unnamed += 1
    return named, unnamed


def _flagged_with(file: Book | Attachment) -> set[int]:
    if not isinstance(file, Book):
        return set()
    flags = Flag.objects.filter(kind=Flag.Kind.DUPLICATE, entry__benchmark=file.benchmark_id)
    # A duplicate flag's key is "books LATER EARLIER".
    keys = flags.filter(Q(book=file) | Q(key__endswith=f" {file.pk}")).values_list("key", flat=True)
    return {int(word) for key in keys for word in key.split() if word.isdigit()}
