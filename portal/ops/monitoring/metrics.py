"""Prometheus metrics. All are read from the database, so any web process gives the whole site's."""

from collections.abc import Iterator
from datetime import datetime

from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from judging.costs import spend
from judging.models import PENDING, UNANSWERED, Attempt, Benchmark, Job, Verdict
from leaderboard.models import Entry
from portal.ops.monitoring import heartbeat

CONTENT_TYPE = CONTENT_TYPE_LATEST
# How far the clocks of two healthy machines may differ.
_CLOCK_DIFFERENCE_SECONDS = 5


def exposition() -> bytes:
    return generate_latest(_Site())


class _Site(Collector):
    def collect(self) -> Iterator[Metric]:
        yield from _processes()
        yield from _queue()
        yield from _failures()
        yield from _spend()


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"claimboard_{name}", meaning, value=value)


def _age(moment: datetime | None) -> float:
    """A moment far in the future has an unknown age, because the clock was set back."""
    seconds = (timezone.now() - moment).total_seconds() if moment else 0.0
    return abs(seconds) if seconds > -_CLOCK_DIFFERENCE_SECONDS else float("inf")


def _processes() -> Iterator[Metric]:
    yield _gauge("workers", "Workers with a recent heartbeat.", len(heartbeat.live_workers()))
    swept = heartbeat.last_sweep()
    since = _age(swept) if swept else float("inf")
    yield _gauge("sweep_age_seconds", "Time since the sweeper last ran.", since)


def _queue() -> Iterator[Metric]:
    jobs = Job.objects.filter(is_local=False)
    counts = dict(jobs.filter(state__in=Job.UNFINISHED).values_list("state").annotate(Count("pk")))
    by_state = GaugeMetricFamily("claimboard_jobs", "Unfinished jobs.", labels=["state"])
    for state in Job.UNFINISHED:
        by_state.add_metric([state.value], counts.get(state, 0))
    yield by_state

    running = jobs.filter(state=Job.State.RUNNING)
    oldest = dict(running.values_list("priority").annotate(Min("approved_at")))
    ages = GaugeMetricFamily(
        "claimboard_queue_age_seconds", "Age of the oldest running job.", labels=["priority"]
    )
    for priority in Job.Priority:
        ages.add_metric([priority.name.lower()], _age(oldest.get(priority)))
    yield ages

    pending = Verdict.objects.filter(PENDING, job__in=running)
    yield _gauge("queue_cells", "Undecided cells of running jobs.", pending.count())
    unchecked = Entry.objects.filter(checked_at=None, state__in=Entry.LIVE)
    since = _age(unchecked.aggregate(oldest=Min("created_at"))["oldest"])
    yield _gauge("checks_age_seconds", "Age of the oldest upload that is not checked yet.", since)


def _failures() -> Iterator[Metric]:
    requests = CounterMetricFamily(
        "claimboard_model_requests",
        "Finished model requests. Every outcome but `answered` is a failure.",
        labels=["judge", "outcome"],
    )
    finished = Attempt.objects.exclude(outcome="").values_list("judge__name", "outcome")
    for judge, outcome, count in finished.annotate(Count("pk")).order_by():
        requests.add_metric([judge, outcome], count)
    yield requests
    unanswered = Verdict.objects.filter(UNANSWERED)
    yield _gauge("unanswered_cells", "Cells that need a ruling.", unanswered.count())


def _spend() -> Iterator[Metric]:
    months = {benchmark.slug: spend.this_month(benchmark) for benchmark in Benchmark.objects.all()}
    for name, field, meaning in (
        ("spend_dollars", "usd", "This month's spend, requests in flight included."),
        ("spend_cap_dollars", "cap_usd", "The month's cap."),
        ("spend_tokens", "tokens", "This month's tokens, of models with no known price."),
        ("spend_cap_tokens", "cap_tokens", "The month's cap on those tokens."),
    ):
        family = GaugeMetricFamily(f"claimboard_{name}", meaning, labels=["benchmark"])
        for slug, month in months.items():
            family.add_metric([slug], float(getattr(month, field)))
        yield family
