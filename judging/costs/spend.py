"""What paid judging has cost, and its caps. Unanswered requests count at their maximum cost."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time
from decimal import Decimal
from typing import Self

from django.db.models import F, Q, QuerySet, Sum
from django.utils import timezone

from judging.core.humanize import dollars
from judging.llm.config import ModelConfig
from judging.llm.prices import cost_of
from judging.llm.results import Answer, Failure, Usage
from judging.models import Attempt, Benchmark, Book, Job, MonthlySpend, SiteCeiling

# Optional jobs stop at this much of a monthly cap, so that submissions can still be judged.
SECOND_OPINION_PERCENT = 80
_UNLIMITED = 10**18
_SMALLEST_AMOUNT = Decimal("0.00000001")


@dataclass(frozen=True)
class Spending:
    """A model with a price counts in dollars, and one without in tokens."""

    usd: Decimal
    tokens: int
    cap_usd: Decimal
    cap_tokens: int

    @property
    def is_used_up(self) -> bool:
        return self.usd >= self.cap_usd > 0 or self.tokens >= self.cap_tokens > 0

    def open_to(self, job: Job) -> Self:
        """The part of a monthly cap that the job may spend."""
        if not job.is_optional:
            return self
        usd, tokens = (
            self.cap_usd * SECOND_OPINION_PERCENT,
            self.cap_tokens * SECOND_OPINION_PERCENT,
        )
        return replace(self, cap_usd=usd / 100, cap_tokens=tokens // 100)

    def plus(self, attempt: Attempt) -> Self:
        usd, tokens = _charge([attempt])
        return replace(self, usd=self.usd + usd, tokens=self.tokens + tokens)

    def shortfall(self, attempt: Attempt) -> str:
        """A message that says how the attempt could exceed the cap, or "" if it cannot."""
        if attempt.cost_usd is None:
            if self.tokens + attempt.tokens <= self.cap_tokens:
                return ""
            used = f"{self.tokens:,} of {self.cap_tokens:,} tokens are used"
            return f"{used}, and the next request could use {attempt.tokens:,}."
        if self.usd + attempt.cost_usd <= self.cap_usd or not attempt.cost_usd:
            return ""
        used = f"{dollars(self.usd)} of {dollars(self.cap_usd)} is spent"
        return f"{used}, and the next request could cost {dollars(attempt.cost_usd)}."


def this_month(benchmark: Benchmark) -> Spending:
    totals = MonthlySpend.objects.filter(benchmark=benchmark, month=_month(timezone.now()))
    return _of_month(benchmark, totals.first() or MonthlySpend())


def lock_this_month(benchmark: Benchmark, now: datetime) -> Spending:
    """The month's spending, which nobody else can add to until the transaction ends."""
    totals = MonthlySpend.objects.select_for_update()
    return _of_month(benchmark, totals.get_or_create(benchmark=benchmark, month=_month(now))[0])


def of_site(now: datetime, *, lock: bool = False) -> Spending:
    """This month's spending of all benchmarks. Take its lock after the month's."""
    ceilings = SiteCeiling.objects.select_for_update() if lock else SiteCeiling.objects.all()
    ceiling = ceilings.first() or SiteCeiling()
    total = MonthlySpend.objects.filter(month=_month(now)).aggregate(
        usd=Sum("spent_usd", default=0), tokens=Sum("spent_tokens", default=0)
    )
    cap_usd = _UNLIMITED if ceiling.usd is None else ceiling.usd
    cap_tokens = _UNLIMITED if ceiling.tokens is None else ceiling.tokens
    return Spending(Decimal(total["usd"]), total["tokens"], Decimal(cap_usd), cap_tokens)


