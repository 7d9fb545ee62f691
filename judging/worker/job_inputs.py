"""A job's claims and books, checked against their hashes before any of it is judged."""

from dataclasses import dataclass

from judging import books, claimsets, jobs, sources
from judging.core import offline
from judging.core.claims import ClaimSpec
from judging.core.quotes import QuoteFinder
from judging.judges import is_as_pinned, own_protocol_of
from judging.models import PENDING, Book, Job


@dataclass
class Materials:
    job: Job
    claims: dict[int, ClaimSpec]
    books: dict[int, Book]
    finders: dict[int, QuoteFinder]
    # The judge's first model, once it has answered. That never changes.
    own_model: str | None = None


def load(job_id: int) -> Materials | None:
    """Pauses the job and returns None if anything has changed since the job was opened."""
    job = Job.objects.select_related("judge", "claim_set__benchmark").get(pk=job_id)
    unfinished = Book.objects.filter(pk__in=job.verdicts.filter(PENDING).values("book"))
    loaded = {book.pk: book for book in unfinished.order_by("pk")}
    damage = _changed_terms(job) or next(filter(None, map(books.find_damage, loaded.values())), "")
    if damage:
        jobs.pause(job, damage)
        return None
    return Materials(
        job,
        claims=_claims(job),
        books=loaded,
        finders={pk: QuoteFinder(book.text) for pk, book in loaded.items()},
    )


def _claims(job: Job) -> dict[int, ClaimSpec]:
    if own_protocol_of(job.judge):
        return {item.claim_id: item.tagged.sourced for item in job.claim_set.listing}
    return {claim.pk: claim.spec for claim in job.claim_set.claims}


def _changed_terms(job: Job) -> str:
    if not claimsets.is_intact(job.claim_set):
        return f"The claims of {job.claim_set} no longer match their digest."
    judge = job.judge
    if judge.is_paid and not is_as_pinned(judge):
        return f"The prompt of {judge.name} no longer matches its digest. Add a new judge."
    if judge.is_offline and judge.model != offline.VERSION:
        return (
            f"This job needs version {judge.model} of the offline judge, which this worker lacks."
        )
    return sources.obstacle(job.claim_set, judge)
