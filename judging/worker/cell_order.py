"""Which of a job's cells to ask about next, so that the provider's cache serves most of it.

A cache entry can be read only once the request that wrote it is answered. So a book that is not
in the cache gets one request first, and a cell's votes are requested one after another.
"""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from judging import leases
from judging.models import PENDING, Attempt, Book, Job, Vote
from judging.models.statements import Statement

# Providers keep a prefix for five minutes after its last use.
_WARM_FOR = timedelta(minutes=4)


@dataclass(frozen=True)
class Cell:
    pk: int
    book_id: int
    claim_id: int  # 0 for a statement
    votes: int = 0


@dataclass(frozen=True)
class Choice:
    cells: list[Cell]
    # How many more will be ready once their book is cached. Later jobs must leave room for them.
    waiting: int = 0


def choose(job: Job, concurrency: int, *, at_random: bool = False) -> Choice:
    """The cells that are ready, best first.

    It looks at only twice `concurrency` cells. So the next book is cached while this one
    finishes, but not so early that the cache drops it before it is used.
    """
    if job.checks_statements:  # they share no cache
        rows = leases.available(Statement).filter(job=job).order_by("?" if at_random else "pk")
        first = rows.values_list("pk", "book")[: 2 * concurrency]
        return Choice([Cell(pk, book, 0) for pk, book in first])
    now = timezone.now()
    due = job.verdicts.filter(PENDING, Q(retry_at=None) | Q(retry_at__lte=now)).order_by("pk")
    window = list(due.values_list("pk", "book", "claim", "leased_until")[: 2 * concurrency])
    in_flight = {pk for pk, _, _, until in window if until is not None and until > now}
    ids = [pk for pk, *_ in window if pk not in in_flight]
    votes = Counter(Vote.objects.filter(verdict__in=ids).values_list("verdict", flat=True))
    free = [Cell(pk, book, claim, votes[pk]) for pk, book, claim, _ in window if pk in ids]
    if at_random:
        return Choice(random.sample(free, len(free)))

    warm = _warm_books(job, {cell.book_id for cell in free})
    warming = {book for pk, book, *_ in window if pk in in_flight}
    cold = [cell for cell in free if cell.book_id not in warm | warming]
    openers = {cell.book_id: cell for cell in reversed(cold)}.values()
    # Fewest votes first. Otherwise the last cells would get their votes with most slots unused.
    ready = sorted((c for c in free if c.book_id in warm), key=lambda c: (c.book_id, c.votes))
    cells = [*sorted(openers, key=lambda cell: cell.pk), *ready]
    return Choice(cells, waiting=len(free) - len(cells))


def _warm_books(job: Job, book_ids: set[int]) -> set[int]:
    lately_answered = Attempt.objects.filter(
        book=OuterRef("pk"),
        judge=job.judge_id,
        outcome=Attempt.ANSWERED,
        finished_at__gt=timezone.now() - _WARM_FOR,
    )
    warm = Book.objects.filter(Exists(lately_answered), pk__in=book_ids)
    return set(warm.values_list("pk", flat=True))