def of_uploads(books: QuerySet[Book], benchmark: Benchmark) -> Spending:
    """What one team's books have cost this month, not counting published entries judged again."""
    attempts = Attempt.objects.filter(
        book__in=books,
        started_at__gte=datetime.combine(_month(timezone.now()), time(), UTC),
        job__priority=Job.Priority.SUBMISSION,
        job__is_local=False,
    )
    total = attempts.aggregate(
        usd=Sum("cost_usd", default=0), unpriced=Sum("tokens", filter=Q(cost_usd=None), default=0)
    )
    caps = benchmark.team_cap_usd, benchmark.team_cap_tokens
    return Spending(Decimal(total["usd"]), total["unpriced"], *caps)


def of_job(job: Job, benchmark: Benchmark | None = None) -> Spending:
    benchmark = benchmark or job.claim_set.benchmark
    return Spending(
        Decimal(job.spent_usd), job.spent_tokens, benchmark.job_cap_usd, benchmark.job_cap_tokens
    )


def price(attempt: Attempt, config: ModelConfig, usage: Usage) -> Attempt:
    cost = cost_of(config, usage)
    attempt.cost_usd = None if cost is None else cost.quantize(_SMALLEST_AMOUNT)
    attempt.tokens, attempt.cached_tokens = usage.total, usage.cache_read
    return attempt


def reserve(attempts: Sequence[Attempt]) -> None:
    """Save and charge one job's attempts, priced at their worst case, before they are sent."""
    Attempt.objects.bulk_create(attempts)
    _add_to_totals(attempts[0], *_charge(attempts))


def cancel(reserved: Attempt) -> bool:
    """Delete an attempt that was never sent, and its charge. False if that was already done."""
    if not Attempt.objects.filter(pk=reserved.pk).delete()[0]:
        return False
    usd, tokens = _charge([reserved])
    _add_to_totals(reserved, -usd, -tokens)
    return True


def settle(reserved: Attempt, config: ModelConfig, result: Answer | Failure) -> Attempt | None:
    """Replace the reserved cost with the billed cost. Returns None if that was already done."""
    attempt = Attempt(tokens=reserved.tokens, cost_usd=reserved.cost_usd)
    if result.usage is not None:
        price(attempt, config, result.usage)
    counted = result.usage or Usage()
    is_first = Attempt.objects.filter(pk=reserved.pk, finished_at=None).update(
        outcome=Attempt.ANSWERED if isinstance(result, Answer) else result.cause,
        detail="" if isinstance(result, Answer) else result.detail,
        tokens=attempt.tokens,
        cached_tokens=attempt.cached_tokens,
        sent_bytes=counted.sent_bytes,
        input_tokens=counted.input,
        output_tokens=counted.output,
        on_flex=counted.flex,
        cost_usd=attempt.cost_usd,
        latency_ms=result.milliseconds,
        finished_at=timezone.now(),
    )
    if not is_first:
        return None
    (usd, tokens), (held_usd, held_tokens) = _charge([attempt]), _charge([reserved])
    _add_to_totals(reserved, usd - held_usd, tokens - held_tokens)
    return attempt


def _charge(attempts: Sequence[Attempt]) -> tuple[Decimal, int]:
    usd = Decimal(sum(attempt.cost_usd or 0 for attempt in attempts))
    return usd, sum(attempt.tokens for attempt in attempts if attempt.cost_usd is None)


def _add_to_totals(attempt: Attempt, usd: Decimal, tokens: int) -> None:
    if attempt.benchmark_id is None:
        return
    more = {"spent_usd": F("spent_usd") + usd, "spent_tokens": F("spent_tokens") + tokens}
    month = _month(attempt.started_at)
    Job.objects.filter(pk=attempt.job_id or 0).update(**more)
    MonthlySpend.objects.filter(benchmark=attempt.benchmark_id, month=month).update(**more)


def _of_month(benchmark: Benchmark, total: MonthlySpend) -> Spending:
    caps = benchmark.month_cap_usd, benchmark.month_cap_tokens
    return Spending(Decimal(total.spent_usd), total.spent_tokens, *caps)


def _month(moment: datetime) -> date:
    return moment.date().replace(day=1)
