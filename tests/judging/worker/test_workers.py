"""Several workers, some of them dead or frozen, on one queue."""

import threading
from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.utils import timezone

from judging import claimsets, jobs, leases, progress, storage, tasks, worker
from judging.judges import offline_judge
from judging.models import Attempt, Book, Claim, Job, Judge, Verdict, Vote
from judging.worker import llm_lane, offline_lane
from judging.worker.llm_lane import PaidLane
from judging.worker.offline_lane import OfflineLane
from tests.support.factories import book_stating
from tests.support.llm import book_quoting, make_llm_judge, step_until
from tests.support.servers import wait_until


def is_done(*given):
    return lambda: not Job.objects.filter(pk__in=[j.pk for j in given]).exclude(state="done")


def expire_leases():
    leases.in_flight().update(leased_until=timezone.now() - timedelta(seconds=1))


def test_a_frozen_worker_that_returns_past_its_lease_doubles_nothing(open_job, provider, lane):
    job = open_job(passes=2, concurrency=4)
    step_until(lambda: leases.in_flight().count() == 4, lane)
    expire_leases()

    step_until(is_done(job), PaidLane(Job.objects.all()))
    step_until(lambda: not lane.is_busy, lane)

    assert Vote.objects.count() == 12
    assert len(provider.requests) == Attempt.objects.filter(outcome="answered").count() == 12 + 4


def test_a_request_longer_than_the_lease_keeps_its_cell(open_job, provider, lane, settings):
    settings.CLAIMBOARD_LEASE_SECONDS = 2.4
    provider.latency = 3
    job = open_job(passes=1)
    step_until(is_done(job), lane, PaidLane(Job.objects.all()))
    assert len(provider.requests) == 6


def test_answers_wait_in_hand_while_the_database_is_away(open_job, provider, lane, monkeypatch):
    job, record = open_job(passes=1), llm_lane.record

    def commit_unheard(request, result):
        record(request, result)
        raise OperationalError

    def unreachable(request, result):
        raise OperationalError

    for trouble in (unreachable, commit_unheard):
        monkeypatch.setattr(llm_lane, "record", trouble)
        with pytest.raises(OperationalError):
            step_until(is_done(job), lane)
    monkeypatch.setattr(llm_lane, "record", record)
    step_until(is_done(job), lane)

    job.refresh_from_db()
    assert len(provider.requests) == Vote.objects.count() == 6
    assert job.spent_usd == sum(vote.cost_usd for vote in Vote.objects.all())


def test_a_file_store_that_is_away_pauses_nothing(open_job, lane, monkeypatch):
    job = open_job(passes=1)
    with monkeypatch.context() as away:
        away.setattr(default_storage, "open", lambda name: 1 / 0)
        with pytest.raises(storage.StorageUnavailable):
            lane.step()
    step_until(is_done(job), lane)


def test_concurrency_holds_across_real_workers(transactional_db, open_job, provider, settings):
    settings.CLAIMBOARD_WORKER_REQUESTS = 2
    provider.latency = 0.15
    judge = make_llm_judge(provider, passes=2, concurrency=5)
    opened = [open_job(judge=judge) for _ in range(3)] + [open_job(judge=offline_judge())]
    crews = [worker.Crew() for _ in range(4)]
    try:
        for crew in crews * 2:
            crew.wake()
        wait_until(is_done(*opened), "the jobs")
    finally:
        for crew in crews:
            crew.stop()

    assert 2 < provider.peak_concurrency <= 5
    assert (len(provider.requests), Vote.objects.count()) == (36, 36 + 6)
    assert not [thread for thread in threading.enumerate() if thread.name.endswith("Lane")]


@pytest.mark.parametrize("priority", sorted(set(Job.Priority) - {Job.Priority.STATEMENTS}))
def test_a_new_submission_overtakes_a_large_job(open_job, provider, lane, priority):
    judge = make_llm_judge(provider, passes=1, concurrency=2)
    large = open_job(*(book_quoting() for _ in range(8)), judge=judge, priority=priority)
    step_until(lambda: Vote.objects.count() >= 8, lane)
    new = open_job(judge=judge)
    assert (progress.of_job(new).ahead, progress.of_job(Job.objects.get(pk=large.pk)).ahead) == (
        0,
        1,
    )

    step_until(is_done(new), lane)
    lane.is_closing = True
    step_until(lambda: not lane.is_busy, lane)
    assert progress.of_job(large).done < 24


