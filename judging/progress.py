"""How far a job has come, and how long the rest may take."""

from dataclasses import dataclass
from statistics import fmean

from django.conf import settings
from django.db.models import Count, Q, QuerySet

from judging import leases
from judging.core.humanize import counted
from judging.models import PENDING, Attempt, Job, Judge, Verdict, Vote

_OFFLINE_SECONDS_A_CELL = 0.02
_LATENCY_SAMPLE = 100


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    # How many of the judge's jobs are served before this one.
    ahead: int = 0
    # None unless the job is running and its judge has answered before.
    seconds_left: float | None = None

    @property
    def percent(self) -> int:
        return 100 * self.done // self.total if self.total else 100

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return ""
        minutes = round(self.seconds_left / 60)
        if self.seconds_left < 60:
            return "under a minute"
        if minutes < 100:
            return f"about {counted(minutes, 'minute')}"
        return f"about {round(minutes / 60)} hours"


def of_job(job: Job) -> Progress:
    cells = leases.items_of(job).aggregate(total=Count("pk"), done=Count("pk", filter=~PENDING))
    if job.state != Job.State.RUNNING:
        return Progress(**cells)
    ahead = leases.ahead_of(job)
    if job.checks_statements:  # every other job overtakes it, so its time is not known
        return Progress(**cells, ahead=ahead.count())
    pending = Verdict.objects.filter(PENDING, Q(job=job) | Q(job__in=ahead))
    return Progress(**cells, ahead=ahead.count(), seconds_left=_seconds_for(job.judge, pending))


def _seconds_for(judge: Judge, pending: QuerySet[Verdict]) -> float | None:
    cells = pending.count()
    if not judge.is_paid:
        return cells * _OFFLINE_SECONDS_A_CELL
    answered = judge.attempts.filter(outcome=Attempt.ANSWERED, benchmark__isnull=False)
    answered = answered.filter(is_for_statement=False)
    latest = answered.order_by("-pk").values_list("latency_ms", flat=True)[:_LATENCY_SAMPLE]
    latencies = [latency or 0 for latency in latest]
    if not latencies:
        return None
    passes = judge.stop_rule.still_needs()
    requests = max(cells, cells * passes - Vote.objects.filter(verdict__in=pending).count())
    in_flight = leases.in_flight().filter(job__judge=judge).count()
    # Assume one worker, unless more requests than that are running now.
    at_once = max(in_flight, min(judge.concurrency, settings.CLAIMBOARD_WORKER_REQUESTS, cells), 1)
    return float(requests * fmean(latencies) / 1000 / at_once)
