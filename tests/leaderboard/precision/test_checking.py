"""The judge's check of statements, from turning it on to the stored answers."""

import threading
from collections import Counter
from contextlib import ExitStack

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from judging import claimsets, jobs, leases, scratch_books
from judging.core.errors import Conflict
from judging.core.source_packs import index
from judging.costs import estimates
from judging.costs.history import habits_of
from judging.models import Attempt, Job
from judging.models.statements import FINAL_TRUTH, SourcePack, Statement
from judging.statements import labels, sources
from judging.worker.llm_lane import PaidLane
from leaderboard.access import OPERATOR
from leaderboard.precision import checking, local_check
from leaderboard.workflow import publish
from portal.hosting.deletion import delete_benchmark
from portal.hosting.judges import removal
from portal.ops.backups.restoring import restore_backup
from portal.ops.backups.writing import write_backup
from portal.ops.drift import records
from portal.review import dashboard_items
from portal.review.takedown import take_down
from tests.support import factories
from tests.support.llm import make_llm_judge, step_until
from tests.support.provider import knowing
from tests.support.servers import wait_until
from tests.support.statements import (
    WRONG_PRICE,
    packed,
    price_book,
    price_line,
    price_sources,
    store_prices,
)

BOOK = price_book(6, wrong={2})


@pytest.fixture
def benchmark(db):
    return factories.make_benchmark(run_count=1)


@pytest.fixture
def judge(provider):
    provider.vote = knowing([WRONG_PRICE])
    return make_llm_judge(provider)


def values(setup):
    return Counter(setup.statements.values_list(FINAL_TRUTH, flat=True))


def checks():
    return Job.objects.filter(priority=Job.Priority.STATEMENTS).order_by("pk")


def test_each_statement_takes_one_request_within_the_estimate(benchmark, judge, provider):
    factories.make_published(benchmark, [BOOK])
    terms = {"pack": store_prices(benchmark), "judge": judge}
    estimate = checking.estimate(benchmark, per_book=4, **terms)
    setup = checking.turn_on(benchmark, per_book=4, **terms)
    factories.drain()
    assert estimate.requests == len(provider.requests) == 4
    assert 0 < checks().get().spent_usd < estimate.ceiling

    # A larger sample goes on from the smaller one, and ends with the book.
    assert checking.estimate(benchmark, per_book=50, **terms).requests == 2
    assert checking.turn_on(benchmark, per_book=50, **terms) == setup
    provider.fail_next("server_error", "truncated", "bad_json", "wrong_points")
    factories.drain()
    assert values(setup) == {"supported": 5, "false": 1}
    false = setup.statements.get(value="false")
    assert WRONG_PRICE in BOOK[false.start : false.end]
    assert false.quotes == [{"quote": price_line(2), "path": "prices/2.txt"}]

    checking.turn_off(benchmark)
    assert checking.estimate(benchmark, per_book=50, **terms) is None
    assert checking.turn_on(benchmark, per_book=50, **terms) == setup
    assert checks().count() == 2
    assert habits_of(judge).answers == 0
    assert "has results" in removal.obstacle(judge)


def test_a_verdict_needs_a_quote_from_the_sources_and_a_failure_is_none(benchmark, judge, provider):
    replies = {
        0: lambda asked: {"quotes": [asked.statement], "justification": "", "verdict": "supported"},
        1: lambda _: {"quotes": [], "justification": "Nothing says so.", "verdict": "false"},
        2: lambda _: "refusal",
        3: lambda _: "not_a_statement",
    }
    provider.vote = lambda asked: replies[int(asked.statement.split()[2])](asked)
    factories.make_published(benchmark, [price_book(4)])
    setup = checking.turn_on(benchmark, pack=store_prices(benchmark), judge=judge)
    factories.drain()
    assert values(setup) == {"unknown": 2, "": 1, "not_a_statement": 1}
    assert setup.statements.filter(lacks_quote=True, quotes=[]).count() == 2
    assert checking.failed(setup).get().last_error == "The model refused to answer."

    provider.vote = knowing([])
    assert checking.retry(setup) == 1
    factories.drain()
    assert values(setup)["supported"] == 1


def test_a_takedown_erases_what_a_provider_said_to_an_earlier_job(benchmark, judge):
    entry = factories.make_published(benchmark, [BOOK])
    checking.turn_on(benchmark, judge=judge)
    echo = f"Invalid input: {BOOK}"
    jobs.pause(checks().get(), "The provider rejected the request.", detail=echo)
    Attempt.objects.create(
        judge=judge, job=checks().get(), detail=echo, tokens=0, started_at=timezone.now()
    )
    checking.turn_off(benchmark)
    checking.turn_on(benchmark, judge=judge)
    take_down(entry, entry.books[0], OPERATOR, "It is not theirs.")
    assert [job.pause_detail for job in checks()] == ["", ""]
    assert Attempt.objects.get().detail == ""


