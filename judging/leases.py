"""Claiming cells. A lease expires, so a dead worker's cell goes to another."""

import uuid
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from judging.models import PENDING, Job, Verdict


def available() -> QuerySet[Verdict]:
    now = timezone.now()
    return Verdict.objects.filter(
        PENDING,
        Q(leased_until=None) | Q(leased_until__lte=now),
        Q(retry_at=None) | Q(retry_at__lte=now),
    )


def lease_next(job: Job) -> Verdict | None:
    """Claim one of a running job's cells, by a conditional update."""
    cells = available().filter(job=job, job__state=Job.State.RUNNING).order_by("pk")
    while (cell := cells.first()) is not None:
        cell.lease_token = uuid.uuid4()
        cell.leased_until = timezone.now() + timedelta(seconds=settings.CLAIMBOARD_LEASE_SECONDS)
        still_free = available().filter(pk=cell.pk)
        if still_free.update(lease_token=cell.lease_token, leased_until=cell.leased_until):
            return cell
    return None


def held(cell: Verdict) -> QuerySet[Verdict]:
    """The cell's row, unless another worker has taken its lease."""
    return Verdict.objects.filter(pk=cell.pk, lease_token=cell.lease_token)
