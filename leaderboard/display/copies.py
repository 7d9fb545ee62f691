"""The entries that share text with an entry. A copied passage may name the team that wrote it."""

from collections import Counter

from django.db.models import Count, QuerySet

from judging.core.checks.duplicate import fingerprints
from judging.models import Book
from leaderboard.models import Entry, Fingerprint, Flag

# Far less than the `duplicate` check needs. Unrelated books on one subject share up to 7%.
_SMALLEST_SHARE = 0.1
_MOST_BOOKS = 30


def sharing_text_with(entry: Entry) -> QuerySet[Entry]:
    """In any state, older or newer. It does not wait for the entry's own checks."""
    # A takedown deletes a book's fingerprints, but the flag on its copy still has its number.
    keys = entry.flags.filter(kind=Flag.Kind.DUPLICATE).values_list("key", flat=True)
    books = {int(word) for key in keys for word in key.split() if word.isdigit()}
    for book in entry.books:
        books.update(_sharing(book, entry))
    others = Entry.objects.filter(runs__book__in=books).exclude(pk=entry.pk).distinct()
    return others.select_related("team", "benchmark").prefetch_related(
        "runs", "attachments", "corrections"
    )


def _sharing(book: Book, entry: Entry) -> list[int]:
    values = list(book.fingerprints.values_list("value", flat=True)) or fingerprints(book.text)
    # Filter by benchmark afterwards, so that the database starts from the index of values.
    rows = Fingerprint.objects.filter(value__in=values).values_list("book", "book__benchmark")
    shared = Counter(
        {
            pk: count
            for pk, benchmark, count in rows.annotate(Count("pk"))
            if benchmark == entry.benchmark_id
        }
    )
    theirs = Fingerprint.objects.filter(book__in=[pk for pk, _ in shared.most_common(_MOST_BOOKS)])
    sizes = theirs.values_list("book").annotate(Count("pk"))
    return [pk for pk, size in sizes if shared[pk] >= _SMALLEST_SHARE * min(len(values), size)]
