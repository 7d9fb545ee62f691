"""The queue and its leases. Leases expire, so another worker takes over a dead worker's cells."""

import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from judging.models import PENDING, Job, Judge, ProviderHealth, Verdict

RELEASED = {"lease_token": None, "leased_until": None}
_LONGEST_GAP = timedelta(minutes=30)  # between two requests under a rate limit


def available() -> QuerySet[Verdict]:
    now = timezone.now()
    return Verdict.objects.filter(
        PENDING,
        Q(leased_until=None) | Q(leased_until__lte=now),
        Q(retry_at=None) | Q(retry_at__lte=now),
    )


def in_flight() -> QuerySet[Verdict]:
    return Verdict.objects.filter(leased_until__isnull=False, leased_until__gt=timezone.now())


def queue(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """The `jobs` that have an available cell, in the order in which they are served."""
    offering = jobs.filter(Job.ACTIVE, Exists(available().filter(job=OuterRef("pk"))))
    return offering.order_by("priority", "turn", "pk")


def ahead_of(job: Job) -> QuerySet[Job]:
    running = Job.objects.filter(judge=job.judge_id, state=Job.State.RUNNING, is_local=job.is_local)
    return running.filter(
        Q(priority__lt=job.priority)
        | Q(priority=job.priority, turn__lt=job.turn)
        | Q(priority=job.priority, turn=job.turn, pk__lt=job.pk)
    )


def lock_judge(judge_id: int) -> int:
    """Lock the judge for this transaction and return its concurrency. Lock it before its jobs."""
    judge = Judge.objects.select_for_update(no_key=True).filter(pk=judge_id)
    return judge.values_list("concurrency", flat=True).get()


def lock_if_active(job: Job) -> Job | None:
    """Reload and lock the job, so that nobody can cancel or pause it until the transaction ends."""
    return Job.objects.select_for_update(no_key=True).filter(Job.ACTIVE, pk=job.pk).first()


def lease(job: Job, cell_ids: list[int], *, first_turn: int) -> uuid.UUID:
    """Lease available cells of a job from `lock_if_active`, and move the job back in the queue.

    Each of a submission's turns is twice as long as the one before. So a new job overtakes a
    large one at once, but jobs rarely swap places and their books stay in the provider's cache.
    Background jobs go strictly in order.
    """
    token = uuid.uuid4()
    Verdict.objects.filter(pk__in=cell_ids).update(lease_token=token, leased_until=_expiry())
    job.served += len(cell_ids)
    if job.priority == Job.Priority.SUBMISSION:
        job.turn = (job.served // first_turn).bit_length()
    job.save(update_fields=["served", "turn"])
    return token


def held(cell_id: int, token: uuid.UUID) -> QuerySet[Verdict]:
    """The cell's row, unless another worker has taken its lease."""
    return Verdict.objects.filter(pk=cell_id, lease_token=token)


def renew(cells: Iterable[tuple[int, uuid.UUID]]) -> None:
    # Update one row per statement, so that this cannot deadlock.
    for cell_id, token in cells:
        held(cell_id, token).update(leased_until=_expiry())


def correct_for_clock_change() -> None:
    """After the clock is set back, a dead worker's leases and all retries would wait that long."""
    latest = _expiry() + timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
    latest += timedelta(seconds=10 * settings.CLAIMBOARD_BACKOFF_SECONDS)
    for field in ("leased_until", "retry_at"):
        if (too_late := Verdict.objects.filter(PENDING, **{f"{field}__gt": latest})).exists():
            too_late.update(**{field: _expiry()})
    if (slowed := ProviderHealth.objects.filter(next_send_at__gt=latest + _LONGEST_GAP)).exists():
        slowed.update(seconds_a_byte=0, slowed_at=None, next_send_at=None)


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
