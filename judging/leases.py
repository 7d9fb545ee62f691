"""The queue and its leases. Leases expire, so another worker takes over a dead worker's cells.

The statements of a job that checks statements are queued and leased just as cells are.
"""

import uuid
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import product
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from judging.models import PENDING, Job, Judge, ProviderHealth, Verdict
from judging.models.statements import Statement

Table = type[Verdict] | type[Statement]
TABLES: tuple[Table, ...] = (Verdict, Statement)
RELEASED = {"lease_token": None, "leased_until": None}
_LONGEST_GAP = timedelta(minutes=30)  # between two requests under a rate limit


def table_of(job: Job) -> Table:
    return Statement if job.checks_statements else Verdict


def items_of(job: Job) -> QuerySet[Any]:
    """Its cells, or its statements."""
    return table_of(job).objects.filter(job=job)


def available(table: Table = Verdict) -> QuerySet[Any]:
    now = timezone.now()
    return table.objects.filter(
        PENDING,
        Q(leased_until=None) | Q(leased_until__lte=now),
        Q(retry_at=None) | Q(retry_at__lte=now),
    )


def in_flight(table: Table = Verdict) -> QuerySet[Any]:
    return table.objects.filter(leased_until__isnull=False, leased_until__gt=timezone.now())


def count_in_flight(**where: object) -> int:
    """Of both cells and statements, in one query."""
    cells, statements = (in_flight(table).filter(**where).values_list("pk") for table in TABLES)
    return len(cells.union(statements, all=True))


def queue(jobs: QuerySet[Job]) -> QuerySet[Job]:
    """The `jobs` that may have something available, in the order in which they are served."""
    # Jobs that check statements come last. Looking into them here would slow the others down.
    offers = Q(priority=Job.Priority.STATEMENTS) | Exists(available().filter(job=OuterRef("pk")))
    return jobs.filter(Job.ACTIVE, offers).order_by("priority", "turn", "pk")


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
    table_of(job).objects.filter(pk__in=cell_ids).update(lease_token=token, leased_until=_expiry())
    job.served += len(cell_ids)
    if job.priority == Job.Priority.SUBMISSION:
        job.turn = (job.served // first_turn).bit_length()
    job.save(update_fields=["served", "turn"])
    return token


def held(cell_id: int, token: uuid.UUID, table: Table = Verdict) -> QuerySet[Any]:
    """The cell's row, unless another worker has taken its lease."""
    return table.objects.filter(pk=cell_id, lease_token=token)


def renew(cells: Iterable[tuple[int, uuid.UUID]], table: Table = Verdict) -> None:
    # Update one row per statement, so that this cannot deadlock.
    for cell_id, token in cells:
        held(cell_id, token, table).update(leased_until=_expiry())


def correct_for_clock_change() -> None:
    """After the clock is set back, a dead worker's leases and all retries would wait that long."""
    latest = _expiry() + timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
    latest += timedelta(seconds=10 * settings.CLAIMBOARD_BACKOFF_SECONDS)
    for table, field in product(TABLES, ("leased_until", "retry_at")):
        if (too_late := table.objects.filter(PENDING, **{f"{field}__gt": latest})).exists():
            too_late.update(**{field: _expiry()})
    if (slowed := ProviderHealth.objects.filter(next_send_at__gt=latest + _LONGEST_GAP)).exists():
        slowed.update(seconds_a_byte=0, slowed_at=None, next_send_at=None)


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
