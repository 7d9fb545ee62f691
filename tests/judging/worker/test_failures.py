"""A failure is never a verdict."""

import time
from datetime import timedelta

import pytest
from django.core import serializers
from django.utils import timezone

from judging import jobs, worker
from judging.core.errors import Conflict
from judging.models import Attempt, AuditEvent, Job, ProviderHealth, Verdict, Vote
from judging.worker import llm_lane
from judging.worker.save_results import MOST_FAILURES
from leaderboard.workflow.status import status_of
from tests.support import factories
from tests.support.llm import make_llm_judge, step_until
from tests.support.provider import RETRIED, literal


def run(job):
    worker.work(job.pk)
    job.refresh_from_db()
    return job


def verdicts(job):
    return list(job.verdicts.order_by("claim__code").values_list("value", flat=True))


def events(action):
    return AuditEvent.objects.filter(action=action)


def none_is(state):
    return lambda: not Job.objects.filter(state=state).exists()


RIGHT = ["correct"] * 2 + ["missing"] * 4


def test_every_passing_failure_is_retried_and_counted(open_job, provider, lane):
    provider.fail_next(*RETRIED)
    job = open_job(passes=2)
    step_until(lambda: Job.objects.get().state == "done", lane)

    assert verdicts(job) == RIGHT
    assert Vote.objects.count() == 12
    assert Attempt.objects.count() == len(provider.requests) == 12 + len(RETRIED)


def test_the_providers_retry_after_holds_every_request_back(open_job, provider):
    provider.retry_after = 1
    provider.fail_next("rate_limit")
    run(open_job(passes=1))
    refused, following = Attempt.objects.order_by("pk")[:2]
    assert following.started_at - refused.finished_at >= timedelta(seconds=0.99)


@pytest.mark.parametrize(
    ("failure", "words"), [("bad_key", "key"), ("quota", "quota"), ("retired", "retired")]
)
def test_a_fault_for_a_person_pauses_and_resumes_where_it_stopped(
    open_job, provider, failure, words
):
    provider.fail_next(None, None, failure)
    job = run(open_job(model="openai:gpt-5.6", passes=1, concurrency=1))

    assert (job.state, Vote.objects.count(), len(provider.requests)) == ("paused", 2, 3)
    assert words in job.pause_reason
    assert "HTTP 4" in job.pause_detail
    assert events("job.paused").get().reason == job.pause_reason
    stored = [job, job.judge, *Attempt.objects.all(), *Verdict.objects.all(), *events("job.paused")]
    assert "dummy" not in serializers.serialize("json", stored)

    jobs.resume(job, actor=None)
    assert (run(job).state, verdicts(job), len(provider.requests)) == ("done", RIGHT, 7)
    with pytest.raises(Conflict, match="not paused"):
        jobs.resume(job, actor=None)


@pytest.mark.parametrize("failure", ["overloaded", "disconnect", "bad_key"])
def test_an_outage_pauses_every_job_once_and_ends_by_itself(open_job, provider, lane, failure):
    provider.failing = failure
    first = open_job(passes=1)
    second = open_job(judge=first.judge, priority=1)
    step_until(none_is("running"), lane)
    sent = len(provider.requests)
    step_until(lambda: len(provider.requests) > sent and not lane.is_busy, lane)

    assert len(provider.requests) < 30, "it backs off"
    assert all(job.resumes_by_itself for job in Job.objects.all())
    assert events("job.paused").get().detail["jobs"] == 2
    assert not Verdict.objects.exclude(value="", is_unanswered=False).exists()

    provider.failing = None
    step_until(lambda: Job.objects.filter(state="done").count() == 2, lane)
    assert verdicts(first) == verdicts(second) == RIGHT
    assert events("job.resumed").count() == 1


def test_one_click_resumes_all_that_a_bad_key_paused(open_job, provider):
    provider.fail_next("bad_key")
    first = open_job(passes=1)
    open_job(judge=first.judge)
    run(first)
    assert none_is("running")()
    jobs.resume(first, actor=None)
    assert none_is("paused")()


def test_a_commands_bad_key_is_not_the_sites(open_job, provider):
    provider.fail_next("bad_key")
    sites = open_job(passes=1)
    assert run(open_job(judge=sites.judge, is_local=True)).state == "paused"
    assert run(sites).state == "done"
    assert not events("job.paused").exists()


def test_a_book_too_long_for_the_model_is_reported_and_holds_up_no_other(open_job, provider, lane):
    provider.vote = lambda cell: "too_long" if cell.book == "Long." else literal(cell)
    long = open_job("Long.", passes=1)
    other = open_job(judge=long.judge)
    step_until(none_is("running"), lane)

    long.refresh_from_db()
    assert "too long" in long.pause_reason
    assert long.books.get().label in long.pause_reason
    assert not long.resumes_by_itself
    assert (verdicts(long), verdicts(other)) == ([""] * 6, RIGHT)


def test_a_cell_that_the_model_refuses_goes_to_a_maintainer(benchmark, provider):
    benchmark.needs_approval, benchmark.run_count = False, 1
    benchmark.save()
    provider.vote = lambda cell: "refusal" if cell.code == "K-3" else "correct"
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = factories.make_entry(benchmark)
    factories.drain()

    status = status_of(entry)
    cell = status.job.verdicts.get(is_unanswered=True)
    assert (cell.claim.code, cell.value, cell.votes.count()) == ("K-3", "", 0)
    assert "refused" in cell.last_error
    assert (status.name, status.score) == ("paused", None)
    assert len(provider.requests) == 5 + MOST_FAILURES
    assert events("job.finished").first().detail["unanswered"] == 1


def test_a_cell_that_alone_breaks_the_provider_does_not_pass_for_an_outage_for_ever(
    open_job, provider, lane
):
    provider.vote = lambda cell: "server_error" if cell.code == "K-6" else literal(cell)
    job = open_job(passes=1)
    step_until(none_is("running"), lane)

    def an_hour_on():
        long_ago = timezone.now() - timedelta(hours=1)
        ProviderHealth.objects.update(failing_since=long_ago, quiet_until=None)
        return Job.objects.get().state == "done"

    step_until(an_hour_on, lane)
    assert job.verdicts.get(is_unanswered=True).claim.code == "K-6"


def test_a_fault_in_the_worker_pauses_that_job_alone(open_job, provider, lane, monkeypatch):
    broken = open_job(passes=1)
    sound = open_job(judge=broken.judge)
    reserve = llm_lane.reserve
    monkeypatch.setattr(
        llm_lane,
        "reserve",
        lambda loaded, most, **more: (
            1 / 0 if loaded.job == broken else reserve(loaded, most, **more)
        ),
    )
    with pytest.raises(ZeroDivisionError):
        lane.step()
    step_until(none_is("running"), lane)

    broken.refresh_from_db()
    assert "error in the portal" in broken.pause_reason
    assert verdicts(sound) == RIGHT


def test_an_interrupted_command_keeps_the_answers_in_flight(open_job, provider):
    provider.latency = 0.1
    job = open_job()

    def interrupt():
        if Attempt.objects.count() > 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        worker.work(job.pk, on_step=interrupt)
    time.sleep(0.05)
    assert 1 < Vote.objects.count() == len(provider.requests) < 30


def test_a_long_retry_after_is_shown_as_a_pause(open_job, provider):
    provider.retry_after = 600
    provider.fail_next("rate_limit")
    job = run(open_job())
    assert (job.resumes_by_itself, len(provider.requests)) == (True, 1)
    assert "rate limit" in job.pause_reason
