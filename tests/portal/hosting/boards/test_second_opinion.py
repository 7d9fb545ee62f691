"""Another judge checks the board. The official one is the offline judge, unless a test says so."""

from decimal import Decimal

import pytest
from django.urls import reverse

from judging import jobs, rulings
from judging.core.errors import Conflict, InputError, NotAllowed
from judging.core.verdicts import Outcome
from judging.judges import offline_judge
from judging.models import Job, Judge, MonthlySpend, Verdict
from leaderboard import boards
from leaderboard.access import OPERATOR, Viewer
from leaderboard.takeover import steps
from leaderboard.workflow import publish, reinstate, release_claims, second_opinion, switch_judge
from leaderboard.workflow.status import status_of
from portal.hosting.spending_limits import limit_benchmark
from portal.review.queue import Filters, Reason, queued
from portal.submissions.models import Notice
from tests.support import takeovers
from tests.support.factories import (
    FACTS,
    book_stating,
    client_for,
    drain,
    make_benchmark,
    make_entry,
    make_published,
    make_recorded,
    make_user,
)
from tests.support.hosting import fix_claim
from tests.support.llm import make_llm_judge
from tests.support.provider_votes import reply_for
from tests.support.reading import read
from tests.support.takeovers import drift

pytestmark = pytest.mark.django_db
CELLS = len(FACTS)


@pytest.fixture
def benchmark():
    benchmark = make_benchmark(run_count=1)
    switch_judge.make_official(benchmark, offline_judge(), OPERATOR, approved=True)
    return benchmark


@pytest.fixture
def judge(provider, benchmark):
    """It credits K-1 and K-5, whatever the book says."""
    provider.vote = lambda cell: "correct" if cell.code in ("K-1", "K-5") else "missing"
    judge = make_llm_judge(provider, "other", passes=1)
    benchmark.allowed_judges.add(judge)
    return judge


@pytest.fixture
def maintainer(benchmark):
    return client_for(make_user(role="maintainer", benchmark=benchmark))


def url(route, query=""):
    return reverse(route, args=["pottery"]) + query


def two_claims():
    return [book_stating("K-1", "K-2")]


def disputed(benchmark):
    found = queued(benchmark, OPERATOR, Filters(reason=Reason.SECOND_OPINION))
    return [(item.claim, item.judge) for item in found]


def sizes(benchmark):
    found = boards.released_boards(benchmark)
    return {(board.judge.name, board.claim_set.version): board.entry_count for board in found}


def test_run_once_review_and_remove(benchmark, judge, maintainer, provider, client):
    entry = make_published(benchmark, two_claims())
    official = client.get("/api/v1/benchmarks/pottery/leaderboard/").json()
    assert "Get a second opinion" in read(maintainer, url("manage_boards"))
    assert maintainer.get(url("second_opinion", "?judge=other")).context["estimate"].requests == 6
    assert not judge.jobs.exists()

    maintainer.post(url("second_opinion", "?judge=other"))
    drain()
    make_published(benchmark)
    assert sizes(benchmark) == {("offline", 1): 2, ("other", 1): 1}
    now = client.get(f"/api/v1/benchmarks/pottery/entries/{entry.slug}/").json()
    assert (now["judge"], now["mean_recall"]) == ("offline", official["results"][0]["mean_recall"])
    assert "This is a second opinion" in read(client, url("board"), judge="other")
    assert maintainer.post(url("show_first"), {"judge": "other"}).status_code == 409
    assert "gave a second opinion" in read(maintainer, url("manage_boards"))

    assert disputed(benchmark) == [("K-2", "offline"), ("K-5", "offline")]
    cell = Verdict.objects.get(book__run__entry=entry, claim__code="K-2", judge__name="offline")
    rulings.append_ruling(cell, Outcome.CORRECT, "It is there.", reviewer=None, rulings_seen=0)
    assert disputed(benchmark) == [("K-5", "offline")]

    maintainer.post(url("remove_second_opinion"), {"judge": "other"})
    assert (sizes(benchmark), disputed(benchmark)) == ({("offline", 1): 2}, [])
    assert client.get(url("board", "?judge=other")).status_code == 404
    assert maintainer.post(url("remove_second_opinion"), {"judge": "other"}).status_code == 409

    # Its votes were kept, so making it official pays only for the other entry.
    switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
    drain()
    assert boards.official_board(benchmark).judge == judge
    assert (provider.stats()["requests"], drift()) == (2 * CELLS, [])


