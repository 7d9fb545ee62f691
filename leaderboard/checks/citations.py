"""Storing each book's source recall and citation precision."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery

from judging import benchmarks, claimsets
from judging.core.citations.reader import CitationReader
from judging.models import Book, ClaimSet
from leaderboard.entries import entered_books
from leaderboard.models import BookCitations, Entry

_MOST_LISTED = 200


def unmeasured_books() -> QuerySet[Book]:
    """Books that have no citation figures for their benchmark's current version."""
    released = ClaimSet.objects.filter(benchmark=OuterRef("benchmark"), released_at__isnull=False)
    books = entered_books().annotate(
        current=Subquery(released.order_by("-version").values("pk")[:1])
    )
    measured = BookCitations.objects.filter(book=OuterRef("pk"), claim_set=OuterRef("current"))
    return books.filter(~Exists(measured), current__isnull=False)


def measure(entry: Entry) -> None:
    books = list(unmeasured_books().filter(run__entry=entry))
    if not books:
        return
    claim_set = claimsets.require_current(entry.benchmark)
    reader = CitationReader((claim.spec for claim in claim_set.claims), claim_set.estate)
    read = [(book, reader.read(book.text)) for book in books]
    with transaction.atomic():
        benchmarks.lock(entry.benchmark)
        for book, cited in read:
            figures = {
                "claim_set": claim_set,
                "gold": cited.gold,
                "gold_cited": len(cited.gold_cited),
                "cited": len(cited.existing) + len(cited.unknown),
                "existing": len(cited.existing),
                "unknown": cited.unknown[:_MOST_LISTED],
            }
            BookCitations.objects.update_or_create(book=book, defaults=figures)
        if entry.benchmark.entries.filter(pk=entry.pk, state=Entry.State.PUBLISHED).exists():
            benchmarks.touch(entry.benchmark)
