"""A job's claims and books, checked against their hashes before any of it is judged."""

from dataclasses import dataclass

from judging import books, claimsets, jobs
from judging.core import offline
from judging.core.claims import ClaimSpec
from judging.core.quotes import QuoteFinder
from judging.judges import config_of
from judging.models import PENDING, Book, Job


@dataclass(frozen=True)
class Materials:
    job: Job
    claims: dict[int, ClaimSpec]
    books: dict[int, Book]
    finders: dict[int, QuoteFinder]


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
        claims={claim.pk: claim.spec for claim in job.claim_set.claims},
        books=loaded,
        finders={pk: QuoteFinder(book.text) for pk, book in loaded.items()},
    )


def _changed_terms(job: Job) -> str:
    if not claimsets.is_intact(job.claim_set):
        return f"The claims of {job.claim_set} no longer match their digest."
    judge = job.judge
    protocol = config_of(judge).protocol if judge.is_paid else None
    if protocol and protocol.prompt_digest(judge.prompt) != judge.prompt_digest:
        return f"The prompt of {judge.name} no longer matches its digest. Add a new judge."
    if judge.is_offline and judge.model != offline.VERSION:
        return (
            f"This job needs version {judge.model} of the offline judge, which this worker lacks."
        )
    return ""