def test_a_standing_one_needs_approval_and_holds_nothing_up(benchmark, judge, maintainer, provider):
    maintainer.post(url("second_opinion", "?judge=other"), {"standing": "yes"})
    entry = make_entry(benchmark, two_claims())
    assert not judge.jobs.exists()
    drain()
    entry.refresh_from_db()
    job = judge.jobs.get()
    assert (job.state, status_of(entry).name) == ("waiting", "judged")

    jobs.approve(job, actor=None)
    provider.failing = "bad_key"
    drain()
    assert (judge.jobs.get().state, status_of(entry).name) == ("paused", "judged")
    assert "Only a second opinion is paused" in read(maintainer, url("dashboard"))
    assert "Paused" not in read(maintainer, reverse("review_submission", args=[entry.pk]))
    told = Notice.objects.filter(title__contains="paused").values_list("title", flat=True)
    assert ["the second opinion of other is paused" in each for each in told] == [True]
    publish.publish(entry, OPERATOR)

    publish.reject(entry, OPERATOR)
    assert judge.jobs.get().state == "cancelled"
    reinstate.reinstate(entry, OPERATOR)
    assert judge.jobs.latest("pk").state == "waiting"

    limits = {"usd": Decimal(1), "tokens": 1, "judges": []}
    with pytest.raises(InputError, match="for a second opinion"):
        limit_benchmark(benchmark, OPERATOR, **limits)
    maintainer.post(url("stop_second_opinion"), {"judge": "other"})
    make_published(benchmark)
    assert not judge.jobs.exclude(state=Job.State.CANCELLED).exists()
    limit_benchmark(benchmark, OPERATOR, **limits)


def test_the_cell_page_has_both_judges_reasoning_masked(benchmark, judge, maintainer, provider):
    words = {"justification": "Wombatron never says this."}
    provider.vote = lambda cell: reply_for(cell, "missing") | words
    benchmark.needs_approval = False
    benchmark.save()
    second_opinion.start(benchmark, judge, OPERATOR, standing=True)
    make_entry(benchmark, two_claims(), system_name="Wombatron")
    drain(), drain()
    item = queued(benchmark, OPERATOR)[0]
    page = maintainer.get(reverse("review_cell", args=[item.verdict_id])).text
    assert "a second opinion disagrees" in page and "Wombatron" not in page
    assert "for each vote of <code>offline</code>" in page and "[masked] never says this." in page


def test_it_leaves_a_part_of_the_monthly_cap_for_submissions(benchmark, provider):
    first, second = (make_llm_judge(provider, name, passes=1, priced=False) for name in "ab")
    benchmark.needs_approval = False
    benchmark.save()
    switch_judge.make_official(benchmark, first, OPERATOR, approved=True)
    make_published(benchmark)
    benchmark.refresh_from_db()
    benchmark.month_cap_tokens = 1_000_000
    benchmark.save()
    MonthlySpend.objects.update(spent_tokens=800_000)
    second_opinion.start(benchmark, second, OPERATOR, standing=True)
    entry = make_entry(benchmark)
    drain()
    entry.refresh_from_db()
    assert status_of(entry).name == "judged"
    assert "pauses when 80% of a monthly cap" in second.jobs.earliest("pk").pause_reason
    assert not second.attempts.exists()
    switch_judge.make_official(benchmark, second, OPERATOR, approved=True)
    drain()
    assert boards.official_board(benchmark).judge == second


