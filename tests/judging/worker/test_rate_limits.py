"""A rate limit is not an outage."""

from datetime import timedelta
from itertools import pairwise

import pytest
from django.db.models import F, Max, Min
from django.utils import timezone

from judging import cli, leases
from judging.core import pacing
from judging.llm.results import Cause, Failure
from judging.models import Attempt, AuditEvent, Job, ProviderHealth, Verdict, Vote
from judging.worker import provider_backoff
from judging.worker.llm_lane import PaidLane
from tests.support.llm import step_until


def is_done():
    return not Job.objects.exclude(state="done").exists()


def refusals():
    return Attempt.objects.filter(outcome__in=["rate_limit", "shed"])


def let_pass(seconds):
    """Move every stored time back, which does what waiting would."""
    past = timedelta(seconds=seconds)
    Attempt.objects.update(started_at=F("started_at") - past)
    Verdict.objects.update(retry_at=F("retry_at") - past)
    times = ("failing_since", "paused_at", "quiet_until", "slowed_at", "next_send_at")
    ProviderHealth.objects.update(**{name: F(name) - past for name in times})


def refusing_for():
    times = refusals().aggregate(first=Min("started_at"), last=Max("started_at"))
    return (times["last"] - times["first"]).total_seconds() if times["first"] else 0


def test_a_command_rides_out_a_minute_of_refusals(open_job, provider, settings, monkeypatch):
    settings.CLAIMBOARD_BACKOFF_SECONDS = 1

    def rest(lane, seconds):
        provider.failing = "rate_limit" if Vote.objects.exists() and refusing_for() < 60 else None
        lane.woken.wait(seconds) if lane.is_busy else let_pass(5)
        lane.woken.clear()

    monkeypatch.setattr(PaidLane, "rest", rest)
    job = open_job(passes=2, is_local=True)
    cli.run(job)
    assert (job.state, Vote.objects.count()) == ("done", 12)
    assert refusing_for() >= 60


@pytest.mark.parametrize(
    ("failure", "minutes", "words"), [("rate_limit", 5, "rate limit"), ("shed", 15, "flex")]
)
def test_only_minutes_of_refusals_pause_and_then_judging_resumes_by_itself(
    open_job, provider, lane, settings, failure, minutes, words
):
    settings.CLAIMBOARD_BACKOFF_SECONDS = 1

    def in_time(condition):
        step_until(lambda: condition() or (not lane.is_busy and let_pass(8 * minutes)), lane)

    provider.failing = failure
    open_job(passes=1, model="openai:gpt-5.6", service_tier="flex" * (failure == "shed"))
    in_time(lambda: Job.objects.get().resumes_by_itself)
    assert refusing_for() > 60 * minutes - 30
    assert words in AuditEvent.objects.get(action="job.paused").reason

    provider.failing = None
    in_time(is_done)
    assert Vote.objects.count() == 6


def test_all_workers_keep_to_one_pace_and_forget_it_later(open_job, lane):
    job, now = open_job("Short.", passes=1), timezone.now()
    one_gap = provider_backoff.backoff(5)
    ProviderHealth.objects.create(
        judge=job.judge, is_local=False, seconds_a_byte=5 / 10_000, slowed_at=now, next_send_at=now
    )
    # A slow machine must not look like a long time without a refusal.
    ProviderHealth.objects.update(slowed_at=now + timedelta(minutes=5))
    step_until(is_done, lane, PaidLane(Job.objects.all()))
    sent = Attempt.objects.order_by("pk").values_list("started_at", flat=True)
    assert all(later - earlier > 0.6 * one_gap for earlier, later in pairwise(sent))

    ProviderHealth.objects.update(slowed_at=now - provider_backoff.backoff(pacing.MEMORY))
    provider_backoff.note_reply(job, now)
    assert not ProviderHealth.objects.exists()


def test_a_few_shed_requests_slow_nothing(open_job, provider, lane):
    provider.fail_next(None, *["shed"] * 6)
    open_job(passes=1, model="openai:gpt-5.6", service_tier="flex")
    step_until(lambda: refusals().count() == 6, lane)
    assert not ProviderHealth.objects.exclude(failures=0, slowed_at=None).exists()
    step_until(is_done, lane)


@pytest.mark.parametrize("cause", [Cause.RATE_LIMIT, Cause.SERVER_ERROR])
def test_retry_after_outlives_an_older_requests_success(open_job, lane, cause):
    job, sent_at = open_job(), timezone.now()
    for _ in range(6):
        attempt = Attempt.objects.create(judge=job.judge, job=job, tokens=0, outcome=cause)
        provider_backoff.note_failure(job, Failure(cause, retry_after=60), attempt)
    provider_backoff.note_reply(job, sent_at)

    assert ProviderHealth.objects.get().quiet_until > sent_at + timedelta(seconds=60)
    lane.step()
    assert not lane.is_busy


def test_a_clock_that_was_set_back_does_not_hold_requests_until_it_catches_up(open_job):
    job, tomorrow = open_job(), timezone.now() + timedelta(days=1)
    ProviderHealth.objects.create(judge=job.judge, is_local=False, next_send_at=tomorrow)
    leases.correct_for_clock_change()
    assert ProviderHealth.objects.get().next_send_at is None
