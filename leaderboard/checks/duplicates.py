"""The `duplicate` check: an index of fingerprints finds the few books to compare in full."""

from collections.abc import Iterator
from itertools import islice

from django.db.models import Count, QuerySet

from judging.core.checks.duplicate import fingerprints, overlap, worth_comparing
from judging.core.checks.excerpts import excerpt
from judging.models import Benchmark, Book
from leaderboard.checks.find_flags import MOST_PASSAGES, given_to_teams
from leaderboard.display.copies import sharing_text_with
from leaderboard.display.name_mask import mask_of_entries
from leaderboard.entries import entered_books
from leaderboard.models import Entry, Fingerprint, Flag

# Limits for each book, in case the same text is submitted many times.
_MOST_CANDIDATES = 50
_MOST_COMPARED = 10
_MOST_FLAGS = 3


def index(books: QuerySet[Book]) -> None:
    """Add the books that are not in the index yet."""
    for pk in list(books.filter(fingerprints=None).values_list("pk", flat=True)):
        values = fingerprints(Book.objects.values_list("text", flat=True).get(pk=pk))
        rows = (Fingerprint(book_id=pk, value=value) for value in values)
        Fingerprint.objects.bulk_create(rows, ignore_conflicts=True)


def find_duplicates(entry: Entry, canary: str) -> list[Flag]:
    """Return unsaved flags. Each goes on the newer of the two books, in any order of checking."""
    books = entered_books().filter(benchmark=entry.benchmark_id)
    index(books)
    flags: list[Flag] = []
    for book in books.filter(run__entry=entry).select_related("run__entry").order_by("pk"):
        compared = (_compare(book, other, entry.benchmark, canary) for other in _alike(book, books))
        flags += islice(filter(None, compared), _MOST_FLAGS)
    return flags


def _alike(book: Book, books: QuerySet[Book]) -> Iterator[Book]:
    """The books whose fingerprints overlap most with this book's."""
    sharing = Fingerprint.objects.filter(
        value__in=book.fingerprints.values("value"), book__in=books
    )
    counted = sharing.values_list("book_id").annotate(shared=Count("pk"))
    shared = dict(counted.order_by("-shared", "book_id")[:_MOST_CANDIDATES])
    theirs = Fingerprint.objects.filter(book_id__in=[book.pk, *shared])
    sizes = dict(theirs.values_list("book_id").annotate(Count("pk")))
    likely = [
        pk
        for pk in shared
        if pk != book.pk and worth_comparing(shared[pk], sizes[book.pk], sizes[pk])
    ]
    likely.sort(key=lambda pk: -shared[pk] / min(sizes[book.pk], sizes[pk]))
    for pk in likely[:_MOST_COMPARED]:
        yield Book.objects.select_related("run__entry").get(pk=pk)


def _compare(one: Book, other: Book, benchmark: Benchmark, canary: str) -> Flag | None:
    earlier, later = sorted([one, other], key=lambda book: book.pk)
    common = overlap(later.text, earlier.text, given=given_to_teams(benchmark))
    if not common.is_large:
        return None
    entry, source = later.run.entry, earlier.run.entry
    # The copied text may contain the name of either team, or of one that both copied.
    mask = mask_of_entries([entry, source, *sharing_text_with(entry)])
    longest = sorted(common.passages, key=lambda passage: passage.start - passage.end)
    where = "in this submission" if source == entry else f"in submission {source.reference}"
    return Flag(
        entry=entry,
        kind=Flag.Kind.DUPLICATE,
        key=f"books {later.pk} {earlier.pk}",
        book=later,
        detail=(
            f"Book {later.label} overlaps book {earlier.label}, {where}: "
            f"{common.share:.0%} of one is in the other."
        ),
        passages=[excerpt(later.text, p, mask, canary) for p in sorted(longest[:MOST_PASSAGES])],
    )
