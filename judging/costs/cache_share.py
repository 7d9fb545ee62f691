"""How much of the input a provider's cache served, against what a working cache would."""

from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum

from judging.judges import config_of
from judging.llm.caching import Method, method_of, puts_claim_first, shortest_prefix
from judging.models import Attempt, Job, Judge

# With fewer requests that could have read from the cache, a low share may be chance.
_ENOUGH_CHANCES = 10
_FAR_BELOW = 0.5
_MOST_LISTED = 8


@dataclass(frozen=True)
class CacheShare:
    input_tokens: int
    cached_tokens: int
    # The requests whose prefix had been sent before, and those that read most of their input.
    chances: int
    hits: int
    expected_tokens: int  # about what a working cache would serve

    @property
    def measured(self) -> float:
        return self.cached_tokens / self.input_tokens

    @property
    def expected(self) -> float:
        return self.expected_tokens / self.input_tokens

    @property
    def hit_rate(self) -> float | None:
        return min(1, self.hits / self.chances) if self.chances >= _ENOUGH_CHANCES else None

    @property
    def is_far_below(self) -> bool:
        is_low = self.cached_tokens < _FAR_BELOW * self.expected_tokens
        return is_low and self.chances >= _ENOUGH_CHANCES

    @property
    def warning(self) -> str:
        if not self.is_far_below:
            return ""
        return (
            f"The provider's cache served {self.measured:.0%} of the input, but a working cache "
            f"would serve about {self.expected:.0%}. This job may cost much more than "
            "its estimate. Check that this model and base URL support prompt caching."
        )

    def __str__(self) -> str:
        return f"{self.measured:.0%} of input cached"


def of_job(job: Job) -> CacheShare | None:
    """None until the provider has counted the tokens of one of its requests."""
    if not job.judge.is_paid or job.checks_statements:
        return None
    share = measure(job.judge, job.attempts.filter(sent_bytes__gt=0))
    return share if share.input_tokens else None


def of_latest(jobs: QuerySet[Job]) -> list[tuple[Job, CacheShare]]:
    paid = jobs.filter(judge__kind=Judge.Kind.LLM, served__gt=0).select_related("judge")
    paid = paid.exclude(priority=Job.Priority.STATEMENTS)
    return [(job, share) for job in paid.order_by("-pk")[:_MOST_LISTED] if (share := of_job(job))]


def measure(judge: Judge, attempts: QuerySet[Attempt]) -> CacheShare:
    config = config_of(judge)
    totals = attempts.aggregate(
        input=Sum("input_tokens", default=0), cached=Sum("cached_tokens", default=0)
    )
    cacheable = attempts.filter(input_tokens__gte=shortest_prefix(config))
    sent = cacheable.aggregate(
        requests=Count("pk"),
        hits=Count("pk", filter=Q(cached_tokens__gte=F("input_tokens") / 2)),
        input=Sum("input_tokens", default=0),
    )
    prefix = ["book", "claim_code"] if puts_claim_first(config) else ["book"]
    chances = sent["requests"] - cacheable.values(*prefix).distinct().count()
    # A server of one's own often has no cache that it reports, and none that saves money.
    saves_money = method_of(config) is not Method.AUTOMATIC or config.cached_price is not None
    is_expected = saves_money and chances and method_of(config) is not Method.NONE
    expected = sent["input"] * chances // sent["requests"] if is_expected else 0
    return CacheShare(totals["input"], totals["cached"], chances, sent["hits"], expected)
