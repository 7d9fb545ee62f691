"""What judging would cost. There is no estimate for a free judge, or with nothing left to do."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import add

from django.db.models import Count, Q, QuerySet

from judging.core.claims import ClaimSpec
from judging.costs.history import habits_of, statement_size
from judging.judges import config_of
from judging.llm.estimates import Estimate, estimate, for_separate_requests
from judging.llm.statement_prompt import MOST_BYTES
from judging.models import PENDING, Book, Claim, ClaimSet, Job, Judge, ListedClaim, Verdict
from judging.models.statements import Statement

# The instructions, a statement, and passages of a usual length.
_LIKELY_STATEMENT_BYTES = 10_000


def for_sizes(judge: Judge, books: Iterable[tuple[int, Sequence[ClaimSpec]]]) -> Estimate | None:
    """`books` gives each book's size in bytes and the claims to be judged in it."""
    if not judge.is_paid:
        return None
    found = estimate(
        config_of(judge),
        books,
        passes=judge.passes,
        stop_when_decided=judge.stop_when_decided,
        stop_after_agreeing=judge.stop_after_agreeing,
        habits=habits_of(judge),
    )
    return found if found.requests else None


def for_claims(judge: Judge, books: Sequence[tuple[int, Sequence[Claim]]]) -> Estimate | None:
    """Like `for_sizes`, for stored claims."""
    listed = ListedClaim.objects.filter(claim__in={c.pk for _, claims in books for c in claims})
    specs = _as_sent(listed.select_related("claim").order_by("claim_set"))
    return for_sizes(judge, ((size, [specs[c.pk] for c in claims]) for size, claims in books))


def for_books(
    claim_set: ClaimSet,
    judge: Judge,
    books: Iterable[Book],
    *,
    continues: Judge | None = None,
    copied: Mapping[int, int] | None = None,
) -> Estimate | None:
    """For the cells of these books that neither the judge nor the one it continues has decided.

    `copied` gives, by a claim's id, the claim that its verdicts will be copied to.
    """
    if not judge.is_paid:
        return None
    if isinstance(books, QuerySet):
        sizes = dict(books.values_list("pk", "size"))
    else:
        sizes = {book.pk: book.size for book in books}
    own = Q(judge__in=[judge, continues or judge]) | Q(job__judge=judge)
    decided = Verdict.objects.filter(~PENDING, own, book__in=sizes)
    done = set(decided.values_list("book", "claim"))
    if copied:
        done |= {(book, copied[claim]) for book, claim in done if claim in copied}
    specs = _as_sent(claim_set.listing)
    undecided = {book: [specs[c] for c in specs if (book, c) not in done] for book in sizes}
    return for_sizes(judge, ((size, undecided[book]) for book, size in sizes.items()))


def for_statements(judge: Judge, count: int) -> Estimate | None:
    if not judge.is_paid or count <= 0:
        return None
    size = round(statement_size(judge) or _LIKELY_STATEMENT_BYTES)
    habits = habits_of(judge, for_statements=True)
    return for_separate_requests(config_of(judge), count, size, MOST_BYTES, habits)


def for_job(job: Job) -> Estimate | None:
    """For the job's cells or statements that are still pending."""
    return for_jobs([job])


def for_jobs(jobs: Iterable[Job]) -> Estimate | None:
    jobs = list(jobs)
    cells = Verdict.objects.filter(PENDING, job__in=jobs, job__judge__kind=Judge.Kind.LLM)
    listed = ListedClaim.objects.filter(
        claim_set__in={job.claim_set_id for job in jobs}, claim__in=cells.values("claim")
    )
    specs = _as_sent(listed.select_related("claim"))
    pending: dict[int, dict[tuple[int, int], list[ClaimSpec]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for judge, book, size, claim in cells.values_list("job__judge", "book", "book__size", "claim"):
        if claim in specs:
            pending[judge][book, size].append(specs[claim])
    estimates = [
        for_sizes(judge, ((size, claims) for (_, size), claims in pending[judge.pk].items()))
        for judge in Judge.objects.filter(pk__in=pending)
    ]
    if checking := [job for job in jobs if job.checks_statements]:
        statements = Statement.objects.filter(PENDING, job__in=checking)
        counts = dict(statements.values_list("job__judge").annotate(Count("pk")))
        estimates += [for_statements(j, counts[j.pk]) for j in Judge.objects.filter(pk__in=counts)]
    found = [each for each in estimates if each is not None]
    return reduce(add, found) if found else None


def _as_sent(listing: Iterable[ListedClaim]) -> dict[int, ClaimSpec]:
    """With their sources, since a protocol file may send any of a claim's keys."""
    return {item.claim_id: item.tagged.sourced for item in listing}