def test_a_late_reply_is_billed_but_does_not_replace_the_answer(benchmark, judge, provider):
    factories.make_published(benchmark, [price_book(1, wrong={0})])
    setup = checking.turn_on(benchmark, pack=store_prices(benchmark), judge=judge)
    stalled = PaidLane(checks())
    step_until(lambda: stalled.is_busy, stalled)
    wait_until(lambda: stalled._returned, "its reply")
    assert not leases.available(Statement).exists()

    setup.statements.update(leased_until=timezone.now())
    reply = {"quotes": [f"{price_line(0)}\0"], "justification": "Fine\0.", "verdict": "supported"}
    provider.vote = lambda _: reply
    factories.drain()
    step_until(lambda: not stalled.is_busy, stalled)
    assert list(setup.statements.values_list("value", "justification")) == [("supported", "Fine.")]
    costs = Attempt.objects.filter(outcome=Attempt.ANSWERED).values_list("cost_usd", flat=True)
    assert (len(costs), sum(costs)) == (2, checks().get().spent_usd)


def test_a_restored_site_goes_on_checking(transactional_db, benchmark, judge, provider, tmp_path):
    factories.make_published(benchmark, [BOOK])
    terms = {"pack": store_prices(benchmark), "judge": judge}
    setup = checking.turn_on(benchmark, per_book=2, **terms)
    factories.drain()
    checking.turn_on(benchmark, per_book=6, **terms)
    write_backup(tmp_path / "backup.zip")
    default_storage.delete(terms["pack"].storage_name)
    call_command("flush", interactive=False, verbosity=0)
    sources.forget_unused_indexes()
    restore_backup(tmp_path / "backup.zip")
    factories.drain()
    assert (values(setup), len(provider.requests)) == ({"supported": 5, "false": 1}, 6)


def test_a_local_run_keeps_the_sources_that_another_needs(benchmark, judge, tmp_path):
    books, pack = [scratch_books.scratch_book(benchmark, BOOK)], tmp_path / "prices.jsonl.gz"
    pack.write_bytes(packed(price_sources()).read())
    with ExitStack() as second:
        with local_check.scratch_setup(benchmark, judge, books, pack):
            setup = second.enter_context(local_check.scratch_setup(benchmark, judge, books, pack))
        assert local_check.check(setup, [("book.md", books[0])])["precision"]["false"] == 1


def test_a_new_submission_waits_for_approval_and_stops_when_rejected(benchmark, judge, provider):
    checking.turn_on(benchmark, judge=judge)
    kept, rejected = (factories.make_entry(benchmark, [price_book(count)]) for count in (3, 5))
    assert not checking.keep_up(benchmark)
    assert not Statement.objects.exists()  # they have no score yet
    factories.drain()
    factories.drain()
    waiting = list(dashboard_items.unfinished_jobs(benchmark))
    assert [(job.state, job.entry_id) for job in waiting] == [
        ("waiting", kept.pk),
        ("waiting", rejected.pk),
    ]
    assert estimates.for_jobs(waiting).requests == 8
    maintainer = factories.make_user(role="maintainer", benchmark=benchmark)
    page = factories.client_for(maintainer).get(reverse("dashboard", args=[benchmark.slug]))
    assert page.text.count('<span class="tag">precision</span>') == 2

    publish.publish(kept, OPERATOR)
    dashboard_items.approve(benchmark, [job.pk for job in waiting], OPERATOR)
    publish.reject(rejected, OPERATOR)
    factories.drain()
    assert [job.state for job in checks()] == ["done", "cancelled"]
    assert len(provider.requests) == 3


def test_it_leaves_a_part_of_the_monthly_cap_to_submissions(benchmark, judge, provider):
    factories.make_published(benchmark, [BOOK])
    one_request = checking.estimate(benchmark, pack=None, judge=judge, per_book=1).ceiling
    benchmark.month_cap_usd = one_request * 11 / 10
    benchmark.save()
    checking.turn_on(benchmark, judge=judge)
    factories.drain()
    assert checks().get().pause_reason.startswith("Checking statements pauses when 80%")
    assert not provider.requests


def test_claims_are_judged_while_the_sources_are_indexed(benchmark, judge, monkeypatch):
    may_build, build = threading.Event(), index._build
    monkeypatch.setattr(index, "_build", lambda *given: may_build.wait(60) and build(*given))
    factories.make_published(benchmark, [BOOK])
    setup = checking.turn_on(benchmark, pack=store_prices(benchmark, 7), judge=judge)
    lane = PaidLane(Job.objects.filter(judge=judge))
    lane.step()
    book = scratch_books.scratch_book(benchmark, BOOK)
    claims = jobs.open_job(setup.claim_set, judge, [book], approved=True)
    step_until(Job.objects.filter(pk=claims.pk, state="done").exists, lane)
    assert values(setup) == {"": 6}
    may_build.set()
    step_until(checks().filter(state="done").exists, lane)
    assert values(setup) == {"supported": 5, "false": 1}


