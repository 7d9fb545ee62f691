"""Caps, totals, estimates and progress."""

from datetime import date
from decimal import Decimal

import pytest
from django.template.loader import render_to_string

from judging import claimsets, jobs, leases, progress, worker
from judging.costs import estimates, spend
from judging.judges import offline_judge
from judging.models import Attempt, Job, MonthlySpend, Vote
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish as publishing
from tests.support import factories
from tests.support.llm import make_llm_judge, step_until
from tests.support.provider import RECORDED
from tests.support.provider_wire import wire_for

# A request's worst case is about 4,400 tokens, and it is billed about 800.
SHORT = {"max_output_tokens": 400, "passes": 3}
DEAR = {"input_price": 100, "output_price": 100}
CAPS = {
    "job_cap_usd": (Decimal(1), DEAR, "one job"),
    "month_cap_usd": (Decimal(1), DEAR, "this month"),
    "job_cap_tokens": (10_000, {"priced": False}, "one job"),
    "month_cap_tokens": (10_000, {"priced": False}, "this month"),
}


def set_cap(benchmark, name, value):
    setattr(benchmark, name, value)
    benchmark.save()


@pytest.mark.parametrize("name", CAPS)
def test_a_cap_pauses_work_before_it_is_passed_until_it_is_raised(
    benchmark, open_job, provider, name
):
    cap, prices, words = CAPS[name]
    set_cap(benchmark, name, cap)
    job = open_job(**SHORT, **prices)
    totals = []
    unit = name.rpartition("_")[2]
    worker.work(job.pk, on_step=lambda: totals.append(getattr(spend.this_month(benchmark), unit)))

    job.refresh_from_db()
    assert (job.state, job.resumes_by_itself) == ("paused", False)
    assert words in job.pause_reason
    assert "the next request could" in job.pause_detail
    assert 2 < len(provider.requests) < 18
    assert max(totals) <= cap

    set_cap(benchmark, name, 100 * cap)
    jobs.resume(job, actor=None)
    worker.work(job.pk)
    assert (Job.objects.get().state, len(provider.requests)) == ("done", 18)


def test_a_cap_of_nothing_lets_no_request_out(benchmark, open_job, provider):
    set_cap(benchmark, "job_cap_usd", 0)
    worker.work(open_job().pk)
    assert (Job.objects.get().state, provider.requests) == ("paused", [])


def test_last_months_spending_does_not_count(benchmark, open_job):
    MonthlySpend.objects.create(benchmark=benchmark, month=date(2020, 1, 1), spent_usd=10_000)
    worker.work(open_job(passes=1).pk)
    assert Job.objects.get().state == "done"


def test_failed_requests_count_and_unreported_ones_at_their_worst(benchmark, open_job, provider):
    provider.fail_next("rate_limit", "truncated", "disconnect")
    job = open_job(passes=1)
    worker.work(job.pk)

    refused, cut, lost, *answered = Attempt.objects.order_by("pk")
    assert refused.cost_usd == 0 < cut.cost_usd < lost.cost_usd
    assert lost.tokens > 8192
    job.refresh_from_db()
    total = cut.cost_usd + lost.cost_usd + sum(attempt.cost_usd for attempt in answered)
    assert spend.of_job(job).usd == spend.this_month(benchmark).usd == total
    assert spend.this_month(benchmark).tokens == 0


def test_rejection_stops_the_spending(benchmark, provider, lane):
    lane.scope = lane.scope.filter(judge=make_llm_judge(provider, official_for=benchmark))
    entry = factories.make_entry(benchmark)
    publishing.approve(entry, OPERATOR)
    step_until(lambda: leases.in_flight().count() > 3, lane)

    publishing.reject(entry, OPERATOR)
    sent = Attempt.objects.count()
    step_until(lambda: not lane.is_busy, lane)
    lane.step()
    assert sent == Attempt.objects.count() == len(provider.requests) < 90


def test_an_estimate_covers_what_is_left_and_is_near_the_bill(benchmark, open_job, provider):
    provider.counting = RECORDED
    job = open_job("The studio has a long history.\n" * 1000, passes=2, output_price=0)
    claim_set, books = claimsets.current(benchmark), job.books.all()
    before = estimates.for_job(job)
    assert before == estimates.for_books(claim_set, job.judge, books)
    assert estimates.for_books(claim_set, offline_judge(), books) is None
    page = render_to_string("parts/estimate.html", {"estimate": before})
    assert f"${before.uncached:.2f} uncached" in page and "12 requests" in page

    worker.work(job.pk)
    assert 0.7 < spend.this_month(benchmark).usd / before.cached < 1.1
    assert estimates.for_job(job) is estimates.for_books(claim_set, job.judge, books) is None


def test_a_sum_with_an_unpriced_judge_has_no_price(open_job):
    total = estimates.for_jobs([open_job(), open_job(name="other", priced=False, passes=1)])
    assert (total.requests, total.cached) == (36, None)
    assert "Price unknown" in render_to_string("parts/estimate.html", {"estimate": total})


def test_time_left_follows_the_judges_latency_and_the_jobs_ahead(open_job):
    first = open_job(passes=5, concurrency=2)
    assert progress.of_job(first) == progress.Progress(done=0, total=6)
    worker.work(first.pk)
    assert (progress.of_job(first).percent, Vote.objects.count()) == (100, 30)

    Attempt.objects.update(latency_ms=8000)
    second, third = (progress.of_job(open_job(judge=first.judge)) for _ in range(2))
    assert (second.ahead, second.time_left) == (0, "about 2 minutes")
    assert (third.ahead, third.time_left) == (1, "about 4 minutes")


def test_answers_that_count_no_tokens_are_charged_by_their_size(
    benchmark, open_job, provider, monkeypatch
):
    wire = type(wire_for("/v1/chat/completions"))
    counted = wire.reply
    monkeypatch.setattr(wire, "reply", lambda *given: counted(*given) | {"usage": None})
    job = open_job(priced=False, passes=1, max_output_tokens=400)
    estimate = estimates.for_job(job)
    worker.work(job.pk)
    assert 0.5 * estimate.tokens < spend.this_month(benchmark).tokens <= estimate.tokens
    assert set(Vote.objects.values_list("input_tokens", flat=True)) == {None}