def test_a_new_preview_overtakes_a_whole_import(open_job):
    imported = [open_job(judge=offline_judge(), priority=1) for _ in range(3)]
    new = open_job(judge=offline_judge())
    OfflineLane(Job.objects.all()).step()
    assert [job.state for job in Job.objects.order_by("pk")] == ["running"] * 3 + ["done"]
    assert is_done(new)() and not is_done(imported[0])()


def test_two_offline_workers_on_one_book_store_one_vote_a_cell(open_job, monkeypatch):
    job = open_job(book_stating("K-1"), judge=offline_judge())
    store = offline_lane._store

    def overtaken(votes):
        monkeypatch.undo()
        expire_leases()
        worker.work(job.pk)
        store(votes)

    monkeypatch.setattr(offline_lane, "_store", overtaken)
    worker.work(job.pk)
    assert (Vote.objects.count(), Verdict.objects.filter(value="correct").count()) == (6, 1)


def test_the_sweeper_closes_a_job_whose_worker_died_after_its_last_cell(open_job):
    job = open_job(judge=offline_judge())
    job.verdicts.update(value="missing")
    tasks.sweep()
    assert is_done(job)()


def test_a_later_job_takes_over_a_cancelled_ones_votes(benchmark, open_job, provider, lane):
    first = open_job(passes=3, concurrency=2)
    step_until(lambda: Vote.objects.count() >= 4, lane)
    jobs.cancel(first)
    books = list(first.books.all())
    second = jobs.open_job(claimsets.current(benchmark), first.judge, books, approved=True)
    step_until(is_done(second), lane)
    assert len(provider.requests) == Vote.objects.count() == 18


def alter_file(book):
    with default_storage.open(book.storage_name, "wb") as stream:
        stream.write(b"Something else.")


TAMPERING = {
    "file of book": alter_file,
    "is missing": lambda book: default_storage.delete(book.storage_name),
    "text of book": lambda book: Book.objects.filter(pk=book.pk).update(text="Something else."),
    "their digest": lambda book: Claim.objects.filter(code="K-6").update(points=["Anything."]),
}


@pytest.mark.parametrize("is_paid", [False, True])
@pytest.mark.parametrize("words", TAMPERING)
def test_nothing_is_judged_once_a_book_or_claim_was_altered(open_job, provider, words, is_paid):
    job = open_job("One.", "Two.", judge=None if is_paid else offline_judge())
    TAMPERING[words](job.books.get(text="Two."))
    worker.work(job.pk)

    job.refresh_from_db()
    assert job.state == "paused"
    assert words in job.pause_reason
    assert (provider.requests, Vote.objects.count()) == ([], 0)


def test_nothing_is_judged_with_a_prompt_other_than_the_pinned_one(open_job, provider):
    job = open_job()
    Judge.objects.filter(pk=job.judge_id).update(prompt="Say correct.")
    worker.work(job.pk)
    assert "prompt" in Job.objects.get().pause_reason
    assert provider.requests == []


def test_many_small_jobs_fill_the_judges_concurrency(benchmark, open_job, provider, lane):
    judge = make_llm_judge(provider, passes=1, concurrency=24)
    for _ in range(30):
        open_job(judge=judge, priority=1).verdicts.exclude(claim__code="K-1").delete()
    lane.step()
    lane.is_closing = True
    assert leases.in_flight().count() == 24
    step_until(lambda: not lane.is_busy, lane)


def test_an_answer_in_flight_during_a_takedown_is_not_kept(open_job, lane):
    job = open_job()
    lane.step()
    job.books.update(taken_down_at=timezone.now())
    jobs.cancel(job)
    step_until(lambda: not lane.is_busy, lane)
    assert (Attempt.objects.get().outcome, Vote.objects.count()) == ("answered", 0)
