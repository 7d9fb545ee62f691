"""A team cannot read official verdicts, or spend the site's money, without limit."""

from decimal import Decimal

import pytest
from django.urls import reverse

from judging.models import Attempt, Benchmark, Job, Verdict
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from portal.submissions import quotas
from tests.support.factories import client_for, drain, make_benchmark, make_entry, make_team
from tests.support.llm import make_llm_judge
from tests.support.uploading import upload


class Contest:
    """One team on a benchmark whose job cap pauses the official judge after a few cells."""

    def __init__(self, provider, **settings):
        settings = {"needs_approval": False, "job_cap_usd": Decimal("0.055"), **settings}
        self.benchmark = make_benchmark(**settings)
        make_llm_judge(provider, official_for=self.benchmark, passes=1, concurrency=1)
        self.team, owner = make_team()
        self.client = client_for(owner)

    def submit(self):
        entry = Entry.objects.get(pk=upload(self.client).json()["id"])
        drain()
        return entry

    def withdraw(self, entry):
        return self.client.post(reverse("api_withdraw", args=[entry.pk])).json()

    def views_of_a_verdict(self, entry):
        decided = Verdict.objects.filter(book__run__entry=entry, judge__name="model")
        cell = decided.exclude(value="").first()
        return {
            "api": reverse("api_submission", args=[entry.pk]),
            "book": f"{reverse('book', args=['pottery', cell.book.label])}?cell={cell.pk}",
            "appeal list": reverse("appeal", args=[entry.pk]),
            "appeal": f"{reverse('appeal', args=[entry.pk])}?cell={cell.pk}",
        }

    @property
    def used(self):
        return quotas.quota_of(self.team, Benchmark.objects.get()).used


@pytest.fixture
def contest(db, provider):
    return Contest(provider)


@pytest.mark.parametrize("view", ["api", "book", "appeal list", "appeal"])
def test_reading_a_verdict_of_paused_judging_uses_the_attempt(contest, view):
    entry = contest.submit()
    assert Job.objects.get(judge__name="model").state == "paused"
    assert contest.used == 0
    assert contest.client.get(contest.views_of_a_verdict(entry)[view]).status_code == 200
    contest.withdraw(entry)
    assert contest.used == 1


def test_a_submission_that_was_withdrawn_free_never_shows_its_verdicts(contest):
    entry = contest.submit()
    page = contest.client.get(reverse("submission", args=[entry.pk])).text
    assert "does not count against your quota" in page
    assert reverse("appeal", args=[entry.pk]) not in page

    assert contest.withdraw(entry)["judge"] == "offline"
    views = {k: contest.client.get(url) for k, url in contest.views_of_a_verdict(entry).items()}
    assert (views["book"].status_code, views["appeal"].status_code) == (404, 404)
    assert {miss.judge.name for miss in views["appeal list"].context["misses"]} <= {"offline"}
    assert views["api"].json()["judge"] == "offline"
    assert contest.used == 0


def test_withdrawing_while_waiting_for_approval_is_free(db, provider):
    contest = Contest(provider, needs_approval=True, quota_submissions=1)
    entry = contest.submit()
    assert contest.client.get(reverse("api_scorecard", args=[entry.pk])).json()["is_preview"]
    assert contest.used == 1, "it reserves its slot"
    contest.withdraw(entry)
    assert contest.used == 0
    assert upload(contest.client).status_code == 201


def test_a_judge_that_has_finished_uses_the_attempt_even_with_a_cell_unanswered(db, provider):
    provider.vote = lambda cell: "refusal" if cell.code == "K-3" else "correct"
    contest = Contest(provider, job_cap_usd=50)
    entry = contest.submit()
    publishing.reject(entry, OPERATOR, "Not the brief.")
    assert contest.used == 1


def test_free_attempts_still_count_toward_the_teams_spending(contest):
    contest.withdraw(contest.submit())
    spent = sum(Attempt.objects.values_list("cost_usd", flat=True))
    assert spent > Decimal("0.01")
    Benchmark.objects.update(team_cap_usd=Decimal("0.01"))

    refused = upload(contest.client)
    assert (refused.status_code, contest.used) == (429, 0)
    assert "spending cap for one team" in refused.json()["detail"]
    assert upload(client_for(make_team()[1])).status_code == 201
    Attempt.objects.update(started_at="2020-01-01T00:00Z")
    assert upload(contest.client).status_code == 201


def test_a_blind_submission_does_not_change_what_its_teams_published_entry_says(benchmark, client):
    team, _ = make_team()
    first = make_entry(benchmark, team=team)
    drain()
    publishing.publish(first, OPERATOR)
    revision = Benchmark.objects.get().revision

    def count(entry):
        path = reverse("api_entry", args=["pottery", entry.slug])
        return client.get(path).json()["judged_submissions"]

    second = make_entry(benchmark, team=team)
    drain()
    assert (count(first), Benchmark.objects.get().revision) == (1, revision)
    publishing.publish(second, OPERATOR)
    assert (count(first), count(second)) == (1, 2)
