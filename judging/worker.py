"""The loop that judges a job's cells, in a Celery worker or in the process that opened it."""

from django.db import transaction
from django.utils import timezone

from judging import books, claimsets, jobs, leases
from judging.core.offline import OfflineJudge
from judging.core.quotes import QuoteFinder
from judging.core.replies import Reply
from judging.models import Book, Job, Verdict, Vote


def work(job_id: int) -> None:
    """Judge the job's available cells. Safe to call twice, or from many workers at once."""
    job = Job.objects.filter(pk=job_id, state=Job.State.RUNNING).first()
    if job is None:
        return
    if not claimsets.is_intact(job.claim_set):
        jobs.pause(job, f"The claims of {job.claim_set} no longer match their digest.")
        return
    specs = {claim.pk: claim.spec for claim in job.claim_set.claims}
    readers: dict[int, tuple[OfflineJudge, QuoteFinder]] = {}
    while (cell := leases.lease_next(job)) is not None:
        if cell.book_id not in readers:
            book = Book.objects.get(pk=cell.book_id)
            if damage := books.find_damage(book):
                leases.held(cell).update(lease_token=None, leased_until=None)
                jobs.pause(job, damage)
                return
            readers[book.pk] = OfflineJudge(book.text), QuoteFinder(book.text)
        matcher, finder = readers[cell.book_id]
        _decide(cell, matcher.judge(specs[cell.claim_id]), finder)
    jobs.finish_if_done(job)


@transaction.atomic
def _decide(cell: Verdict, reply: Reply, finder: QuoteFinder) -> None:
    decided = leases.held(cell).update(
        value=reply.verdict, decided_at=timezone.now(), lease_token=None, leased_until=None
    )
    if decided:
        Vote.objects.create(
            verdict=cell,
            pass_number=1,
            value=reply.verdict,
            reply=reply.model_dump(mode="json"),
            passages=_passages(reply, finder),
        )


def _passages(reply: Reply, finder: QuoteFinder) -> list[dict[str, object]]:
    passages: list[dict[str, object]] = []
    for part, findings in (("points", reply.points), ("forbidden", reply.forbidden)):
        for index, finding in enumerate(findings):
            for quote in finding.quotes:
                start, end = finder.locate(quote) or (None, None)
                passages.append(
                    {"part": part, "index": index, "quote": quote, "start": start, "end": end}
                )
    return passages
