"""Judging with the offline judge, up to a book at a time."""

from django.db import transaction
from django.utils import timezone

from judging import jobs, leases
from judging.core.offline import OfflineJudge
from judging.core.replies import locate_quotes
from judging.models import PENDING, Job, Verdict, Vote
from judging.worker import job_inputs
from judging.worker.lane import Lane, pausing_on_fault

_MOST_CELLS_A_STEP = 200
_IDLE_SECONDS = 1.0


class OfflineLane(Lane):
    _loaded: job_inputs.Materials | None = None

    def step(self) -> float:
        job = leases.queue(self.scope).first()
        if job is None:
            self._loaded = None
            return _IDLE_SECONDS
        with pausing_on_fault(job):
            if self._loaded is None or self._loaded.job != job:
                self._loaded = job_inputs.load(job.pk)
            if self._loaded is not None:
                _judge(self._loaded, _lease_from_one_book(job))
                jobs.finish_if_done(job)
        return 0


@transaction.atomic
def _lease_from_one_book(queued: Job) -> list[Verdict]:
    job = leases.lock_if_active(queued)
    if job is None:
        return []
    first = list(leases.available().filter(job=job).order_by("pk")[:_MOST_CELLS_A_STEP])
    cells = [cell for cell in first if cell.book_id == first[0].book_id]
    leases.lease(job, [cell.pk for cell in cells], first_turn=_MOST_CELLS_A_STEP)
    return cells


def _judge(loaded: job_inputs.Materials, cells: list[Verdict]) -> None:
    if not cells:
        return
    book_id = cells[0].book_id
    matcher = OfflineJudge(loaded.books[book_id].text)
    replies = {cell: matcher.judge(loaded.claims[cell.claim_id]) for cell in cells}
    votes = [
        Vote(
            verdict=cell,
            pass_number=1,
            value=reply.verdict,
            reply=reply.model_dump(mode="json"),
            passages=locate_quotes(reply, loaded.finders[book_id]),
        )
        for cell, reply in replies.items()
    ]
    _store(votes)


@transaction.atomic
def _store(votes: list[Vote]) -> None:
    """The first worker to finish stores its votes, even without the lease: all vote the same."""
    cells = Verdict.objects.filter(PENDING, pk__in=[vote.verdict_id for vote in votes])
    still_pending = set(cells.select_for_update().order_by("pk").values_list("pk", flat=True))
    votes = [vote for vote in votes if vote.verdict_id in still_pending]
    Vote.objects.bulk_create(votes)
    for value in {vote.value for vote in votes}:
        alike = [vote.verdict_id for vote in votes if vote.value == value]
        cells.filter(pk__in=alike).update(value=value, decided_at=timezone.now(), **leases.RELEASED)
