"""What the site's maintainers allow each benchmark to spend, and with which judges."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from django.db import transaction

from judging import audit, benchmarks, claimsets
from judging.core.errors import InputError
from judging.models import Benchmark, Judge, SiteCeiling
from judging.models.statements import PrecisionSetup
from leaderboard.access import Viewer
from leaderboard.boards import boards_in_use
from leaderboard.judge_study.running import unfinished_jobs
from leaderboard.workflow import second_opinion


@transaction.atomic
def limit_benchmark(
    benchmark: Benchmark, by: Viewer, *, usd: Decimal, tokens: int, judges: Iterable[Judge]
) -> None:
    """A monthly cap that is above the new ceiling is lowered to it."""
    by.require_site_maintainer()
    benchmarks.lock(benchmark)
    benchmark.refresh_from_db()
    judges = list(judges)
    current = claimsets.current(benchmark)
    first = None if current else benchmark.first_judge
    for judge in (first, *(board.runner for board in boards_in_use(current))):
        if judge and judge.is_paid and judge not in judges:
            cause = f"{benchmark.name} uses {judge.name}. Give it another official judge first."
            raise InputError(cause, place="judges")
    for judge in second_opinion.at_work(benchmark):
        if judge not in judges:
            cause = f"{benchmark.name} uses {judge.name} for a second opinion. Stop that first."
            raise InputError(cause, place="judges")
    setup = PrecisionSetup.current(benchmark)
    if setup and setup.judge and setup.judge.is_paid and setup.judge not in judges:
        cause = f"{benchmark.name} checks statements with {setup.judge.name}. Change that first."
        raise InputError(cause, place="judges")
    for job in unfinished_jobs(benchmark).filter(judge__kind=Judge.Kind.LLM):
        if job.judge not in judges:
            cause = f"{job.judge.name} is judging for the judge study. Remove it there first."
            raise InputError(cause, place="judges")
    benchmark.ceiling_usd, benchmark.ceiling_tokens = usd, tokens
    benchmark.month_cap_usd = min(benchmark.month_cap_usd, usd)
    benchmark.month_cap_tokens = min(benchmark.month_cap_tokens, tokens)
    benchmark.save()
    benchmark.allowed_judges.set(judges)
    audit.record(
        "benchmark.limited",
        benchmark,
        benchmark=benchmark,
        actor=by.user,
        ceiling_usd=str(usd),
        ceiling_tokens=tokens,
        judges=sorted(judge.name for judge in judges),
    )


@transaction.atomic
def limit_site(by: Viewer, *, usd: Decimal | None, tokens: int | None) -> None:
    """None means no ceiling other than each benchmark's own."""
    by.require_site_maintainer()
    ceiling = SiteCeiling.objects.update_or_create(pk=1, defaults={"usd": usd, "tokens": tokens})[0]
    shown: dict[str, Any] = {"usd": None if usd is None else str(usd), "tokens": tokens}
    audit.record("judge.spending_limited", ceiling, benchmark=None, actor=by.user, **shown)
