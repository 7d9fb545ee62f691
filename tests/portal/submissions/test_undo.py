"""Undoing a withdrawal or a rejection, keeping private, and deleting."""

from datetime import timedelta

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone

from judging import claimsets, jobs
from judging.core.claims import ClaimSpec, TaggedClaim
from judging.costs import spend
from judging.models import Benchmark, Book, Job, Vote
from judging.worker.llm_lane import PaidLane
from leaderboard.access import OPERATOR
from leaderboard.models import Entry
from leaderboard.workflow import publish as publishing
from leaderboard.workflow import release_claims
from portal.hosting.benchmark_settings import configure
from portal.review.takedown import take_down
from portal.submissions import quotas, tasks, undo
from portal.submissions.models import Notice
from tests.support.factories import (
    client_for,
    drain,
    make_benchmark,
    make_claims,
    make_entry,
    make_published,
    make_user,
)
from tests.support.llm import make_llm_judge, step_until
from tests.support.uploading import three_books, upload


@pytest.fixture
def maintainer(db):
    return client_for(make_user("keeper@example.org", role="maintainer"))


@pytest.fixture
def member(team):
    return client_for(make_user("wren@example.org", team=team))


def act(client, entry, action, **data):
    return client.post(f"/api/v1/submissions/{entry.pk}/{action}/", data, "application/json")


def page(client, entry):
    return client.get(f"/submissions/{entry.pk}/", follow=True).text


def on_board():
    return Client().get("/api/v1/benchmarks/pottery/leaderboard/").json()["count"]


def test_owners_take_an_entry_off_the_board_and_put_it_back(benchmark, team, owner, member):
    make_user("keeper@example.org", role="maintainer")
    entry = make_published(benchmark, team=team)
    assert "Only an owner" in page(member, entry)
    assert (act(member, entry, "withdraw").status_code, on_board()) == (403, 1)
    withdrawn = act(owner, entry, "withdraw", reason="Wrong run.").json()
    assert (withdrawn["withdrawn_by"], withdrawn["score"]["rank"]) == (team.founder.email, None)
    shown = page(member, entry) + member.get(f"/submissions/{entry.pk}/scorecard.md").text
    assert f"{team.founder.email} withdrew it" in shown
    assert ("Would rank" in shown, "Undo the withdrawal" in shown) == (False, False)
    told = Notice.objects.filter(title__endswith="was withdrawn").values_list("user__email", "body")
    assert dict(told) == {
        "wren@example.org": f"{team.founder.email} withdrew it.",
        "keeper@example.org": "",
    }
    assert owner.delete(f"/api/v1/submissions/{entry.pk}/").status_code == 409
    assert (act(member, entry, "reinstate").status_code, on_board()) == (403, 0)
    back = act(owner, entry, "reinstate").json()
    assert (back["status"], back["reason"], back["withdrawn_by"]) == ("published", "", None)
    assert (on_board(), Entry.objects.get().published_at) == (1, entry.published_at)
    assert act(owner, entry, "reinstate").status_code == 409


def test_a_maintainer_undoes_a_rejection_even_after_the_close(benchmark, team, owner, maintainer):
    rejected, withdrawn = (make_entry(benchmark, team=team) for _ in range(2))
    publishing.reject(rejected, OPERATOR, "A copy.")
    act(owner, withdrawn, "withdraw")
    reviewer = client_for(make_user(role="reviewer"))
    assert [act(each, rejected, "reinstate").status_code for each in (owner, reviewer)] == [403] * 2
    assert ["Undo the rejection" in page(c, rejected) for c in (maintainer, reviewer)] == [1, 0]
    seen = maintainer.get(f"/api/v1/submissions/{withdrawn.pk}/").json()
    assert (seen["withdrawn_by"], seen["metadata"]) == (None, None)

    Benchmark.objects.update(closes_at=timezone.now(), auto_publish=True)
    assert "Submissions closed" in act(owner, withdrawn, "reinstate").json()["detail"]
    assert "Submissions closed" in page(owner, withdrawn)
    for entry in (rejected, withdrawn):
        assert act(maintainer, entry, "reinstate", reason="Our slip.").json()["status"] == "judging"
    drain()
    assert (on_board(), quotas.quota_of(team, benchmark).used) == (2, 2)
    assert Notice.objects.filter(user=team.founder, body__endswith="Our slip.").count() == 2


def test_a_reinstated_attempt_takes_a_slot_and_waits_for_its_turn(team, owner):
    benchmark = make_benchmark(quota_submissions=2)
    first, second, third = [make_entry(benchmark, team=team) for _ in range(3)]
    for entry in (first, second):
        act(owner, entry, "withdraw")
    assert "one at a time" in act(owner, first, "reinstate").json()["detail"]
    drain()
    assert "next slot" not in owner.get("/b/pottery/submit/").text
    # Saving it until its own window has passed gains nothing.
    Entry.objects.filter(pk=first.pk).update(created_at=timezone.now() - timedelta(days=30))
    assert act(owner, first, "reinstate").json()["status"] == "judging"
    drain()
    refused = act(owner, second, "reinstate")
    assert (refused.status_code, "used its quota" in refused.json()["detail"]) == (429, True)
    assert "next slot opens" in owner.get("/b/pottery/submit/").text
    act(owner, third, "withdraw")
    assert act(owner, third, "reinstate").json()["status"] == "judged"
    assert quotas.quota_of(team, benchmark).used == 2


