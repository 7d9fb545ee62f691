"""Stored caches through a whole job, estimates against the bill, and the measured cache share."""

import pytest
from django.urls import reverse

from judging import cli, jobs, judge_trials, worker
from judging.costs import cache_share, estimates
from judging.costs.history import habits_of
from judging.models import Job, Vote
from judging.worker.llm_lane import PaidLane
from leaderboard.access import OPERATOR
from leaderboard.workflow import publish
from tests.support import factories
from tests.support.llm import make_llm_judge, step_until
from tests.support.provider import Counting
from tests.support.reading import read

GEMINI = {"model": "google:gemini-3-flash-preview"}
PRICES = {"input_price": "0.1", "cached_price": "0.01", "output_price": "0.5"}
LONG = "The studio has a long history.\n" * 1200


def test_each_book_gets_one_stored_cache_which_is_paid_for_and_deleted(open_job, provider):
    job = open_job(LONG + "One.", LONG + "Two.", passes=1, **GEMINI, **PRICES)
    worker.work(job.pk)

    job.refresh_from_db()
    caches = list(provider.stored_caches.values())
    assert (job.state, [cache.deleted for cache in caches]) == ("done", [True, True])
    assert cache_share.of_job(job).measured > 0.95
    prepaid = sum(cache.tokens for cache in caches) * 300 / 3600 / 1e6
    assert 0 <= float(job.spent_usd) - provider.stats()["usd"] <= prepaid + 1e-6


@pytest.mark.parametrize("stop", ["cancel", "rejected", "quota"])
def test_a_stored_cache_is_deleted_when_its_job_stops(open_job, provider, lane, stop):
    job = open_job(LONG, concurrency=1, **GEMINI)
    step_until(Vote.objects.exists, lane)
    if stop == "cancel":
        jobs.cancel(job)
    else:
        provider.failing = stop
    step_until(lambda: provider.stats()["live_caches"] == 0, lane)
    assert len(provider.stored_caches) == 1 and Job.objects.get().state != "done"


def test_two_workers_store_a_book_at_most_once_each(open_job, provider, lane, settings):
    settings.CLAIMBOARD_WORKER_REQUESTS = 2
    open_job(LONG, passes=2, **GEMINI)
    step_until(
        lambda: Job.objects.get().state == "done" and not provider.stats()["live_caches"],
        lane,
        PaidLane(Job.objects.all()),
    )
    assert 1 <= len(provider.stored_caches) <= 2
    assert all(request.bill.read for request in provider.requests)


@pytest.mark.parametrize(
    ("options", "conduct"),
    [
        ({"model": "openai:gpt-6-luna", "service_tier": "flex", "stop_when_decided": True}, {}),
        ({"model": "openai:gpt-6-luna", "service_tier": "flex"}, {"serves_flex": False}),
        ({"model": "anthropic:claude-haiku-5-5"}, {"caches": False}),
        (GEMINI, {}),
    ],
)
def test_after_30_answers_an_estimate_is_within_a_fifth_of_the_bill(
    open_job, provider, options, conduct
):
    vars(provider).update(conduct, counting=Counting(bytes_a_token=3.7, output=600))
    first = open_job(LONG, LONG + "More.", passes=3, **options, **PRICES)
    guess = estimates.for_job(first)
    worker.work(first.pk)
    assert guess.is_rough and provider.stats()["usd"] < guess.ceiling
    if Vote.objects.count() < 30:
        worker.work(open_job(LONG + "Yet more.", judge=first.judge).pk)

    provider.reset()
    second = open_job(2 * LONG, judge=first.judge)
    learnt = estimates.for_job(second)
    worker.work(second.pk)
    assert not learnt.is_rough
    assert float(learnt.cached) == pytest.approx(provider.stats()["usd"], rel=0.2)


@pytest.mark.parametrize(("trial_tokens", "expected"), [(100, 1000), (900, 2600), (5000, 5000)])
def test_a_trial_shows_the_tokenizer_and_whether_the_model_thinks(
    db, provider, trial_tokens, expected
):
    provider.counting = Counting(bytes_a_token=3.7, output=trial_tokens)
    judge = make_llm_judge(provider)
    judge_trials.keep(judge, judge_trials.ask_once(judge))
    habits = habits_of(judge)
    assert (round(habits.bytes_a_token, 1), habits.reply_tokens) == (3.7, expected)


def test_maintainers_see_the_cache_share_and_a_warning_if_it_is_low(benchmark, provider, lane):
    judge = make_llm_judge(provider, passes=1, concurrency=2, official_for=benchmark)
    lane.scope = lane.scope.filter(judge=judge)
    maintainer, reviewer = (
        factories.client_for(factories.make_user(role=role, benchmark=benchmark))
        for role in ("maintainer", "reviewer")
    )
    owner = factories.client_for(factories.make_user(role="maintainer"))
    pages = {}
    for provider.caches in (True, False):
        entry = factories.make_entry(benchmark, [f"{LONG}{provider.caches} {n}" for n in range(3)])
        publish.approve(entry, OPERATOR)
        url = reverse("review_submission", args=[entry.pk])
        step_until(lambda: judge.jobs.last().attempts.filter(outcome="answered").exists(), lane)
        assert "% of input cached" in read(maintainer, reverse("dashboard", args=[benchmark.slug]))
        step_until(lambda: judge.jobs.last().state == "done", lane)
        pages[provider.caches] = read(maintainer, url)

    assert "82% of input cached" in pages[True] and "working cache" not in pages[True]
    assert "served 0% of the input, but a working cache would serve about 83%" in pages[False]
    assert "cached" not in read(reviewer, url)
    page = read(owner, reverse("site_judge", args=[judge.pk]))
    assert page.count("few cache hits") == 1 and "In the latest job" in page


def test_a_command_warns_of_a_cache_that_did_not_work(open_job, provider, capsys):
    provider.caches = False
    cli.run(open_job(LONG, passes=2, is_local=True))
    assert "cache served 0% of the input" in capsys.readouterr().err
