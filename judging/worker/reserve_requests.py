"""Leasing cells for paid requests, within the judge's concurrency and the benchmark's caps."""

import uuid
from dataclasses import dataclass, field
from datetime import datetime

from django.db import transaction
from django.utils import timezone

from judging import jobs, leases
from judging.costs import spend
from judging.judges import config_of
from judging.llm.config import ModelConfig
from judging.llm.prices import worst_case_of_size
from judging.llm.prompt import Prompt
from judging.llm.statement_prompt import MOST_BYTES
from judging.models import Attempt, Benchmark, Job, Judge
from judging.worker import provider_backoff, rate_limits
from judging.worker.cell_order import Cell, choose
from judging.worker.job_inputs import Materials
from judging.worker.statement_inputs import StatementMaterials

AnyMaterials = Materials | StatementMaterials
# A statement's prompt is built as it is sent, because searching the sources takes time.
_NOT_BUILT_YET = Prompt("", "", "")


@dataclass(frozen=True)
class Request:
    """The request for one vote: its cell is leased and its maximum cost is reserved."""

    materials: AnyMaterials
    config: ModelConfig
    cell: Cell
    prompt: Prompt
    attempt: Attempt
    token: uuid.UUID


@dataclass(frozen=True)
class Reservation:
    requests: list[Request] = field(default_factory=list)
    # Whether there is room for the judge's next job in the queue.
    leaves_room: bool = False
    # Under a rate limit, when the judge's next request may go.
    next_send_at: datetime | None = None
    # How many of the requests may go now. The others must wait for a slot.
    slots: int = 0


@transaction.atomic
def reserve(
    materials: AnyMaterials, most: int, *, early: int = 0, without_slot: int = 0
) -> Reservation:
    """Fill the judge's free slots, and reserve `early` more requests: see `standby`."""
    concurrency = leases.lock_judge(materials.job.judge_id)
    provider = provider_backoff.of(materials.job)
    is_unwell = provider_backoff.is_unwell(provider)
    in_flight = leases.count_in_flight(job__judge=materials.job.judge_id)
    spare = (1 if is_unwell else concurrency) - max(0, in_flight - without_slot)
    # A provider has a row only after a failure or a rate limit.
    if provider.pk or spare < 0:
        early = 0
    free = max(0, spare)
    room = min(most, free + early)
    if room <= 0 or provider_backoff.is_quiet(provider):
        return Reservation()
    if rate_limits.must_wait(provider):
        return Reservation(next_send_at=provider.next_send_at)
    job = leases.lock_if_active(materials.job)
    if job is None:
        return Reservation(leaves_room=True)
    # While the provider is failing, choose at random, in case it fails on only one cell.
    choice = choose(job, concurrency, at_random=is_unwell)
    wanted = choice.cells[:room]
    books = materials.books if isinstance(materials, Materials) else {}
    allowed = rate_limits.admit(provider, [books[c.book_id].size if books else 0 for c in wanted])
    requests = _within_caps(job, materials, wanted[:allowed], concurrency) if allowed else []
    if rate_limits.must_wait(provider):
        return Reservation(requests, next_send_at=provider.next_send_at, slots=free)
    return Reservation(requests, leaves_room=len(requests) + choice.waiting < room, slots=free)


def _within_caps(
    job: Job, materials: AnyMaterials, cells: list[Cell], concurrency: int
) -> list[Request]:
    now = timezone.now()
    config = config_of(materials.job.judge)
    # Read the caps each time, since a maintainer may have changed them.
    benchmark = Benchmark.objects.only(
        "job_cap_usd", "job_cap_tokens", "month_cap_usd", "month_cap_tokens"
    ).get(pk=materials.job.claim_set.benchmark_id)
    budgets = [
        spend.of_job(job, benchmark),
        spend.lock_this_month(benchmark, now).open_to(job),
        spend.of_site(now, lock=True).open_to(job),
    ]
    afforded: list[tuple[Cell, Prompt, Attempt]] = []
    for cell in cells:
        attempt = Attempt(judge_id=job.judge_id, benchmark=benchmark, job=job, started_at=now)
        if isinstance(materials, Materials):
            claim, book = materials.claims[cell.claim_id], materials.books[cell.book_id]
            attempt.book, attempt.claim_code = book, claim.code
            prompt = config.prompt_for(book.text, claim)
        else:
            prompt, attempt.is_for_statement = _NOT_BUILT_YET, True
        spend.price(attempt, config, worst_case_of_size(config, prompt.size or MOST_BYTES))
        if any(shortfalls := [budget.shortfall(attempt) for budget in budgets]):
            if not afforded:
                _pause_at_cap(job, benchmark, *shortfalls[:2])
            break
        budgets = [budget.plus(attempt) for budget in budgets]
        afforded.append((cell, prompt, attempt))
    if not afforded:
        return []
    token = leases.lease(job, [cell.pk for cell, _, _ in afforded], first_turn=concurrency)
    spend.reserve([attempt for _, _, attempt in afforded])
    return [Request(materials, config, *each, token) for each in afforded]


def _pause_at_cap(job: Job, benchmark: Benchmark, over_job: str, over_month: str) -> None:
    """With neither message, it is the site's ceiling that was reached.

    Don't pause while requests are running: most of their reserved cost will be given back.
    """
    if over_job:
        if not leases.count_in_flight(job=job):
            jobs.pause(job, "Judging reached the spending cap for one job.", detail=over_job)
        return
    paid = Job.objects.filter(judge__kind=Judge.Kind.LLM)
    reason = "Judging reached this site's spending ceiling for the month."
    detail = "A site maintainer can raise it on the Judges page."
    if over_month:
        paid = paid.filter(claim_set__benchmark=benchmark)
        reason, detail = "Judging reached this month's spending cap.", over_month
    if not leases.count_in_flight(job__in=paid):
        site_jobs = paid.filter(is_local=False, judge=job.judge_id)
        alike = paid.filter(pk=job.pk) if job.is_local else site_jobs
        if job.is_optional:
            what = "Checking statements" if job.checks_statements else "A second opinion"
            alike = alike.filter(priority=job.priority)
            reason = (
                f"{what} pauses when {spend.SECOND_OPINION_PERCENT}% of a monthly cap "
                "is spent, to leave the rest for submissions."
            )
        jobs.pause_all(alike, Job.Pause.MONTH_CAP, reason, detail)