def test_judging_continues_with_its_approval_and_pays_nothing_twice(team, owner, provider):
    benchmark = make_benchmark(run_count=1)
    make_llm_judge(provider, official_for=benchmark, passes=1, concurrency=1)
    entry = make_entry(benchmark, team=team)
    job, lane = (
        Job.objects.get(judge__name="model"),
        PaidLane(Job.objects.filter(judge__kind="llm")),
    )

    def withdraw_and_undo():
        act(owner, entry, "withdraw")
        return act(owner, entry, "reinstate").json()["status"]

    assert withdraw_and_undo() == "waiting"
    publishing.approve(entry, OPERATOR)
    jobs.pause(job, "It has reached its cap.")
    assert withdraw_and_undo() == "paused"
    jobs.resume(job, actor=None)
    votes = Vote.objects.filter(verdict__job=job)
    step_until(votes.exists, lane)
    assert (votes.count() < 6, withdraw_and_undo()) == (True, "judging")
    step_until(entry.scores.filter(board__is_official=True).exists, lane)
    assert Job.objects.get(judge__name="model").attempts.count() == votes.count() == 6

    books = Book.objects.filter(run__entry=entry)
    before = spend.of_uploads(books, benchmark).usd, quotas.quota_of(team, benchmark).used
    act(owner, entry, "withdraw")
    assert owner.delete(f"/api/v1/submissions/{entry.pk}/").status_code == 204
    after = spend.of_uploads(books, benchmark).usd, quotas.quota_of(team, benchmark).used
    assert (after, min(after) > 0) == (before, True)


def test_it_catches_up_with_a_new_version_and_a_new_judge(benchmark, team, owner, provider):
    entry = make_published(benchmark, team=team)
    act(owner, entry, "withdraw")
    added = TaggedClaim(ClaimSpec("K-7", text="A new fact.", points=("A new fact.",)))
    draft = claimsets.draft(benchmark, [*make_claims(), added], strata=["area"])
    release_claims.release(draft, OPERATOR, "One more claim.")
    make_llm_judge(provider, official_for=benchmark)
    assert act(owner, entry, "reinstate").json()["status"] == "published"
    drain()
    assert entry.scores.filter(board__claim_set=draft, is_listed=True).exists()
    paid = Job.objects.get(judge__name="model")
    assert (paid.claim_set, paid.state, provider.stats()["requests"]) == (draft, "waiting", 0)


def test_a_submission_without_its_book_cannot_come_back(benchmark, team, owner, maintainer):
    entry = make_entry(benchmark, team=team)
    act(owner, entry, "withdraw")
    take_down(entry, entry.books[0], OPERATOR, "It has private data.")
    assert "taken down" in act(maintainer, entry, "reinstate").json()["detail"]


def test_keep_private_can_be_turned_on_until_publication(team, owner):
    entry = make_entry(make_benchmark(auto_publish=True), team=team)
    owner.post(f"/submissions/{entry.pk}/keep-private/")
    drain()
    assert on_board() == 0
    url = f"/api/v1/submissions/{entry.pk}/"
    assert owner.patch(url, {"keep_private": False}, "application/json").json()["score"]["rank"]
    assert on_board() == 1
    assert owner.patch(url, {"keep_private": True}, "application/json").status_code == 409


def test_deleting_frees_the_storage_for_good(benchmark, owner, member, stored, monkeypatch):
    upload(owner, three_books() | {"prompt.md": b"Explore."}, system_name="Heron")
    drain()
    entry = Entry.objects.get()
    url = f"/submissions/{entry.pk}/delete/"
    assert owner.post(url).status_code == 409
    act(member, entry, "withdraw")
    assert (member.post(url).status_code, len(stored())) == (403, 4)
    with monkeypatch.context() as outage:
        outage.setattr(default_storage, "delete", lambda name: 1 / 0)
        assert "Heron" not in owner.post(url, follow=True).text
    assert len(stored()) == 4
    tasks.sweep()
    assert (stored(), {book.text for book in entry.books}) == ([], {""})
    assert "deleted" in act(owner, entry, "reinstate").json()["detail"]
    shown = page(owner, entry)
    assert ("deleted its files" in shown, "kiln thermostat indeed" in shown) == (True, False)


def test_it_is_not_reinstated_after_the_number_of_runs_has_changed(benchmark, team, owner):
    entry = make_entry(benchmark, team=team)
    act(owner, entry, "withdraw")
    configure(benchmark, OPERATOR, {"run_count": 5})
    refused = act(owner, entry, "reinstate")
    assert refused.status_code == 409
    assert "has 3 runs, and the benchmark now asks for 5" in refused.json()["detail"]


def test_a_team_cannot_grow_the_ledger_for_ever(benchmark, team, owner, maintainer, monkeypatch):
    monkeypatch.setattr(undo, "MOST_BY_A_TEAM", 1)
    entry = make_entry(benchmark, team=team)
    answers = [act(owner, entry, action) for action in ("withdraw", "reinstate") * 2]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 403]
    assert "Ask a maintainer" in answers[-1].text
    assert act(maintainer, entry, "reinstate").status_code == 200
