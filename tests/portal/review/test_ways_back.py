"""Nothing in review waits for ever, and each step says what it does and can be undone."""

from django.urls import reverse
from django.utils import timezone

from judging.models import Benchmark, Book, Job, Ruling
from leaderboard.access import OPERATOR
from leaderboard.models import Flag
from leaderboard.workflow import publish as publishing
from leaderboard.workflow.reinstate import reinstate
from leaderboard.workflow.status import status_of
from portal.review.queue import Filters, queued
from portal.submissions.quotas import quota_of
from tests.portal.review.test_takedown import take_down
from tests.support.factories import drain, make_entry
from tests.support.llm import make_llm_judge
from tests.support.reviewing import cell_of, cell_url, post_appeal, post_ruling

DASHBOARD = "/b/pottery/review/"


def act(client, route, *ids, **data):
    return client.post(reverse(route, args=ids), data, follow=True)


def appealed(benchmark):
    return len(queued(benchmark, OPERATOR, Filters(reason="appeal")))


def test_a_book_taken_down_before_judging_ends_the_submission_and_frees_the_team(
    benchmark, team, member, maintainer, provider
):
    make_llm_judge(provider, official_for=benchmark)
    entry = make_entry(benchmark, team=team)
    drain()
    assert (
        "it is also rejected" in maintainer.get(reverse("review_submission", args=[entry.pk])).text
    )
    assert quota_of(team, benchmark).active == entry

    after = maintainer.get(take_down(maintainer, entry, entry.books[0]).url).text

    assert "this submission is now rejected" in after
    told = member.get(f"/api/v1/submissions/{entry.pk}/").json()
    assert told["status"] == "rejected" and "taken down before it was judged" in told["reason"]
    quota = quota_of(team, benchmark)
    assert (quota.obstacle, quota.used) == ("", 0)

    # 1.0.0 left such a submission as it was.
    older = make_entry(benchmark, team=team)
    Book.objects.filter(pk=older.books[0].pk).update(taken_down_at=timezone.now())
    assert "cannot be scored" in status_of(older).reason
    assert quota_of(team, benchmark).active is None
    assert "a book is taken down" in maintainer.get(DASHBOARD).text


def test_an_appeal_closes_with_its_submission_or_book_and_opens_again_on_reinstatement(
    benchmark, entry, member, maintainer
):
    teams_page, staffs_page = (
        reverse(r, args=[entry.pk]) for r in ("submission", "review_submission")
    )
    post_appeal(member, entry, cell := cell_of(entry, "K-6"))
    act(maintainer, "review_reject", entry.pk, reason="A mistake.")
    page = member.get(teams_page).text
    assert "The submission is rejected." in page and "waiting for a reviewer" not in page
    assert "needs an answer" not in maintainer.get(staffs_page).text
    assert act(maintainer, "review_reject", entry.pk, reason="Again.").status_code == 409

    reinstate(entry, OPERATOR, "It was a mistake.")
    assert "waiting for a reviewer" in member.get(teams_page).text and appealed(benchmark) == 1

    take_down(maintainer, entry, cell.book)
    page = member.get(teams_page).text
    assert "The book was taken down." in page and "waiting for a reviewer" not in page
    assert (appealed(benchmark), status_of(entry).name) == (0, "judged")


def test_a_team_corrects_and_takes_back_an_appeal_without_gaining_or_losing_one(
    benchmark, entry, member, reviewer
):
    Benchmark.objects.update(appeal_limit=1)
    post_appeal(member, entry, cell := cell_of(entry, "K-6"), argument="First words.")
    post_appeal(member, entry, cell, argument="Better words.", corrects=1)
    assert (
        post_appeal(member, entry, cell, argument="From an old tab.", corrects=1).status_code == 400
    )
    appeal = entry.appeals.get()
    assert (appeal.argument, appeal.version) == ("Better words.", 2)
    stale = post_ruling(reviewer, cell, "missing", "No.", appeal_seen=True, appeal_version=1)
    assert "just corrected its appeal" in stale.text

    assert "Send it again" in act(member, "withdraw_appeal", entry.pk, appeal=appeal.pk).text
    assert appealed(benchmark) == 0 and "Better words." not in reviewer.get(cell_url(cell)).text
    assert "was withdrawn" in reviewer.get(reverse("notices")).text
    late = post_ruling(reviewer, cell, "missing", "No.", appeal_seen=True, appeal_version=2)
    assert "just been closed" in late.text and not Ruling.objects.exists()
    assert "limit of appeals" in post_appeal(member, entry, cell_of(entry, "K-5")).text

    post_appeal(member, entry, cell, argument="Better words.", corrects=2)
    post_ruling(reviewer, cell, "correct", "Yes.", appeal_seen=True, appeal_version=3)
    assert entry.appeals.get().is_upheld
    assert act(member, "withdraw_appeal", entry.pk, appeal=appeal.pk).status_code == 409


def test_a_closed_review_and_a_cleared_flag_are_reopened(benchmark, entry, maintainer):
    flag = Flag.objects.create(entry=entry, kind="gold_wording", detail="Alike.")
    doubtful = len(queued(benchmark, OPERATOR))
    act(maintainer, "review_clear_flag", entry.pk, flag.pk, reason="Fine.")
    act(maintainer, "review_close", entry.pk)
    assert doubtful and queued(benchmark, OPERATOR) == []

    assert act(maintainer, "review_reopen", entry.pk, reason="").status_code == 400
    act(maintainer, "review_reopen", entry.pk, reason="Too early.")
    act(maintainer, "review_reopen_flag", entry.pk, flag.pk, reason="Wrong flag.")

    entry.refresh_from_db()
    assert len(queued(benchmark, OPERATOR)) == doubtful and entry.unsealed_at
    assert "An open flag blocks" in publishing.obstacle(entry)
    log = maintainer.get(f"{DASHBOARD}log/").text
    assert all(reason in log for reason in ("Fine.", "Too early.", "Wrong flag."))

    Benchmark.objects.update(auto_publish=True)
    page = maintainer.get(reverse("review_submission", args=[entry.pk])).text
    assert "also publishes this submission" in page
    cleared = act(maintainer, "review_clear_flag", entry.pk, flag.pk, reason="Fine after all.")
    assert "this submission is now published" in cleared.text
    assert act(maintainer, "review_reopen", entry.pk, reason="Late.").status_code == 409


def test_approve_says_when_it_publishes_and_can_be_taken_back(benchmark, maintainer, provider):
    make_llm_judge(provider, official_for=benchmark, passes=1)
    entry = make_entry(benchmark)
    make_entry(benchmark, keep_private=True)
    assert "also publishes" not in maintainer.get(DASHBOARD).text
    Benchmark.objects.update(auto_publish=True)
    page = maintainer.get(DASHBOARD).text
    assert page.count(">Approve and publish<") == page.count(">Approve<") == 1
    assert "also publishes 1 submission<" in page

    job = Job.objects.get(state="waiting", books=entry.books[0])
    act(maintainer, "approve_jobs", "pottery", jobs=job.pk)
    act(maintainer, "stop_jobs", "pottery", jobs=job.pk)
    drain()
    assert provider.requests == [] and status_of(entry).name == "waiting"
    act(maintainer, "approve_jobs", "pottery", jobs=job.pk)
    drain()
    entry.refresh_from_db()
    assert entry.is_published