@pytest.mark.parametrize("standing", [False, True])
def test_an_erratum_does_not_wait_for_it(benchmark, judge, provider, standing):
    make_published(benchmark, two_claims())
    second_opinion.start(benchmark, judge, OPERATOR, standing=standing)
    drain()
    draft = fix_claim(benchmark, "K-2", text="Glaze is weighed in stones.")
    release_claims.judge_changes(draft, OPERATOR)
    drain()
    release_claims.release(draft, OPERATOR, "K-2 was out of date.")
    assert provider.stats()["requests"] == CELLS
    assert disputed(benchmark) == [("K-5", "offline")]
    for job in judge.jobs.filter(state=Job.State.WAITING):
        jobs.approve(job, actor=None)
    drain()
    assert provider.stats()["requests"] == CELLS + standing
    assert sizes(benchmark).get(("other", 2)) == (1 if standing else None)
    assert drift() == []
    second_opinion.remove(benchmark, "other", OPERATOR)
    assert set(sizes(benchmark)) == {("offline", 1), ("offline", 2)}


def test_it_can_become_official_and_later_check_its_successor(benchmark, judge, provider):
    make_published(benchmark, two_claims())
    second_opinion.start(benchmark, judge, OPERATOR, standing=True)
    switch_judge.make_official(benchmark, judge, OPERATOR, approved=True)
    assert not judge.jobs.get().is_second_opinion
    drain()
    assert (boards.first_board(benchmark).judge, disputed(benchmark)) == (judge, [])
    with pytest.raises(Conflict, match="counts"):
        second_opinion.start(benchmark, judge, OPERATOR, standing=False)

    switch_judge.make_official(benchmark, offline_judge(), OPERATOR, approved=True)
    second_opinion.start(benchmark, judge, OPERATOR, standing=True)
    assert len(disputed(benchmark)) == 2
    second_opinion.remove(benchmark, "other", OPERATOR)
    assert (sizes(benchmark)["other", 1], disputed(benchmark)) == (1, [])
    assert provider.stats()["requests"] == CELLS


def test_it_never_counts_where_no_judge_is_official(provider, client):
    sealed = make_benchmark("vault", run_count=1, visibility="sealed", needs_approval=False)
    boards.Board.objects.filter(claim_set__benchmark=sealed).delete()
    judge = make_llm_judge(provider, passes=1)
    with pytest.raises(Conflict, match="needs a board"):
        second_opinion.start(sealed, judge, OPERATOR, standing=True)
    make_recorded(sealed, ["cccmmm"])
    second_opinion.start(sealed, judge, OPERATOR, standing=True)
    entry = make_entry(sealed)
    drain()
    assert (status_of(entry).name, judge.jobs.exists()) == ("waiting", False)
    assert [board.judge.name for board in boards.counting_boards(sealed)] == ["recorded"]


def test_it_checks_an_imported_board_and_can_take_it_over(provider, tmp_path):
    kilns = takeovers.import_kilns(tmp_path)
    drain()
    takeovers.add_runner(provider, tmp_path)
    runner = Judge.objects.get(name="runner")
    provider.vote = lambda cell: "missing"
    second_opinion.start(kilns, runner, OPERATOR, standing=False)
    drain()
    assert boards.first_board(kilns).judge.name == "grader"
    assert {name for _, name in disputed(kilns)} == {"grader"}
    steps.accept(steps.propose(steps.plan(kilns, runner, "grader"), OPERATOR), OPERATOR)
    assert (provider.stats()["requests"], drift()) == (takeovers.CELLS, [])


def test_only_an_allowed_llm_judge_gives_one(benchmark, judge, provider):
    by = Viewer(make_user(role="maintainer", benchmark=benchmark))
    with pytest.raises(NotAllowed):
        second_opinion.start(benchmark, make_llm_judge(provider, "dear"), by, standing=False)
    with pytest.raises(InputError, match="Only an LLM judge"):
        second_opinion.start(benchmark, offline_judge(), by, standing=False)