def test_changed_sources_pause_the_job_until_they_are_uploaded_again(benchmark, judge):
    factories.make_published(benchmark, [BOOK])
    pack = store_prices(benchmark, 8)
    default_storage.delete(pack.storage_name)
    setup = checking.turn_on(benchmark, pack=pack, judge=judge)
    factories.drain()
    assert "Upload the sources again" in checks().get().pause_reason
    assert "is missing" in next(records.in_files(Counter()))
    assert store_prices(benchmark, 8) == pack
    jobs.resume(checks().get(), actor=None)
    factories.drain()
    assert values(setup) == {"supported": 5, "false": 1}


def test_an_erratum_asks_again_only_where_a_changed_claim_was_quoted(benchmark, judge):
    factories.make_published(benchmark, [f"{factories.FACTS['K-1']}\n\n{factories.FACTS['K-2']}"])
    setup = checking.turn_on(benchmark, judge=judge)
    factories.drain()
    facts = factories.FACTS | {"K-1": "The kiln thermostat reads true since the March rewiring."}
    claimsets.release(claimsets.draft(benchmark, factories.make_claims(facts), strata=["area"]))
    checking.keep_up(benchmark)
    assert values(setup) == {"supported": 1, "": 1}
    jobs.approve(checks().get(state="waiting"), actor=None)
    factories.drain()
    assert setup.statements.get(text__contains="kiln").quotes[0]["quote"] == facts["K-1"]


def test_what_counts_and_what_another_judge_keeps(benchmark, judge):
    factories.make_published(benchmark, [price_book(1)])
    pack, user = store_prices(benchmark), factories.make_user()
    by_hand = checking.turn_on(benchmark, pack=pack)
    statement = by_hand.statements.get()
    labels.add(statement, "false", user=user)
    labels.add(statement, "supported", rater="a model", is_model_labelled=True)
    assert values(by_hand) == {"false": 1}

    judged = checking.turn_on(benchmark, pack=pack, judge=judge)
    factories.drain()
    copy = judged.statements.get()
    assert (copy.labelled_value, copy.final_value) == ("false", "supported")
    labels.add(copy, "unknown", user=user, is_ruling=True)
    assert values(judged) == {"unknown": 1}
    labels.add(copy, "", user=factories.make_user(), is_ruling=True)
    assert values(judged) == {"supported": 1}

    labels.add(statement, "", user=user)
    assert (statement.final_value, statement.is_model_labelled) == ("supported", True)
    assert not list(records.in_statements())
    Statement.objects.update(ruled_value="false")
    assert len(list(records.in_statements())) == 2


def test_a_takedown_and_a_deletion_leave_no_words(benchmark, judge, provider, settings):
    entry = factories.make_published(benchmark, [BOOK])
    pack = store_prices(benchmark)
    setup = checking.turn_on(benchmark, pack=pack, judge=judge, per_book=2)
    factories.drain()
    checking.turn_on(benchmark, pack=pack, judge=judge, per_book=6)
    provider.latency, lane = 0.2, PaidLane(checks())
    step_until(lambda: lane.is_busy, lane)
    take_down(entry, entry.books[0], OPERATOR, "It is not theirs.")
    step_until(lambda: not lane.is_busy, lane)
    assert "Glaze" not in str(list(Statement.objects.values()))
    assert values(setup)[""] == 4
    assert not checks().filter(state__in=Job.UNFINISHED).exists()
    assert not Attempt.objects.filter(outcome="").exists()

    with pytest.raises(Conflict, match="in use"):
        sources.remove_pack(pack)
    benchmark.is_demo = True
    benchmark.save()
    delete_benchmark(benchmark, OPERATOR)
    assert not SourcePack.objects.exists()
    assert not default_storage.exists(pack.storage_name)
    assert not list(settings.CLAIMBOARD_DATA_DIR.glob("source-indexes/*"))


def test_a_submission_overtakes_statements_and_shares_their_concurrency(benchmark, provider):
    judge = make_llm_judge(provider, passes=1, concurrency=2)
    factories.make_published(benchmark, [price_book(40)])
    setup = checking.turn_on(benchmark, judge=judge)
    lane = PaidLane(Job.objects.filter(judge=judge))
    step_until(setup.statements.exclude(value="").exists, lane)
    book = scratch_books.scratch_book(benchmark, BOOK)
    claims = jobs.open_job(setup.claim_set, judge, [book], approved=True)
    step_until(Job.objects.filter(pk=claims.pk, state="done").exists, lane)
    lane.is_closing = True
    step_until(lambda: not lane.is_busy, lane)
    assert values(setup)[""] > 20
    assert provider.peak_concurrency <= 2
